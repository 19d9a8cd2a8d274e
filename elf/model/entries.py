"""The kinds of entry. These types are the file format, and the JSON Schemas are made from them."""

from collections.abc import Mapping
from dataclasses import fields
from enum import StrEnum
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args

from elf.model.actions import Action
from elf.model.fields import EMPTY, Frozen, OneOrMany, Strings, Syntax, Validated
from elf.model.frozen import frozen

MemoryType = Literal["semantic", "episodic", "procedural", "decision", "experiment"]
RewriteMode = Literal["suggest", "apply", "block"]
OperatingSystem = Literal["linux", "macos", "windows"]


@frozen(kw_only=True)
class When(Validated):
    """A trigger. Every key that is given must hold; a list holds if any item does."""

    prompt: Annotated[Strings, Syntax.REGEX] = ()
    """A regex found, ignoring case, in the user's message."""
    keywords: Annotated[Strings, Syntax.PHRASE] = ()
    """A whole word or phrase in the user's message."""
    command: Annotated[Strings, Syntax.COMMAND] = ()
    """The first words of a command that would run."""
    flags: Annotated[Strings, Syntax.FLAG] = ()
    """The command has any of these flags."""
    all_flags: Annotated[tuple[Strings, ...], OneOrMany(), Syntax.FLAG] = ()
    """The command has all of these flags. An item may be a list of spellings."""
    unless_flags: Annotated[Strings, Syntax.FLAG] = ()
    """The command has none of these flags."""
    args: Annotated[Strings, Syntax.REGEX] = ()
    """A regex found in any one of the command's arguments."""
    operands: Annotated[Literal["none", "required"] | None, Syntax.NAME] = None
    """Whether arguments other than flags follow the words of `command`."""
    output: Annotated[Strings, Syntax.REGEX] = ()
    """A regex found, ignoring case, in a tool's result."""
    paths: Annotated[Strings, Syntax.PATH] = ()
    """A glob, from the project root, that matches a touched file."""
    adds: Annotated[Strings, Syntax.REGEX] = ()
    """A regex whose match occurs more often in the file after the write than before."""
    removes: Annotated[Strings, Syntax.REGEX] = ()
    """A regex whose match occurs less often in the file after the write than before."""
    tools: Annotated[Strings, Syntax.NAME] = ()
    """The tool is one of these: bash, read, write, edit, patch, or a glob for the host's name."""
    input: Annotated[Mapping[str, str], Frozen(), Syntax.NAMED_REGEX] = EMPTY
    """For each named argument of the tool, or dotted path, a regex that is found in it."""
    directory: Annotated[Strings, Syntax.FOLDER] = ()
    """The command runs at or under this folder of the project."""
    builtin: Annotated[Strings, Syntax.INTERNAL] = ()
    """Internal predicates that must all hold. Only ELF's own guards may use them."""
    agent: Annotated[Strings, Syntax.NAME] = ()
    """A glob for the host's name of the agent, such as plan."""
    os: Annotated[tuple[OperatingSystem, ...], OneOrMany(), Syntax.NAME] = ()
    """The operating system: linux, macos or windows."""
    branch: Annotated[Strings, Syntax.NAME] = ()
    """A glob for the branch that is checked out where the command runs."""
    changed: Annotated[Strings, Syntax.PATH] = ()
    """A glob for a file that differs from the branch's base. Alone, it is judged at the finish."""
    passed: Annotated[Strings, Syntax.COMMAND] = ()
    """Only in `unless`: a command that exited 0 on the present content of the `changed` files."""


Whens = Annotated[tuple[When, ...], OneOrMany()]
KEY_SYNTAX: dict[str, Syntax] = {field.name: get_args(field.type)[-1] for field in fields(When)}


def trigger_keys(*syntaxes: Syntax) -> list[str]:
    """Return the keys of `When` whose items have one of these syntaxes."""
    return [key for key, syntax in KEY_SYNTAX.items() if syntax in syntaxes]


@frozen(kw_only=True)
class Step(Validated):
    """One thing that happened before an example. Give one key."""

    edit: str = ""
    """A file that was changed."""
    pass_: str = ""
    """A command line that exited 0."""
    fail: str = ""
    """A command line that exited 1."""


@frozen(kw_only=True)
class Example(Validated):
    """A situation to try an entry on."""

    command: str = ""
    prompt: str = ""
    path: str = ""
    output: str = ""
    tool: str = ""
    """The tool, when it is not the obvious one: bash for a command, write for a path."""
    directory: str = ""
    """The folder of the project in which the command runs."""
    old: str = ""
    """The file's text before the write."""
    new: str = ""
    """The file's text after the write."""
    input: Annotated[Mapping[str, Any], Frozen()] = EMPTY
    """The tool's arguments."""
    branch: str = ""
    agent: str = ""
    os: OperatingSystem | None = None
    history: Annotated[tuple[Step, ...], OneOrMany()] = ()
    """What happened before, in order. With no command or tool, the example is the finish."""


@frozen(kw_only=True)
class Examples(Validated):
    """Cases that `elf check` runs. A bare string is whatever the entry's trigger looks at."""

    match: Annotated[tuple[str | Example, ...], OneOrMany()] = ()
    """The entry must fire on these."""
    skip: Annotated[tuple[str | Example, ...], OneOrMany()] = ()
    """The entry must not fire on these."""


@frozen(kw_only=True)
class RewriteExample(Validated):
    """A command and what the rewrite makes of it."""

    command: str
    becomes: str
    directory: str = ""
    """The folder of the project in which the command runs."""


@frozen(kw_only=True)
class _Common(Validated):
    why: str = ""
    """The reason, for reviewers and for the model."""
    tags: Strings = ()
    enabled: bool = True
    """False keeps the entry on file but out of force."""


