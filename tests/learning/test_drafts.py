import os
import socket
import subprocess
import sys

import pytest

from elf.learning.drafts.queue import offer_draft
from elf.model.entries import Guard, When
from elf.model.errors import UsageError
from elf.review.accept import Review
from elf.store.learnings import Learnings
from tests.support.project import ELF

pytestmark = pytest.mark.slow

USE_PNPM = "npm error This project is configured to use pnpm"
MISSING = "bash: {}: command not found".format

REWRITES = [
    ("npm install left-pad", USE_PNPM, "pnpm add left-pad", "npm install", "pnpm add"),
    ("npm test", USE_PNPM, "pnpm test", "npm test", "pnpm test"),
    ("python app.py", MISSING("python"), "python3 app.py", "python", "python3"),
    ("pytest -q", MISSING("pytest"), "uv run pytest -q", "pytest", "uv run pytest"),
    (
        "docker-compose up",
        MISSING("docker-compose"),
        "docker compose up",
        "docker-compose",
        "docker compose",
    ),
    (
        "make tests",
        "make: *** No rule to make target 'tests'.",
        "make test",
        "make tests",
        "make test",
    ),
]

ADVICE = [
    ("npm ci", "npm error ERESOLVE could not resolve (a+b) [x]", "npm ci --legacy-peer-deps"),
    ("git checkout master", "error: pathspec 'master' did not match", "git checkout main"),
    ("./build.sh", "", "./build.sh --quiet"),
    ("vite", MISSING("vite"), "cd web && npx vite"),
    ("npm publish --token abc123x", USE_PNPM, "pnpm publish --token abc123x"),
]


def accept_only(project):
    [draft] = project.json("review")
    [accepted] = project.json("review", "--accept", draft["id"])["accepted"]
    assert project.json("check")["problems"] == []
    assert project.json("review") == []
    return draft, (project.root / accepted["file"]).read_text(encoding="utf-8")


def correct(project, original, corrected):
    project.elf("learn", "correction", "--original", original, "--corrected", corrected)


@pytest.mark.parametrize(("failed", "error", "fix", "old", "new"), REWRITES)
def test_a_fix_of_the_first_words_becomes_a_rewrite(agent, project, failed, error, fix, old, new):
    agent.learns_twice(failed, error, fix)
    draft, _ = accept_only(project)
    assert (draft["entry"]["from"], draft["entry"]["to"]) == ([old], new)
    assert draft["entry"]["examples"] == [{"command": failed, "becomes": fix}]
    assert "It failed twice, and the fix worked once" in draft["evidence"][0]


@pytest.mark.parametrize(("failed", "error", "fix"), ADVICE)
def test_any_other_fix_becomes_advice_that_fires(agent, project, engine, failed, error, fix):
    agent.learns_twice(failed, error, fix)
    draft, text = accept_only(project)
    assert draft["kind"] == "heuristic"
    assert "abc123x" not in text
    reply = engine.ask("after_tool", "later", tool="bash", command=failed, exit=1, output=error)
    assert [item["kind"] for item in reply["items"]] == ["heuristic"]


@pytest.mark.parametrize(
    ("error", "same", "other"),
    [
        ("bash: ./a/gen.sh: Permission denied", ("./a/", "/b/"), ("gen.sh", "fmt.sh")),
        ("request 17 to the proxy gave error: 401", ("17", "9"), ("401", "500")),
        ("connect ECONNREFUSED 127.0.0.1:5432", ("127.0.0.1", "::1"), ("5432", "6379")),
    ],
)
def test_advice_fires_on_its_own_error_only(agent, project, engine, error, same, other):
    agent.learns_twice("./a/gen.sh", error, "./a/gen.sh --again")
    accept_only(project)
    for change, kinds in ((same, ["heuristic"]), (other, [])):
        call = {"tool": "bash", "command": "./all.sh", "exit": 1, "output": error.replace(*change)}
        items = engine.ask("after_tool", change[1], **call)["items"]
        assert [item["kind"] for item in items] == kinds


def test_fixes_with_the_same_mapping_support_one_draft(agent, project):
    for package in ("zod", "hono"):
        agent.fails(f"npm i {package}", USE_PNPM)
        agent.works(f"pnpm add {package}")
    [draft] = project.json("review")
    assert (draft["entry"]["operands"], len(draft["entry"]["examples"])) == ("required", 2)


@pytest.mark.parametrize(
    ("original", "corrected", "kind"),
    [
        ("npm", "pnpm", "rewrite"),
        ("npm install", "bun add", "rewrite"),
        ("use npm", "use `pnpm`", "rewrite"),
        ("pip", "uv", "heuristic"),
        ("npm", "yarn", "heuristic"),
        ("whitelist", "allowlist", "memory"),
    ],
)
def test_a_correction_becomes_the_entry_that_can_say_it(project, original, corrected, kind):
    correct(project, original, corrected)
    assert accept_only(project)[0]["kind"] == kind


def test_a_corrections_examples_are_real_commands(agent, project):
    agent.works("npm run build")
    agent.says("no, use pnpm instead of npm")
    examples = project.json("review")[0]["entry"]["examples"]
    assert examples == [{"command": "npm run build", "becomes": "pnpm run build"}]


