"""Translate the conditions of the opencode-rules plugin."""

import re
from dataclasses import replace

from elf.exchange.markdown.activation import RuleFile
from elf.exchange.markdown.scopes import split_list
from elf.exchange.reading import Activation
from elf.model.entries import When

_UNSEEN = ("tools", "model", "agent", "project", "branch", "os", "ci")  # ELF has no such triggers


def activation(rule: RuleFile) -> Activation:
    rule.used += ["match", "keywords", "command", "fileContains", *_UNSEEN]
    scoped = rule.by_path("globs", rooted=True) or Activation()
    if literals := rule.frontmatter.text("fileContains"):
        scoped = replace(scoped, condition=rule.only_where([f"a file contains {literals}"]))
    on_prompt = _prompt_triggers(rule)
    unseen = [f"{key} is {value}" for key in _UNSEEN if (value := rule.frontmatter.text(key))]
    if scoped == Activation() and not on_prompt and not unseen:
        return rule.always()
    if rule.frontmatter.text("match").lower() == "all":
        return _all_of(rule, scoped, on_prompt, unseen)
    if not (scoped.always or scoped.when or on_prompt):
        either = rule.only_where([" or ".join(unseen)]) if unseen else scoped.condition
        return Activation(condition=either)
    if unseen:
        rule.report.note(f"It also applied where {' or '.join(unseen)}, which ELF cannot see.")
    return scoped if scoped.always else replace(scoped, when=(*scoped.when, *on_prompt))


def _all_of(
    rule: RuleFile, scoped: Activation, on_prompt: list[When], unseen: list[str]
) -> Activation:
    when = scoped.when
    if when and on_prompt:  # one trigger cannot look at both a file and a message
        asked = (rule.frontmatter.text(key) for key in ("keywords", "command"))
        unseen = [*(f"the request mentions {words}" for words in asked if words), *unseen]
    elif on_prompt:
        when = (replace(on_prompt[0], prompt=on_prompt[-1].prompt),)
    conditions = (scoped.condition, rule.only_where(unseen) if unseen else "")
    return Activation(when=when, condition=" ".join(filter(None, conditions)))


def _prompt_triggers(rule: RuleFile) -> list[When]:
    triggers = []
    if keywords := _items(rule, "keywords"):
        rule.report.note("Keywords now match whole words: `test` no longer finds `testing`.")
        triggers.append(When(keywords=keywords))
    if commands := _items(rule, "command"):
        triggers.append(When(prompt=tuple(rf"^\s*{re.escape(c)}(\s|$)" for c in commands)))
    return triggers


def _items(rule: RuleFile, key: str) -> tuple[str, ...]:
    value = rule.frontmatter.get(key)
    return tuple(split_list(value) if isinstance(value, str) else rule.frontmatter.strings(key))
