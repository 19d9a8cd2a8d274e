import re
from collections.abc import Sequence
from typing import Any, get_args

import click

from elf.cli.options import Decorator, json_option, pass_workspace, project_option
from elf.cli.output import print_json, say, warn
from elf.compiler.packs import Copied, add_pack, add_schemas, pack_names
from elf.compiler.schemas import trigger_parameters
from elf.compiler.writer import WhollyPrivateError, add_entry, body_from
from elf.model.actions import Action
from elf.model.entries import GLOBAL, KEY_SYNTAX, PROJECT, Example, Kind, MemoryType, RewriteMode
from elf.model.errors import UsageError
from elf.model.fields import Syntax
from elf.policy.conditions import CONDITIONS
from elf.policy.conditions.base import Aspect
from elf.privacy.redaction import MARKER
from elf.review.listing import entry_json
from elf.syntax.inline import inline_triggers, inline_yaml, named_values
from elf.workspace.project import Workspace

_TRIGGER_KEYS = trigger_parameters()


def _all_of(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _many(flag: str, key: str, metavar: str, help: str) -> Decorator:
    """Make a repeatable option that fills a list. The list's own key works as a flag too."""
    flags = dict.fromkeys([flag, f"--{key.replace('_', '-')}".rstrip("-")])
    return click.option(*filter(None, flags), key, multiple=True, metavar=metavar, help=help)


def _choice(flag: str, choices: tuple[str, ...], help: str) -> Decorator:
    return click.option(flag, type=click.Choice(choices, case_sensitive=False), help=help)


_place = _all_of(
    click.option("--global", "is_global", is_flag=True, help="For you, in every project."),
    json_option,
    pass_workspace,
)
_common = _all_of(
    click.option("--why", help="The reason, for reviewers and for the model."),
    _many("--tag", "tags", "TAG", "A tag, or several with commas between."),
    click.option("--id", "name", metavar="NAME", help="Default: made from the text."),
    _place,
)
_examples = _all_of(
    _many("--match", "match", "CASE", "An example on which it must fire: text, or {key: value}."),
    _many("--skip", "skip", "CASE", "An example on which it must not."),
)


def _triggers(*, guard: bool) -> Decorator:
    """Make an option for each trigger key that this kind of entry can use."""
    options = []
    for key, schema in _TRIGGER_KEYS.items():
        condition, note = CONDITIONS[key], " Join those with commas." * _is_nested(key)
        if key != "passed" and (condition.looks_at.is_for_guards or not guard):
            help = schema["description"] + note
            choices = schema.get("anyOf", [{}])[0].get("enum", ())
            metavar = "|".join(choices) or KEY_SYNTAX[key].value
            options.append(_many(condition.option, key, metavar, help))
    return _all_of(
        *options,
        _many("--unless", "unless", "YAML", "An exception, such as 'paths: scripts/**'."),
        _many("--passed", "passed", "WORDS", "Allow it once this passes on the --changed files."),
    )


def _is_nested(key: str) -> bool:
    """Return whether an item of the key may be a list, which an option writes with commas."""
    return "anyOf" in _TRIGGER_KEYS[key].get("anyOf", [{}])[0]


@click.group()
@project_option
def command() -> None:
    """Write a new entry, as one YAML file that is yours to commit.

    Secrets and <private> text are redacted. An option that fills a list can be repeated.
    """


@command.command()
@click.argument("text")
@_common
def rule(workspace: Workspace, **given: Any) -> None:
    """A golden rule: always in the system prompt.

    \b
    Example:
      elf add rule "Store money as integer cents." --why "Floats round."
    """
    _add(workspace, Kind.RULE, **given)


@command.command()
@click.argument("text")
@_all_of(_triggers(guard=False), _examples, _common)
def heuristic(workspace: Workspace, **given: Any) -> None:
    """Advice, given when its trigger holds.

    With options for both the user's message and a tool call, it fires on either.

    \b
    Example:
      elf add heuristic "Never edit a migration." --path "db/migrations/**"
    """
    _add(workspace, Kind.HEURISTIC, **_with_when(given))


@command.command()
@click.argument("text")
@_choice("--type", get_args(MemoryType), "Default: semantic.")
@_many("--path", "paths", "GLOB", "Also recall it when such a file is touched.")
@_many("--cue", "cues", "TEXT", "Another way to ask for it.")
@click.option("--status", help="Of a decision, such as accepted.")
@_many("--supersedes", "supersedes", "ID", "A decision that this one replaces.")
@click.option("--hypothesis", help="Of an experiment: what was expected.")
@click.option("--outcome", help="Of an experiment: what happened.")
@_all_of(_examples, _common)
def memory(workspace: Workspace, **given: Any) -> None:
    """A fact, recalled when it is relevant.

    \b
    Example:
      elf add memory "UPS error 120202 is a bad ship-to number." --path ups.py
    """
    _add(workspace, Kind.MEMORY, **given)


@command.command()
@click.argument("text")
@_triggers(guard=True)
@_choice("--action", tuple(map(str, Action)), "Default: block.")
@click.option("--instead", help="A safe alternative.")
@_all_of(_examples, _common)
def guard(workspace: Workspace, **given: Any) -> None:
    """Stop, or warn about, a tool call, a write or the end of a turn.

    \b
    Examples:
      elf add guard "Deploys go through CI." --command "fly deploy"
      elf add guard "No print." --adds 'print\\(' --unless "paths: scripts"
      elf add guard "Test first." --changed src --passed pytest
    """
    _add(workspace, Kind.GUARD, **_with_when(given))


@command.command()
@click.argument("words", nargs=-1, metavar="[FROM... TO]")
@_many("--from", "from_", "WORDS", "The words to replace.")
@click.option("--to", metavar="WORDS", help="What replaces them.")
@_choice("--mode", get_args(RewriteMode), "Default: the rewrite_mode setting.")
@_choice("--operands", ("any", "required", "none"), "Whether arguments must follow.")
@_many("--unless-flag", "unless_flags", "FLAG", "Leave a command with this flag alone.")
@_choice("--target", ("command", "commit-message"), "Default: command.")
@_many("--directory", "directory", "DIR", "Only at or under this folder.")
@click.option("--text", help="A note for the model.")
@click.option("--example", nargs=2, multiple=True, metavar="COMMAND BECOMES", help="A test case.")
@_common
def rewrite(
    workspace: Workspace,
    words: tuple[str, ...],
    from_: tuple[str, ...],
    to: str | None,
    example: tuple[tuple[str, str], ...],
    **given: Any,
) -> None:
    """Replace a command's first words, or words of a commit message.

    \b
    Example:
      elf add rewrite "npm install" "npm i" "bun add" --operands required
    """
    if to is None and words:
        words, to = words[:-1], words[-1]
    if to is None or not (words or from_):
        raise UsageError('Say what to replace, and with what: elf add rewrite "npm i" "bun add".')
    examples = [{"command": before, "becomes": after} for before, after in example]
    given |= {"from": words + from_, "to": to, "examples": examples}
    _add(workspace, Kind.REWRITE, **given)


@command.command(epilog=f"The packs are {', '.join(pack_names())}.")
@click.argument("name", shell_complete=click.Choice(pack_names()).shell_complete)
@_place
def pack(workspace: Workspace, name: str, is_global: bool, as_json: bool) -> None:
    """Copy a set of entries that ships with ELF. Files that you have edited are kept.

    \b
    Example:
      elf add pack starter
    """
    _report(add_pack(workspace, name, GLOBAL if is_global else PROJECT), as_json)


@command.command()
@_place
def schemas(workspace: Workspace, is_global: bool, as_json: bool) -> None:
    """Copy the JSON Schemas, for completion in an editor.

    From then on, each file that ELF writes starts with a line that names its schema.

    \b
    Example:
      elf add schemas
    """
    _report(add_schemas(workspace, GLOBAL if is_global else PROJECT), as_json)


def _with_when(given: dict[str, Any]) -> dict[str, Any]:
    """Move the trigger options into a `when` for the message and another for the tool call."""
    whens: tuple[dict[str, Any], ...] = ({}, {})
    situation: dict[str, Any] = {}  # which goes with both
    unless = inline_triggers(given.pop("unless"), "--unless")
    unless += [{"passed": passed}] if (passed := given.pop("passed")) else []
    for key in _TRIGGER_KEYS:
        if items := given.pop(key, None):
            aspect = CONDITIONS[key].looks_at
            when = situation if aspect > Aspect.CALL else whens[aspect is not Aspect.MESSAGE]
            when[key] = _value(key, items)
    if not (any(whens) or situation):
        raise UsageError("Say when it applies, with an option such as --command or --path.")
    when_list = [when | situation for when in whens if when] or [situation]
    return {**given, "when": when_list, "unless": unless}


def _value(key: str, items: Sequence[str]) -> object:
    """Return a trigger key's value, from the values of its option."""
    if KEY_SYNTAX[key] is Syntax.NAMED_REGEX:
        return named_values(items, f"--{key}")
    if _is_nested(key):
        return [item.split(",") for item in items]
    return items[0] if len(items) == 1 else items


def _case(text: str, option: str) -> object:
    """Return an example. `{ a; b; }` is a command, and `{new: x}` a mapping."""
    is_mapping = re.match(r"\{\s*(\w+):", text)
    return inline_yaml(text, option) if is_mapping and is_mapping[1] in vars(Example()) else text


def _add(
    workspace: Workspace, kind: Kind, name: str | None, is_global: bool, as_json: bool, **data: Any
) -> None:
    data["tags"] = [tag.strip() for tags in data["tags"] for tag in tags.split(",") if tag.strip()]
    if examples := {key: cases for key in ("match", "skip") if (cases := data.pop(key, ()))}:
        data["examples"] = {k: [_case(c, f"--{k}") for c in cases] for k, cases in examples.items()}
    origin = GLOBAL if is_global else PROJECT
    try:
        entry = add_entry(workspace, body_from(kind, data), name=name, origin=origin, exact=True)
    except WhollyPrivateError as skipped:
        warn(str(skipped))
        if as_json:
            print_json({"id": None})
        return
    if as_json:
        print_json(entry_json(entry))
    else:
        say(f"Added {entry.id} in {entry.file}")
    if str(entry.body).count(MARKER) > str(data).count(MARKER):
        warn(f"What looked secret or private was replaced by {MARKER}.")


def _report(copied: list[Copied], as_json: bool) -> None:
    if as_json:
        print_json(copied)
        return
    for each in copied:
        note = " (yours differs from ELF's)" if each.result == "kept" else ""
        say(f"{each.result:<9} {each.file}{note}")
