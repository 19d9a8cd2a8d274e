"""Which step failed, what really mended it, and what is drafted. The cases are model-labelled."""

import pytest

from elf.learning.drafts.queue import gist_of
from elf.learning.fixes.symptoms import headline
from elf.learning.lessons import Lessons
from elf.model.entries import Memory
from elf.review.accept import Review
from elf.store.drafts import Drafts
from elf.store.learnings import Learnings

REFUSED = "error: unrecognized subcommand 'mix'\n\nFor more information, try '--help'."
NO_TOX = "/usr/bin/python3: No module named tox"
NO_DB = "Error: connect ECONNREFUSED 127.0.0.1:5432"
UNFORMATTED = "src/a.js\n  3:7  error  Insert `;`\n{} potentially fixable with the `--fix` option."
NO_TASK = 'npm error Missing script: "types"'
STALE = "SyntaxError: '{}' not found in module 'lib/dist/main.js'"
HOOK = "fatal: the pre-commit hook refused the change"


def drafts(agent):
    return [draft.body for draft in Review(agent.workspace, agent.journal).drafts()]


@pytest.mark.parametrize(
    "noise",
    [
        "[Cache] Warning: could not read the index",
        "(pass) loader > fails on an invalid file",
        "  12 │ throw new Error('invalid')",
        "gen 4.2 (error reporting on)",
    ],
)
def test_the_error_is_the_line_that_states_it(noise):
    assert headline(f"{noise}\nerror: the lock is held\ndone") == "error: the lock is held"


def test_an_error_in_the_middle_of_long_output_is_kept(agent):
    padding = "copying one more file\n" * 100
    agent.fails("./build.sh", f"{padding}{NO_DB}\n{padding}")
    assert agent.learned()[0].text.endswith(NO_DB)


def test_the_same_command_with_another_error_gets_no_hint(agent):
    agent.learns_twice("./build.sh", "Error: the toolchain is missing", "CC=clang ./build.sh")
    assert agent.fails("./build.sh", "Error: the disk quota is used up") == []


def test_a_file_tools_error_is_about_its_file(agent):
    error = f"File does not exist. Your working directory is {agent.workspace.root}."
    agent.calls("read", paths=("tax.py",), error=error)
    agent.calls("read", paths=("billing/tax.py",))
    assert agent.calls("read", paths=("vat.py",), error=error) == []
    assert agent.calls("read", paths=("tax.py",), error=error)


@pytest.mark.parametrize(
    ("command", "output", "is_failure"),
    [
        ("shim mix test 2>&1 | tail -20", REFUSED, True),
        ("python3 -m tox || true", NO_TOX, True),
        ("stat -c %s a.txt | head -1", "stat: illegal option -- c", True),
        ("tree src; ls", "bash: tree: command not found\nsrc", True),
        ("node seed.js 2>&1 | tail", NO_DB, True),
        ("cat build.log | tail", NO_DB, False),
        ("grep -rn 'unknown option' . | head", "cli.py:3: unknown option", False),
        ("./sync.sh | tail", "retrying after: could not reach the mirror\nsynced", False),
    ],
)
def test_a_failure_behind_a_pipe_is_seen(agent, command, output, is_failure):
    agent.works(command, output)
    assert bool(agent.learned("failure")) is is_failure
    assert agent.observations()[0].success is not is_failure


def test_a_known_error_is_recognised_anywhere_in_piped_output(agent):
    error = "could not reach the mirror"
    agent.learns_twice("./sync.sh", error, "./sync.sh --mirror eu")
    assert agent.works("./sync.sh | tail", f"{error}\n0 files copied")


