"""A package's entries add to those of the projects above it."""

import json
import shutil

import pytest

import elf
from elf.setup import doctor
from tests.support.project import InProcess, Project, ids

pytestmark = pytest.mark.slow

DEPLOY = "text: Deploys go through CI.\nwhen: {command: fly deploy}\n"
MIGRATE = "text: Migrations run in CI.\nwhen: {command: db migrate}\n"


@pytest.fixture
def package(project):
    project.entry("guards/no-deploy.yaml", DEPLOY)
    project.entry("rules/money.yaml", "text: Store money as integer cents.\n")
    made = Project(project.root / "packages/api")
    made.entry("guards/no-migrate.yaml", MIGRATE)
    made.write("src/app.py")
    project.commit()
    return made


def ask(opened, event, options=None, **fields):
    with elf.Engine(opened.workspace, options) as engine:
        return InProcess(engine).ask(event, **fields)


def blocks(opened, command, options=None):
    reply = ask(opened, "before_tool", options, tool="bash", call="c", command=command)
    return reply["decision"] == "block"


def rules(opened):
    return ask(opened, "system")["context"]


def test_a_package_adds_to_every_project_above_it(project, package):
    project.write("packages/.opencode/elf/rules/tabs.yaml", "text: Indent with tabs.\n")
    package.entry("rules/rest.yaml", "text: Routes are plural.\n")
    assert blocks(package, "fly deploy")
    assert blocks(package, "db migrate")
    text = rules(package)
    assert text.index("integer cents") < text.index("with tabs") < text.index("are plural")
    assert package.elf("check", "--strict").exit_code == 0


def test_globs_and_directories_start_at_their_own_project(project, package):
    guard = "text: Generated.\nwhen: {{{}}}\n".format
    project.entry("guards/gen.yaml", guard("paths: [gen/**, packages/api/client/**]"))
    project.entry("guards/web.yaml", guard("command: make, directory: web"))
    project.entry("rewrites/npm.yaml", "from: npm\nto: bun\nmode: block\ndirectory: packages/api\n")
    package.entry("guards/src.yaml", guard("paths: src/**"))
    stopped = [
        "touch ../../gen/a",
        "touch client/a",
        "touch src/a",
        "cd ../../web && make",
        "npm i",
    ]
    allowed = ["touch gen/a", "touch ../../src/a", "cd web && make", "cd ../.. && npm i"]
    assert [line for line in stopped + allowed if blocks(package, line)] == stopped
    write = {"tool": "write", "call": "c", "paths": [str(project.root / "gen/a")]}
    assert ask(package, "before_tool", **write)["decision"] == "block"


@pytest.mark.parametrize(
    "config",
    [
        "guard: false",
        "disable: [guards/no-deploy, rules/money]",
        "scopes: [global]",
        "system: false",
        "max_chars: 1",
    ],
)
def test_a_packages_committed_settings_drop_nothing_from_above(project, package, config):
    package.entry("config.yaml", config)
    project.commit()
    assert blocks(package, "fly deploy")
    assert "integer cents" in rules(package)


def test_nor_do_its_options_when_opencode_relays_them(project, package):
    package.write("opencode.json", json.dumps({"plugin": [["./elf/plugin", {"guard": False}]]}))
    project.commit()
    assert blocks(package, "fly deploy", {"guard": False})
    assert not blocks(package, "db migrate", {"guard": False})


def test_settings_are_inherited_except_those_about_a_folders_own_entries(project, package):
    disabled = "disable: [guards/no-deploy, guards/no-migrate, 'builtin:guards/git-reset-hard']"
    project.entry("config.yaml", f"limit: 7\nstale_days: 5\nmodel: ./m\n{disabled}\n")
    package.entry("config.yaml", "stale_days: 9\n")
    project.commit()
    config = package.json("config")
    assert config["limit"] == {"value": 7, "source": "../../.opencode/elf/config.yaml:1"}
    assert config["stale_days"]["value"] == 9
    assert config["disable"]["value"] == ["builtin:guards/git-reset-hard"]
    assert blocks(package, "db migrate")
    assert not blocks(package, "fly deploy")


def test_ids_stay_and_a_shared_one_hides_neither_entry(project, package):
    assert package.json("show", "guards/no-deploy")["file"] == (
        "../../.opencode/elf/guards/no-deploy.yaml"
    )
    package.entry("guards/no-deploy.yaml", "text: Not this.\nwhen: {command: sam deploy}\n")
    package.entry("rules/money.yaml", "text: Store money as decimals.\nenabled: false\n")
    assert blocks(package, "fly deploy")
    assert blocks(package, "sam deploy")
    assert "integer cents" in rules(package)
    assert package.json("show", "guards/no-deploy")["text"] == "Not this."
    (commit,) = package.json("why", "../../guards/no-deploy")["history"]
    assert commit["change"] == "added"


def test_an_entry_from_above_is_changed_only_from_its_own_project(project, package):
    refused = package.elf("remove", "guards/no-migrate", "rules/money")
    assert refused.exit_code == 1
    assert f"project in {project.root}." in refused.stderr
    assert (package.root / ".opencode/elf/guards/no-migrate.yaml").exists()