@frozen(kw_only=True)
class Rule(_Common):
    """A golden rule: always in the system prompt."""

    text: str
    """The instruction."""
    examples: Examples | None = None


@frozen(kw_only=True)
class Heuristic(_Common):
    """Advice that is given when its trigger holds."""

    text: str
    """The advice."""
    when: Whens
    unless: Whens = ()
    """Exceptions, written like `when` and judged on the same file and command."""
    examples: Examples | None = None


@frozen(kw_only=True)
class Memory(_Common):
    """A fact, recalled by relevance or when one of its paths is touched."""

    text: str
    """The fact."""
    type: MemoryType = "semantic"
    paths: Strings = ()
    """Globs of the files that it is about."""
    cues: Strings = ()
    """Other ways to ask for it. Indexed, but never injected."""
    status: Literal["proposed", "accepted", "rejected", "deprecated", "superseded"] | None = None
    """Of a decision. A superseded one is no longer recalled."""
    supersedes: Strings = ()
    """Ids of the decisions that this one replaces."""
    hypothesis: str = ""
    """Of an experiment: what was expected."""
    outcome: str = ""
    """Of an experiment: what happened."""
    examples: Examples | None = None


@frozen(kw_only=True)
class Guard(_Common):
    """Stops, or warns about, a tool call, a file write or the end of a turn."""

    text: str
    """The rule, as the model is told it."""
    when: Whens
    unless: Whens = ()
    """Exceptions, written like `when` and judged on the same file and command."""
    action: Action = Action.BLOCK
    """warn adds a note, remind stops the call once, ask waits for the person, block stops it."""
    instead: str = ""
    """A safe alternative."""
    examples: Examples | None = None


@frozen(kw_only=True)
class Rewrite(_Common):
    """Maps the first words of a command, or words of a commit message, to others."""

    from_: Strings
    """The words to replace."""
    to: str
    """What replaces them."""
    text: str = ""
    """A note for the model."""
    target: Literal["command", "commit-message"] = "command"
    operands: Literal["any", "required", "none"] = "any"
    """Whether arguments other than flags must follow."""
    unless_flags: Strings = ()
    """Leave the command alone if it has any of these flags, which `to` may not understand."""
    mode: RewriteMode | None = None
    """By default the `rewrite_mode` setting for commands, and apply for commit messages."""
    directory: Strings = ()
    """Only for commands that run at or under this folder of the project."""
    examples: Annotated[tuple[RewriteExample, ...], OneOrMany()] = ()


Body = Rule | Heuristic | Memory | Guard | Rewrite
BodyT = TypeVar("BodyT", bound=Body, covariant=True)


class Kind(StrEnum):
    RULE = "rule"
    HEURISTIC = "heuristic"
    MEMORY = "memory"
    GUARD = "guard"
    REWRITE = "rewrite"

    @property
    def folder(self) -> str:
        return "memories" if self is Kind.MEMORY else f"{self}s"

    @property
    def body_type(self) -> type[Body]:
        return _BODY_TYPES[self]

    @classmethod
    def of(cls, body: Body) -> "Kind":
        return _BODY_KINDS[type(body)]

    @classmethod
    def of_name(cls, name: str) -> "Kind | None":
        """Return the kind whose folder holds `name`, such as "rules/money"."""
        return _FOLDER_KINDS.get(name.partition("/")[0].lower())


_BODY_TYPES: dict[Kind, type[Body]] = dict(
    zip(Kind, (Rule, Heuristic, Memory, Guard, Rewrite), strict=True)
)
_BODY_KINDS = {body_type: kind for kind, body_type in _BODY_TYPES.items()}
_FOLDER_KINDS = {kind.folder: kind for kind in Kind}

# Origins. Any other is the name of one of the `sources`, or the `base` of an enclosing project.
PROJECT, GLOBAL, BUILTIN, PRIVATE = "project", "global", "builtin", "private"


def is_enclosing(origin: str) -> bool:
    """Return whether an origin is another project of the monorepo, such as "../.."."""
    return origin.startswith(".")


def full_id(origin: str, name: str) -> str:
    return name if origin == PROJECT or is_enclosing(origin) else f"{origin}:{name}"


@frozen(kw_only=True)
class Entry(Generic[BodyT]):
    """A body, with its name and the place that it came from."""

    name: str  # "rules/money"
    body: BodyT
    origin: str = PROJECT
    file: str = ""  # relative to the project root when it lies inside
    line: int = 1
    base: str = ""  # in a monorepo, the way from this project to the one where its globs start
    # Why it is in force though the work tree does not say so: a guard that HEAD still holds,
    # a change merged on the followed branch, or one that waits on a proposed branch.
    via: Literal["head", "upstream", "pending"] | None = None
    imported_from: str = ""  # the file from which `elf import` made it

    @property
    def id(self) -> str:
        return full_id(self.origin, self.name)

    @property
    def kind(self) -> Kind:
        return Kind.of(self.body)


def superseded_ids(origin: str, memory: Memory) -> list[str]:
    """Return the full ids in `supersedes`, where the origin and "memories/" may be left out."""
    return [
        name if ":" in name else full_id(origin, f"memories/{name.removeprefix('memories/')}")
        for name in memory.supersedes
    ]


def retired_by(origin: str, name: str, memory: Memory) -> list[str]:
    """Return the ids that this memory takes out of recall, perhaps including its own."""
    in_effect = memory.enabled and memory.status not in ("proposed", "rejected")
    retired = superseded_ids(origin, memory) if in_effect else []
    if not memory.enabled or memory.status == "superseded":
        retired.append(full_id(origin, name))
    return retired
