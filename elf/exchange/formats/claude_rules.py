"""Translate the frontmatter of a Claude Code rule."""

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.reading import Activation


def activation(rule: RuleFile) -> Activation:
    if rule.frontmatter.get("globs") and not rule.frontmatter.get("paths"):
        rule.report.note("`globs` was read as `paths`. Some Claude Code versions ignore it.")
        return rule.by_path("globs") or rule.always()
    return rule.by_path("paths") or rule.always()
