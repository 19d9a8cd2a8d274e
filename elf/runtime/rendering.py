"""Render the built-in templates, or their overrides. Entries are values, never template source."""

import marshal
import os
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elf.compiler.rulebooks import CACHE_WAIT
from elf.model.errors import ElfError
from elf.store.cache import Cache, digest
from elf.workspace.files import bundled
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp

if TYPE_CHECKING:
    from jinja2 import Template

    from elf.runtime.sandbox import Sandbox

_MAX_SOURCE_BYTES = 100_000
_loaded: dict[str, "Template"] = {}


def _built_in(name: str, cache: Cache | None) -> "Template":
    if name not in _loaded:
        source = (bundled("templates") / f"{name}.j2").read_text(encoding="utf-8")
        _loaded[name] = _load(name, source, cache)
    return _loaded[name]


def _load(name: str, source: str, cache: Cache | None) -> "Template":
    """Compile a template through the cache, or every hook process would compile it again."""
    import jinja2  # slow to import

    from elf.runtime.templates import environment

    jinja = environment()
    if cache is None:
        return jinja.from_string(source)
    key = f"template {name}", digest(source, sys.version, stamp(jinja2.__file__))
    with cache.waiting(CACHE_WAIT):
        if (code := cache.product(*key)) is None:
            code = marshal.dumps(jinja.compile(source))
            cache.keep(*key, code)
    return jinja2.Template.from_code(jinja, marshal.loads(code), jinja.make_globals(None))


def _exists(path: Path) -> bool:
    return os.access(path, os.F_OK)  # quicker than a `stat` that raises


class Renderer:
    def __init__(
        self,
        workspace: Workspace,
        notify: Callable[[str], object] = print,
        cache: Cache | None = None,
    ) -> None:
        """`notify` is told when an override fails, and the built-in template stands in."""
        self._workspace = workspace
        self._folders = (workspace.entries / "templates", workspace.home.entries / "templates")
        self._notify = notify
        self._cache = cache
        self._sandbox: Sandbox | None = None
        self._failed: dict[Path, str] = {}  # the stamps at which overrides failed
        self._lock = threading.Lock()

    def render(self, name: str, /, **values: Any) -> str:
        """Render a template with plain data, such as JSON could hold."""
        for folder in filter(_exists, self._folders):
            override = folder / f"{name}.j2"
            if (seen := stamp(override)) and self._failed.get(override) != seen:
                try:
                    return self._render_override(override, values).strip()
                except (ElfError, OSError) as error:
                    self._failed[override] = seen
                    self.close()
                    shown = self._workspace.shown(override)
                    self._notify(f"ELF is not using the template {shown}: {error}.")
        return _built_in(name, self._cache).render(values).strip()

    def warm_up(self) -> None:
        for name in ("rules", "context", "blocked", "note"):
            _built_in(name, self._cache)

    def close(self) -> None:
        with self._lock:
            if self._sandbox:
                self._sandbox.close()
                self._sandbox = None

    def _render_override(self, override: Path, values: Mapping[str, Any]) -> str:
        from elf.runtime.sandbox import Sandbox
        from elf.syntax.encoding import decode

        root = self._workspace.root
        if override.is_relative_to(self._workspace.entries):
            # Through a link, a cloned project could send any of the person's files to the model.
            folder = Path(os.path.realpath(override)).parent
            if folder != root / override.parent.relative_to(root):
                raise ElfError("it is a link that leads out of its folder")
        if not override.is_file() or override.stat().st_size > _MAX_SOURCE_BYTES:
            raise ElfError(f"it is not a file of at most {_MAX_SOURCE_BYTES:,} bytes")
        with self._lock:
            self._sandbox = self._sandbox or Sandbox()
            return self._sandbox.render(decode(override.read_bytes()), values)
