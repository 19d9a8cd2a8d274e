"""Convert other tools' lists of globs to ELF's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bracex

from elf.exchange.markdown.frontmatter import unquote
from elf.exchange.report import FileReport
from elf.model.entries import PROJECT, Memory
from elf.policy.globs import MAX_ALTERNATIVES
from elf.policy.validity import faults

_EVERYTHING = re.compile(r"(\.?/)?(\*\*/)*(\*\*|\*\*/\*(\.\*)?)|\*(\.\*)?")


@dataclass(frozen=True)
class PathScope:
    globs: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    everything: bool = False


def read_scope(
    values: Iterable[str], folder: str, report: FileReport, *, rooted: bool
) -> PathScope:
    """Parse globs relative to `folder`. With `rooted`, one with no slash matches only there."""
    written = [glob for value in values for item in split_list(value) for glob in _expand(item)]
    excluded = tuple(glob[1:] for glob in written if glob.startswith("!"))
    globs = []
    for glob in written:
        if fault := next(faults(Memory(text="", paths=(glob,)), PROJECT), None):
            report.note(f"The glob {fault.message} It was left out.")
        elif not glob.startswith("!"):
            globs.append(glob)
    if bare := [glob for glob in globs if _is_bare(glob) and not _EVERYTHING.fullmatch(glob)]:
        meaning = "only at the top, as it did" if rooted else "at any depth"
        report.note(f"`{bare[0]}` has no slash: it matches {meaning}.")
    if rooted:
        globs = [f"./{glob}" if _is_bare(glob) and glob != "**" else glob for glob in globs]
    if any(map(_EVERYTHING.fullmatch, globs)):
        return PathScope((), excluded, everything=True)
    return PathScope(tuple(dict.fromkeys(_under(folder, glob) for glob in globs)), excluded)


def split_list(text: str) -> list[str]:
    """Split `a, b` or `[a, "b"]` into items, but not at a comma inside braces or quotes."""
    text = re.sub(r"\s+#\s.*", "", text).strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    items = []
    for item in map(str.strip, _at_commas(text)):
        if (inner := unquote(item)) != item:
            # A whole list is often quoted as one string, even inside brackets.
            items += split_list(inner) if _are_all_globs(inner.split(",")) else [inner]
        else:
            items += item.split() if "{" not in item and _are_all_globs(item.split()) else [item]
    return [item for item in items if item]


def _are_all_globs(items: list[str]) -> bool:
    return all("*" in item for item in items)


def _at_commas(text: str) -> Iterator[str]:
    item, depth, quote = "", 0, ""
    for character in text:
        if character in ",\n" and not depth and not quote:
            yield item
            item = ""
            continue
        if character == quote:
            quote = ""
        elif character in "\"'" and not item.strip():
            quote = character
        elif not quote:
            depth = max(0, depth + (character == "{") - (character == "}"))
        item += character
    yield item


def _expand(glob: str) -> list[str]:
    glob = re.sub(r"\\([\[\]()])", r"\1", glob).replace("\\", "/")
    glob = re.sub(r"\s*,\s*", ",", glob)
    glob = re.sub(r"\{([^{},.]+)\}", r"\1", glob)  # other tools read {ts} as ts
    glob = re.sub(r"(^|/)\*\*(?=\.)", r"\1**/*", glob)  # and src/**.ts as any depth
    try:
        return list(bracex.expand(glob, limit=MAX_ALTERNATIVES))
    except bracex.ExpansionLimitException:
        return [glob]


def _is_bare(glob: str) -> bool:
    return "/" not in glob.rstrip("/")


def _under(folder: str, glob: str) -> str:
    if not folder or glob.startswith(f"{folder}/"):
        return glob
    return f"{folder}/**/{glob}" if _is_bare(glob) else f"{folder}/{re.sub(r'^[.]?/', '', glob)}"
