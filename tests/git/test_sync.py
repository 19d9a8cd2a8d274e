import shutil
import subprocess
import sys

import pytest

from tests.support.project import Project
from tests.support.team import (
    DEPLOY_GUARD,
    FOLDER,
    Team,
    change,
    in_force,
    problems,
    rule_list,
    state,
)

pytestmark = pytest.mark.slow

LOGS = {"rules/logs.yaml": "text: Log in JSON.\n"}


@pytest.fixture
def follower(team):
    listed = rule_list(a="A.", b="B.", c="C.", d="D.", e="E.")
    team.publish({"config.yaml": "follow: origin/main\n", "rules/team.yaml": listed})
    clone = team.clone("follower")
    clone.git("switch", "-qc", "long-running")
    return clone


@pytest.fixture
def org(tmp_path):
    return Team(tmp_path, "org")


def use_source(project, url, rev, extra=""):
    text = f"sources:\n  - name: org  # shared\n    url: '{url}'\n    rev: '{rev}'\n{extra}"
    return project.entry("config.yaml", text)


def test_following_is_three_way_for_each_entry_of_a_list(team, follower):
    follower.entry("rules/team.yaml", rule_list(a="A here.", b="B.", c="C.", d="D here."))
    follower.commit()
    upstream = rule_list(a="A.", b="B there.", d="D there.", e="E.", f="F there.")
    team.publish({"rules/team.yaml": upstream, "memories/ups.yaml": "text: UPS is slow.\n"})
    before = state(follower)

    result = follower.elf("sync")

    assert result.exit_code == 0
    assert state(follower) == before
    assert in_force(follower) == {
        "rules/a": ("A here.", None),
        "rules/b": ("B there.", "upstream"),
        "rules/d": ("D here.", None),
        "rules/f": ("F there.", "upstream"),
        "rules/money": ("Store money as integer cents.", None),
        "memories/ups": ("UPS is slow.", "upstream"),
        "guards/no-deploy": ("Deploys go through CI.", None),
    }
    assert "rules/d was changed both here and on origin/main" in result.stderr
    assert [problem.code for problem in problems(follower)] == ["follow-conflict"]


def test_guards_follow_upstream_and_an_uncommitted_edit_cannot_undo_that(team, follower):
    guard = "text: No.\nwhen: {command: make release}\n"
    team.publish({"guards/no-deploy.yaml": None, "guards/release.yaml": guard})
    follower.elf("sync")
    assert follower.json("guard", "fly deploy")["decision"] == "allow"

    change(follower, {"config.yaml": "format: 1\n", "guards/release.yaml": f"{guard}enabled: no"})
    assert follower.json("guard", "make release")["decision"] == "block"


def test_a_file_broken_upstream_takes_nothing_out_of_force(team, follower):
    team.publish({"guards/no-deploy.yaml": "text: [unclosed\n"})
    follower.elf("sync")
    assert follower.json("guard", "fly deploy")["decision"] == "block"
    assert problems(follower)[0].message.startswith("On origin/main: ")


def test_merging_the_followed_branch_ends_the_overlay(team, follower):
    team.publish(LOGS)
    assert follower.json("sync")["upstream"] == ["rules/logs"]
    follower.git("merge", "-q", "origin/main")
    assert in_force(follower)["rules/logs"] == ("Log in JSON.", None)


def test_offline_the_last_fetched_state_keeps_working(team, follower, org):
    use_source(follower, org.remote.root, org.publish(LOGS), "follow: origin/main\n")
    team.publish(LOGS)
    follower.elf("sync")
    for remote in (team.remote, org.remote):
        shutil.rmtree(remote.root)
    shutil.rmtree(follower.workspace.home.cache)

    result = follower.elf("sync", "--update")

    assert result.exit_code == 1
    assert "origin could not be fetched" in result.stderr
    assert "The source org" in result.stderr
    assert {"rules/logs", "org:rules/logs"} <= in_force(follower).keys()


def test_a_source_applies_at_its_pin_until_an_update_moves_it(author, org):
    pin = org.publish(LOGS)
    config = use_source(author, org.remote.root.as_uri(), pin)
    config.write_bytes(config.read_bytes().replace(b"\n", b"\r\n"))
    author.commit()
    engine, written = author.serve(), config.read_bytes()
    assert "elf sync" in str(engine.ask("system")["notices"])

    newer = org.publish(
        {"rules/logs.yaml": "text: Log in logfmt.\n", "guards/no-deploy.yaml": None}
    )
    author.elf("sync")
    assert "Log in JSON." in engine.ask("system")["context"]

    assert author.elf("sync", "--update").exit_code == 0
    assert config.read_bytes() == written.replace(pin.encode(), newer.encode())
    assert author.git("status", "--porcelain") == f"M {FOLDER}/config.yaml"
    assert "Log in logfmt." in engine.ask("system")["context"]
    report = author.json("diff", "HEAD")["uncommitted"]
    assert [(each["id"], each["change"]) for each in report["entries"]] == [
        ("org:guards/no-deploy", "removed"),
        ("org:rules/logs", "changed"),
    ]
    assert [each["change"] for each in author.json("why", "org:rules/logs")["history"]] == [
        "changed",
        "added",
    ]


