"""Translate the `trigger` of a rule in .agent/rules or .windsurf/rules."""

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.reading import Activation


def activation(rule: RuleFile) -> Activation:
    rule.used += ["trigger", "globs"]
    trigger = rule.frontmatter.text("trigger").lower()
    if trigger == "manual":
        return rule.manual()
    if trigger == "always_on" or not rule.frontmatter.values:
        return rule.always()
    if trigger == "model_decision":
        return Activation()
    return rule.by_path("globs") or rule.by_relevance()
