"""Recent blocks, and saved copies."""

import pytest

from tests.losses.support import Session

pytestmark = pytest.mark.slow


def test_a_block_shows_what_was_at_stake_and_whether_it_was_allowed(
    visitor, project, example, engine
):
    project.write("carriers/ups.py", "the person's\n")
    session = Session(engine, project)
    session.prompt()
    for command in ("fly deploy <b>", "git reset --hard"):
        assert session.verdict(command) == "block"
    engine.engine.close()
    newest, oldest = visitor.get("/blocks").words.split("fly deploy <b>")
    for part in ("git reset --hard", "uncommitted work in carriers/ups.py", "elf allow"):
        assert part in newest
    assert "guards/no-deploy" in oldest
    assert "elf allow" not in oldest
    project.elf("allow")
    assert "allowed once" in visitor.get("/blocks").words


def test_a_copy_is_restored_once_and_what_it_overwrites_is_saved(visitor, project, example, engine):
    session = Session(engine, project)
    session.prompt()
    session.write("carriers/ups.py", "first\n")
    assert session.verdict("git checkout carriers/ups.py") == "saved"
    path = project.write("carriers/ups.py", "second\n")
    (copy,) = project.json("undo", "--list")
    listing, address = visitor.get("/copies"), f"/copies/{copy['id']}/restore"
    assert "git checkout carriers/ups.py" in listing.words
    assert visitor.get(address).status_code == 405
    for _ in range(2):
        assert "Restored carriers/ups.py." in visitor.post(address, **listing.fields).words
    assert path.read_text() == "first\n"
    overwritten, _ = project.json("undo", "--list")
    visitor.post(f"/copies/{overwritten['id']}/restore")
    assert path.read_text() == "second\n"
    assert "There is no copy" in visitor.post("/copies/none/restore").words
