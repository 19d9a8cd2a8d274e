"""Translate the frontmatter of a Cursor rule."""

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.reading import Activation


def activation(rule: RuleFile) -> Activation:
    rule.used += ["alwaysApply", "globs"]
    if rule.frontmatter.flag("alwaysApply"):
        return rule.always()
    is_described = rule.frontmatter.text("description")
    return rule.by_path("globs") or (Activation() if is_described else rule.manual())
