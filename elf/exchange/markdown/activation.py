"""Translate the conditions in a rules file's frontmatter to ELF's triggers."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

from elf.exchange.markdown.frontmatter import Frontmatter
from elf.exchange.markdown.scopes import read_scope, split_list
from elf.exchange.reading import ALWAYS, Activation
from elf.exchange.report import FileReport
from elf.hosts.contents import CONDITION
from elf.model.entries import When

_DESCRIPTIVE = ("description", "name", "title", "author", "version", "tags", "targets")


@dataclass
class RuleFile:
    """A rules file's frontmatter, with the activations that a format can make of it."""

    folder: str
    path: PurePath
    frontmatter: Frontmatter
    report: FileReport
    used: list[str] = field(default_factory=list)  # the keys that the format has understood

    def described(self, activation: Activation) -> Activation:
        """Add the file's description, and report the keys that were not used."""
        if others := self.frontmatter.others(*_DESCRIPTIVE, *self.used):
            self.report.note(f"ELF has no equivalent of {', '.join(f'`{key}`' for key in others)}.")
        description = " ".join(self.frontmatter.text("description").split())
        return replace(activation, description=description)

    def always(self) -> Activation:
        """Apply the rules throughout the folder that the file governs."""
        return Activation(when=(When(paths=(f"{self.folder}/**",)),)) if self.folder else ALWAYS

    def by_relevance(self) -> Activation:
        self.report.note("Nothing in it says when it applies, so it is recalled by relevance.")
        return Activation()

    def only_where(self, conditions: list[str]) -> str:
        self.report.note("ELF has no trigger for some of its conditions, so the text states them.")
        return f"{CONDITION} {' and '.join(conditions)}."

    def by_path(self, key: str, *, rooted: bool = False) -> Activation | None:
        self.used.append(key)
        values = self.frontmatter.strings(key)
        scope = read_scope(values, self.folder, self.report, rooted=rooted)
        if not (scope.globs or scope.excluded or scope.everything):
            # A rule whose globs were all unusable must not become one that always applies.
            return self.by_relevance() if any(map(split_list, values)) else None
        excluded = " or ".join(scope.excluded)
        condition = self.only_where([f"the file is not {excluded}"]) if excluded else ""
        if scope.globs:
            return Activation(when=(When(paths=scope.globs),), condition=condition)
        self.report.note(f"`{key}` matches every file, so it is in effect always on.")
        return replace(self.always(), implied=True, condition=condition)

    def manual(self) -> Activation:
        mention = f"@{self.path.parent.name if self.path.stem == 'RULE' else self.path.stem}"
        self.report.note(f"It was for manual use, and stays so: mention {mention} in a prompt.")
        return Activation(when=(When(keywords=(mention,)),))
