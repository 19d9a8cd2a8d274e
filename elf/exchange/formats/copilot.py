"""Translate the frontmatter of Copilot's path-specific instructions."""

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.reading import Activation


def activation(rule: RuleFile) -> Activation:
    return rule.by_path("applyTo") or rule.by_relevance()
