import os
import shutil

import pytest

from elf.store import cache
from elf.workspace import stamps
from elf.workspace.files import PACKAGE

build_stamp = stamps.build_stamp.__wrapped__  # as a new process takes it


@pytest.fixture
def package(tmp_path, monkeypatch):
    ignore = shutil.ignore_patterns("__pycache__", "_bundled")
    copy = shutil.copytree(PACKAGE, tmp_path / "elf", ignore=ignore)
    monkeypatch.setattr(stamps, "PACKAGE", copy)
    monkeypatch.setattr(stamps, "IN_WHEEL", copy / "_bundled")
    return copy


def test_in_a_checkout_any_change_to_the_source_is_a_new_build(package):
    seen = [build_stamp()]
    for pattern in ("compiler/assemble.py", "builtin/guards/*.yaml", "recall/*.toml"):
        file = next(package.glob(pattern))
        file.write_bytes(file.read_bytes() + b"# edited\n")
        seen.append(build_stamp())
        file.unlink()
        seen.append(build_stamp())
    assert len(set(seen)) == 7


def test_bytecode_and_an_editors_files_are_no_new_build(package):
    before = build_stamp()
    (package / "__pycache__").mkdir()
    for name in ("__pycache__/api.pyc", ".#api.py", "api.py~"):
        (package / name).touch()
    assert build_stamp() == before


def test_a_wheel_is_dated_without_listing_its_files(package, monkeypatch):
    (package / "_bundled").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", None)
        assert build_stamp() == build_stamp()


def test_a_new_build_starts_empty_and_only_the_latest_caches_stay(project, monkeypatch):
    for build in range(6):
        monkeypatch.setattr(cache, "build_stamp", lambda build=build: f"1.0-{build}")
        opened = cache.Cache(project.workspace)
        assert opened.product("name", "inputs") is None
        opened.keep("name", "inputs", build)
        assert opened.product("name", "inputs") == build
        opened.close()
        opened.path.with_suffix(".lock").touch()
        os.utime(opened.path, (build, build))
    left = sorted(file.name for file in opened.path.parent.iterdir())
    assert left == [f"cache-1.0-{build}.{end}" for build in (3, 4, 5) for end in ("db", "lock")]
