"""Save YAML as a person typed it, comments and all, unless `elf check` would fail on it."""

import re
from collections.abc import Iterator, Sequence

from elf.compiler.assemble import assemble
from elf.compiler.catalog import Catalog
from elf.compiler.entry_file import EntryFile
from elf.compiler.naming import bare_name, names_in, require_safe_name
from elf.compiler.tree import folder_of
from elf.compiler.writer import default_name
from elf.model.entries import BUILTIN, PROJECT, Body, Entry, Kind, Rule
from elf.model.errors import Problem, UsageError
from elf.model.rulebook import Parsed, Rulebook
from elf.model.settings import Configuration
from elf.review.check.checker import clashes, misfits
from elf.review.check.examples import failed_examples
from elf.review.check.locating import EntryFault, located
from elf.review.check.references import duplicate_ids, unknown_superseded
from elf.review.check.similar import near_duplicates_of
from elf.review.check.text import text_problems
from elf.syntax.encoding import decode
from elf.syntax.yaml.edits import saved_like
from elf.syntax.yaml.reader import read_file
from elf.syntax.yaml.writer import to_yaml

# A lower-case word and a colon is a key, even if misspelt. "Note: ..." is the start of a sentence.
_KEY = re.compile(r"""(?m)^[\s\ufeff{\[-]*["']?(?:[a-z_]+["']? *:(?!\S)|(?i:text|from)["']? *:)""")
_CONTENT = re.compile(r"(?m)^\s*[^#\s]")


class RefusedError(UsageError):
    """The text was not saved because of these problems."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


def as_yaml(text: str) -> str:
    """Return YAML as it is, and plain prose as the value of `text`."""
    is_prose = _CONTENT.search(text) and not _KEY.search(text)
    return to_yaml(Rule(text=text.strip())) if is_prose else text


def create(
    catalog: Catalog, kind: Kind, text: str, *, name: str = "", origin: str = PROJECT
) -> Parsed:
    """Write a new file. Without a `name`, it is named after its first entry."""
    workspace = catalog.workspace
    folder = folder_of(workspace, origin) / kind.folder
    name = bare_name(kind, name.strip())
    if not name:
        unnamed = EntryFile(workspace, origin, folder / "new.yaml")
        parsed = unnamed.parse(data := _encoded(text))
        _refuse_errors(parsed, [*parsed.problems, *text_problems(decode(data), unnamed.shown)])
        name = default_name(parsed.entries[0].body)
    require_safe_name(name)
    file = EntryFile(workspace, origin, folder / f"{name}.yaml")
    if holder := names_in(file.path.parent).get(file.path.stem.casefold()):
        shown = workspace.shown(file.path.with_name(holder))
        raise UsageError(f"The id {file.id} is taken by {shown}. Choose a name.")
    return save(catalog, file, text, digest="")


def save(catalog: Catalog, file: EntryFile, text: str, *, digest: str) -> Parsed:
    """Replace the file, unless it has changed since `EntryFile.read` gave `digest`."""
    file.require_unchanged(digest)
    data = _encoded(text)
    if digest:
        data = saved_like(read_file(file.path), data.decode())
    parsed = file.parse(data)
    # Redacting raw YAML could take other entries with it, so a secret is the person's to remove.
    problems = [*parsed.problems, *text_problems(decode(data), file.shown)]
    _refuse_errors(parsed, [*problems, *_among_others(catalog, file, data, parsed)])
    file.require_unchanged(digest)  # checking takes a while
    file.write(data)
    return parsed


def cautions(catalog: Catalog, saved: Entry[Body]) -> list[str]:
    """Return the reasons why the file of a saved entry may not do what it seems to."""
    file, entries = EntryFile.of(catalog.workspace, saved), catalog.entries()
    held = {g.id for g in catalog.rulebook().guards if g.file == file.shown and g.via == "head"}
    idle = [e for e in entries if e.file == file.shown and not catalog.in_force(e)]
    problems = [
        *file.parse().problems,
        *text_problems(file.read()[0], file.shown),
        *located(_once_saved(catalog, entries, file), catalog.workspace.root),
    ]
    return [
        *(f"The committed version of {id} holds until this is committed." for id in sorted(held)),
        *(f"{entry.id} is not in force{_because(entry)}." for entry in idle),
        *map(str, problems),
    ]


def _because(entry: Entry[Body]) -> str:
    return "" if entry.body.enabled else ", because it has `enabled: false`"


def _encoded(text: str) -> bytes:
    text = decode(text.encode(errors="replace"))
    return (text.removesuffix("\n") + "\n").encode()


def _refuse_errors(parsed: Parsed, problems: Sequence[Problem]) -> None:
    errors = [problem for problem in problems if problem.severity == "error"]
    if errors or not parsed.entries:
        raise RefusedError(errors or problems)


def _among_others(
    catalog: Catalog, file: EntryFile, data: bytes, parsed: Parsed
) -> Iterator[Problem]:
    """Yield the file's new problems among other entries. Old ones may be mended in steps."""
    root, before = catalog.workspace.root, catalog.rulebook()
    others = [e for e in catalog.entries() if e.file != file.shown and e.via != "head"]
    duplicates = duplicate_ids([*(entry for entry in others if not entry.base), *parsed.entries])
    yield from (problem for problem in duplicates if problem.file == file.shown)
    after = _with_file(before, file, parsed)
    known = {(entry.id, fault.code) for entry, fault in clashes(before, root)}
    faults = [(e, fault) for e, fault in clashes(after, root) if (e.id, fault.code) not in known]
    faults += failed_examples(after, root, parsed.entries)
    yield from located(faults, root, {file.shown: data})


def _with_file(book: Rulebook, file: EntryFile, parsed: Parsed) -> Rulebook:
    kept = Parsed(tuple(entry for entry in book.on_file if entry.file != file.shown))
    settings = book.settings
    configuration = Configuration(settings=settings, personal=settings, committed=settings)
    return assemble([kept, parsed], configuration)


def _once_saved(
    catalog: Catalog, entries: Sequence[Entry[Body]], file: EntryFile
) -> list[EntryFault]:
    in_force = [entry for entry in entries if catalog.in_force(entry) and entry.origin != BUILTIN]
    saved = [entry for entry in in_force if entry.file == file.shown]
    return [
        *misfits(catalog, saved),
        *((e, fault) for e, fault in unknown_superseded(entries) if e.file == file.shown),
        *near_duplicates_of(saved, [entry for entry in in_force if entry.file != file.shown]),
    ]