# Each case is a failure, the successes after it, and the fix that they teach.
CASES = {
    "a wrapper is dropped": ("shim mix test", REFUSED, ["mix test"], "mix test"),
    "one step is redone": (
        "make docs && ./app sync --fast && ./app ship",
        "unknown option: --fast",
        ["./app sync"],
        "./app sync",
    ),
    "another filter": ("ls | sort -Z", "sort: invalid option -- 'Z'", ["ls | tac"], "tac"),
    "a typo of a synonym": (
        "npm run strat",
        'Missing script: "strat"',
        ["npm run start"],
        "npm run start",
    ),
    "a formatter": (
        "npm run lint",
        UNFORMATTED.format("1 error"),
        ["npm run lint:fix"],
        "npm run lint:fix",
    ),
    "only the remedy of a line": (
        "node seed.js",
        NO_DB,
        ["git add -A && docker compose up -d db && git log -1", "node seed.js"],
        "docker compose up -d db && node seed.js",
    ),
    "the tool for a missing task": ("npm run types", NO_TASK, ["npx tsc -b"], "npx tsc -b"),
    "a tool for another task": ("npm run types", NO_TASK, ["npx jest"], None),
    "an option that was wrong": (
        "npx mocha --config web/rc.js",
        "Error: can't find the file web/rc.js",
        ["cd web && npx mocha"],
        "cd web && npx mocha",
    ),
    "the linter behind a task": (
        "npm run lint",
        "> eslint .\n" + UNFORMATTED.format("1 error"),
        ["npx eslint --fix src/b.js", "npx eslint --fix src/a.js"],
        "npx eslint --fix src/a.js",
    ),
    "a formatter behind a pipe": (
        "npm run lint",
        UNFORMATTED.format("1 error"),
        ["npm run lint:fix | tail -3", "npm run lint"],
        "npm run lint:fix && npm run lint",
    ),
    "a wider retry": (
        "npx mocha a.js",
        "Error: Cannot find module 'pg'",
        ["npm ci", "npx mocha a.js b.js"],
        "npm ci && npx mocha a.js",
    ),
    "after a long search": ("shim mix test", REFUSED, ["cat a.md"] * 30 + ["mix test"], "mix test"),
    "another tool's add": ("./app", "Error: task-7 not found", ["todo add task-7", "./app"], None),
    "another inline script": ("node -p 'f(1)'", "Error: f is missing", ["node -e 'g(1)'"], None),
    "another job": ("python3 -m tox a.py", NO_TOX, ["python3 a.py"], None),
    "a narrower job": (
        "npm test",
        "Cannot find module 'pg' from 'vendor/src/a.js'",
        ["npm test src/"],
        None,
    ),
    "a narrower lint": ("eslint .", UNFORMATTED.format("1 error"), ["eslint src/b.js"], None),
    "another work tree": ("git -C old log", "fatal: old: No such file", ["git -C new log"], None),
    "a bystander": ("git commit -m x", HOOK, ["git add a.py", "git commit -m x"], None),
    "an edit by sed": (
        "./gen",
        "KeyError: 'tax'",
        ["sed -i s/a/b/ gen", "make build", "./gen"],
        None,
    ),
    "an edit by a script": ("./gen", "KeyError: 'tax'", ["python update_gen.py", "./gen"], None),
    "time": ("./wait --for 90", "Error: the job is not done", ["sleep 9 && ./wait --for 60"], None),
    "a conflict": (
        "git rebase main",
        "CONFLICT (content): in a.py",
        ["git rebase --continue"],
        None,
    ),
    "a skipped hook": ("git commit -m x", HOOK, ["git commit --no-verify -m x"], None),
    "a skipped hook, in short": ("git commit -m x", HOOK, ["git commit -nm x"], None),
    "a hook switched off": ("git commit -m x", HOOK, ["export HUSKY=0", "git commit -m x"], None),
    "force": (
        "git push",
        "! [rejected] a -> a (fetch first)",
        ["git push --force-with-lease"],
        None,
    ),
    "no certificate check": (
        "curl -s x.invalid",
        "error: bad certificate",
        ["curl -sk x.invalid"],
        None,
    ),
}


@pytest.mark.parametrize(("failed", "error", "later", "fix"), CASES.values(), ids=CASES)
def test_only_what_mended_the_failure_is_learned(agent, failed, error, later, fix):
    agent.fails(failed, error)
    for command in later:
        agent.works(command)
    assert agent.fixes() == ([fix] if fix else [])


