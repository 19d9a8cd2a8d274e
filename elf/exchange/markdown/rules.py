"""Read a Markdown rules file: AGENTS.md, a Cursor rule, Copilot instructions and their like."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.markdown.blocks import TextLine, blocks, fences, joined, numbered, span
from elf.exchange.markdown.frontmatter import read_frontmatter
from elf.exchange.markdown.sections import sections_of
from elf.exchange.markdown.visible import unwrap, visible_lines
from elf.exchange.reading import Activation, Passage, Reader, Reading
from elf.exchange.text import redacted
from elf.syntax import includes
from elf.workspace.paths import is_inside

_DOCUMENTS = ("", ".md", ".mdc", ".markdown", ".txt")
_SPACED_INCLUDE = re.compile(
    r"""(?:[-*+]\s+)?@(["']?)(?P<name>\S.*\.(?:mdc?|markdown|txt))\1""", re.I
)
_RULER_SOURCE = re.compile(r"<!-- Source: (\S*\.ruler/.+?) -->")


def rules_reader(
    activation_of: Callable[[RuleFile], Activation] = RuleFile.always, *, mentions: bool = False
) -> Reader:
    """Return a format's reader. With `mentions`, an `@file` in mid-sentence is an include too."""

    def read(reading: Reading, raw: Sequence[str]) -> None:
        source, report = reading.source, reading.report
        raw = unwrap(raw, 0, report)
        frontmatter = read_frontmatter(raw)
        report.layout(head := range(1, frontmatter.end + 1))
        lines = numbered(unwrap(raw, frontmatter.end, report))[frontmatter.end :]
        rule = RuleFile(source.folder, source.path, frontmatter, report)
        activation = source.inherited or rule.described(activation_of(rule))
        lines = _without_ruler_copies(reading, lines, activation)
        lines = visible_lines(lines, report, with_managed=source.with_managed)
        sections = list(
            sections_of(_without_includes(reading, lines, activation, mentions), report)
        )
        if len(activation.description.split()) > 3 and not joined(lines) and not reading.included:
            report.note("It has no body, so its description was taken as its text.")
            sections = [Passage("", "", activation.description, head)]
        for section in sections:
            text = redacted(section.text, report, section.lines[0])
            reading.passages.append(replace(section, text=text, activation=activation))

    return read


def _without_ruler_copies(
    reading: Reading, lines: Sequence[TextLine], activation: Activation
) -> list[TextLine]:
    """Drop the text that Ruler copied from its sources, and queue those sources instead."""
    source, kept, original = reading.source, [], None
    for line in lines:
        if found := _RULER_SOURCE.fullmatch(line.text.strip()):
            path = includes.locate(found[1], source.path, source.boundary)
            original = found[1] if path and is_inside(path, source.boundary) else None
            if path and original:
                reading.included.append((path, activation))
        if original:
            reading.report.account([line.number], "skipped", f"Ruler's copy of {original}")
        else:
            kept.append(line)
    return kept


def _without_includes(
    reading: Reading, lines: Sequence[TextLine], activation: Activation, mentions: bool
) -> list[TextLine]:
    if not any("@" in line.text for line in lines):
        return _without_link(reading, lines, activation)
    code = {index for fence in fences(blocks(text for _, text in lines)) for index in span(fence)}
    follows_mentions = mentions or bool(reading.source.including)
    kept = []
    for index, line in enumerate(lines):
        if index in code:
            kept.append(line)
            continue
        sole = includes.sole_include(line.text) or _spaced_include(reading, line.text)
        names = [sole] if sole else includes.includes_in(line.text) if follows_mentions else []
        reasons = [_follow(reading, name, activation) for name in names]
        if sole and reasons[0]:
            reading.report.account([line.number], "skipped", reasons[0])
        else:
            kept.append(line)
    return kept


def _spaced_include(reading: Reading, line: str) -> str | None:
    """Return the path of an include with spaces in it. "@Ann wrote notes.md" is only prose."""
    if not (found := _SPACED_INCLUDE.fullmatch(line.strip())):
        return None
    name, source = found["name"], reading.source
    if includes.locate(name, source.path, source.boundary):
        return name
    if "/" in name.partition(" ")[0] and not includes.includes_in(line):
        reading.report.note(f"`{line.strip()}` names no file, so it was kept as text.")
    return None


def _without_link(
    reading: Reading, lines: Sequence[TextLine], activation: Activation
) -> list[TextLine]:
    """Follow a file that holds only another's name: git's form of a link on Windows."""
    name = joined(lines)
    if re.fullmatch(r"[\w./-]+\.md", name) and (reason := _follow(reading, name, activation)):
        reading.report.account((line.number for line in lines), "skipped", reason)
        return []
    return list(lines)


def _follow(reading: Reading, name: str, activation: Activation) -> str:
    """Queue the included file. Return why its line is skipped, or "" if it stays as text."""
    source, suffix = reading.source, os.path.splitext(name)[1].lower()
    if suffix not in _DOCUMENTS:
        return ""  # source code, which the agent can open when it needs to
    path = includes.locate(name, source.path, source.boundary)
    chain = {os.path.realpath(file) for file in (*source.including, source.path)}
    if re.match(r"\w+://", name):
        refusal = "is a URL, and ELF fetches none"
    elif path is None and not suffix and not name.startswith((".", "~")):
        return ""  # a handle, a package or a decorator
    elif not is_inside(path or source.path.parent / os.path.expanduser(name), source.boundary):
        refusal = "lies outside the repository"
    elif path is None:
        refusal = "does not exist"
    elif os.path.realpath(path) in chain:
        refusal = "includes this file in turn: a cycle"
    elif len(source.including) >= includes.MAX_DEPTH:
        refusal = f"is more than {includes.MAX_DEPTH} includes deep"
    else:
        reading.included.append((path, activation))
        return f"an include of {name}, which is reported on its own"
    reading.report.note(f"The include of {name} was not followed: it {refusal}.")
    return f"an include of {name}, which {refusal}"
