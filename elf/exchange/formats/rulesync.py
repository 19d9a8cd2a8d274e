"""Translate the frontmatter of a rulesync source file."""

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.reading import Activation


def activation(rule: RuleFile) -> Activation:
    rule.used += ["root", "globs"]
    return (not rule.frontmatter.flag("root") and rule.by_path("globs")) or rule.always()