def test_memories_from_above_are_recalled_by_text_and_by_their_own_paths(project, package):
    project.entry("memories/ups.yaml", "text: UPS error 120202 means a bad ship-to number.\n")
    project.entry("memories/app.yaml", "text: It is lazy.\npaths: packages/api/src/app.py\n")
    project.entry("memories/off.yaml", "text: It is slow.\npaths: packages/api/src/app.py\n")
    project.entry("memories/top.yaml", "text: Not the package's.\npaths: src/app.py\n")
    project.entry("config.yaml", "disable: memories/off\n")
    assert ids(ask(package, "prompt", text="UPS rejects it with error 120202")) == ["memories/ups"]
    read = ask(package, "after_tool", tool="read", call="c", paths=["src/app.py"])
    assert ids(read) == ["memories/app"]


def test_a_stray_folder_switches_nothing_off(project, package):
    web = Project(project.root / "web")
    web.entry("memory.db", b"")
    assert blocks(web, "fly deploy")
    assert "integer cents" in rules(web)


@pytest.mark.parametrize("removed", [".opencode", "packages/api/.opencode"])
def test_a_removed_folders_guards_hold_until_that_is_committed(project, package, removed):
    command = "fly deploy" if removed == ".opencode" else "db migrate"
    with elf.Engine(package.workspace, resident=True) as engine:
        call = {"tool": "bash", "call": "c", "command": command}
        assert InProcess(engine).ask("before_tool", **call)["decision"] == "block"
        shutil.rmtree(project.root / removed)
        assert InProcess(engine).ask("before_tool", **call)["decision"] == "block"
        assert blocks(package, command)
        assert blocks(Project(package.root / "src"), command)
        project.commit()
        assert InProcess(engine).ask("before_tool", **call)["decision"] == "allow"
        assert not blocks(package, command)


def test_head_holds_a_guard_for_an_engine_that_started_before_git_init(tmp_path):
    plain = Project(tmp_path / "plain")
    file = plain.entry("guards/no-deploy.yaml", DEPLOY)
    with elf.Engine(plain.workspace, resident=True) as engine:
        call = {"tool": "bash", "call": "c", "command": "fly deploy"}
        assert InProcess(engine).ask("before_tool", **call)["decision"] == "block"
        plain.git("init", "-q")
        plain.commit()
        file.unlink()
        assert InProcess(engine).ask("before_tool", **call)["decision"] == "block"


def test_a_package_keeps_the_repositorys_key_in_the_journal(project, package):
    assert package.workspace.key == project.workspace.key


def test_a_package_proposes_its_own_changes_whatever_is_wrong_above(project, package):
    project.entry("rules/broken.yaml", "text: [\n")
    package.entry("rules/rest.yaml", "text: Routes are plural.\n")
    assert package.json("propose")["files"] == ["packages/api/.opencode/elf/rules/rest.yaml"]
    assert "are plural" in rules(package)


def test_check_and_doctor_say_that_a_packages_entries_do_not_apply_at_the_root(project, package):
    assert not blocks(project, "db migrate")
    checked, note = project.elf("check", "--strict"), "packages/api/.opencode/elf do not apply"
    assert checked.exit_code == 0
    assert note in checked.stdout
    assert note in project.json("check")["packages"][0]
    assert any(note in each.message for each in doctor._entries(project.workspace))


def test_a_package_may_repeat_an_entry_from_above(project, package):
    package.entry("rules/money.yaml", "text: Store money as integer cents.\n")
    assert rules(package).count("integer cents") == 1
    assert package.elf("check").exit_code == 0
    assert "from ../.." in package.elf("list").stdout


def test_diff_sees_a_weakening_in_the_projects_above_and_below(project, package):
    project.git("checkout", "-qb", "change")
    shutil.rmtree(package.root / ".opencode")
    project.commit()
    assert [each["id"] for each in project.json("diff", "main")["weakened"]] == [
        "packages/api/guards/no-migrate"
    ]
    project.git("reset", "-q", "--hard", "main")
    project.entry("config.yaml", "disable: guards/no-deploy\n")
    project.commit()
    assert [each["id"] for each in package.json("diff", "main")["weakened"]] == [
        "../../guards/no-deploy"
    ]


@pytest.mark.parametrize(("glob", "is_told"), [("packages/api/src/**", True), ("src/**", False)])
def test_the_agent_is_told_of_a_glob_that_matches_nothing(package, glob, is_told):
    added = {"mode": "add-guard", "text": "Generated.", "paths": [glob]}
    drafted = {"mode": "draft", "kind": "memory", "yaml": f"text: It is lazy.\npaths: {glob}\n"}
    for arguments in (added, drafted):
        answer = json.dumps(ask(package, "agent_tool", name="elf", args=arguments))
        assert "Added" in answer or "Drafted" in answer
        assert (f"`{glob}` matches no file" in answer) == is_told


def test_each_project_has_its_own_budget_for_rules(project, package):
    project.entry("config.yaml", "max_chars: 300\n")
    project.entry("rules/long.yaml", f"text: {'Root words. ' * 14}\n")
    package.entry("rules/long.yaml", f"text: {'Own words. ' * 14}\n")
    text = rules(package)
    assert (text.count("Root words"), text.count("Own words")) == (14, 14)
    assert package.elf("check").exit_code == 0
