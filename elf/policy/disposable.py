"""Decide whether a path is disposable: temporary, or something that a tool regenerates."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.policy import globs
from elf.shell.commands import Command
from elf.shell.scope import FOUND, TEMP, home, join
from elf.workspace.paths import is_absolute, project_path

# Names that only tools use. They are safe wherever they are, and so is all that they hold.
_TOOL_NAMES = name_set(
    """node_modules bower_components __pycache__ .venv venv .tox .nox .eggs .hypothesis .pytype
    .pyre .ipynb_checkpoints htmlcov .coverage .nyc_output .next .nuxt .nitro .output .svelte-kit
    .astro .angular .react-router .vite .webpack .turbo .docusaurus .expo .swc .nx .pnpm-store
    storybook-static playwright-report .dart_tool .terraform cdk.out .aws-sam .serverless
    zig-cache zig-out .stack-work dist-newstyle .elixir_ls .bloop .metals CMakeFiles CMakeCache.txt
    DerivedData Pods __MACOSX .DS_Store Thumbs.db .direnv .pdm-build __pypackages__ .dmypy.json
    pip-wheel-metadata .pnp.cjs .pnp.loader.mjs .vinxi .open-next .contentlayer .wxt blob-report
    allure-results allure-report elm-stuff .shadow-cljs .bsp .quarto .cxx .externalNativeBuild
    .kotlin bazel-bin bazel-out bazel-testlogs autom4te.cache .deps .libs"""
)
_TOOL_ENDINGS = tuple(name_set(".egg-info .pyc .pyo .py[co] .py[cod] .tsbuildinfo .gcda .gcno"))
_TOOL_BEGINNINGS = (".venv", ".coverage.", ".coverage*", "cmake-build-")
# Names that mean output inside a project, and may mean anything elsewhere.
_AMBIGUOUS_NAMES = name_set("build target out coverage obj")  # also seen on folders of sources
_OUTPUT_NAMES = _AMBIGUOUS_NAMES | name_set("dist _build _site .build")
_SCRATCH_NAMES = name_set("tmp temp .tmp .temp")
_GENERATED_NAMES = name_set(
    """.gradle test-results coverage.xml coverage.out lcov.info
    package-lock.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb uv.lock poetry.lock
    Cargo.lock Podfile.lock Gemfile.lock composer.lock pubspec.lock mix.lock go.sum
    .terraform.lock.hcl TestResults builddir build-debug build-release dist-ssr dist-electron
    wheelhouse"""
)
_PROJECT_NAMES = _OUTPUT_NAMES | _SCRATCH_NAMES | _GENERATED_NAMES
_PROJECT_ENDINGS = (".o", ".class", ".tmp")
_SOURCE_FOLDERS = name_set("src/build src/target src/coverage scripts/build")
_PROJECT_FOLDERS = name_set(
    """.yarn/cache .yarn/unplugged var/cache vendor/bundle .vitepress/cache .vercel/output
    bin/Debug bin/Release bootstrap/cache storage/framework/cache .pixi/envs"""
)
# Names that are source in one project and a tool's in another. The file beside them says which.
_MADE_BESIDE = {
    "bin": (".csproj", ".fsproj", ".vbproj"),
    "deps": ("mix.exs",),
    "vendor": ("composer.json", "go.mod"),
}
# What Python, Cargo, Meson and others leave in a folder that they made, whatever its name.
_MARKERS = name_set("pyvenv.cfg CACHEDIR.TAG meson-private CMakeCache.txt")
# And what shows that they were pointed at a folder of sources, as by `python -m venv .`.
_SOURCE_MARKERS = name_set("CMakeLists.txt pyproject.toml setup.py requirements.txt .git")
_HOME_CACHES = (
    *(".npm", ".m2/repository", ".gradle/caches", ".cargo/registry", ".bun/install/cache"),
    *(".yarn/cache", "go/pkg/mod", "Library/Caches", "AppData/Local/Temp"),
    *(".local/share/pnpm/store", "Library/pnpm/store", ".nuget/packages", ".ivy2/cache"),
)
_SYSTEM_CACHES = ("/var/cache", "/var/lib/apt/lists")
_TEMP_FOLDERS = (TEMP, "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm")
_ONLY_UNKNOWN = lazy_regex(r"(?:\$\{\w+\}|\$\(\.\.\.\))(?:/\*)?")
_LONGEST_PATH = 4096
_MACOS_TEMP = lazy_regex(r"(?:/private)?/var/folders/[^/]+/[^/]+/T(?=/)")


class Target(NamedTuple):
    place: Literal["project", "temp", "outside", "unknown"]
    is_disposable: bool


def classify(path: str, command: Command, root: Path, more: Sequence[str] = ()) -> Target:
    """Say where a command's path lies, and whether it may go. `more` is the setting's globs."""
    spelled = join(command.cwd, path)
    if len(spelled) > _LONGEST_PATH:
        return Target("unknown", False)
    full = posixpath.normpath(spelled)
    if spelled.startswith("$") or "$" in spelled.rpartition("/..")[0]:
        names = _names(path)
        is_output = not path.startswith("$") and _is_project_output(names)
        return Target("unknown", is_output or any(map(is_tool_made, names)))
    # The project and the home folder are what they are even when they lie in a temp folder.
    inside = project_path(root, full)
    if not is_absolute(inside):
        names = _names(inside)
        if names[:1] and "$" in names[0]:
            return Target("unknown", any(map(is_tool_made, names)))
        is_log = inside.endswith(".log") and FOUND not in inside
        is_output = is_log or _is_project_output(names) or is_declared(inside, more)
        return Target("project", is_output or (not command.remote and _is_marked(full, names)))
    if command.remote and _below(posixpath.normpath(path), TEMP):
        return Target("temp", True)  # another machine's, which holds no project of ours
    if _contains(full, root.as_posix()) or _contains(full, home()):
        return Target("outside", False)
    names, depth = _names(full), len(_names(root.as_posix()))
    if _contains("/".join(names[:depth]), root.as_posix()):  # a glob that reaches into the project
        return Target("outside", _is_project_output(names[depth:]))
    if below := _below_temp(spelled, full, root):
        # With an empty variable, /tmp/$NAME is all of /tmp.
        return Target("temp", not _ONLY_UNKNOWN.fullmatch("/".join(below)))
    return Target("outside", _is_outside_cache(full) or is_declared(full, more))


def is_declared(path: str, more: Sequence[str]) -> bool:
    """Return whether the `disposable` setting covers a path, as `project_path` gives it."""
    if not more or path == "." or ".git" in path.split("/"):
        return False
    # `generated/**` covers all that the folder holds, and so the folder.
    wholes = (glob.removesuffix("*").removesuffix("*") for glob in more if glob.endswith("/**"))
    rooted = (
        whole if whole.startswith(("/", "~", "./", "*")) else f"./{whole}" for whole in wholes
    )
    return any(globs.matches(glob, path) for glob in (*more, *rooted))


def is_regenerable(path: str) -> bool:
    """Return whether a tool made a file or folder that was met inside a checkout's folder.

    It is stricter than `classify`: a log or a `tmp` that nobody named may be the only copy.
    """
    parent, name = path.rsplit("/", 2)[-2:]
    if is_tool_made(name) or name.endswith((".o", ".class")):
        return True
    if name in _SCRATCH_NAMES or f"{parent}/{name}" in _SOURCE_FOLDERS:
        return False
    if name in _PROJECT_NAMES or f"{parent}/{name}" in _PROJECT_FOLDERS:
        return name not in _OUTPUT_NAMES or os.path.isdir(path)  # a file called build is a script
    return os.path.isdir(path) and _is_marked(path, [name])


def may_be_source(folder: str) -> bool:
    """Return whether people also give this output folder's name to their own, and no tool did."""
    name = posixpath.basename(folder)
    return name in _AMBIGUOUS_NAMES and not _is_marked(folder, [name])