def test_a_memory_met_again_becomes_a_draft_and_then_only_the_yaml_is_recalled(
    agent, project, engine
):
    agent.learner.save("Invoices are numbered by the ledger.", "semantic", ["billing"])
    assert project.json("review") == []
    agent.learner.save("invoices are numbered by the ledger")
    assert "billing" in accept_only(project)[1]
    found = engine.ask("search", query="invoices ledger")["items"]
    assert [item["origin"] for item in found] == ["project"]


def test_an_accepted_file_names_no_home_host_or_secret(agent, project, home, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "anvil7.example.invalid")
    command = f"{home}/bin/sync --to me@anvil7:/home/me/x --via db.corp.internal --token abc123x"
    agent.learns_twice(command, "anvil7: cannot open C:\\Users\\me\\a", f"{command} --retry")
    project.elf("learn", "promote", agent.learned("success")[0].id)
    _, text = accept_only(project)
    private = (str(home), "anvil7", "/home/me", "Users", "corp.internal", "abc123x")
    assert [part for part in private if part in text] == []
    assert "~/bin/sync" in text


def test_invisible_characters_do_not_reach_the_file(agent, project):
    agent.learns_twice("./sync a\x07b", "Error: the \u202elock\u200b is held", "./sync a\x07b -f")
    assert accept_only(project)[1].isascii()


def test_a_rejection_outlasts_new_evidence_and_the_learning_itself(agent, project):
    agent.learns_twice("npm test", USE_PNPM, "pnpm test")
    id = project.json("review")[0]["id"]
    assert project.elf("review", "--reject", id).exit_code == 0
    project.elf("learn", "forget", agent.learned()[0].id)
    agent.learns_twice("npm test -- -u", USE_PNPM, "pnpm test -- -u")
    assert project.json("review") == []
    assert project.elf("review", "--accept", id).exit_code == 1
    assert not project.workspace.entries.exists()


def test_what_an_entry_says_already_is_not_offered(project):
    project.entry("rewrites/pnpm.yaml", "from: [yarn, npm]\nto: pnpm")
    correct(project, "npm", "pnpm")
    assert project.json("review") == []


def test_a_wrong_id_changes_nothing(project):
    correct(project, "npm", "pnpm")
    id = project.json("review")[0]["id"]
    assert project.elf("review", "--accept", id, "--reject", "nope").exit_code == 1
    assert id in project.elf("review").stdout


def test_an_offered_guard_waits_for_review(agent, project):
    guard = Guard(text="Deploys go through CI.", when=(When(command=("fly deploy",)),))
    offer_draft(Learnings(agent.journal, agent.workspace.key), guard, "From AGENTS.md")
    assert project.elf("guard", "fly deploy").exit_code == 0
    assert accept_only(project)[0]["evidence"] == ["From AGENTS.md"]
    assert project.elf("guard", "fly deploy").exit_code == 1


@pytest.mark.parametrize(
    ("edited", "complaint"),
    [
        ("from: npm\ntoo: bun", "draft:2"),
        ("from: npm\nto: bun\nwhy: TOKEN=abc123x", "draft:3: This holds"),
        ("from: npm\nto: bun\nexamples: [{command: npm i, becomes: pnpm i}]", "pnpm i"),
    ],
)
def test_a_bad_edit_is_refused_and_the_draft_stays(agent, project, edited, complaint):
    correct(project, "npm", "pnpm")
    review = Review(agent.workspace, agent.journal)
    with pytest.raises(UsageError, match=complaint):
        review.accept(review.drafts()[0], edited)
    assert review.accept(review.drafts()[0], "from: npm\nto: bun").body.to == "bun"


def test_an_edit_keeps_its_comments_and_takes_a_free_name(agent, project):
    project.entry("rewrites/npm-to-bun.yaml", "from: yarn\nto: bun")
    correct(project, "npm", "pnpm")
    review = Review(agent.workspace, agent.journal)
    edited = "# Since the move.\nfrom: npm  # all of it\nto: bun\n"
    entry = review.accept(review.drafts()[0], edited)
    assert entry.id == "rewrites/npm-to-bun-2"
    assert (project.root / entry.file).read_text(encoding="utf-8") == edited


def test_a_draft_that_clashes_with_another_entry_is_refused_and_stays(project):
    for corrected in ("pnpm", "bun"):
        correct(project, "npm", corrected)
    first, second = (draft["id"] for draft in project.json("review"))
    result = project.elf("review", "--accept", first, "--accept", second)
    assert result.exit_code == 2
    assert "Wrote .opencode/elf/rewrites/npm-to-bun.yaml" in result.stdout
    assert "disagrees with rewrites/npm-to-bun" in result.stderr
    assert project.json("check")["problems"] == []
    assert [draft["id"] for draft in project.json("review")] == [second]


def test_review_asks_about_each_draft_on_a_terminal(project):
    for pair in (("npm", "pnpm"), ("docker", "podman"), ("python", "python3")):
        correct(project, *pair)
    editor = project.write(
        "../editor.py",
        "import sys\nwith open(sys.argv[1], 'a') as file: file.write('tags: [edited]')",
    )
    terminal, end = os.openpty()
    os.write(terminal, b"e\nr\ns\n")
    environment = {**os.environ, "VISUAL": f"{sys.executable} {editor}"}
    subprocess.run(
        [*ELF, "review"], cwd=project.root, stdin=end, stdout=end, env=environment, check=True
    )
    os.close(terminal)
    os.close(end)
    [written] = project.workspace.entries.rglob("*.yaml")
    assert "edited" in written.read_text()
    assert [draft["entry"]["to"] for draft in project.json("review")] == ["pnpm"]
