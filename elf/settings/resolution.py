"""Work out the settings from all of their sources."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import create_model
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, EnvSettingsSource, InitSettingsSource

from elf.model.errors import Problem
from elf.model.settings import Configuration, Settings
from elf.recall.locations import is_off
from elf.settings.files import SettingsFiles
from elf.settings.layers import DEFAULTS, Layer
from elf.settings.relayed import RelayedOptions
from elf.syntax.yaml.document import Document
from elf.workspace.config_files import PROJECT_CONFIGS, global_elf_configs, global_opencode_configs
from elf.workspace.project import Workspace


@dataclass(frozen=True)
class Explained:
    value: Any
    source: str  # "default", a variable or "file:line"; for `disable`, all that add to it


def resolve(
    workspace: Workspace,
    options: Mapping[str, Any] | None = None,
    committed: Mapping[str, bytes] | None = None,
) -> tuple[Configuration, list[Problem]]:
    """`options` are the shim's. `committed` holds the project's files as HEAD has them, by name."""
    sources = _Sources(workspace)
    relayed = RelayedOptions(workspace).layers(
        Document.of(options or {}, "--options"), sources.project.options, sources.own.options
    )
    layers = sources.layers(sources.project, relayed)
    settings = _merge(layers)
    held = settings
    if committed is not None:
        names = (name for name in PROJECT_CONFIGS if name in committed)
        head = SettingsFiles.of({name: committed[name] for name in names}, is_project=True)
        held = _merge(sources.layers(head, _personal(relayed)))
    configuration = Configuration(
        settings=settings, personal=_merge(_personal(layers)), committed=held
    )
    return configuration, _problems(layers)


def explain(workspace: Workspace) -> tuple[dict[str, Explained], list[Problem]]:
    """Each setting's value, and where it came from."""
    sources = _Sources(workspace)
    layers = sources.layers(sources.project)
    settings = _merge(layers)
    explained = {}
    for name in DEFAULTS:
        places = [layer.places[name] for layer in layers if name in layer.places]
        source = ", ".join(places if name == "disable" else places[-1:])
        explained[name] = Explained(getattr(settings, name), source or "default")
    return explained, _problems(layers)


def project_settings(files: Mapping[str, bytes]) -> tuple[Settings, list[Problem]]:
    """What a project's files say by themselves, whoever reads them."""
    project = SettingsFiles.of(files, is_project=True)
    layers = [*project.config_layers(), *project.option_layers()]
    return _merge(layers), _problems(layers)


class _Sources:
    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root
        own = [*global_elf_configs(workspace), *global_opencode_configs()]
        project = [workspace.root / name for name in PROJECT_CONFIGS]
        self.own = SettingsFiles.on_disk(workspace, own, is_project=False)
        self.project = SettingsFiles.on_disk(workspace, project, is_project=True)

    def layers(self, project: SettingsFiles, relayed: Sequence[Layer] = ()) -> list[Layer]:
        """Later wins."""
        layers = [
            *self.own.config_layers(),
            *project.config_layers(),
            *self.own.option_layers(),
            *project.option_layers(),
            *relayed,
            *_variable_layers(),
        ]
        for layer in layers:
            _anchor_model(layer, self._root)
        return layers


class _Layered(BaseSettings):
    """Takes `layers`, the values of each source, in the place of pydantic's own sources."""

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, settings_cls: type[BaseSettings], init_settings: InitSettingsSource, **_others: object
    ) -> tuple[InitSettingsSource, ...]:
        layers = reversed(init_settings.init_kwargs["layers"])  # here, earlier wins
        return tuple(InitSettingsSource(settings_cls, values) for values in layers)


_FIELDS: dict[str, Any] = {
    name: (hint, DEFAULTS[name])
    for name, hint in get_type_hints(Settings, include_extras=True).items()
    if name in DEFAULTS
}
_Model: Any = create_model("ElfSettings", __base__=_Layered, **_FIELDS)


class _Variables(EnvSettingsSource):
    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        """JSON, or a list with commas. Anything else is left for validation to report."""
        if value.lstrip().startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        elif get_origin(field.annotation) is tuple and "," in value:
            return [item.strip() for item in value.split(",") if item.strip()]
        return value


def _variable_layers() -> Iterator[Layer]:
    found = _Variables(_Model, env_prefix="ELF_", env_nested_delimiter="__", env_ignore_empty=True)
    for name, value in found().items():
        layer, variable = Layer(is_project=False), f"ELF_{name.upper()}"
        layer.take(name, Document.of(value, variable))
        layer.places = dict.fromkeys(layer.places, variable)
        yield layer


def _anchor_model(layer: Layer, root: Path) -> None:
    """A relative folder starts at the project root, wherever the host was started."""
    model = layer.values.get("model", "none")
    if model.startswith(".") or (not is_off(model) and os.path.isdir(root / model)):
        layer.values["model"] = os.path.normpath(root / model)


def _merge(layers: Sequence[Layer]) -> Settings:
    values = [layer.values for layer in layers]
    disabled = dict.fromkeys(id for each in values for id in each.get("disable", ()))
    return Settings(**dict(_Model(layers=[*values, {"disable": tuple(disabled)}])))


def _personal(layers: Sequence[Layer]) -> list[Layer]:
    return [layer for layer in layers if not layer.is_project]


def _problems(layers: Sequence[Layer]) -> list[Problem]:
    return list(dict.fromkeys(problem for layer in layers for problem in layer.problems))
