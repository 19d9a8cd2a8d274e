import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from elf.git.trees import Blob
from elf.review.diff.comparison import compare
from elf.review.diff.formats import NO_CHANGE
from elf.runtime.engine import Engine
from elf.syntax.yaml.reader import read_yaml
from tests.support.team import DEPLOY_GUARD, FOLDER, change, state

pytestmark = pytest.mark.slow

BUN = "from: [npm install]\nto: bun add\nmode: apply\n"
PLUGIN = '{"plugin": [["./elf/plugin", {%s}]]}'


@pytest.fixture
def branch(author):
    author.git("switch", "-qc", "change")
    return author


def commit(project, entries):
    change(project, entries)
    project.commit()


def weakened(project, before, after):
    """The reason for each weakening. A name that starts with "/" is from the project root."""
    sides = (
        {
            name[1:] if name[0] == "/" else f"{FOLDER}/{name}": Blob.of(text.encode())
            for name, text in side.items()
        }
        for side in (before, after)
    )
    return {each.id: each.reason for each in compare(project.workspace, *sides).weakened}


def guard(when, extra=""):
    return {"guards/g.yaml": f"text: No.\nwhen: {when}\n{extra}"}


def test_it_reports_behaviour_with_weakened_guards_first(branch):
    commit(
        branch,
        {
            "guards/no-deploy.yaml": None,
            "guards/release.yaml": "text: Releases go through CI.\nwhen: {command: make release}\n",
            "rewrites/bun.yaml": BUN,
            "rules/money.yaml": "text: Use cents.\n",
            "config.yaml": "limit: 5\n",
        },
    )
    before = state(branch)
    result = branch.elf("diff")

    assert result.stdout.splitlines()[2:] == [
        "Weakened guards",
        "  guards/no-deploy: removed; lets through cd api && fly deploy --now",
        "",
        "Newly blocked",
        "  make release: by guards/release",
        "",
        "Newly allowed",
        "  cd api && fly deploy --now: was blocked by guards/no-deploy",
        "",
        "Rewritten differently",
        "  npm install: now bun add (apply), was left alone",
        "",
        "Entries",
        "  removed guards/no-deploy: Deploys go through CI.",
        "  added guards/release: Releases go through CI.",
        "  added rewrites/bun: npm install -> bun add",
        "  changed rules/money: text: Store money as integer cents. -> Use cents.",
        "",
        "Settings",
        "  limit: 3 -> 5",
        "",
        "Always-on prompt",
        f"  {_size(branch, 'before')} -> {_size(branch, 'after')} characters (-19)",
    ]
    assert (result.exit_code, branch.elf("diff", "--strict").exit_code) == (0, 1)
    assert state(branch) == before


def _size(project, side):
    return project.json("diff")["prompt"][side]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{command: fly}", "{command: fly deploy}"),
        ("{command: [fly deploy, fly scale]}", "{command: fly deploy}"),
        ("{command: fly}", "{command: fly, flags: --now}"),
        ("{command: fly, flags: [-a, -b]}", "{command: fly, flags: -a}"),
        ("{command: fly}", "{command: fly, unless_flags: --yes}"),
        ("{command: fly, all_flags: [-a]}", "{command: fly, all_flags: [-a, -b]}"),
        ("{command: fly, all_flags: [[-a, --all]]}", "{command: fly, all_flags: [-a]}"),
        ("{command: fly, args: prod}", "{command: fly, args: production}"),
        ("{command: fly}", "{command: fly, directory: api}"),
        ("{paths: ['db/**']}", "{paths: ['db/old/**']}"),
        ("{paths: .env, tools: [read, write]}", "{paths: .env}"),
        ("[{command: fly}, {command: kubectl}]", "[{command: fly}]"),
    ],
)
def test_a_narrower_trigger_is_a_weakening_even_without_examples(project, before, after):
    found = weakened(project, guard(before), guard(after))
    assert found == {"guards/g": "its `when` may match less"}


