"""The sources of settings, each a pydantic-settings source class."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_origin

from pydantic.fields import FieldInfo
from pydantic_settings import EnvSettingsSource

from elf.hosts.opencode.config import options_path
from elf.model.errors import Problem
from elf.settings.layers import PERSONAL, Layer, MergedSettings, setting_name
from elf.settings.variables import filled_in, is_harmless, uses_variable, without_secrets
from elf.store.cache import digest
from elf.syntax.jsonc import Jsonc, JsonError
from elf.syntax.yaml.document import Document
from elf.syntax.yaml.reader import read_yaml
from elf.workspace.files import private_file

_FILLED = digest("the project's options have used a variable")


class PersonalConfig(Layer):
    """The person's global config.yaml."""

    def __init__(self, file: str, data: bytes | OSError) -> None:
        super().__init__(_config(file, data), is_project=False)


class ProjectConfig(Layer):
    """The project's config.yaml: in the work tree, in a proposal or at HEAD."""

    def __init__(self, file: str, data: bytes | OSError) -> None:
        super().__init__(_config(file, data), is_project=True)


class PluginOptions(Layer):
    """ELF's options in one opencode.json. Without `environment`, no variable is read."""

    takes_plugin_keys = True

    def __init__(
        self, file: str, data: bytes | OSError, *, is_project: bool, environment: bool
    ) -> None:
        written, self.has_variables = _plugin_options(file, data)
        self.filled_in = filled_in(written) if environment else written  # as OpenCode relays them
        usable, problems = (
            without_secrets(written, environment=environment)
            if is_project
            else (self.filled_in, [])
        )
        super().__init__(usable, is_project=is_project)
        self.problems += problems


class RelayedOptions(Layer):
    """The person's or the project's share of the options that the shim relays.

    OpenCode does not say which file an option came from. It reads them once, at its start, so
    they may repeat what the project's opencode.json said before an edit. To know those as the
    project's after the engine restarts, a digest of each option seen in that file is recorded.
    """

    takes_plugin_keys = True

    @classmethod
    def split(
        cls, options: Mapping[str, Any], files: Iterable[Layer], record: Path
    ) -> list["RelayedOptions"]:
        """Return the person's share, then the project's, without options that repeat a file."""
        seen: dict[bool, set[str]] = {False: set(), True: set()}
        plugins = [file for file in files if isinstance(file, PluginOptions)]
        for file in plugins:
            for name, part in _options(file.filled_in):
                seen[file.is_project] |= {digest(name), digest(name, part.data)}
        has_variables = any(file.is_project and file.has_variables for file in plugins)
        of_project = _record_digests(record, seen[True] | ({_FILLED} if has_variables else set()))
        relayed = Document.of(options, "--options")
        shares: dict[bool, dict[str, Document]] = {False: {}, True: {}}
        for name, part in _options(relayed):
            # OpenCode has filled in the project's variables, so this may be the value of one.
            may_be_secret = has_variables or {_FILLED, digest(name)} <= of_project
            if may_be_secret and not is_harmless(name, part):
                continue
            if digest(name, part.data) not in of_project | seen[False]:
                # Personal settings could come from a project's file that ELF does not read.
                shares[name in PERSONAL or digest(name) in of_project][name] = part
        return [cls(replace(relayed, content=c), is_project=key) for key, c in shares.items()]


class Environment(Layer):
    """The ELF_* variables."""

    def __init__(self) -> None:
        found = _Variables(
            MergedSettings, env_prefix="ELF_", env_nested_delimiter="__", env_ignore_empty=True
        )()
        names = filter(setting_name, found)
        parts = {name: Document.of(found[name], f"ELF_{name.upper()}") for name in names}
        super().__init__(Document("", 1, parts), is_project=False)

    def place_of(self, part: Document) -> str:
        return part.file


class _Variables(EnvSettingsSource):
    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        """Parse JSON or a list with commas. Leave anything else for validation to report."""
        if value.lstrip().startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        elif get_origin(field.annotation) in (tuple, dict) and "," in value:
            return [item.strip() for item in value.split(",") if item.strip()]
        return value


def _config(file: str, data: bytes | OSError) -> Document:
    return _unreadable(file, data) if isinstance(data, OSError) else read_yaml(data, file)


def _plugin_options(file: str, data: bytes | OSError) -> tuple[Document, bool]:
    """Return ELF's options as written, and whether the file's plugins use a variable."""
    if isinstance(data, OSError):
        return _unreadable(file, data), False
    try:
        config = Jsonc(data, file)
        has_variables = uses_variable([config.get("plugin"), config.get("plugins")])
        if (path := options_path(config)) is None:
            return Document(file, 1), has_variables
        options = config.get(*path)
        if not isinstance(options, dict):
            raise JsonError(file, config.line(*path), "ELF's options must be an object.")
        parts = {
            key: Document.of(value, file, config.line(*path, key)) for key, value in options.items()
        }
        return Document(file, config.line(*path), parts), has_variables
    except JsonError as error:
        advice = "ELF's options in this file are ignored until it is mended."
        return Document.unreadable(Problem(file, error.line, "syntax", error.cause, advice)), False
    except RecursionError:
        cause = "ELF's options are nested too deeply."
        return Document.unreadable(Problem(file, 1, "too-deep", cause)), False


def _unreadable(file: str, error: OSError) -> Document:
    cause = f"The file cannot be read: {error.strerror}."
    return Document.unreadable(Problem(file, 1, "unreadable", cause))


def _options(document: Document) -> Iterator[tuple[str, Document]]:
    if isinstance(document.content, dict):
        for written, part in document.content.items():
            yield setting_name(written) or written, part


def _record_digests(record: Path, digests: set[str]) -> set[str]:
    """Append the new digests to the file `record`, and return all that it has ever been given."""
    earlier: set[str] = set()
    with suppress(OSError):
        earlier = set(record.read_text(encoding="ascii", errors="replace").split())
    if new := digests - earlier:
        with suppress(OSError), private_file(record).open("a", encoding="ascii") as file:
            file.write("".join(f"{each}\n" for each in new))
    return earlier | digests