def test_a_tag_is_a_pin_and_a_branch_is_not(author, org):
    org.remote.git("tag", "v1", "main")
    use_source(author, "../org.git", "v1")
    assert author.json("sync")["notes"] == []

    newer = org.publish(LOGS)
    org.remote.git("tag", "-f", "v1", "main")
    config = use_source(author, "../org.git", "main", "follow: origin/main\n")
    assert "is on the branch main" in author.elf("sync").stderr
    author.elf("sync", "--update")
    assert config.read_text().endswith(f"rev: '{newer}'\nfollow: origin/main\n")

    use_source(author, "../org.git", "v1")
    assert "org:rules/logs" not in in_force(author)


def test_a_pin_in_opencode_json_is_moved_too(author, org):
    pin, newer = org.publish({}), org.publish(LOGS)
    source = f'{{"name": "org", "url": "../org.git", "rev": "{pin}"}}'
    text = f'// was {pin}\n{{"plugin": [["./elf/plugin", {{"sources": [{source}]}}]]}}'
    config = author.write(".opencode/opencode.jsonc", text)
    author.elf("sync", "--update")
    assert config.read_text() == text.replace(f'"{pin}"', f'"{newer}"')

    assert author.json("sync", "--update")["sources"][0]["updated_in"] is None
    org.remote.git("symbolic-ref", "HEAD", "refs/heads/never-pushed")
    newest = org.publish({})
    assert author.json("sync", "--update")["sources"][0]["commit"] == newest


def test_a_source_works_outside_git_at_a_commit_that_no_branch_holds(org, tmp_path):
    org.publish({})
    org.remote.git("update-ref", "refs/pull/1/head", pin := org.publish(LOGS))
    org.remote.git("update-ref", "refs/heads/main", "main~1")
    folder = Project(tmp_path / "plain")
    use_source(folder, org.remote.root, pin)
    assert folder.elf("sync").exit_code == 0
    assert "org:rules/logs" in in_force(folder)


def test_a_sources_folder_may_be_anywhere_in_it_and_its_links_are_not_followed(author, org):
    org.maintainer.write("guards/deploy.yaml", DEPLOY_GUARD)
    (org.maintainer.root / "guards/link.yaml").symlink_to("deploy.yaml")
    pin = org.publish({})
    use_source(author, org.remote.root, pin, "    path: ../..\n")
    author.elf("sync")
    assert [id for id in in_force(author) if id.startswith("org:")] == ["org:guards/deploy"]

    use_source(author, org.remote.root, pin, "    path: misspelt\n")
    assert "no folder misspelt" in str(problems(author)[0])


@pytest.mark.parametrize(
    ("url", "rev", "cause"),
    [
        ("ext::sh -c touch% MARK", "main", "Its URL must be"),
        ("--upload-pack=touch MARK", "main", "does not appear to be a git repository"),
        ("../remote.git", "--upload-pack=touch MARK", "is not the name of a commit"),
        ("../remote.git", "main:refs/heads/x", "is not the name of a commit"),
        ("../remote.git", "0" * 39 + "1", "has no revision"),
    ],
)
def test_a_sources_url_and_revision_stay_text(author, tmp_path, url, rev, cause):
    mark = str(tmp_path / "mark")
    author.git("config", "--global", "protocol.allow", "always")
    use_source(author, url.replace("MARK", mark), rev.replace("MARK", mark))
    result = author.elf("sync")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize(
    "follow", ["origin/--upload-pack=x y", "origin/absent", "../../x", "HEAD@{"]
)
def test_a_branch_that_cannot_be_followed_is_reported_and_costs_nothing_else(author, follow):
    author.entry("config.yaml", f'follow: "{follow}"\n')
    assert "ELF is not following" in author.elf("sync").stderr
    assert "rules/money" in in_force(author)


def test_a_problem_points_at_the_setting_that_causes_it(author, monkeypatch):
    def places():
        return sorted((each.code, each.file, each.line) for each in problems(author))

    author.entry("config.yaml", "format: 1\nlimit: 4\nfollow: origin/absent\n")
    source = '{"name": "org", "url": "../org.git", "rev": "v1"}'
    author.write("opencode.json", f'{{"plugin": [["./elf/plugin",\n{{"sources": [{source}]}}]]}}')
    assert places() == [
        ("follow-missing", f"{FOLDER}/config.yaml", 3),
        ("source-missing", "opencode.json", 2),
    ]
    monkeypatch.setenv("ELF_FOLLOW", "origin/other")
    assert places()[0] == ("follow-missing", "ELF_FOLLOW", 1)


def test_with_nothing_to_lay_over_pygit2_is_not_imported(author):
    script = """if True:
        import sys
        from elf.compiler.freshness import Freshness
        from elf.compiler.overlay.versions import overlay, watched
        from elf.model.entries import Kind
        from elf.model.settings import Settings
        from elf.workspace.project import Workspace
        overlay(Workspace.find(), Settings(), [], tuple(Kind))
        watched(Workspace.find(), Settings(follow="origin/main"))
        print("pygit2" in sys.modules)
    """
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=author.root).strip() == b"False"
    )
