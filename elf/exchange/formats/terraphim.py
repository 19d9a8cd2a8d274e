"""Read Terraphim's learnings, corrections and thesaurus."""

import re
from collections.abc import Sequence
from pathlib import Path

from elf.exchange.formats import document
from elf.exchange.markdown.frontmatter import read_frontmatter
from elf.exchange.reading import ImportedCorrection, ImportedDraft, ImportedFailure, Reading, Record
from elf.exchange.text import epoch_seconds
from elf.model.entries import PROJECT, Rewrite
from elf.model.errors import ElfError
from elf.policy.validity import faults

_SECTION = re.compile(
    r"^#{2,3} (Command|Full Chain|Error Output|Suggested Correction|Original|Corrected|Context)"
    r"[ \t]*$",
    re.M,
)
_SYNONYMS = re.compile(r"^[ \t-]*synonyms::(.*)", re.M | re.I)
# A thesaurus serves commands and commit messages alike, and does not say which a concept is for.
_PROGRAMS = re.compile(
    r"(bunx?|p?np[mx]|yarn|deno|node|pip[x3]?|python3?|uvx?|poetry|conda|cargo|go|make|just|git|gh"
    r"|docker(-compose)?|podman|kubectl|terraform|tofu|grep|rg|find|fd|curl|wget|apt(-get)?|brew)"
    r"( |$)"
)


def is_learning(path: Path, lines: Sequence[str]) -> bool:
    head = "\n".join(lines[:40])
    has_key = bool(re.search(r"^(exit_code:|captured_at:|type: *correction)", head, re.M))
    return document.recognises(path, lines) and head.lstrip().startswith("---") and has_key


def is_concept(path: Path, lines: Sequence[str]) -> bool:
    return document.recognises(path, lines) and bool(_SYNONYMS.search("\n".join(lines)))


def read_learning(reading: Reading, lines: Sequence[str]) -> None:
    frontmatter = read_frontmatter(lines, verbatim=True)
    # Error output is not escaped, so it can close its own fence: a Markdown parser would be misled.
    _, *split = _SECTION.split("\n".join(lines[frontmatter.end :]))
    sections = dict(zip(split[::2], map(_unquoted, split[1::2]), strict=True))
    at = epoch_seconds(frontmatter.text("captured_at"))
    value: ImportedCorrection | ImportedFailure
    if frontmatter.text("type") == "correction":
        if not (sections.get("Original") and sections.get("Corrected")):
            raise ElfError("it lacks an Original or a Corrected section. Is the file truncated?")
        value = ImportedCorrection(
            original=sections["Original"],
            corrected=sections["Corrected"],
            type=frontmatter.text("correction_type"),
            context=sections.get("Context", ""),
            at=at,
        )
    elif command := sections.get("Command") or frontmatter.text("command"):
        code = frontmatter.text("exit_code")
        value = ImportedFailure(
            command=command,
            error=sections.get("Error Output", ""),
            exit_code=int(code) if re.fullmatch(r"-?\d{1,9}", code) else None,
            fix=sections.get("Suggested Correction") or frontmatter.text("correction"),
            at=at,
        )
    else:
        raise ElfError("it names no command. Is the file truncated?")
    reading.records.append(Record(reading.all_lines, value))


def read_concept(reading: Reading, lines: Sequence[str]) -> None:
    text = "\n".join(lines)
    title = re.search(r"^#[ \t]+(.+)", text, re.M)
    to = (title[1] if title else reading.source.path.stem.replace("_", " ")).strip()
    listed = (word.strip() for line in _SYNONYMS.findall(text) for word in line.split(","))
    synonyms = tuple(dict.fromkeys(word for word in listed if word and word != to))
    is_command = any(_PROGRAMS.match(words) for words in (to, *synonyms)) and to.islower()
    rewrite = Rewrite(from_=synonyms, to=to, target="command" if is_command else "commit-message")
    if fault := next(faults(rewrite, PROJECT), None):
        reading.report.account_for_rest("skipped", f"it makes no rewrite: {fault.message}")
    else:
        reading.records.append(Record(reading.all_lines, ImportedDraft(rewrite)))


def _unquoted(section: str) -> str:
    text = section.strip()
    if fenced := re.fullmatch(r"(`{3,})\w*\n(.*?)\n?(\1)?", text, re.S):
        return fenced[2].strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "`" else text
