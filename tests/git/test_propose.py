import json
import subprocess
import sys

import pytest

from elf.compiler.catalog import Catalog
from elf.git.remotes import pull_request_url
from elf.review import propose as proposing
from tests.support.team import DEPLOY_GUARD, FOLDER, change, in_force, rule_list, state

pytestmark = pytest.mark.slow

UTC = {"rules/utc.yaml": "text: Store times in UTC.\nwhy: Offsets broke the reports.\n"}
CENTS = "Keep money in cents."


def propose(project, entries, *options):
    change(project, entries)
    result = project.elf("propose", *options)
    assert result.exit_code == 0, result.output
    return result


def refused(project, *options):
    """The reason, once it is certain that nothing has changed."""
    before = state(project), project.git("branch")
    result = project.elf("propose", *options)
    assert result.exit_code != 0
    assert (state(project), project.git("branch")) == before
    return result.stderr


def files_of(project, branch):
    listing = project.git("diff", "--name-status", "--no-renames", f"{branch}^", branch)
    return listing.replace(f"\t{FOLDER}/", " ").splitlines()


def test_the_commit_has_the_users_identity_and_tells_the_behaviour(author):
    author.git("config", "user.name", "Proposer")
    change(author, {**UTC, "guards/no-deploy.yaml": None})

    branch = author.json("propose")["branch"]

    assert branch == "elf/remove-guards-no-deploy-and-add-rules-utc"
    assert author.git("log", "-1", "--format=%an", branch) == "Proposer"
    message = author.git("log", "-1", "--format=%B", branch)
    assert message.startswith("Remove guards/no-deploy and add rules/utc\n\nWeakened guards:\n")
    assert "- cd api && fly deploy --now: was blocked by guards/no-deploy" in message
    assert "Offsets broke the reports." in message


def test_edits_and_deletions_move_to_the_branch_and_stay_in_force(team, author):
    team.publish({"memories/old.yaml": "text: The build needs Java 8.\n"})
    author.git("pull", "-q")
    before = state(author)
    edits = {"rules/money.yaml": f"text: {CENTS}\n", "memories/old.yaml": None}

    propose(author, {**edits, "config.yaml": "limit: 7\n"}, "--branch", "b")

    assert state(author) == before
    assert files_of(author, "b") == ["M config.yaml", "D memories/old.yaml", "M rules/money.yaml"]
    assert in_force(author)["rules/money"] == (CENTS, "pending")
    assert "memories/old" not in in_force(author)
    assert proposing.check(author.workspace) == []
    assert _limit(author) == 7

    author.git("branch", "-D", "b")
    assert in_force(author)["rules/money"] == ("Store money as integer cents.", None)
    assert "memories/old" in in_force(author)
    assert _limit(author) == 3


def _limit(project):
    with Catalog(project.workspace) as catalog:
        return catalog.rulebook().settings.limit


def test_a_proposal_cannot_weaken_a_guard_before_it_is_merged(team, author):
    propose(author, {"guards/no-deploy.yaml": None}, "--branch", "b", "--push")
    assert author.json("guard", "fly deploy")["decision"] == "block"
    team.squash_merge("b")
    author.git("pull", "-q")
    assert author.json("guard", "fly deploy")["decision"] == "allow"


def test_staged_entries_leave_the_index_too(team, author):
    before = state(author)
    change(author, {**UTC, "rules/money.yaml": f"text: {CENTS}\n"})
    author.git("add", FOLDER)
    author.git("rm", "-q", f"{FOLDER}/guards/no-deploy.yaml")

    propose(author, {}, "--branch", "b", "--push")

    assert state(author) == before
    team.squash_merge("b")
    author.git("pull", "-q")
    assert author.git("status", "--porcelain") == ""


def test_a_staged_version_that_no_commit_holds_is_kept(author):
    author.entry("rules/utc.yaml", "text: A first draft.\n")
    author.git("add", FOLDER)
    result = propose(author, UTC)
    assert "you have staged another version" in result.stderr
    assert author.git("show", f":{FOLDER}/rules/utc.yaml") == "text: A first draft."


def test_a_file_edited_during_the_proposal_is_kept(author, monkeypatch):
    def edit_then_create(*arguments, create=proposing.create_branch):
        author.entry("rules/utc.yaml", "text: Second thoughts.\n")
        create(*arguments)

    monkeypatch.setattr(proposing, "create_branch", edit_then_create)
    assert "edited meanwhile" in propose(author, UTC).stderr
    assert in_force(author)["rules/utc"] == ("Second thoughts.", None)


