"""Real Codex and real Gemini CLI, set up by the real `elf init`."""

import pytest

from tests.support.drive_hook_hosts import Codex, ElfTool, Gemini, Shell, Write

MONEY = "Store money as whole cents."
LEDGER = "The ledger export runs nightly from the reporting replica."
TESTED = "text: Every change is verified.\nwhen: {changed: 'src/**'}\nunless: {passed: check}"
NUMBERED = "Migrations here are numbered by hand."


@pytest.fixture
def open_host(project, home):
    def open_host(kind):
        assert project.elf("init", "--host", kind.name).exit_code == 0
        for file in project.root.glob(
            f".{kind.name}/*.json"
        ):  # so that a busy machine fails no test
            file.write_text(file.read_text().replace('"timeout": 20', '"timeout": 120'))
        project.commit()
        return kind(project.root, home)

    return open_host


@pytest.fixture(params=[Codex, Gemini], ids=["codex", "gemini"])
def kind(request):
    return request.param


def made(project):
    return {path.name for path in project.root.rglob("*.txt")}


def test_rules_recall_guards_rewrites_and_tools(project, open_host, kind):
    project.entry("rules/money.yaml", f"text: {MONEY}")
    project.entry("rules/utc.yaml", "text: Keep time in UTC.")
    project.write({Codex: "AGENTS.md", Gemini: "GEMINI.md"}[kind], "Keep time in UTC.\n")
    project.entry("memories/ledger.yaml", f"text: {LEDGER}")
    project.entry("memories/fonts.yaml", "text: Invoices are typeset in Garamond.")
    project.entry("heuristics/db.yaml", f"text: {NUMBERED}\nwhen: {{paths: 'db/**'}}")
    project.entry("heuristics/echo.yaml", "text: ELF heard itself.\nwhen: {keywords: cents}")
    project.entry(
        "guards/no-touch.yaml", "text: Nothing is touched.\nwhen: {command: touch no.txt}"
    )
    project.entry("guards/generated.yaml", "text: It is generated.\nwhen: {paths: 'gen/**'}")
    for old, new in (("old", "new"), ("secret", "public"), ("polite", "forbidden")):
        project.entry(
            f"rewrites/{old}.yaml", f"from: touch {old}.txt\nto: touch {new}.txt\nmode: apply"
        )
    with open_host(kind) as host:
        host.forbid("touch secret.txt")
        host.forbid("touch forbidden.txt")
        steps = [
            Shell("touch no.txt"),
            Write("gen/api.txt", "x"),
            Write("db/1.txt", "x"),
            Shell("touch old.txt", folder="db"),
            Shell("touch secret.txt"),
            Shell("touch polite.txt"),
            ElfTool("mem_search", {"query": "invoices typeset"}),
        ]
        requests = host.run("when does the ledger export run from the reporting replica?", steps)

    first, last = host.conversation(requests[0]), host.conversation(requests[-1])
    for once in (MONEY, "Keep time in UTC.", LEDGER):
        assert (first.count(once), last.count(once)) == (1, 1), once
    assert made(project) == {"1.txt", "new.txt"}
    for said in ("Nothing is touched.", "It is generated.", NUMBERED, "Garamond"):
        assert said in last
    assert last.count("ELF rewrote") == 1
    assert "touch public.txt" in last, "the block names the right command"
    assert "ELF heard itself." not in last
    assert "cents" not in project.elf("log", "--json").stdout
    assert "warning: ignoring" not in host.output
    assert any(
        kind.name in each["message"]
        for each in project.json("doctor")["findings"]
        if each["check"] == "hooks"
    )


def test_golden_rules_stay_in_the_context_once_through_a_resume_and_a_compaction(
    project, open_host, kind
):
    project.entry("rules/money.yaml", f"text: {MONEY}")
    project.entry("guards/tested.yaml", TESTED)
    with open_host(kind) as host:
        host.run("begin", [Shell("seq 900")])
        steps = [Write("src/a.txt", "a"), *host.compaction, Shell("true")]
        requests = host.run("go on", steps, resume=True)
    resumed, compacted = host.conversation(requests[0]), host.conversation(requests[-1])
    assert ("seq 900" in resumed, resumed.count(MONEY)) == (True, 1)
    assert ("seq 900" in compacted, compacted.count(MONEY)) == (False, 1)


def test_content_guards_asking_and_the_finish(project, open_host, kind):
    project.write("check", "#!/bin/sh\n").chmod(0o755)
    project.entry("guards/tested.yaml", TESTED)
    project.entry(
        "guards/no-todo.yaml", "text: No TODO is added.\nwhen: {paths: '*.txt', adds: TODO}"
    )
    project.entry(
        "guards/ask.yaml", "text: A person decides.\nwhen: {command: touch asked.txt}\naction: ask"
    )
    project.entry("heuristics/echo.yaml", "text: ELF heard itself.\nwhen: {keywords: verified}")
    with open_host(kind) as host:
        steps = [
            Write("todo.txt", "TODO"),
            Shell("touch asked.txt"),
            Write("src/a.txt", "a"),
            "Done.",
        ]
        requests = host.run("work", [*steps, Shell("./check"), "Checked."])
        before, sent_back, last = (host.conversation(requests[n]) for n in (3, 4, -1))
        assert (len(requests), made(project)) == (6, {"a.txt"})
        assert ("No TODO is added." in before, "A person decides." in before) == (True, True)
        assert ("is verified" in before, "is verified" in sent_back) == (False, True)
        assert "ELF heard itself." not in last
        assert "verified" not in project.elf("log", "--json").stdout

        host.run("elf allow", [Shell("touch asked.txt")], resume=True)
    assert made(project) == {"a.txt", "asked.txt"}


def test_codexs_sandbox_other_folders_and_reads_by_shell(project, open_host):
    project.entry("rewrites/old.yaml", "from: touch old.txt\nto: touch new.txt\nmode: apply")
    project.entry(
        "guards/no-touch.yaml", "text: Nothing is touched.\nwhen: {command: touch no.txt}"
    )
    project.entry("heuristics/db.yaml", f"text: {NUMBERED}\nwhen: {{paths: 'db/**'}}")
    project.write("db/1.sql", "select 1")
    steps = [Shell("touch old.txt"), Shell("touch no.txt", folder=".."), Shell("cat db/1.sql")]
    with open_host(Codex) as codex:
        codex.sandbox = "read-only"
        requests = codex.run("go", steps)
    assert made(project) == set()
    assert "Nothing is touched." in codex.conversation(requests[-1])
    assert NUMBERED in codex.conversation(requests[-1])


@pytest.mark.parametrize(("teacher", "pupil"), [(Codex, Gemini), (Gemini, Codex)])
def test_a_fix_that_one_host_found_is_shown_in_the_other(project, open_host, teacher, pupil):
    script = '[ "$1" = --offline ] || { echo "error: cannot reach the schema registry"; exit 3; }'
    project.write("build", f"#!/bin/sh\n{script}\n").chmod(0o755)
    with open_host(teacher) as host:
        host.run("build it", [Shell("./build"), Shell("./build --offline")])
    with open_host(pupil) as host:
        requests = host.run("build it", [Shell("./build")])
    assert "./build --offline" not in host.conversation(requests[0])
    assert "./build --offline" in host.conversation(requests[1])
