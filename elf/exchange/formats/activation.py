"""When a file's rules applied under its own tool, said in ELF's terms."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath

from elf.exchange.formats.frontmatter import Frontmatter
from elf.exchange.formats.scopes import read_scope, split_list
from elf.exchange.formats.table import Format, Place
from elf.exchange.report import FileReport
from elf.hosts.contents import CONDITION
from elf.model.entries import When

_DESCRIPTIVE = ("description", "name", "title", "author", "version", "tags", "targets")
_TELLING_KEYS = {
    "alwaysApply": Format.CURSOR,
    "applyTo": Format.COPILOT,
    "trigger": Format.AGENT_RULE,
    "keywords": Format.OPENCODE_RULE,
    "paths": Format.CLAUDE_RULE,
    "globs": Format.CURSOR,
}
# Conditions of opencode-rules that ELF cannot see.
_UNSEEN = ("tools", "model", "agent", "project", "branch", "os", "ci")


@dataclass(frozen=True, kw_only=True)
class Activation:
    """Always, on a trigger, or with neither, by relevance."""

    always: bool = False
    when: tuple[When, ...] = ()
    implied: bool = False  # always, but only because a glob matches every file
    condition: str = ""  # what no trigger can say, and so the text must
    description: str = ""


ALWAYS = Activation(always=True)


def activation_of(
    place: Place, file: PurePath, frontmatter: Frontmatter, report: FileReport
) -> Activation:
    reader = _Reader(place.folder, file, frontmatter, report)
    format_ = place.format
    if format_ is Format.MARKDOWN:
        telling = (tool for key, tool in _TELLING_KEYS.items() if frontmatter.get(key))
        format_ = next(telling, format_)
    read = {
        Format.CURSOR: reader.cursor,
        Format.COPILOT: reader.copilot,
        Format.CLAUDE_RULE: reader.claude_rule,
        Format.OPENCODE_RULE: reader.opencode_rule,
        Format.AGENT_RULE: reader.agent_rule,
        Format.RULESYNC: reader.rulesync,
        Format.MARKDOWN: reader.document,
    }.get(format_, reader.always)
    activation = read()
    if others := frontmatter.others(*_DESCRIPTIVE, *reader.used):
        report.note(f"ELF has no equivalent of {', '.join(f'`{key}`' for key in others)}.")
    return replace(activation, description=" ".join(frontmatter.text("description").split()))


class _Reader:
    def __init__(
        self, folder: str, file: PurePath, frontmatter: Frontmatter, report: FileReport
    ) -> None:
        self._folder = folder
        self._file = file
        self._frontmatter = frontmatter
        self._report = report
        self.used: list[str] = []

    def always(self) -> Activation:
        """Throughout the folder that the file governs."""
        return Activation(when=(When(paths=(f"{self._folder}/**",)),)) if self._folder else ALWAYS

    def document(self) -> Activation:
        self._report.note("Nothing in it says when it applies, so it is recalled by relevance.")
        return Activation()

    def cursor(self) -> Activation:
        self.used += ["alwaysApply", "globs"]
        if self._frontmatter.flag("alwaysApply"):
            return self.always()
        if scoped := self._by_path("globs"):
            return scoped
        return Activation() if self._frontmatter.text("description") else self._manual()

    def copilot(self) -> Activation:
        return self._by_path("applyTo") or self.document()

    def claude_rule(self) -> Activation:
        if self._frontmatter.get("globs") and not self._frontmatter.get("paths"):
            self._report.note("`globs` was read as `paths`. Some Claude Code versions ignore it.")
            return self._by_path("globs") or self.always()
        return self._by_path("paths") or self.always()

    def rulesync(self) -> Activation:
        self.used += ["root", "globs"]
        return (not self._frontmatter.flag("root") and self._by_path("globs")) or self.always()

    def agent_rule(self) -> Activation:
        self.used += ["trigger", "globs"]
        trigger = self._frontmatter.text("trigger").lower()
        if trigger == "manual":
            return self._manual()
        if trigger == "always_on" or not self._frontmatter.values:
            return self.always()
        if trigger == "model_decision":
            return Activation()
        return self._by_path("globs") or self.document()

    def opencode_rule(self) -> Activation:
        self.used += ["match", "keywords", "command", "fileContains", *_UNSEEN]
        scoped = self._by_path("globs", rooted=True) or Activation()
        if literals := self._frontmatter.text("fileContains"):
            scoped = replace(scoped, condition=self._only_where([f"a file contains {literals}"]))
        on_prompt = self._prompt_triggers()
        unseen = [f"{key} is {value}" for key in _UNSEEN if (value := self._frontmatter.text(key))]
        if scoped == Activation() and not on_prompt and not unseen:
            return self.always()
        if self._frontmatter.text("match").lower() == "all":
            return self._all_of(scoped, on_prompt, unseen)
        if not (scoped.always or scoped.when or on_prompt):
            either = self._only_where([" or ".join(unseen)]) if unseen else scoped.condition
            return Activation(condition=either)
        if unseen:
            self._report.note(f"It also applied where {' or '.join(unseen)}, which ELF cannot see.")
        return scoped if scoped.always else replace(scoped, when=(*scoped.when, *on_prompt))

    def _all_of(self, scoped: Activation, on_prompt: list[When], unseen: list[str]) -> Activation:
        when = scoped.when
        if when and on_prompt:  # one trigger cannot look at both a file and a message
            asked = (self._frontmatter.text(key) for key in ("keywords", "command"))
            unseen = [*(f"the request mentions {words}" for words in asked if words), *unseen]
        elif on_prompt:
            when = (replace(on_prompt[0], prompt=on_prompt[-1].prompt),)
        conditions = (scoped.condition, self._only_where(unseen) if unseen else "")
        return Activation(when=when, condition=" ".join(filter(None, conditions)))

    def _prompt_triggers(self) -> list[When]:
        triggers = []
        if keywords := self._items("keywords"):
            self._report.note("Keywords now match whole words: `test` no longer finds `testing`.")
            triggers.append(When(keywords=keywords))
        if commands := self._items("command"):
            triggers.append(When(prompt=tuple(rf"^\s*{re.escape(c)}(\s|$)" for c in commands)))
        return triggers

    def _items(self, key: str) -> tuple[str, ...]:
        value = self._frontmatter.get(key)
        return tuple(
            split_list(value) if isinstance(value, str) else self._frontmatter.strings(key)
        )

    def _only_where(self, conditions: list[str]) -> str:
        self._report.note("ELF has no trigger for some of its conditions, so the text states them.")
        return f"{CONDITION} {' and '.join(conditions)}."

    def _by_path(self, key: str, *, rooted: bool = False) -> Activation | None:
        self.used.append(key)
        values = self._frontmatter.strings(key)
        scope = read_scope(values, self._folder, self._report, rooted=rooted)
        if not (scope.globs or scope.excluded or scope.everything):
            # A rule whose globs were all unusable must not become one that always applies.
            return self.document() if any(map(split_list, values)) else None
        excluded = " or ".join(scope.excluded)
        condition = self._only_where([f"the file is not {excluded}"]) if excluded else ""
        if scope.globs:
            return Activation(when=(When(paths=scope.globs),), condition=condition)
        self._report.note(f"`{key}` matches every file, so it is in effect always on.")
        return replace(self.always(), implied=True, condition=condition)

    def _manual(self) -> Activation:
        mention = f"@{self._file.parent.name if self._file.stem == 'RULE' else self._file.stem}"
        self._report.note(f"It was for manual use, and stays so: mention {mention} in a prompt.")
        return Activation(when=(When(keywords=(mention,)),))
