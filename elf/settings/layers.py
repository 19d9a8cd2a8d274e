"""Validate each source's values one by one, and have pydantic-settings merge the sources."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, Self, get_type_hints

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from pydantic import create_model
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource

from elf.hosts.opencode.config import PLUGIN_OPTIONS
from elf.model.entries import BUILTIN, GLOBAL, PRIVATE, PROJECT
from elf.model.errors import Problem
from elf.model.settings import Settings, Source
from elf.model.version import FORMAT, VERSION
from elf.syntax.validate import closest, validate
from elf.syntax.yaml.document import Document, fold

DEFAULTS: dict[str, Any] = {each.name: each.default for each in dataclasses.fields(Settings)}
# These say which of a folder's own entries and files are meant, so a package does not inherit them.
_OWN_FOLDER = ("guard", "scopes", "sources", "disposable")
PERSONAL = ("llm", "observations_file")
RANGES = {
    "limit": (0, 1000),
    "max_chars": (1, 1_000_000),
    "max_item_chars": (1, 1_000_000),
    "min_query_chars": (0, 100_000),
    "threshold": (0, math.inf),
    "retention_days": (0, 36_500),
    "stale_days": (0, 36_500),
}
_NAMES = {fold(name): name for name in (*DEFAULTS, *PLUGIN_OPTIONS, "format", "requires")}
_NAMES[fold("maxAtomChars")] = "max_item_chars"
_SOURCE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_UPGRADE = "Upgrade ELF (the elf-rules package); until then some entries may be skipped."


class _FromLayers(BaseSettings):
    """Reads the sources passed as `layers`, in the place of pydantic's default ones."""

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, settings_cls: type[BaseSettings], init_settings: InitSettingsSource, **_others: object
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return tuple(reversed(init_settings.init_kwargs["layers"]))  # here, the first wins


_HINTS = get_type_hints(Settings, include_extras=True)
_FIELDS: dict[str, Any] = {name: (_HINTS[name], default) for name, default in DEFAULTS.items()}
# pydantic-settings merges mappings key by key, and replaces any other value. So `disable` maps
# each place to its ids, which makes the lists add up, and `places` ends up naming each winner.
_FIELDS |= {"disable": (dict[str, tuple[str, ...]], {}), "places": (dict[str, str], {})}
MergedSettings: Any = create_model("MergedSettings", __base__=_FromLayers, **_FIELDS)


def merge(layers: Sequence["Layer"]) -> tuple[Settings, dict[str, str]]:
    """Return the settings, in which later layers win, and where each was written."""
    values = dict(MergedSettings(layers=layers))
    places, disabled = values.pop("places"), values.pop("disable")
    if disabled:
        places["disable"] = ", ".join(disabled)
    ids = dict.fromkeys(id for listed in disabled.values() for id in listed)
    return Settings(**values, disable=tuple(ids)), places


