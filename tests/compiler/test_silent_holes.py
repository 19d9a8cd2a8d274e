"""A guard is never silently off: behind a link, in a submodule, or after a read error."""

import errno
import os
import random
import shutil
import time
from pathlib import Path

import pytest

import elf
from elf.store.cache import Cache
from tests.compiler.test_monorepo import DEPLOY, ask, blocks
from tests.support.project import InProcess, Project, ids, write

pytestmark = pytest.mark.slow

GUARD = ".opencode/elf/guards/no-deploy.yaml"


def link(project, name, target):
    (project.root / name).parent.mkdir(parents=True, exist_ok=True)
    (project.root / name).symlink_to(target)


def linked_file(project):
    project.write("shared/no-deploy.yaml", DEPLOY)
    link(project, GUARD, "../../../shared/no-deploy.yaml")


def linked_folder(project):
    project.write("shared/guards/no-deploy.yaml", DEPLOY)
    project.write("shared/config.yaml", "format: 1\n")
    link(project, ".opencode/elf", "../shared")
    link(project, "shared/guards/loop", ".")


def submodule(project):
    rules = Project(project.root.parent / "rules")
    rules.git("init", "-q")
    rules.write("guards/no-deploy.yaml", DEPLOY)
    rules.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", rules.root, ".opencode/elf")


LAYOUTS = pytest.mark.parametrize("lay_out", [linked_file, linked_folder, submodule])


def commit_all(project):
    if (project.root / ".gitmodules").exists():
        Project(project.root / ".opencode/elf").commit()
    project.commit()


@LAYOUTS
def test_head_holds_a_guard_wherever_it_is_stored_and_diff_sees_it_go(project, lay_out):
    lay_out(project)
    project.commit()
    project.git("checkout", "-qb", "change")
    assert project.json("diff", "main")["uncommitted"] is None
    (project.root / GUARD).unlink()
    assert blocks(project, "fly deploy")
    assert project.json("diff", "main")["uncommitted"]["weakened"]
    commit_all(project)
    assert not blocks(project, "fly deploy")
    assert project.elf("diff", "main", "--strict").exit_code == 1


def test_head_holds_the_guards_of_a_submodule_whose_folder_is_gone(project):
    submodule(project)
    project.commit()
    shutil.rmtree(project.root / ".opencode")
    assert blocks(project, "fly deploy")
    shutil.rmtree(project.root / ".git/modules")
    project.git("commit", "-qm", "Empty", "--allow-empty")
    (notice,) = ask(project, "before_tool", tool="bash", call="c", command="ls")["notices"]
    assert "git submodule update --init" in notice


@pytest.mark.parametrize("name", ["rules/notes.yaml", "memories/notes.yaml", "config.yaml"])
@pytest.mark.parametrize("target", ["../private.yaml", ".git/private.yaml"])
def test_a_link_out_of_the_repository_is_reported_and_not_read(project, name, target):
    private = write(project.root / target, "text: PRIVATE notes\nPRIVATE: 1\n")
    link(project, f".opencode/elf/{name}", private)
    checked = project.elf("check")
    assert checked.exit_code == 1
    assert "leads out of the repository" in checked.stdout
    assert "PRIVATE" not in checked.stdout + project.elf("list").stdout


@pytest.mark.parametrize(
    ("owner", "function", "name"),
    [
        (Path, "open", "guards/mine.yaml"),
        (os, "scandir", "guards"),
        (os, "stat", "guards"),
        (os, "listdir", ""),
    ],
)
def test_a_passing_read_error_is_never_kept(project, engine, monkeypatch, owner, function, name):
    project.global_entry("guards/mine.yaml", DEPLOY)
    failing, real = str(project.workspace.home.entries / name), getattr(owner, function)
    time.sleep(0.03)  # until its stamp can be trusted

    def fail(path, *args, **options):
        if str(path) == failing:
            raise OSError(errno.EIO, "Input/output error")
        return real(path, *args, **options)

    call = {"tool": "bash", "call": "c", "command": "fly deploy"}
    with monkeypatch.context() as patch:
        patch.setattr(owner, function, fail)
        reply = engine.ask("before_tool", **call)
    assert reply["decision"] == "block" or "cannot be read" in reply["notices"][0]
    assert blocks(project, "fly deploy")
    assert engine.ask("before_tool", **call)["decision"] == "block"


def test_any_damaged_sector_of_the_cache_is_repaired_at_once(project):
    project.entry("guards/no-deploy.yaml", DEPLOY)
    project.entry("memories/ups.yaml", "text: UPS error 120202 means a bad ship-to number.\n")
    for n in range(12):
        project.entry(f"memories/m{n}.yaml", f"text: Fact {n} is about widget{n} and gadget{n}.\n")
    time.sleep(0.03)
    project.elf("search", "warm")
    path, chance = Cache(project.workspace).path, random.Random(1)
    good = path.read_bytes()
    ends = range(4096, len(good) + 1, 4096)
    damaged = [good[: end - 512] + bytes(512) + good[end:] for end in ends]
    damaged += [good[: n - 64] + chance.randbytes(64) + good[n:] for n in ends[::3]]
    damaged += [good.replace(b"fly deploy", b"fly deplox"), good.replace(b"stamp", b"stump")]
    for number, data in enumerate(damaged):
        path.write_bytes(data)
        with elf.Engine(project.workspace) as made:
            engine, session = InProcess(made), str(number)
            call = engine.ask("before_tool", session, tool="bash", call="c", command="fly deploy")
            recalled = engine.ask("prompt", session, text="UPS rejects it with error 120202")
        assert (call["decision"], ids(recalled)) == ("block", ["memories/ups"]), (number, call)
