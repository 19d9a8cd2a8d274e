"""The table of import formats. Discovery, recognition, reports and help derive from it."""

from elf.exchange.formats import (
    agent_rules,
    backup,
    claude_memory,
    claude_rules,
    copilot,
    cursor,
    document,
    hookify,
    opencode_elf,
    opencode_learning,
    opencode_rules,
    rulesync,
    terraphim,
)
from elf.exchange.markdown.rules import rules_reader
from elf.exchange.reading import Format

# It lies outside the project, so gathering knows its place.
CLAUDE_MEMORY = Format("claude-memory", "Claude Code's memory", claude_memory.read, is_store=True)

# In the order of import, so that a generator's source comes before its copies.
# When a file is being identified, the first match wins.
FORMATS = (
    Format("elf-backup", "ELF's backups", backup.read,
           recognises=backup.recognises, content="log", suffix=".jsonl"),
    Format("ruler", "Ruler", rules_reader(),
           {".ruler": r"(?!skills/|agents/).+\.md"}, is_generator_source=True),
    Format("rulesync", "rulesync", rules_reader(rulesync.activation),
           {".rulesync": r"rules/.+\.md"}, is_generator_source=True),
    Format("agents-md", "AGENTS.md", rules_reader(),
           {"": r"agents(\.local)?\.md"}, is_capitalised=True),
    Format("claude-md", "CLAUDE.md", rules_reader(mentions=True),
           dict.fromkeys(("", ".claude"), r"claude(\.local)?\.md"), is_capitalised=True),
    Format("claude-rule", "Claude Code's rules", rules_reader(claude_rules.activation),
           {".claude": r"rules/.+\.md"}),
    Format("opencode-rule", "opencode-rules", rules_reader(opencode_rules.activation),
           {".opencode": r"rules(/.+\.mdc?)?"}),
    Format("cursor", "Cursor", rules_reader(cursor.activation),
           {".cursor": r"rules/.+\.mdc?"}, file_name=r".+\.mdc"),
    Format("copilot", "Copilot", rules_reader(copilot.activation),
           {".github": r"instructions/.+\.md"}, file_name=r".+\.instructions\.md"),
    Format("agent-rule", "Windsurf and .agent/rules", rules_reader(agent_rules.activation),
           dict.fromkeys((".agent", ".agents", ".windsurf"), r"rules/.+\.md")),
    Format("plain-rules", ".cursorrules and its like", rules_reader(),
           {"": r"\.(cursor|windsurf|cline)rules", ".cursor": "rules",
            ".github": r"copilot-instructions\.md"},
           file_name=r"copilot-instructions\.md|gemini\.md|.*\.cursorrules"),
    Format("hookify", "hookify", hookify.read,
           {".claude": r"hookify\.[^/]+\.local\.md"}, file_name=r"hookify\..+\.md", is_store=True),
    CLAUDE_MEMORY,
    Format("opencode-elf", "opencode-elf", opencode_elf.read,
           {".opencode": r"elf/memory\.db"},
           recognises=opencode_elf.recognises, content="database", suffix=".db", is_store=True),
    Format("opencode-learning", "opencode-learning", opencode_learning.read,
           {".opencode": r"learning/observations[^/]*\.jsonl(\.\d+)?"},
           recognises=opencode_learning.recognises, content="log", suffix=".jsonl", is_store=True),
    Format("terraphim", "Terraphim's learnings", terraphim.read_learning,
           dict.fromkeys((".terraphim", "terraphim"), r"learnings/(learning|correction)-[^/]+\.md"),
           recognises=terraphim.is_learning, is_store=True),
    Format("terraphim-thesaurus", "Terraphim's thesaurus", terraphim.read_concept,
           dict.fromkeys((".terraphim", "docs/src/kg"), r".+\.md"),
           recognises=terraphim.is_concept, marker=b"synonyms::", is_store=True),
    Format("markdown", "any other Markdown", rules_reader(document.activation),
           recognises=document.recognises, suffix=".md"),
)  # fmt: skip
DOCUMENT = FORMATS[-1]  # also reads the files that rules include
TITLES = ", ".join(each.title for each in FORMATS)
