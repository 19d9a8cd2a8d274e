"""The copies, and `elf undo`."""

import os
import shutil
import stat

from elf.losses import copies


def archives(shop):
    return list(shop.workspace.home.data.glob("copies/*/*"))


def test_a_restore_first_saves_what_it_overwrites(session, shop):
    session.prompt()
    session.write("src/cart.py", "first\n")
    session.judge("git checkout src/cart.py")
    told = session.ask("after_tool", call="judged", tool="bash")["context"]
    [listed] = shop.json("undo", "--list")
    assert (
        f"ELF saved a copy of src/cart.py. To bring it back, run `elf undo {listed['id']}`" in told
    )
    assert listed["id"] in shop.elf("undo", "--list").stdout
    cart = shop.write("src/cart.py", "second\n")

    overwritten = shop.json("undo")["overwritten"]
    assert cart.read_text() == "first\n"
    assert "Restored src/cart.py" in shop.elf("undo", overwritten).stdout
    assert cart.read_text() == "second\n"


def test_a_restore_writes_through_no_link(session, shop):
    session.prompt()
    session.write("scratch/guide.md")
    session.judge("rm -rf scratch/guide.md")
    shutil.rmtree(shop.root / "scratch")
    os.symlink("docs", shop.root / "scratch")
    shop.elf("undo")
    assert (shop.root / "docs/guide.md").read_text() == "docs/guide.md\n"
    assert (shop.root / "scratch/guide.md").read_text() == "the agent's\n"


def test_staged_versions_branches_and_stashes_come_back(session, shop):
    shop.git("switch", "-qc", "spike")
    shop.commit("Spike")
    spike = shop.git("rev-parse", "HEAD")
    shop.git("switch", "-q", "main")
    shop.write("README.md", "stashed\n")
    shop.git("stash")
    shop.write("src/cart.py", "staged\n")
    shop.git("add", "src/cart.py")
    shop.write("src/cart.py", "edited\n")
    session.prompt()
    steps = ["branch -D spike", "reset --hard", "stash drop"]
    line = "; ".join(f"git {step}" for step in steps)
    assert session.verdict(line) == "block"
    shop.elf("allow")
    assert session.verdict(line) == "saved"
    for step in steps:
        shop.git(*step.split())

    assert shop.json("undo")["refs"] == ["spike", "stash@{0}"]
    assert shop.git("rev-parse", "spike") == spike
    assert shop.git("show", "stash:README.md") == "stashed"
    assert shop.git("show", ":src/cart.py") == "staged"
    assert (shop.root / "src/cart.py").read_text() == "edited\n"


def test_copies_are_private_and_expire(session, shop):
    session.prompt()
    session.write("scratch/a.txt")
    for _ in range(3):
        session.judge("rm -rf scratch")
    old, damaged, _ = archives(shop)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (old, old.parent)] == [0o600, 0o700]
    os.utime(old, (0, 0))
    damaged.write_bytes(b"not a zip")

    assert len(shop.json("undo", "--list")) == 1
    assert "cannot be read" in shop.elf("undo", damaged.stem).stderr
    assert "There is no copy" in shop.elf("undo", old.stem).stderr
    assert shop.elf("undo", "--clear").stdout == "Deleted 2 copies.\n"
    assert "nothing to undo" in shop.elf("undo").stderr


def test_the_oldest_copies_make_room(session, shop, monkeypatch):
    monkeypatch.setattr(copies, "TOTAL_BYTES", 25_000)
    session.prompt()
    session.write("scratch/a.txt", "x" * 10_000)
    for _ in range(4):
        assert session.verdict("rm -rf scratch") == "saved"
    assert len(archives(shop)) == 2


def test_what_cannot_be_copied_is_blocked_until_the_person_allows_it(session, shop):
    session.prompt()
    session.write("large/dump.bin")
    session.write("small/a.txt")
    os.truncate(shop.root / "large/dump.bin", copies.MOST_BYTES + 1)
    assert "too much to copy" in session.judge("rm -rf large")["reason"]
    session.prompt("elf allow")
    reply = session.judge("rm -rf large")
    assert (reply["decision"], "ELF saved no copy" in reply["reason"]) == ("allow", True)

    (shop.workspace.home.data / "copies").write_text("in the way")
    assert "could not copy it" in session.judge("rm -rf small")["reason"]


def test_any_file_name_comes_back(session, shop):
    session.prompt()
    names = ["scratch/" + os.fsdecode(b"caf\xe9.txt"), 'scratch/a "b"\n.txt', "scratch/-rf"]
    session.write("scratch/first")
    for name in names:
        shop.write(name, "the agent's\n")
    for command in ("rm -rf scratch", "git clean -f scratch/*"):
        assert session.verdict(command) == "saved"
        shutil.rmtree(shop.root / "scratch")
        assert shop.elf("undo").exit_code == 0
        assert {(shop.root / name).read_text() for name in names} == {"the agent's\n"}
