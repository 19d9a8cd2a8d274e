"""The settings files of one owner: the person, the project, or the project as HEAD has it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from elf.compiler.overlay.versions import pending_settings
from elf.hosts.opencode.config import options_path, with_variables
from elf.model.errors import Problem
from elf.settings.layers import Layer
from elf.syntax.jsonc import Jsonc, JsonError
from elf.syntax.yaml.document import Document
from elf.syntax.yaml.reader import read_file, read_yaml
from elf.workspace.config_files import ELF_CONFIGS
from elf.workspace.project import Workspace


@dataclass(frozen=True)
class SettingsFiles:
    is_project: bool
    configs: list[Document]  # each config.yaml
    options: list[Document]  # ELF's options in each opencode.json

    @classmethod
    def on_disk(
        cls, workspace: Workspace, paths: Iterable[Path], *, is_project: bool
    ) -> "SettingsFiles":
        found = {workspace.shown(path): _read(path) for path in paths}
        if is_project:  # `elf propose` moves a changed config.yaml to its branch
            found |= pending_settings(workspace)
        return cls.of(found, is_project=is_project)

    @classmethod
    def of(cls, files: Mapping[str, bytes | OSError], *, is_project: bool) -> "SettingsFiles":
        made = cls(is_project, [], [])
        for name, data in files.items():
            if isinstance(data, FileNotFoundError | NotADirectoryError):
                continue
            if isinstance(data, OSError):
                cause = f"The file cannot be read: {data.strerror}."
                made.configs.append(Document.unreadable(Problem(name, 1, "unreadable", cause)))
            elif name.endswith(ELF_CONFIGS):
                made.configs.append(read_yaml(data, name))
            else:
                made.options.append(_plugin_options(data, name))
        return made

    def config_layers(self) -> list[Layer]:
        return [Layer(self.is_project).read(document) for document in self.configs]

    def option_layers(self) -> list[Layer]:
        return [Layer(self.is_project).read(each, is_options=True) for each in self.options]


def _read(path: Path) -> bytes | OSError:
    try:
        return read_file(path)
    except OSError as error:
        return error


def _plugin_options(data: bytes, file: str) -> Document:
    try:
        config = Jsonc(data, file)
        if (path := options_path(config)) is None:
            return Document(file, 1)
        options = with_variables(config.get(*path))
        if not isinstance(options, dict):
            raise JsonError(file, config.line(*path), "ELF's options must be an object.")
        parts = {
            key: Document.of(value, file, config.line(*path, key)) for key, value in options.items()
        }
        return Document(file, config.line(*path), parts)
    except JsonError as error:
        advice = "ELF's options in this file are ignored until it is mended."
        return Document.unreadable(Problem(file, error.line, "syntax", error.cause, advice))
    except RecursionError:
        return Document.unreadable(
            Problem(file, 1, "too-deep", "ELF's options are nested too deeply.")
        )
