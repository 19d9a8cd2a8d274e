"""Keep the project's golden rules in a marked block of AGENTS.md, for agents without ELF."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from elf.compiler.catalog import Catalog
from elf.compiler.tree import entry_files
from elf.exchange.exported import Exported, refuse_link
from elf.exchange.following import Following
from elf.exchange.ledger import Ledger
from elf.exchange.markdown.blocks import blocks, fences, is_closed, span
from elf.hosts.contents import Contents
from elf.model.entries import PROJECT, Entry, Kind, Rule
from elf.model.errors import ElfError
from elf.settings.resolution import project_settings
from elf.syntax.encoding import SavedText
from elf.syntax.headings import as_documents
from elf.syntax.yaml.reader import read_file
from elf.workspace.config_files import PROJECT_CONFIGS
from elf.workspace.files import write_atomically
from elf.workspace.project import Workspace

_BEGIN, _END = "<!-- BEGIN ELF RULES", "<!-- END ELF RULES"


def export_rules(workspace: Workspace, output: Path | None, *, check: bool) -> Exported:
    """Update the block, and keep every byte outside it. With `check`, write nothing."""
    path = output or workspace.root / "AGENTS.md"
    shown = workspace.shown(path)
    saved = SavedText.of(path.read_bytes() if path.is_file() else b"")
    before, block, after = _around_block(saved, shown)
    rest = Contents(f"{before}\n{after}")
    # A rule that was imported from this file, and is still in it, is not said twice.
    rules = [e for e in _team_rules(workspace) if not rest.contains(e.body.text, e.body.why)]
    wanted = _block(rules).replace("\n", saved.newline)
    if block == wanted or not (block or rules):
        return Exported(shown, len(rules), ())
    if not block:
        gap = saved.newline * (1 if before.endswith("\n") else 2) if before else ""
        before, after = before + gap, saved.newline
    if not check:
        refuse_link(path, shown)
        # If the team moved in by deleting this file, the new one is no source of its rules.
        ledger = Ledger(workspace, PROJECT)
        if not path.exists():
            ledger.note_deleted_sources()
            ledger.save()
        try:
            write_atomically(path, saved.encode(before + wanted + after))
        except UnicodeEncodeError as error:
            cause = f"its encoding has no `{error.object[error.start]}`, which a rule uses"
            raise ElfError(f"{shown} was not changed: {cause}. Save it as UTF-8.") from None
    return Exported(shown, len(rules), (shown,))


def _team_rules(workspace: Workspace) -> Sequence[Entry[Any]]:
    """Read the rules from the work tree alone, so that teammates and CI get the same block."""
    configs = {name: workspace.root / name for name in PROJECT_CONFIGS}
    settings, _ = project_settings({n: read_file(p) for n, p in configs.items() if p.is_file()})
    parsed = [file.load() for file in entry_files(workspace, PROJECT, [Kind.RULE])]
    for problem in (problem for file in parsed for problem in file.problems):
        if problem.severity == "error":
            raise ElfError(f"{problem} Nothing was exported.")
    entries = sorted((entry for file in parsed for entry in file.entries), key=lambda e: e.name)
    rules = [entry for entry in entries if entry.body.enabled and not settings.disables(entry.id)]
    with Catalog(workspace) as catalog:
        return Following(catalog).current().arranged(rules, workspace.root)


def _block(rules: Sequence[Entry[Rule]]) -> str:
    opening = f"{_BEGIN}: written by `elf export`. Edit .opencode/elf/rules, not this. -->"
    texts = as_documents((rule.imported_from, rule.body.text.strip()) for rule in rules)
    items = map(_item, texts, (rule.body.why.strip() for rule in rules))
    return "\n".join([opening, "## Project rules", "", *items, "", f"{_END} -->"])


def _item(text: str, why: str) -> str:
    """Format a rule as a list item, escaped so that it cannot end the block or hide the rest."""
    text += f"\nWhy: {why}" if why else ""
    text = "\n".join(text.replace("<!--", "&lt;!--").splitlines())
    return "- " + textwrap.indent(text, "  ").lstrip()


def _around_block(saved: SavedText, shown: str) -> tuple[str, str, str]:
    """Split the text into before, the block without its last line break, and after."""
    text, lines = saved.text, saved.lines
    tree = blocks(line.rstrip("\r\n") for line in lines)
    # A marker in a code example is only an example.
    code = {index for fence in fences(tree) if is_closed(fence) for index in span(fence)}
    marks = [
        (index, mark)
        for index, line in enumerate(lines)
        for mark in (_BEGIN, _END)
        if line.lstrip("\ufeff").startswith(mark) and index not in code
    ]
    if not marks:
        return text, "", ""
    if [mark for _, mark in marks] != [_BEGIN, _END]:
        raise ElfError(
            f"{shown}:{marks[-1][0] + 1}: ELF's block needs one `{_BEGIN}` line and, after it, "
            f"one `{_END}` line. Mend them, or delete the block. Nothing was written."
        )
    (first, _), (last, _) = marks
    start = sum(map(len, lines[:first])) + lines[first].index(_BEGIN)
    end = sum(map(len, lines[:last])) + len(lines[last].rstrip())
    return text[:start], text[start:end], text[end:]
