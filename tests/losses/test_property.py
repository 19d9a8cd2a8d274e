"""Whatever ELF lets through destroys none of the person's work, and undo restores the rest.

These commands are run. They are made up here, from fixed forms and the names below, and so they
touch only generated files in a scratch repository.
"""

import os
import random
import shlex
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.slow

FOLDERS = ("src", "src/deep", "docs", "new", "new/a b", "data")  # git ignores the last
NAMES = ("a.py", "b.txt", "é [1].md")
FILES = [f"{folder}/{name}" for folder in FOLDERS for name in NAMES]
COMMITTED = FILES[:9]
FORMS = (
    "git checkout -- {file}",
    "git checkout HEAD -- {folder}",
    "git restore {folder}",
    "git restore --staged --worktree {file}",
    "git restore '*.py'",
    "git reset -q -- {folder} && git checkout -- {folder}",
    "git -C {folder} checkout -- .",
    "git reset --hard",
    "git checkout -f main",
    "git clean -fd {folder}",
    "git clean -fdx -- {folder}",
    "git clean -fX",
    "rm -rf {folder}",
    "rm -rf {file} {folder}/",
    "rm -r {folder}/*.txt",
    "cd {folder}; rm -rf a* b.txt",
    "find {folder} -name '*.txt' -delete",
    "find {folder} -maxdepth 1 -type f -print0 | xargs -0 rm -f",
)


def change(shop, chance, name, author):
    path = shop.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    action = chance.choice(["write", "write", "write", "stage", "link", "delete"])
    if action in ("link", "delete") or path.is_symlink():
        path.unlink(missing_ok=True)
    if action == "link":
        path.symlink_to(f"{author}-{chance.random()}")
    elif action != "delete":
        path.write_bytes(author.encode() + chance.randbytes(20))
        path.chmod(chance.choice([0o644, 0o600, 0o755]))
    if action == "stage" and not name.startswith("data"):
        shop.git("--literal-pathspecs", "add", name)


def state(shop):
    def of(path):
        if path.is_symlink():
            return os.readlink(path)
        return (path.read_bytes(), path.stat().st_mode) if path.exists() else None

    return {name: of(shop.root / name) for name in FILES}


@pytest.mark.parametrize("seed", range(6))
def test_generated_sessions(session, shop, seed):
    chance, ran = random.Random(seed), []
    for name in COMMITTED:
        shop.write(name, name)
    shop.commit()
    committed, theirs = state(shop), set()
    for _ in range(2):
        for name in chance.sample(FILES, 2):
            change(shop, chance, name, "person")
            theirs |= {name} if state(shop)[name] != committed[name] else set()
        session.prompt()
        for _ in range(8):
            for name in chance.sample([name for name in FILES if name not in theirs], 3):
                change(shop, chance, name, "agent")
            names = {"file": chance.choice(FILES), "folder": chance.choice(FOLDERS)}
            command = chance.choice(FORMS).format(**{k: shlex.quote(v) for k, v in names.items()})
            before, verdict = state(shop), session.verdict(command)
            if verdict == "block":
                continue
            ran.append(verdict)
            subprocess.run(
                [shutil.which("bash"), "-c", command], cwd=shop.root, capture_output=True
            )
            after = state(shop)
            assert [name for name in theirs if after[name] != before[name]] == [], command
            if verdict == "saved":
                assert shop.elf("undo").exit_code == 0
                after = state(shop)
            lost = [name for name in FILES if after[name] != before[name]]
            assert [name for name in lost if before[name] != committed[name]] == [], command
        session.ask("idle")
    assert "saved" in ran
