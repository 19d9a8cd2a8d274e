"""Each kind of checkout works, or says exactly why not."""

import pytest

from elf.git.worktree import project_files, uncommitted
from tests.support.project import Project
from tests.support.team import DEPLOY_GUARD, FOLDER, change, in_force, problems

pytestmark = pytest.mark.slow

EDITS = {"rules/utc.yaml": "text: Store times in UTC.\n", "rules/money.yaml": "text: Use cents.\n"}


def edited(project):
    return project.json("diff")["uncommitted"]["entries"]


def linked_worktree(team):
    team.clone("first").git("worktree", "add", "-q", "-b", "second", str(team.folder / "second"))
    return Project(team.folder / "second")


def after(*command):
    def make(team):
        clone = team.clone("clone")
        clone.git(*command)
        return clone

    return make


def cloned(*options):
    return lambda team: team.clone("clone", *options)


CHECKOUTS = {
    "worktree": linked_worktree,
    "detached": after("switch", "-q", "--detach"),
    "shallow": cloned("--depth=1"),
    "partial": cloned("--filter=blob:none"),
    "sparse": after("sparse-checkout", "set", ".opencode"),
    "sparse-index": after("sparse-checkout", "set", "--sparse-index", f"{FOLDER}/rules"),
    "split-index": after("update-index", "--split-index"),
    "autocrlf": cloned("--config=core.autocrlf=true"),
}


@pytest.mark.parametrize("kind", CHECKOUTS)
def test_the_whole_round_works(team, kind):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    team.publish({"config.yaml": "follow: origin/main\n"})
    clone = CHECKOUTS[kind](team)
    assert uncommitted(clone.workspace) == {}
    assert "src/app.py" in project_files(clone.workspace)

    ending = "\r\n" if kind == "autocrlf" else "\n"
    change(clone, {name: text.replace("\n", ending).encode() for name, text in EDITS.items()})
    assert [each["id"] for each in edited(clone)] == ["rules/money", "rules/utc"]
    result = clone.elf("propose", "--branch", "b", "--push")

    assert (result.exit_code, result.stderr) == (0, "")
    assert clone.git("status", "--porcelain") == ""
    assert team.remote.git("diff", "--shortstat", "main", "b").startswith("2 files changed")
    assert team.remote.git("cat-file", "-s", f"b:{FOLDER}/rules/money.yaml") == "17"
    assert in_force(clone)["rules/utc"][1] == "pending"

    team.squash_merge("b")
    clone.elf("sync")
    assert in_force(clone)["rules/utc"][1] == "upstream"
    clone.git("pull", "-q", "origin", "main")
    assert in_force(clone)["rules/utc"][1] is None
    assert clone.json("why", "rules/utc")["history"][0]["message"] == "Merge b"


def test_a_project_in_a_subfolder_proposes_only_its_own_entries(author):
    api = Project(author.root / "api")
    for project in (api, author):
        project.entry("rules/utc.yaml", "text: Store times in UTC.\n")
    assert [each["id"] for each in edited(api)] == ["rules/utc"]
    assert api.json("propose")["files"] == [f"api/{FOLDER}/rules/utc.yaml"]
    assert in_force(api) == {**in_force(author), "rules/utc": ("Store times in UTC.", "pending")}
    assert in_force(author)["rules/utc"][1] is None


def test_a_partial_clone_fetches_the_old_guard_that_a_diff_needs(team):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    team.publish({"guards/no-deploy.yaml": None})
    clone = team.clone("clone", "--filter=blob:none")
    assert clone.json("diff", "HEAD~1")["weakened"][0]["id"] == "guards/no-deploy"


def test_a_shallow_clone_says_what_history_it_lacks(team):
    team.publish({"config.yaml": "follow: origin/main\n"})
    team.remote.git("branch", "old", "main")
    team.publish({})
    clone = team.clone("clone", "--depth=1", "--no-single-branch", "--branch=old")
    assert "--unshallow" in clone.elf("diff").stderr
    assert "--unshallow" in clone.elf("why", "rules/money").stdout
    assert "--unshallow" in str(problems(clone)[0])

    clone.git("fetch", "-q", "--unshallow")
    assert problems(clone) == []


def test_a_repository_with_no_commits(project):
    change(project, EDITS)
    assert [each["change"] for each in edited(project)] == ["added", "added"]
    assert "no commits yet" in project.elf("propose").stderr
    assert "not committed yet" in project.elf("why", "rules/utc").stdout
    assert "no remote" in project.elf("sync").stdout


def _each_git_command_says(project, cause):
    for command in (["diff"], ["propose"], ["sync"], ["why", "guards/no-deploy"]):
        result = project.elf(*command)
        assert result.exit_code == 1
        assert cause in result.stderr


def test_a_folder_outside_git(tmp_path):
    folder = Project(tmp_path / "plain")
    folder.entry("guards/no-deploy.yaml", DEPLOY_GUARD)
    _each_git_command_says(folder, "is not in a git repository")
    assert folder.json("guard", "fly deploy")["decision"] == "block"


def test_in_a_sha256_repository_committed_guards_still_hold(tmp_path):
    project = Project(tmp_path / "sha256")
    project.git("init", "-q", "--object-format=sha256")
    guard = project.entry("guards/no-deploy.yaml", DEPLOY_GUARD)
    project.commit()
    assert uncommitted(project.workspace) == {}
    _each_git_command_says(project, "SHA-256")
    guard.unlink()
    assert project.json("guard", "fly deploy")["decision"] == "block"


def test_in_a_sha256_repository_a_branch_is_told_from_a_file(tmp_path):
    project = Project(tmp_path / "sha256")
    project.git("init", "-q", "--object-format=sha256")
    for name in ("docs/index.md", "web/main.ts"):
        project.write(name)
    project.commit()
    project.git("branch", "docs")
    assert project.json("guard", "git checkout docs")["decision"] == "allow"
    assert project.json("guard", "git checkout web")["decision"] == "block"


def test_files_behind_a_linked_entries_folder_are_never_moved(project, tmp_path):
    shared = Project(tmp_path / "shared")
    rule = shared.write("rules/utc.yaml", "text: Store times in UTC.\n")
    (project.root / ".opencode").mkdir()
    (project.root / FOLDER).symlink_to(shared.root)
    project.commit()
    assert "is a link or a submodule" in project.elf("propose").stderr
    assert rule.exists()