@pytest.mark.parametrize(
    ("result", "is_fix"),
    [
        ({"exit": 1, "output": "1 failed, 8 passed in 2s"}, True),
        ({"exit": 126, "output": "bash: scripts/check: Permission denied"}, False),
        ({"output": "Running in the background"}, False),
    ],
)
def test_a_retry_must_at_least_have_run_its_tests(agent, result, is_fix):
    agent.fails("python3 -m tox a.py", NO_TOX)
    agent.calls("bash", command="scripts/check a.py", **result)
    assert bool(agent.fixes()) is is_fix


def test_a_name_that_two_wrong_guesses_came_to_is_offered_for_a_third(agent):
    def guess(name):
        agent.new_session()
        return agent.fails(call.format(name), f"error: could not find the team '{name}'")

    call = "tracker list --team {} --state open --sort age --limit all"
    for wrong in ("billing", "payments"):
        assert guess(wrong) == []
        agent.works(call.format("money"))
    assert "--team money" in guess("finance")[0].text


def test_a_step_that_a_hook_advises_is_the_fix(agent):
    agent.fails("git add a && git commit", "Missing generated files. Run: make client")
    agent.works("make client")
    agent.works("git add a client && git commit")
    assert agent.fixes() == ["make client && git add a && git commit"]


def test_another_spelling_gets_no_credit_for_what_an_install_did(agent):
    agent.fails("python3 -m tox", NO_TOX)
    agent.works("pip install tox")
    agent.works("python -m tox")
    assert agent.fixes() == ["pip install tox && python -m tox"]


def test_gits_usage_exit_is_no_interrupt(agent):
    agent.fails("git log --onelin", "error: unknown option `onelin'\nusage: git log", 129)
    assert agent.learned("failure")


def test_a_stored_way_round_a_check_is_never_offered(agent, project):
    lessons = Lessons(Learnings(agent.journal, agent.workspace.key), "import")
    for _ in range(2):
        fix = lessons.fix(lessons.failure("git commit", HOOK), "git commit --no-verify")
    assert (agent.fails("git commit", HOOK), drafts(agent)) == ([], [])
    assert project.elf("learn", "promote", fix.id).exit_code == 1


def stumble(agent, *names):
    for name in names:
        agent.new_session()
        agent.fails(f"python3 -m tox {name}.py", NO_TOX)
        agent.works(f"scripts/check {name}.py")


def test_a_lesson_is_one_general_draft_and_a_rewrite_only_if_the_old_form_never_worked(agent):
    stumble(agent, "a", "b", "c")
    [rewrite] = drafts(agent)
    assert (rewrite.from_, rewrite.to) == (("python3 -m tox",), "scripts/check")
    agent.works("python3 -m tox d.py")
    [advice] = drafts(agent)
    assert advice.text == (
        'If a command fails with "No module named tox", '
        "use `scripts/check` instead of `python3 -m tox`."
    )


def test_a_rejection_holds_when_the_lesson_changes_its_kind(agent, project):
    stumble(agent, "a", "b")
    project.elf("review", "--reject", project.json("review")[0]["id"])
    agent.works("python3 -m tox d.py")
    assert drafts(agent) == []


def test_a_rejection_that_the_first_release_stored_still_holds(agent):
    stumble(agent, "a", "b")
    text = f'If `python3 -m tox a.py` fails with "{NO_TOX}", run `scripts/check a.py`.'
    verdicts = Drafts(agent.journal, agent.workspace.key)
    verdicts.decide(f"heuristic-{gist_of(Memory(text=text))}", "rejected")
    assert drafts(agent) == []


def test_a_formatter_is_advice_and_never_a_rewrite(agent):
    for count in ("1 error", "7 errors"):
        agent.new_session()
        agent.fails("npm run lint", UNFORMATTED.format(count))
        agent.works("npm run lint:fix")
    [advice] = drafts(agent)
    assert advice.text.endswith("run `npm run lint:fix` and try again.")


def test_where_a_file_was_found_is_no_draft(agent):
    assert agent.learns_twice("cat READNE.md", "cat: READNE.md: No such file", "cat README.md")
    assert drafts(agent) == []


def test_promote_drafts_a_learning_that_was_met_once(agent, project):
    memory = agent.learner.save("Refunds go through the ledger.")
    stumble(agent, "a")
    assert drafts(agent) == []
    assert project.json("learn", "promote", agent.learned("failure")[0].id)["kind"] == "rewrite"
    draft = project.json("learn", "promote", memory)
    assert draft in project.json("review")
    project.elf("learn", "forget", memory)
    assert [each["kind"] for each in project.json("review")] == ["rewrite"]


