"""Put the sources of settings in order, and merge them."""

import errno
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from elf.model.errors import Problem
from elf.model.settings import Configuration, Settings, is_keywords_only
from elf.settings.layers import DEFAULTS, Layer, merge
from elf.settings.sources import (
    Environment,
    PersonalConfig,
    PluginOptions,
    ProjectConfig,
    RelayedOptions,
)
from elf.store.cache import cache_folder
from elf.syntax.yaml.reader import read_file
from elf.workspace import config_files
from elf.workspace.config_files import ELF_CONFIGS, PROJECT_CONFIGS, inherited_configs
from elf.workspace.project import Workspace
from elf.workspace.proposals import proposals


@dataclass(frozen=True)
class Explained:
    value: Any
    source: str  # "default", a variable or "file:line"; for `disable`, all that add to it


def resolve(
    workspace: Workspace,
    options: Mapping[str, Any] | None = None,
    committed: Mapping[str, bytes] | None = None,
) -> tuple[Configuration, list[Problem]]:
    """Merge all sources, given the shim's `options` and the project's files at HEAD, by name."""
    layers = _local_layers(workspace)
    layers += RelayedOptions.split(options or {}, layers, cache_folder(workspace) / "options-seen")
    personal = [layer for layer in layers if not layer.is_project]
    settings = at_head = _merge(layers, workspace)[0]
    if committed is not None:
        names = (*inherited_configs(workspace), *PROJECT_CONFIGS)
        files = {name: committed[name] for name in names if name in committed}
        at_head = _merge([*personal, *_file_layers(files, is_project=True)], workspace)[0]
    configuration = Configuration(
        settings=settings, personal=_merge(personal, workspace)[0], committed=at_head
    )
    return configuration, _problems(layers)


def explain(workspace: Workspace) -> tuple[dict[str, Explained], list[Problem]]:
    """Return each setting's value, and where it came from."""
    layers = _local_layers(workspace)
    settings, places = _merge(layers, workspace)
    explained = {
        key: Explained(getattr(settings, key), places.get(key, "default")) for key in DEFAULTS
    }
    return explained, _problems(layers)


def project_settings(files: Mapping[str, bytes]) -> tuple[Settings, list[Problem]]:
    """Merge a project's files alone, so that the result is the same for everyone."""
    layers = _file_layers(files, is_project=True, environment=False)
    return merge(_in_order(layers))[0], _problems(layers)


def pending_settings(workspace: Workspace) -> dict[str, bytes]:
    """Return the config.yaml that `elf propose` has moved to a branch, by its path, if any."""
    if not proposals(workspace):
        return {}
    from elf.settings.proposed import proposed_configs  # imports pygit2

    return proposed_configs(workspace)


def _local_layers(workspace: Workspace) -> list[Layer]:
    own = [*config_files.global_elf_configs(workspace), *config_files.global_opencode_configs()]
    names = (*inherited_configs(workspace), *PROJECT_CONFIGS)
    project = {name: _read_project_file(workspace, name) for name in names}
    return [
        *_file_layers({workspace.shown(path): _read(path) for path in own}, is_project=False),
        *_file_layers(project | pending_settings(workspace), is_project=True),
        Environment(),
    ]


def _read_project_file(workspace: Workspace, name: str) -> bytes | OSError:
    path = workspace.root / name
    if name.endswith(ELF_CONFIGS) and os.path.exists(path) and workspace.leads_outside(path):
        return OSError(errno.EXDEV, "a link leads out of the repository")
    return _read(path)


def _read(path: Path) -> bytes | OSError:
    try:
        return read_file(path)
    except OSError as error:
        return error


def _file_layers(
    files: Mapping[str, bytes | OSError], *, is_project: bool, environment: bool = True
) -> list[Layer]:
    def layer(name: str, data: bytes | OSError) -> Layer:
        if not name.endswith(ELF_CONFIGS):
            return PluginOptions(name, data, is_project=is_project, environment=environment)
        config = ProjectConfig(name, data) if is_project else PersonalConfig(name, data)
        return config.keep_inheritable() if name.startswith("../") else config

    absent = FileNotFoundError | NotADirectoryError
    return [layer(name, data) for name, data in files.items() if not isinstance(data, absent)]


def _in_order(layers: Sequence[Layer]) -> list[Layer]:
    """Sort from the lowest precedence to the highest. Within a class, the project's wins."""
    order: list[type] = [PersonalConfig, ProjectConfig, PluginOptions, RelayedOptions, Environment]
    return sorted(layers, key=lambda layer: (order.index(type(layer)), layer.is_project))


def _merge(layers: Sequence[Layer], workspace: Workspace) -> tuple[Settings, dict[str, str]]:
    settings, places = merge(_in_order(layers))
    if "retention_days" in places:  # a project may keep the person's data longer, but not erase it
        own, own_places = merge(_in_order([layer for layer in layers if not layer.is_project]))
        if own.retention_days > settings.retention_days:
            settings = replace(settings, retention_days=own.retention_days)
            places["retention_days"] = own_places.get("retention_days", "default")
    # A relative folder starts at the root of the project that names it, wherever the host started.
    base = next((up for up in workspace.above if places.get("model", "").startswith(f"{up}/")), "")
    model, folder = settings.model, workspace.at(base).root / settings.model
    is_named = "model" in places and not is_keywords_only(model)
    if is_named and (model.startswith(".") or os.path.isdir(folder)):
        settings = replace(settings, model=os.path.normpath(folder))
    return settings, places


def _problems(layers: Sequence[Layer]) -> list[Problem]:
    return list(dict.fromkeys(each for layer in _in_order(layers) for each in layer.problems))
