"""Paths as other systems and shells write them."""

import os
from pathlib import PureWindowsPath

import pytest

from elf.workspace import paths
from elf.workspace.paths import ignores_case, link_target, project_path


@pytest.mark.parametrize(
    ("path", "cwd", "expected"),
    [
        ("/c/proj/src/a.py", "", "src/a.py"),
        ("a.py", "/c/Proj/src", "src/a.py"),
        ("/cygdrive/c/proj", "", "."),
        ("c:\\PROJ\\a.py", "", "a.py"),
        ("/d/proj/a.py", "", "D:/proj/a.py"),
    ],
)
def test_git_bash_paths_are_inside_a_project_on_windows(path, cwd, expected):
    assert project_path(PureWindowsPath("C:/proj"), path, cwd) == expected


def test_elsewhere_a_folder_of_one_letter_is_no_drive(project):
    assert project_path(project.root, "/c/proj") == "/c/proj"


def test_path_guards_follow_the_case_rules_of_the_disk(project, engine):
    project.entry("guards/env.yaml", "text: Secrets.\nwhen: {paths: config/*.env}\n")
    write = {"tool": "write", "call": "c", "paths": ["Config/A.ENV"]}
    if not (project.root / ".GIT").exists():
        assert engine.ask("before_tool", **write)["decision"] == "allow"
        (project.root / ".GIT").symlink_to(".git")  # as a disk that ignores case answers
        ignores_case.cache_clear()
    assert engine.ask("before_tool", **write)["decision"] == "block"


def test_only_the_start_of_a_very_deep_path_is_resolved(project, monkeypatch):
    (project.root / "link").symlink_to("real")
    asked, realpath = [], os.path.realpath
    monkeypatch.setattr(paths.os.path, "realpath", lambda p: asked.append(p) or realpath(p))
    assert link_target(project.root, "link" + "/a" * 90_000) == "real" + "/a" * 90_000
    assert max(map(len, asked)) <= 4096
