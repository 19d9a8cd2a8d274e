from tests.support.scripted_model import bash, call

GUARD = """
    text: Deploys go through CI.
    when: {command: touch deployed}
    instead: echo ask CI
"""


def test_guards_stop_commands_and_writes_and_say_why(install, project):
    project.write("api/main.py")
    project.entry("guards/deploy.yaml", GUARD)
    project.entry("guards/keys.yaml", "text: Keys are made by CI.\nwhen: {paths: keys/**}")
    project.entry("guards/api.yaml", "text: Not in api.\nwhen: {command: mkdir, directory: api}")
    project.entry("guards/slow.yaml", "text: It is slow.\nwhen: {command: du}\naction: warn")
    opencode = install()
    steps = [
        bash("echo start && touch deployed"),
        call("write", filePath="keys/new.pem", content="key"),
        bash("mkdir made", workdir="api"),
        bash("mkdir made"),
        bash("du -s api > size"),
        bash("elf mute guards/deploy --for 1h"),
        call("task", description="Deploy", prompt="Deploy it", subagent_type="general"),
        bash("touch deployed"),
        "I could not.",
        "Done.",
    ]

    turn = opencode.run("Deploy the service", steps)

    blocked, written, inside, outside, warned, muted, delegated, _ = turn.results
    for reason in (blocked, delegated):
        assert "Deploys go through CI." in reason
        assert "echo ask CI" in reason
    assert "Keys are made by CI." in written
    assert "Not in api." in inside
    assert "Not in api." not in outside
    assert "It is slow." in warned
    assert "builtin:" in muted
    made = ["deployed", "keys", "api/made", "made", "size"]
    assert [name for name in made if (project.root / name).exists()] == ["made", "size"]


def test_a_rewrite_runs_unless_the_user_restricts_the_command(install, project):
    project.entry("rewrites/make.yaml", "from: [old-touch]\nto: touch\nmode: apply")
    rules = {"*": "allow", "old-touch denied*": "deny", "old-touch asked*": "ask"}
    opencode = install(
        config={"permission": {"bash": rules}, "experimental": {"continue_loop_on_deny": True}}
    )
    names = ["allowed", "denied", "asked"]

    turn = opencode.run("Make files", [*(bash(f"old-touch {name}") for name in names), "Done."])

    assert [name for name in names if (project.root / name).exists()] == ["allowed"]
    assert "touch allowed" in turn.results[0].replace("old-touch", "")


def test_the_engine_hears_what_really_happened(install, project, wiretap, major):
    project.entry("guards/deploy.yaml", GUARD)
    project.entry("heuristics/gone.yaml", "text: Look in the attic.\nwhen: {output: not found}")
    opencode = install(wiretap.options, config={"permission": {"bash": {"echo no": "deny"}}})
    steps = [
        bash("exit 1"),
        bash("echo Error: none"),
        bash("sleep 20", timeout=300),
        bash("echo no"),
        bash("touch deployed"),
        call("read", filePath="missing.txt"),
        call("write", filePath="new.txt", content="the file's contents"),
        call("task", description="Look", prompt="Look around", subagent_type="general"),
        "Nothing here.",
        "Done.",
    ]

    turn = opencode.run("Try things", steps)

    silent, noisy, slow, denied, missing, written, _ = wiretap.heard("after_tool")
    assert (silent["exit"], silent["output"]) == (1, "")
    assert (noisy["exit"], noisy["output"]) == (0, "Error: none\n")
    assert slow["outcome"] == "interrupted"
    assert slow["duration_ms"] >= 300
    assert denied["outcome"] == "denied"
    assert "not found" in missing["error"]
    assert written["paths"] == [str(project.root / "new.txt")]
    assert "the file's contents" not in str(written)
    [edit] = [edit for each in wiretap.heard("before_tool") for edit in each.get("edits", ())]
    assert edit == {"path": str(project.root / "new.txt"), "content": "the file's contents"}
    # On 1.x a tool that throws has no result, so its hint goes with the next one.
    assert "Look in the attic." in turn.results[6 if major == 1 else 5]

    user, subagent = wiretap.heard("prompt")
    assert "parent" not in user
    assert (user["source"], subagent["source"]) == ("user", "system")
    assert [finish["session"] for finish in wiretap.heard("finish")] == [opencode.session]
    assert (subagent["parent"], subagent["text"]) == (opencode.session, "Look around")
    assert [(idle["session"], idle["agent"]) for idle in wiretap.heard("idle")] == [
        (subagent["session"], "general"),
        (opencode.session, "build"),
    ]
    assert wiretap.heard("hello")[0]["host"] == f"opencode-{major}"