class Layer(PydanticBaseSettingsSource):
    """The base of ELF's sources. A bad value is left out and reported, and the others apply."""

    takes_plugin_keys = False

    def __init__(self, document: Document, *, is_project: bool) -> None:
        super().__init__(MergedSettings)
        self.document = document
        self.is_project = is_project  # anyone who can write to the repository decides what it says
        self.problems: list[Problem] = []
        self._values: dict[str, Any] = {"places": {}}
        self._read(document)

    def __call__(self) -> dict[str, Any]:
        return self._values

    def get_field_value(self, field: FieldInfo, field_name: str) -> tuple[Any, str, bool]:
        return self._values.get(field_name), field_name, False

    def place_of(self, part: Document) -> str:
        return f"{part.file}:{part.line}"

    def keep_inheritable(self) -> Self:
        """Drop the values that concern only the layer's own project."""
        for name in _OWN_FOLDER:
            self._values.pop(name, None)
            self._values["places"].pop(name, None)
        shared = (f"{BUILTIN}:", f"{GLOBAL}:")
        for place, ids in self._values.get("disable", {}).items():
            self._values["disable"][place] = tuple(
                id for id in ids if id.lower().startswith(shared)
            )
        return self

    def _read(self, document: Document) -> None:
        if not isinstance(document.content, dict):
            self.problems += validate(Settings, document)[1]
            return
        self.problems += document.own_problems
        for written, part in document.content.items():
            name = setting_name(written)
            if name in DEFAULTS:
                self._take(name, part)
            elif name in ("format", "requires"):
                self.problems += part.problems or _version_problems(name, part)
            elif not (self.takes_plugin_keys and name in PLUGIN_OPTIONS):
                self.problems.append(_misplaced(written, part))

    def _take(self, name: str, part: Document) -> None:
        if part.content in (None, ""):
            self.problems += part.problems
            return
        if name in PERSONAL and self.is_project:
            message = f"`{name}` is a personal setting, so it is ignored here."
            advice = f"Set it in your global config.yaml, or as ELF_{name.upper()}."
            self.problems.append(part.problem("personal-setting", message, advice))
            return
        if DEFAULTS[name] in (None, ()) and str(part.content).lower() == "none":
            values = [DEFAULTS[name]]
        elif name in ("disable", "sources"):
            values = [tuple(self._items(name, part))]
        else:
            values = list(self._valid(name, part))
        for value in values:
            place = self._values["places"][name] = self.place_of(part)
            self._values[name] = {place: value} if name == "disable" else value

    def _items(self, name: str, part: Document) -> Iterator[Any]:
        """Yield the valid items of a list, and report the others."""
        taken = [PROJECT, GLOBAL, BUILTIN, PRIVATE]
        for item in part.items:
            for (value,) in self._valid(name, dataclasses.replace(part, content=[item])):
                if isinstance(value, Source) and (fault := _name_fault(value.name, taken)):
                    advice = "Choose another short word of letters, digits, `-` and `_`."
                    self.problems.append(item.nearest("name").problem("bad-value", fault, advice))
                    continue
                if isinstance(value, Source):
                    taken.append(value.name.lower())
                yield value

    def _valid(self, name: str, part: Document) -> Iterator[Any]:
        """Yield the value if it is valid, or else report why not."""
        settings, problems = validate(Settings, Document(part.file, part.line, {name: part}))
        self.problems += problems
        if settings is None:
            return
        value = getattr(settings, name)
        if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
            low, high = RANGES[name]
            advice = f"Write a number from {low} {'up' if high == math.inf else f'to {high}'}."
            self.problems.append(part.problem("bad-value", f"`{name}` cannot be {value}.", advice))
        else:
            yield value


def setting_name(written: str) -> str | None:
    return _NAMES.get(fold(written))


def _misplaced(written: str, part: Document) -> Problem:
    if setting_name(written):
        message = f"`{written}` is an option of the OpenCode plugin, so it is ignored here."
        return part.problem("unknown-key", message, "Move it to ELF's entry in opencode.json.")
    advice = closest(written, _NAMES.values()) or "`elf config` lists the settings."
    return part.problem("unknown-key", f"Unknown setting `{written[:60]}`.", advice)


def _name_fault(name: str, taken: list[str]) -> str:
    """Return why a source's name is refused, or "". It names a folder and labels trusted text."""
    if not _SOURCE_NAME.fullmatch(name):
        return f"A source cannot be named `{name[:60]}`."
    return f"The source name `{name}` is reserved or already used." if name.lower() in taken else ""


def _version_problems(name: str, part: Document) -> list[Problem]:
    written = str(part.content).strip()[:200]
    if part.content is None:
        return []
    if name == "format":
        if not re.fullmatch(r"[1-9]\d*", written):
            message = f"`format` cannot be `{written}`."
            return [part.problem("bad-value", message, f"Write `format: {FORMAT}`.")]
        message = f"These files are in format {written}, and ELF {VERSION} reads format {FORMAT}."
        return [part.problem("upgrade", message, _UPGRADE)] if int(written) > FORMAT else []
    try:
        wanted = SpecifierSet(f">={written}" if written[:1].isdigit() else written)
    except InvalidSpecifier:
        message = f"`requires` cannot be `{written}`."
        return [part.problem("bad-value", message, f'Write a range, such as ">={VERSION}".')]
    message = f"These files need ELF {wanted}, and this is {VERSION}: upgrade."
    return [] if wanted.contains(VERSION, True) else [part.problem("upgrade", message, _UPGRADE)]