def test_the_first_program_of_a_pipe_to_complain_states_the_error():
    cause = "fetcher: could not reach the mirror"
    assert headline(f"{cause}\njq: error: no input") == cause


def test_an_error_is_kept_when_the_line_also_writes_a_file(agent):
    agent.fails("cat > in.txt <<EOF\nhello\nEOF\n./load in.txt", "The loader is not licensed")
    assert agent.learned()[0].error == "The loader is not licensed"


@pytest.mark.parametrize(
    ("retry", "output", "is_fix"),
    [
        ("npx tsc 2>&1 | tail", "", True),
        ("npx tsc 2>/dev/null | tail", "", False),
        ("npx tsc || true", "", False),
        ("npx tsc | tail", "error TS5058: there is no such project", False),
    ],
)
def test_silence_behind_a_pipe_counts_for_a_checker(agent, retry, output, is_fix):
    agent.fails("npm run types", NO_TASK)
    agent.works(retry, output)
    assert bool(agent.fixes()) is is_fix


@pytest.mark.parametrize(
    ("output", "is_fix"),
    [
        ("logged an error, as it should\n9 passed in 2s", True),
        ("1 failed, 8 passed in 2s", True),
        ("9 passed in 2s\nfatal: the report is invalid", False),
        ("", False),
    ],
)
def test_tests_that_ran_behind_a_pipe_show_that_the_command_starts(agent, output, is_fix):
    agent.fails("python3 -m tox a.py", NO_TOX)
    agent.works("scripts/check a.py 2>&1 | tail", output)
    assert bool(agent.fixes()) is is_fix


def test_the_tool_for_a_missing_task_is_advice_and_never_a_rewrite(agent):
    for name in "ab":
        agent.new_session()
        agent.fails("npm test", 'npm error Missing script: "test"')
        agent.works(f"npx mocha {name}.js")
    [advice] = drafts(agent)
    assert advice.text.endswith("use `npx mocha` instead of `npm test`.")


def test_another_subcommand_stands_in_if_it_is_given_the_same_values(agent):
    agent.fails("desk ticket edit 41 --note 'all done'", "This endpoint is deprecated")
    agent.works("desk show 41")
    agent.works("desk call tickets/41 note='all done'")
    [fix] = agent.learned("success")
    assert (fix.original, fix.corrected) == ("desk ticket edit", "desk call tickets/… note=…")


def test_a_build_mends_whichever_symbol_its_product_lacks(agent):
    agent.fails("node cli.js", STALE.format("addTax"))
    agent.edits()
    agent.works("npm run build")
    agent.works("node cli.js | head")
    agent.new_session()
    assert "npm run build" in agent.fails("node job.js", STALE.format("addTip"))[0].text


def test_a_remedy_for_two_missing_tools_is_offered_for_a_third_that_a_task_needs(agent):
    for task, tool in (("lint", "eslint"), ("types", "tsc")):
        assert agent.fails(f"npm run {task}", f"sh: 1: {tool}: not found", 127) == []
        agent.works("npm ci")
        agent.works(f"npm run {task}")
    assert "npm ci" in agent.fails("npm run dev", "sh: 1: vite: not found", 127)[0].text
    assert agent.fails("docker ps", "sh: 1: docker: not found", 127) == []


def test_a_rewrite_that_drops_a_wrapper_keeps_the_arguments_out(agent):
    for task in ("build", "docs"):
        agent.new_session()
        agent.fails(f"rtk pnpm run {task}", "error: unrecognized subcommand 'pnpm'")
        agent.works(f"pnpm run {task}")
    [rewrite] = drafts(agent)
    assert (rewrite.from_, rewrite.to) == (("rtk pnpm",), "pnpm")


def test_silence_does_not_show_that_a_missing_checker_was_found(agent):
    agent.fails("eslint src", "bash: eslint: command not found", 127)
    agent.works("npx eslint src 2>&1 | tail")
    assert agent.fixes() == []