KILLED_AT = """
import os, sys
from elf.review import propose
from elf.workspace.project import Workspace
setattr(propose, sys.argv[1], lambda *_: os.kill(os.getpid(), 9))
propose.propose(Workspace.find(), push=True)
"""


@pytest.mark.parametrize("step", ["remember", "create_branch", "move_out", "_push"])
def test_running_it_again_finishes_a_proposal_that_was_killed(team, author, step):
    change(author, UTC)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, step], cwd=author.root)
    assert abs(killed.returncode) == 9
    assert "rules/utc" in in_force(author)

    propose(author, {}, "--push")

    assert team.remote.git("branch", "--list", "elf/*") == "elf/add-rules-utc"
    assert author.git("status", "--porcelain") == ""
    assert in_force(author)["rules/utc"][1] == "pending"


def test_a_second_proposal_holds_only_what_is_new(author):
    propose(author, UTC, "--branch", "one", "--keep")
    assert in_force(author)["rules/utc"][1] is None

    propose(author, {"rules/logs.yaml": "text: Log in JSON.\n"}, "--branch", "two")

    assert files_of(author, "two") == ["A rules/logs.yaml"]
    assert [in_force(author)[id][1] for id in ("rules/utc", "rules/logs")] == ["pending"] * 2
    assert "Nothing to propose" in refused(author)


def test_of_two_proposals_for_one_entry_the_newer_applies(team, author):
    team.publish({"rules/team.yaml": rule_list(a="A.", b="B.")})
    author.git("pull", "-q")
    one = {"rules/team.yaml": rule_list(a="Older.", b="Only once."), "config.yaml": "limit: 4\n"}
    two = {"rules/team.yaml": rule_list(a="Newer.", b="B."), "config.yaml": "limit: 5\n"}
    propose(author, one, "--branch", "one")

    assert "one also changes" in propose(author, two, "--branch", "two").stderr

    assert [in_force(author)[id][0] for id in ("rules/a", "rules/b")] == ["Newer.", "Only once."]
    assert _limit(author) == 5
    assert "branch two" in author.elf("why", "rules/a").stdout
    assert "branch one" in author.elf("why", "rules/b").stdout


def test_finishing_a_pushed_proposal_does_not_ask_for_a_push(author):
    propose(author, UTC, "--keep", "--push")
    assert author.json("propose")["pushed"]


def test_a_feature_branchs_own_commits_are_left_out(team, author):
    team.publish({"rules/team.yaml": rule_list(a="First.", b="Second.", c="Third.")})
    author.git("pull", "-q")
    author.git("switch", "-qc", "feature")
    author.write("src/feature.py", "pass\n")
    author.entry("rules/team.yaml", rule_list(a="Only here.", b="Second.", c="Third."))
    author.commit()
    edited = rule_list(a="Only here.", b="Second.", c="Proposed.")

    propose(author, {"rules/team.yaml": edited}, "--branch", "b")

    assert author.git("rev-parse", "b^") == author.git("rev-parse", "origin/main")
    assert files_of(author, "b") == ["M rules/team.yaml"]
    assert "Only here." not in author.git("show", f"b:{FOLDER}/rules/team.yaml")
    assert in_force(author)["rules/a"] == ("Only here.", None)
    assert in_force(author)["rules/c"] == ("Proposed.", "pending")


def test_a_colleagues_newer_change_is_never_undone(team, author):
    team.publish({"rules/money.yaml": "text: Use the Money type.\n"})
    author.git("fetch", "-q")
    author.entry("rules/money.yaml", f"text: {CENTS}\n")
    assert f"has its own change to {FOLDER}/rules/money.yaml" in refused(author)


def test_an_entry_stays_pending_until_the_merge_is_pulled_and_never_comes_back(team, author):
    propose(author, UTC, "--branch", "b", "--push")
    team.squash_merge("b")
    author.git("fetch", "-q")
    assert in_force(author)["rules/utc"][1] == "pending"

    team.publish({"rules/utc.yaml": None})
    author.git("pull", "-q")
    assert "rules/utc" not in in_force(author)