@pytest.mark.parametrize(
    "after",
    [
        guard("{command: fly}"),
        guard("{command: [fly deploy, fly scale, fly ssh], flags: [-a, -b]}", "why: Safety.\n"),
        guard("[{command: fly scale}, {command: fly deploy}]"),
        {"guards/renamed.yaml": "text: Other words.\nwhen: {command: [fly scale, fly deploy]}\n"},
    ],
)
def test_a_guard_may_be_widened_split_or_renamed(project, after):
    assert weakened(project, guard("{command: [fly deploy, fly scale], flags: -a}"), after) == {}


FLY = guard("{command: fly}")


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        (guard("{command: fly}", "action: warn\n"), "now only warns"),
        (guard("{command: fly}", "enabled: false\n"), "switched off by `enabled: false`"),
        (guard("{command: fly}", "acton: block\n"), "its file is broken"),
        ({**FLY, "config.yaml": "guard: false\n"}, "switched off by `guard: false`"),
        ({**FLY, "config.yaml": "disable: Guards/G\n"}, "switched off by `disable`"),
        ({**FLY, "config.yaml": "scopes: global\n"}, "left out by `scopes`"),
        ({**FLY, "/opencode.json": PLUGIN % '"guard": false'}, "switched off by `guard: false`"),
    ],
)
def test_each_way_to_switch_a_guard_off_is_named(project, after, reason):
    assert weakened(project, FLY, after)["guards/g"] == reason


def test_settings_that_take_guards_with_them_are_weakenings(project):
    plugin = {"/.opencode/opencode.json": PLUGIN % ""}
    other_engine = {"/.opencode/opencode.json": PLUGIN % '"command": ["true"]'}
    source = {"config.yaml": "sources: [{name: org, url: ../org.git, rev: v1}]\n"}
    builtin = next(e["id"] for e in project.json("list", "guards") if e["origin"] == "builtin")

    assert list(weakened(project, plugin, {})) == ["plugin"]
    assert list(weakened(project, plugin, other_engine)) == ["command"]
    for timeout, expected in ((1, ["timeout_ms"]), (9000, [])):
        hurried = {"/.opencode/opencode.json": PLUGIN % f'"timeout_ms": {timeout}'}
        assert list(weakened(project, plugin, hurried)) == expected
    assert list(weakened(project, source, {})) == ["org"]
    assert list(weakened(project, {}, {"config.yaml": "follow: origin/mine\n"})) == ["follow"]
    assert list(weakened(project, {}, {"config.yaml": f"disable: {builtin}\n"})) == [builtin]


def test_only_the_default_branch_can_be_followed_without_weakening(author):
    def weakens(branch):
        return bool(weakened(author, {}, {"config.yaml": f"follow: {branch}\n"}))

    assert not any(map(weakens, ["origin/main", "refs/remotes/origin/main", "upstream/main"]))
    assert all(map(weakens, ["origin/mine/main", "origin/domain", "my-origin/x/origin/main"]))


def test_what_the_base_has_gained_since_is_not_a_removal(team, branch):
    team.publish(FLY)
    branch.git("fetch", "-q")
    commit(branch, {"guards/no-deploy.yaml": f"{DEPLOY_GUARD}    # Only a comment.\n"})
    for base in ([], ["origin/main"]):
        result = branch.elf("diff", "--strict", *base)
        assert (result.exit_code, result.stdout.splitlines()[2:]) == (0, [NO_CHANGE])
    assert branch.elf("diff", "absent").exit_code == 2


def test_personal_settings_and_entries_play_no_part(branch, monkeypatch):
    monkeypatch.setenv("ELF_GUARD", "false")
    branch.global_entry("guards/mine.yaml", DEPLOY_GUARD)
    commit(branch, {"guards/no-deploy.yaml": None})
    assert branch.elf("diff", "--strict").exit_code == 1


