"""Read any other Markdown file, as the tool whose frontmatter keys it uses would."""

from collections.abc import Sequence
from pathlib import Path

from elf.exchange.formats import agent_rules, claude_rules, copilot, cursor, opencode_rules
from elf.exchange.markdown.activation import RuleFile
from elf.exchange.reading import Activation

_TOOL_BY_KEY = {
    "alwaysApply": cursor.activation,
    "applyTo": copilot.activation,
    "trigger": agent_rules.activation,
    "keywords": opencode_rules.activation,
    "paths": claude_rules.activation,
    "globs": cursor.activation,
}


def recognises(path: Path, _lines: Sequence[str]) -> bool:
    return path.suffix.lower() in (".md", ".markdown", ".txt")


def activation(rule: RuleFile) -> Activation:
    tools = (tool for key, tool in _TOOL_BY_KEY.items() if rule.frontmatter.get(key))
    return next(tools, RuleFile.by_relevance)(rule)