def _names(path: str) -> list[str]:
    return [name for name in posixpath.normpath(path).split("/") if name not in ("", ".")]


def is_tool_made(name: str) -> bool:
    """Return whether only tools use this name, as they do `node_modules`."""
    bare = name.strip("*")
    return (
        bare in _TOOL_NAMES
        or bare.endswith(_TOOL_ENDINGS)
        or name.startswith(_TOOL_BEGINNINGS)
        or (bare.startswith(".") and bare.endswith("cache"))  # .cache, .mypy_cache, .eslintcache
    )


def _is_project_output(names: Sequence[str]) -> bool:
    if ".git" in names:
        return False
    path = f"/{'/'.join(names)}/"
    return any(f"/{folder}/" in path for folder in _PROJECT_FOLDERS) or any(
        is_tool_made(name)
        or name.endswith(_PROJECT_ENDINGS)
        or (name in _PROJECT_NAMES and f"{parent}/{name}" not in _SOURCE_FOLDERS)
        for parent, name in pairwise(["", *names])
    )


def _is_marked(folder: str, names: Sequence[str]) -> bool:
    """Return whether marker files on disk show that a tool made this folder of the project."""
    if not names:
        return False
    if manifests := _MADE_BESIDE.get(names[-1]):
        return any(name.endswith(manifests) for name in _listing(posixpath.dirname(folder)))
    return os.path.isdir(folder) and _has(folder, _MARKERS) and not _has(folder, _SOURCE_MARKERS)


def _has(folder: str, names: Iterable[str]) -> bool:
    return any(os.path.lexists(f"{folder}/{name}") for name in names)


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _contains(glob: str, folder: str) -> bool:
    """Return whether `glob` matches `folder` or one of its parents."""
    wanted, actual = _names(glob), _names(folder)
    return len(wanted) <= len(actual) and all(map(fnmatchcase, actual, wanted))


def _below(path: str, folder: str) -> list[str]:
    return _names(path[len(folder) :]) if path.startswith(f"{folder}/") else []


def _below_temp(spelled: str, full: str, root: Path) -> list[str]:
    """Return the names below a temp folder. `../other` has none, wherever the project is."""
    owned = [folder for folder in (root.as_posix(), home()) if spelled.startswith(f"{folder}/")]
    owned += [home()] if _below(full, home()) else []
    declared = (os.environ.get(name, "") for name in ("TMPDIR", "TEMP"))
    folders = [*_TEMP_FOLDERS, *(f.replace("\\", "/").rstrip("/") for f in declared if len(f) > 3)]
    for folder in (*folders, *_MACOS_TEMP.findall(full)):
        if (below := _below(full, folder)) and all(len(folder) > len(each) for each in owned):
            return below
    return []


def _is_outside_cache(full: str) -> bool:
    caches = (*_SYSTEM_CACHES, *(f"{home()}/{cache}" for cache in _HOME_CACHES))
    if any(f"{full}/".startswith(f"{cache}/") for cache in caches):
        return True
    names = _below(full, home()) or _names(full)
    if any(map(is_tool_made, names)):
        return True
    # Another project's output: ../web/dist or /app/dist/*, but not ~/build.
    *above, last = [name for name in names if name not in ("*", FOUND)] or [""]
    return bool(above) and last in _OUTPUT_NAMES
