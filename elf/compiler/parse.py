"""Parse the bytes of one file into its entries. A bad entry does not affect the others."""

import posixpath
import re
from dataclasses import replace

from elf.model.entries import Body, Entry, Kind, Rewrite
from elf.model.errors import Problem
from elf.model.provenance import source_named_in
from elf.model.rulebook import Parsed
from elf.policy.validity import faults
from elf.syntax.validate import validate
from elf.syntax.yaml.document import Document, is_fatal
from elf.syntax.yaml.reader import read_yaml

ID_PATTERN = r"^[^\x00-\x20/\\:.][^\x00-\x1f/\\:]{0,199}$"
_MAX_PROBLEMS = 100  # of one file


def parse_entries(data: bytes, *, name: str, origin: str, file: str) -> Parsed:
    """Parse a file. `name` is its path below the entries folder, and `file` is for messages."""
    kind = Kind.of_name(name)
    if kind is None:
        raise ValueError(f"{name} is not in the folder of any kind of entry")
    document = read_yaml(data, file)
    if not document.content:
        empty = document.problem("empty", "The file has no entry.", "Write one.", "warning")
        return Parsed((), document.own_problems or (empty,))
    is_list = isinstance(document.content, list)
    stem = kind.folder + "/" + posixpath.splitext(name)[0].partition("/")[2]
    entries: dict[str, Entry[Body]] = {}
    problems: list[Problem] = []
    for part in document.items:
        body, found = parse_body(kind, _without_id(part), origin)
        problems += found
        if body is None or not (entry_name := _name(part, stem, is_list, problems)):
            continue
        entry = Entry(name=entry_name, body=body, origin=origin, file=file, line=part.line)
        first = entries.setdefault(entry_name.casefold(), entry)
        if first is not entry:
            problems.append(duplicate_id(entry, first))
    source = "" if is_list else source_named_in(data)
    marked = tuple(replace(entry, imported_from=source) for entry in entries.values())
    return Parsed(marked, _first_few(problems))


def parse_body(kind: Kind, document: Document, origin: str) -> tuple[Body | None, list[Problem]]:
    """Return the body, or None if it cannot be used, and its problems."""
    body, problems = validate(kind.body_type, document)
    if body is None:
        return None, problems
    if not isinstance(body, Rewrite) and not body.text.strip():
        part = document.nearest("text")
        problems.append(part.problem("missing-key", "`text` is empty.", "Say what the entry is."))
    for keys, code, message, suggestion, severity in faults(body, origin):
        problems.append(document.nearest(*keys).problem(code, message, suggestion, severity))
    return None if any(map(is_fatal, problems)) else body, problems


def duplicate_id(entry: Entry[Body], first: Entry[Body]) -> Problem:
    message = f"Duplicate id `{entry.id}`: {first.file}:{first.line} has it too."
    if entry.name != first.name:
        message += " Ids that differ only in letter case are the same."
    return Problem(entry.file, entry.line, "duplicate-id", message, "Rename or remove one.")


def _first_few(problems: list[Problem]) -> tuple[Problem, ...]:
    """Cap the number of problems. Errors come first, so that warnings cannot hide one."""
    unique = sorted(dict.fromkeys(problems), key=lambda problem: problem.severity)
    if rest := unique[_MAX_PROBLEMS:]:
        message = f"The file has {len(rest):,} more problems."
        summary = replace(rest[0], code="too-many", message=message, suggestion="")
        return (*unique[:_MAX_PROBLEMS], summary)
    return tuple(unique)


def _without_id(part: Document) -> Document:
    written = part.get("id")
    if written is None or not isinstance(part.content, dict):
        return part
    return replace(part, content={k: v for k, v in part.content.items() if v is not written})


def _name(part: Document, stem: str, is_list: bool, problems: list[Problem]) -> str | None:
    written = part.get("id")
    if written is None or written.content is None:
        if not is_list:
            return stem
        message = "An entry in a list, or in one of several documents, needs an `id`."
        problems.append(part.problem("missing-id", message, "Add `id: a-short-name`."))
        return None
    if not isinstance(written.content, str) or not re.fullmatch(ID_PATTERN, written.content):
        message = "An `id` is a short name, with no slash, colon or leading dot."
        problems.append(written.problem("bad-id", message, "Write `id: a-short-name`."))
        return None
    return f"{posixpath.dirname(stem)}/{written.content}"
