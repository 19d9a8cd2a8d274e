"""Add and remove entries. What is written is redacted, valid, and whole or not at all."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from elf.compiler.confinement import confined
from elf.compiler.entry_file import EntryFile
from elf.compiler.naming import bare_name, is_safe_name, names_in, numbered, require_safe_name, slug
from elf.compiler.parse import parse_body
from elf.compiler.schemas import modeline
from elf.compiler.tree import folder_of
from elf.model.entries import PROJECT, Body, Entry, Kind, Rewrite
from elf.model.errors import ElfError, Problem, UsageError
from elf.model.text import map_texts
from elf.privacy.redaction import is_wholly_private, redact, redact_document
from elf.syntax.encoding import decode_argument
from elf.syntax.yaml.document import Document
from elf.syntax.yaml.edits import without_item
from elf.syntax.yaml.reader import read_file, read_yaml
from elf.syntax.yaml.scalars import PROSE_KEYS
from elf.syntax.yaml.writer import to_data, to_yaml
from elf.workspace.project import Workspace

BodyT = TypeVar("BodyT", bound=Body)

_MATCHED_KEYS = ("when", "unless", "paths", "from", "to", "directory")


class WhollyPrivateError(ElfError):
    """Nothing was written, as the text asked."""


@dataclass(frozen=True)
class PreparedEntry(Generic[BodyT]):
    """A valid entry, and the bytes that are yet to be written to its file."""

    file: EntryFile
    data: bytes
    entry: Entry[BodyT]


def body_from(kind: Kind, data: Mapping[str, Any]) -> Body:
    """Validate plain data. A key whose value is None counts as absent."""
    given = {key: value for key, value in data.items() if value is not None}
    body, problems = parse_body(kind, Document.of(given, ""), PROJECT)
    if body is None:
        raise _usage_error(problems)
    return body


def add_entry(
    workspace: Workspace,
    body: BodyT,
    *,
    name: str | None = None,
    origin: str = PROJECT,
    comment: str = "",
    exact: bool = False,
) -> Entry[BodyT]:
    """Write one new file, or give back the same entry if an earlier call wrote it.

    `name` lies below the kind's folder. It is changed until it is safe and free, unless `exact`.
    """
    kind, body = Kind.of(body), _redacted(body, redact)
    wanted = f"{kind.folder}/{_name(body, name, exact)}"
    root = folder_of(workspace, origin)
    taken = names_in(confined(workspace, origin, (root / wanted).parent))
    for candidate in numbered(wanted):
        path = root / f"{candidate}.yaml"
        holder = taken.get(path.stem.casefold())
        if holder is None:
            break
        taker = EntryFile(workspace, origin, path.with_name(holder))
        for entry in taker.parse().entries if taker.path.is_file() else ():
            if entry.body == body:
                return cast(Entry[BodyT], entry)
        if exact and name is not None:
            raise ElfError(f"The id {wanted} is taken by {taker.shown}.")
    prepared = _prepared(EntryFile(workspace, origin, path), body, redact(comment))
    prepared.file.write(prepared.data)
    return prepared.entry


def prepare_imported(file: EntryFile, body: BodyT, comment: str) -> PreparedEntry[BodyT]:
    """Make a file's content from a document's text, in which examples are no secrets."""
    return _prepared(file, _redacted(body, redact_document), redact_document(comment))


def _prepared(file: EntryFile, body: BodyT, comment: str) -> PreparedEntry[BodyT]:
    root = folder_of(file.workspace, file.origin)
    notes = [*modeline(root, file.path, Kind.of(body)), *comment.splitlines()]
    text = "".join(f"# {note}".rstrip() + "\n" for note in notes) + to_yaml(body)
    data = text.encode(errors="replace")
    parsed = file.parse(data)
    if not parsed.entries:
        raise _usage_error(parsed.problems)
    return PreparedEntry(file, data, cast(Entry[BodyT], parsed.entries[0]))


def remove_entry(workspace: Workspace, entry: Entry[Body]) -> None:
    """Delete the entry's file, or only its lines when the file is a list of several."""
    file = EntryFile.of(workspace, entry)
    data = read_file(file.path)
    before = file.parse(data).entries
    current = next((each for each in before if each.name == entry.name), None)
    if current is None:
        raise ElfError(f"{entry.file} no longer holds {entry.id}.")
    items = read_yaml(data, entry.file).content
    if not isinstance(items, list) or len(items) == 1:
        file.delete()
        return
    ids = [(item.line, item.nearest("id").content) for item in items]
    others = [(each.name, each.body) for each in before if each is not current]
    for edited in without_item(data, ids.index((current.line, entry.name.rpartition("/")[2]))):
        after = file.parse(edited).entries
        if [(each.name, each.body) for each in after] == others:
            file.write(edited)
            return
    raise ElfError(f"Removing {entry.id} would change other entries. Edit {entry.file} by hand.")


def default_name(body: Body) -> str:
    return slug(f"{body.from_[0]} to {body.to}" if isinstance(body, Rewrite) else body.text)


def _name(body: Body, name: str | None, exact: bool) -> str:
    if name is None:
        return default_name(body)
    name = bare_name(Kind.of(body), redact(name))
    if exact:
        require_safe_name(name)
    return safe_name(name)


def safe_name(name: str) -> str:
    return name if is_safe_name(name) else "/".join(map(slug, name.split("/")[-2:]))


def _redacted(body: BodyT, redacted: Callable[[str], str]) -> BodyT:
    if is_wholly_private(body.text):
        raise WhollyPrivateError("The text is wholly <private>, so nothing was written.")
    data = map_texts(to_data(body), decode_argument)
    clean = map_texts(data, redacted)
    for key in _MATCHED_KEYS:
        if clean.get(key) != data.get(key):
            raise UsageError(
                f"`{key}` holds what looks like a secret, and would match something else "
                "once redacted. Nothing was written."
            )
    for key in PROSE_KEYS.intersection(clean):
        clean[key] = clean[key].replace("\r\n", "\n").strip()
    return cast(BodyT, body_from(Kind.of(body), clean))


def _usage_error(problems: Iterable[Problem]) -> UsageError:
    return UsageError(" ".join(f"{each.message} {each.suggestion}".strip() for each in problems))