def test_a_colleagues_change_to_the_same_list_does_not_retire_a_pending_entry(team, author):
    team.publish({"rules/team.yaml": rule_list(a="First.", b="Second.")})
    author.git("pull", "-q")
    propose(author, {"rules/team.yaml": rule_list(a="First.", b="Second.", c="Mine.")})
    team.publish({"rules/team.yaml": rule_list(a="Theirs.", b="Second.")})
    author.git("pull", "-q")

    assert in_force(author)["rules/a"] == ("Theirs.", None)
    assert in_force(author)["rules/c"] == ("Mine.", "pending")


def test_a_colleagues_change_to_other_keys_applies_beside_the_pending_one(team, author):
    wider = DEPLOY_GUARD.replace("command: fly deploy", "command: [fly deploy, fly scale]")
    mine = {"guards/no-deploy.yaml": wider, "config.yaml": "format: 1\nlimit: 2\n"}
    propose(author, mine)
    explained = DEPLOY_GUARD + "    why: Smoke tests.\n"
    team.publish({"guards/no-deploy.yaml": explained, "config.yaml": "format: 1\nmax_chars: 5000"})
    author.git("pull", "-q")

    assert "Why: Smoke tests." in author.elf("guard", "fly scale").stdout
    with Catalog(author.workspace) as catalog:
        settings = catalog.rulebook().settings
    assert (settings.limit, settings.max_chars) == (2, 5000)

    team.publish({"config.yaml": "format: 1\nlimit: 4"})
    author.git("pull", "-q")
    assert _limit(author) == 4


def test_a_branch_that_has_taken_in_the_main_line_still_proposes_only_its_own(team, author):
    propose(author, {"config.yaml": "format: 1\nlimit: 2\n"}, "--branch", "b")
    team.publish({"config.yaml": "max_chars: 5000\nformat: 1\n", **UTC})
    for command in ("pull -q", "switch -q b", "merge -q --no-edit main", "switch -q main"):
        author.git(*command.split())
    assert (_limit(author), in_force(author)["rules/utc"][1]) == (2, None)


def test_what_a_branch_takes_in_is_not_pending_before_it_is_pulled(team, author):
    propose(author, UTC, "--branch", "b")
    team.publish({"rules/new.yaml": "text: From a colleague.", "rules/money.yaml": None})
    for command in ("fetch -q", "switch -q b", "merge -q --no-edit origin/main", "switch -q main"):
        author.git(*command.split())
    rules = {id: via for id, (_, via) in in_force(author).items() if id.startswith("rules/")}
    assert rules == {"rules/money": None, "rules/utc": "pending"}


def test_a_renamed_branch_keeps_its_entries_pending(author):
    propose(author, UTC, "--branch", "b")
    author.git("branch", "-m", "b", "c")
    author.git("branch", "-m", "c", "shop-12/utc")
    assert in_force(author)["rules/utc"][1] == "pending"
    assert "delete the branch" in author.elf("remove", "rules/utc").stderr
    assert author.json("propose", "--push")["branch"] == "shop-12/utc"


def test_a_file_that_was_renamed_in_review_has_arrived(team, author):
    propose(author, UTC)
    team.publish({"rules/times.yaml": UTC["rules/utc.yaml"]})
    author.git("pull", "-q")
    assert "rules/utc" not in in_force(author)


def test_an_entry_amended_on_its_branch_applies_as_amended(author):
    propose(author, UTC, "--branch", "b", "--push")
    author.git("switch", "-q", "b")
    assert in_force(author)["rules/utc"][1] is None
    author.entry("rules/utc.yaml", "text: Amended in review.\n")
    author.entry("rules/extra.yaml", "text: Added in review.\n")
    author.commit()
    author.git("switch", "-q", "main")
    assert in_force(author)["rules/extra"] == ("Added in review.", "pending")
    assert in_force(author)["rules/utc"] == ("Amended in review.", "pending")
    assert author.json("propose", "--push")["commit"] == author.git("rev-parse", "origin/b")