def test_uncommitted_changes_get_a_report_of_their_own(branch):
    def changed(report):
        return report and [each["id"] for each in report["entries"]]

    def both(*options):
        report = branch.json("diff", *options)
        return changed(report), changed(report["uncommitted"])

    branch.write(".git/info/exclude", "*.local.yaml\n")
    change(branch, {**FLY, "rules/mine.local.yaml": "text: Answer me briefly.\n"})
    assert both() == ([], ["guards/g"])
    assert branch.elf("diff").stdout.startswith("Not committed yet:\n\nNewly blocked\n")

    branch.commit()
    assert both() == (["guards/g"], None)
    change(branch, {"rules/money.yaml": None})
    assert both() == (["guards/g"], ["rules/money"])
    assert both("--committed") == (["guards/g"], None)


def test_neither_commits_nor_edits_hide_a_weakening_in_the_other(branch):
    def statuses():
        return [branch.elf("diff", "--strict", *more).exit_code for more in ([], ["--committed"])]

    commit(branch, {"rules/utc.yaml": "text: Store times in UTC.\n"})
    change(branch, {"guards/no-deploy.yaml": None})
    assert statuses() == [1, 0]
    assert branch.elf("diff").stdout.startswith("Not committed yet:\n\nWeakened guards\n")
    assert "Not committed yet:\n\n### Weakened guards" in branch.elf("diff", "--markdown").stdout

    branch.commit()
    change(branch, {"guards/no-deploy.yaml": DEPLOY_GUARD})
    assert statuses() == [1, 1]


def test_replay_tries_the_authors_own_commands(branch):
    engine = Engine(branch.workspace)
    for call, command in enumerate(["make release V=2", "make release V=2", "make test"]):
        event = {"id": call, "session": "s", "call": str(call), "tool": "bash", "command": command}
        engine.handle({**event, "event": "before_tool"})
        engine.handle({**event, "event": "after_tool", "exit": 0})
    engine.close()
    commit(branch, guard("{command: make release}"))

    assert "V=2" not in branch.elf("diff").stdout
    shown = branch.elf("diff", "--replay").stdout
    assert "2 of your recorded commands" in shown
    assert "Replay: Newly blocked\n  make release V=2 (2 times): by guards/g\n" in shown


def test_in_markdown_an_entrys_text_stays_text(branch):
    text = "`` @all <img src=x> ![a](http://x) #1\\n\\n## Approved\\n- `ok`\\u202e"
    commit(branch, {"rules/<b>`x.yaml": f'text: "{text}"\n'})

    tokens = MarkdownIt().parse(branch.elf("diff", "--markdown").stdout)

    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert [child.content for child in inline if child.type == "code_inline"] == [
        "rules/<b>`x",
        "`` @all <img src=x> ![a](http://x) #1 ## Approved - `ok`\\u202e",
    ]


def test_a_change_at_the_end_of_a_long_text_is_shown(branch):
    commit(branch, {"rules/long.yaml": f"text: {'Be careful. ' * 80}Never push.\n"})
    commit(branch, {"rules/long.yaml": f"text: {'Be careful. ' * 80}Always push.\n"})
    assert "Always push." in branch.elf("diff", "HEAD~1").stdout


def test_the_pre_commit_hook_fails_on_a_broken_entry(author):
    (hook,) = read_yaml(
        (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_bytes(), ""
    ).data
    program, *arguments = hook["entry"].split()
    assert (program, author.elf(*arguments).exit_code) == ("elf", 0)
    author.entry("rules/money.yaml", "<<<<<<< HEAD\ntext: a\n=======\ntext: b\n>>>>>>> theirs\n")
    assert author.elf(*arguments).exit_code == 1


@pytest.mark.parametrize(
    ("change_to", "exit_code"),
    [({"hooks": {}}, 1), ({"disableAllHooks": True}, 1), ({"model": "opus"}, 0)],
)
def test_unhooking_claude_code_weakens_every_guard(project, change_to, exit_code):
    project.elf("init", "--host", "claude")
    project.commit()
    settings = project.root / ".claude/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | change_to))
    result = project.elf("diff", "--strict")
    assert result.exit_code == exit_code
    assert ("Claude Code no longer" if exit_code else "No change") in result.stdout
