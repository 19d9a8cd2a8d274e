import stat
from pathlib import Path, PurePosixPath

import platformdirs
import pytest

from elf.learning.capture.log import file_named
from elf.model.errors import UsageError
from elf.workspace.home import Home
from elf.workspace.paths import project_path
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp, walk
from tests.support.project import Project, write


def test_the_nearest_entries_folder_wins_over_the_git_root(project):
    project.write("web/.opencode/elf/config.yaml")
    project.write("web/src/app.ts")
    project.write("api/.opencode/opencode.json")
    assert Workspace.find(project.root / "web/src").root == project.root / "web"
    assert Workspace.find(project.root / "api").root == project.root


def test_the_search_does_not_look_past_the_git_root(project, tmp_path):
    write(tmp_path / ".opencode/elf/config.yaml", "")
    assert project.workspace.root == project.root


def test_outside_git_a_folder_with_opencode_is_the_root(tmp_path):
    write(tmp_path / "plain/.opencode/opencode.json", "{}")
    write(tmp_path / "plain/src/x", "")
    assert Workspace.find(tmp_path / "plain/src").root == tmp_path / "plain"


def test_the_search_never_stops_at_the_home_folder(home):
    write(home / ".opencode/elf/memory.db", "")
    Project(home).git("init", "-q")
    write(home / "notes/x", "")
    assert Workspace.find(home / "notes").root == home / "notes"


def test_a_deleted_working_directory_is_a_usage_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    with pytest.raises(UsageError, match="has been deleted"):
        Workspace.find()


def test_a_missing_folder_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        Workspace.find(tmp_path / "nope")


@pytest.mark.parametrize(
    "url",
    [
        "git@example.invalid:acme/shop.git",
        "https://ci:hunter2@Example.invalid/acme/shop",
        "ssh://git@example.invalid:2222/acme/shop.git/",
    ],
)
def test_every_spelling_of_the_origin_gives_one_key(project, url):
    project.git("remote", "add", "origin", url)
    assert project.workspace.key == "example.invalid/acme/shop"


def test_work_trees_share_a_key(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "second"))
    second = Workspace.find(tmp_path / "second")
    assert (second.root, second.key) == (tmp_path / "second", project.workspace.key)


def test_without_elf_home_the_usual_folders_are_used(home, monkeypatch):
    monkeypatch.delenv("ELF_HOME")
    found = Home.find()
    assert found.entries == home / ".config/opencode/elf"
    assert found.cache.is_relative_to(home)
    assert found.data.is_relative_to(home)


@pytest.mark.parametrize("moved", [(), ("XDG_CACHE_HOME",), ("XDG_DATA_HOME",)])
def test_the_folders_are_those_that_platformdirs_names(tmp_path, monkeypatch, moved):
    for name in ("ELF_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in moved:
        monkeypatch.setenv(name, str(tmp_path / "moved"))
    found = Home.find()
    assert found.cache == platformdirs.user_cache_path("elf", appauthor=False)
    assert found.data == platformdirs.user_data_path("elf", appauthor=False)


def test_only_the_owner_can_read_what_elf_keeps(project, engine):
    project.entry("memories/a.yaml", "text: The staging database is called osprey.")
    engine.ask("prompt", text="what is the staging database osprey?")
    kept = [*project.workspace.home.cache.parent.rglob("*")]
    assert len(kept) > 4
    assert [path for path in kept if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize(
    ("root", "path", "cwd", "expected"),
    [
        ("/repo", "/repo/src/a.py", "", "src/a.py"),
        ("/repo", "./src/../lib/a.py", "", "lib/a.py"),
        ("/repo", "a.py", "/repo/src", "src/a.py"),
        ("/repo", "a.py", "src", "src/a.py"),
        ("/repo", "src\\api\\x.ts", "", "src/api/x.ts"),
        ("/repo", "/repository/a.py", "", "/repository/a.py"),
        ("/repo", "../other/a.py", "", "/other/a.py"),
        ("/repo", "/repo", "", "."),
        ("C:/repo", "C:\\repo\\src\\x.ts", "", "src/x.ts"),
    ],
)
def test_paths_get_one_spelling(root, path, cwd, expected):
    assert project_path(PurePosixPath(root), path, cwd) == expected


def test_a_project_reached_through_a_link_is_still_the_project(project, tmp_path):
    (tmp_path / "link").symlink_to(project.root)
    assert project_path(project.root, str(tmp_path / "link/new/file.py")) == "new/file.py"


def test_two_writes_in_one_tick_of_the_clock_get_different_stamps(tmp_path):
    file, stamps = tmp_path / "a", set()
    for number in range(10):
        file.write_text(str(number))
        stamps.add(stamp(file))
    assert len(stamps) == 10


def test_a_walk_skips_editors_files_and_survives_a_loop_of_links(tmp_path):
    for name in ("a.yaml", "deep/b.YML", ".a.yaml.swp", ".#a.yaml", "notes.md", ".git/c.yaml"):
        write(tmp_path / "rules" / name, "")
    Path(tmp_path / "rules/deep/loop").symlink_to(tmp_path / "rules")
    names = {name for name, _ in walk(tmp_path, ["rules"])}
    assert names == {"rules/", "rules/a.yaml", "rules/deep/", "rules/deep/b.YML"}


def test_a_tilde_that_names_no_user_is_part_of_the_name(project, monkeypatch):
    project.write("~$notes.md", "Store money as integer cents.")
    project.write("~$inner/.opencode/elf/config.yaml")
    monkeypatch.chdir(project.root)
    assert Workspace.find("~$inner").root.name == "~$inner"
    assert file_named("~$log.jsonl", project.root) == project.root / "~$log.jsonl"
    assert project.json("import", "~$notes.md")["entries"] == ["memories/notes"]
    monkeypatch.setenv("ELF_HOME", "~$home")
    assert Home.find().data == Path.cwd() / "~$home/data"