def test_what_it_refuses(team, author):
    team.remote.git("branch", "theirs", "main")
    author.git("fetch", "-q")
    change(author, UTC)
    assert "main already exists" in refused(author, "--branch", "main")
    assert "theirs already exists" in refused(author, "--branch", "theirs")
    assert "not a valid name" in refused(author, "--branch=--force")
    assert "not a valid name" in refused(author, "--branch", "a:main")
    assert "cannot create" in refused(author, "--branch", "main/below")

    author.entry("guards/broken.yaml", DEPLOY_GUARD.replace("when", "wen"))
    assert "guards/broken.yaml:2" in refused(author)

    author.write(".git/MERGE_HEAD", author.git("rev-parse", "HEAD"))
    assert "A merge is in progress" in refused(author)


def test_litter_ignored_files_and_links_are_not_proposed(author, tmp_path):
    author.write(".git/info/exclude", "*.local.yaml\n")
    (tmp_path / "secret.txt").write_text("private")
    (author.root / FOLDER / "notes.txt").symlink_to(tmp_path / "secret.txt")
    litter = {"rules/.utc.yaml.swp": "x", "rules/mine.local.yaml": "text: Answer me briefly.\n"}

    result = propose(author, {**UTC, **litter, 'rules/é "q".yaml': "text: Quote it.\n"}, "--json")

    assert len(files_of(author, json.loads(result.stdout)["branch"])) == 2
    assert "mine.local.yaml is left out: .git/info/exclude:1" in result.stdout
    assert "rules/mine.local" in in_force(author)


def test_the_first_proposal_after_init_can_be_pulled_with_elf_in_force_throughout(team):
    team.maintainer.git("rm", "-qr", ".opencode")
    team.publish({})
    author = team.clone("first")
    assert author.elf("init").exit_code == 0
    wired = {name: data for name, data in state(author)["files"].items() if ".yaml" not in name}

    result = propose(author, UTC, "--branch", "b", "--push")

    assert files_of(author, "b") == ["A config.yaml", "A rules/utc.yaml"]
    assert "commit that folder and opencode.json with git" in result.stderr
    assert "already set up" in author.elf("init").stdout
    assert state(author)["files"] == wired
    assert in_force(author)["rules/utc"][1] == "pending"
    team.squash_merge("b")
    author.git("pull", "-q", "--rebase")
    assert in_force(author)["rules/utc"][1] is None
    assert wired.items() <= state(author)["files"].items()


def test_signing_is_honoured_and_a_failing_signer_changes_nothing(author, tmp_path):
    key = tmp_path / "key"
    for name, value in {
        "commit.gpgSign": "yes",
        "gpg.format": "ssh",
        "user.signingKey": key,
    }.items():
        author.git("config", name, str(value))
    change(author, UTC)
    assert "Git could not make the commit" in refused(author)

    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    propose(author, {}, "--branch", "b")

    signers = tmp_path / "signers"
    signers.write_text(f"test@example.invalid {key.with_suffix('.pub').read_text()}")
    author.git("config", "gpg.ssh.allowedSignersFile", str(signers))
    assert author.git("log", "-1", "--format=%G?", "b") == "G"


def test_without_a_remote_it_starts_from_the_local_default_branch(project):
    project.commit()
    change(project, UTC)
    assert "no remote" in refused(project, "--push")
    assert "git merge elf/add-rules-utc" in propose(project, {}).stdout
    project.git("merge", "-q", "elf/add-rules-utc")
    assert in_force(project)["rules/utc"][1] is None


def test_the_pull_request_page_is_known_only_for_known_hosts():
    url = pull_request_url("github.com/team/shop", "main", "elf/a#b")
    assert url == "https://github.com/team/shop/compare/main...elf/a%23b?expand=1"
    assert pull_request_url("git.example.invalid/shop", "main", "b") is None


def test_ids_choose_what_is_proposed_and_a_message_names_it(author):
    others = {"rules/later.yaml": "text: [\n", "rules/money.yaml": f"text: {CENTS}\n"}
    change(author, {**UTC, **others, "guards/no-deploy.yaml": None})
    assert "rules/nope has no uncommitted change" in refused(author, "rules/utc", "rules/nope")

    branch = author.json("propose", "utc", "guards/no-deploy", "-m", "Use UTC\n\nAt last.")[
        "branch"
    ]

    assert branch == "elf/use-utc"
    assert author.git("log", "-1", "--format=%B", branch) == "Use UTC\n\nAt last."
    assert files_of(author, branch) == ["D guards/no-deploy.yaml", "A rules/utc.yaml"]
    assert {name: (author.root / FOLDER / name).read_text() for name in others} == others
