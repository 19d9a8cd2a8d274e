"""The kinds of file that can be imported, and how their names tell them apart."""

import re
from enum import StrEnum
from pathlib import PurePath, PurePosixPath
from typing import NamedTuple


class Format(StrEnum):
    """In the order of import, so that a generator's source comes before its copies."""

    BACKUP = "elf-backup"
    RULER = "ruler"
    RULESYNC = "rulesync"
    AGENTS = "agents-md"
    CLAUDE = "claude-md"
    CLAUDE_RULE = "claude-rule"
    OPENCODE_RULE = "opencode-rule"
    CURSOR = "cursor"
    COPILOT = "copilot"
    AGENT_RULE = "agent-rule"
    PLAIN = "plain-rules"  # one file with no conditions, such as .cursorrules
    MARKDOWN = "markdown"
    HOOKIFY = "hookify"
    OPENCODE_ELF = "opencode-elf"
    OBSERVATIONS = "opencode-learning"
    TERRAPHIM = "terraphim"
    THESAURUS = "terraphim-thesaurus"


GENERATOR_SOURCES = frozenset({Format.RULER, Format.RULESYNC})

# Each is matched against the end of a path; what comes before is the folder that it governs.
_PLACES = (
    (Format.RULER, r"\.ruler/(?!skills/|agents/).+\.md"),
    (Format.RULESYNC, r"\.rulesync/rules/.+\.md"),
    (Format.HOOKIFY, r"\.claude/hookify\.[^/]+\.local\.md"),
    (Format.CLAUDE_RULE, r"\.claude/rules/.+\.md"),
    (Format.OPENCODE_RULE, r"\.opencode/rules(/.+\.mdc?)?"),
    (Format.CURSOR, r"\.cursor/rules/.+\.mdc?"),
    (Format.COPILOT, r"\.github/instructions/.+\.md"),
    (Format.AGENT_RULE, r"\.(agents?|windsurf)/rules/.+\.md"),
    (Format.PLAIN, r"\.(cursor|windsurf|cline)rules|\.cursor/rules"),
    (Format.PLAIN, r"\.github/copilot-instructions\.md"),
    (Format.OPENCODE_ELF, r"\.opencode/elf/memory\.db"),
    (Format.OBSERVATIONS, r"\.opencode/learning/observations[^/]*\.jsonl(\.\d+)?"),
    (Format.TERRAPHIM, r"\.?terraphim/learnings/(learning|correction)-[^/]+\.md"),
    (Format.THESAURUS, r"(\.terraphim|docs/src/kg)/.+\.md"),
    (Format.CLAUDE, r"(\.claude/)?claude(\.local)?\.md"),
    (Format.AGENTS, r"agents(\.local)?\.md"),
)
# For a file that has been taken out of its usual folder.
_NAMES = (
    (Format.HOOKIFY, r"hookify\..+\.md"),
    (Format.COPILOT, r".+\.instructions\.md"),
    (Format.PLAIN, r"copilot-instructions\.md|gemini\.md|.*\.cursorrules"),
    (Format.CURSOR, r".+\.mdc"),
)

# The hidden folders that the places above lie in.
TOOL_FOLDERS = frozenset(
    f".{name}"
    for name in (
        *("agent", "agents", "claude", "cursor", "github"),
        *("opencode", "ruler", "rulesync", "terraphim", "windsurf"),
    )
)


class Place(NamedTuple):
    format: Format
    folder: str = ""  # the folder that the file governs, unless that is the whole project


def _compile_places() -> re.Pattern[str]:
    # The shortest folder wins, so that .ruler/AGENTS.md is Ruler's.
    choices = "|".join(f"(?P<p{index}>{place[1]})" for index, place in enumerate(_PLACES))
    return re.compile(f"(?P<folder>(?:[^/]*/)*?)(?:{choices})", re.I)


_PLACE = _compile_places()


def usual_place(name: str) -> Place | None:
    """What a file is, if it lies where its tool looks for it."""
    found = _PLACE.fullmatch(name)
    if not found or not found.lastgroup:
        return None
    format_, folder = _PLACES[int(found.lastgroup[1:])][0], found["folder"].rstrip("/")
    # docs/agents.md is a page about agents, and no tool reads it.
    is_page = format_ in (Format.AGENTS, Format.CLAUDE) and PurePosixPath(name).name.islower()
    return None if is_page and folder else Place(format_, folder)


def format_by_name(name: str) -> Format | None:
    return next((format_ for format_, form in _NAMES if re.fullmatch(form, name, re.I)), None)


def is_local(path: PurePath) -> bool:
    """Whether its name marks it as one person's, as CLAUDE.local.md does."""
    return ".local." in path.name.lower()
