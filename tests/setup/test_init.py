import json
import re
import shutil

import pytest

from elf.hosts.opencode.shim import SHIPPED_SHIM
from elf.hosts.table import HOSTS, host_named
from elf.syntax.jsonc import Jsonc
from tests.support.project import Project, write

pytestmark = pytest.mark.slow

EVENTS = list(host_named("claude").handlers)
ENTRY = ["./elf/plugin", {}]
OPENCODE_FILES = [
    b"",
    b"{}",
    b"{\n}\n",
    b"// only a comment",
    b'{\n  "$schema": "https://opencode.ai/config.json"\n}\n',
    b'{"plugin": []}',
    b'{"plugin": [ /* none yet */ ]}',
    b'{"plugin":["a",["b",{"c":1}]]}',
    b'\xef\xbb\xbf// caf\xc3\xa9\r\n{\r\n\t"plugin": [\r\n\t\t"a", // ours\r\n\t],\r\n}',
    b'{\n    "model": "a/b" // http://why\n    /* "plugin": ["./elf/plugin"] */\n}\n',
]
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh"}]}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def value(file):
    return Jsonc(file.read_bytes(), file.name).value


def test_init_wires_opencode_and_starts_empty(project):
    result = project.elf("init")
    assert result.exit_code == 0
    assert value(project.root / ".opencode/opencode.json")["plugin"] == [ENTRY]
    entries = project.workspace.entries
    assert sorted(path.name for path in entries.iterdir()) == ["config.yaml", "plugin"]
    assert "\nformat: 1\n" in (entries / "config.yaml").read_text()
    for name in ("index.js", "tui.js"):
        assert (entries / "plugin" / name).read_bytes() == (SHIPPED_SHIM / name).read_bytes()
    assert "elf add pack starter" in result.stdout
    assert "elf import" not in result.stdout


@pytest.mark.parametrize("host", HOSTS)
def test_a_dry_run_and_a_second_run_change_nothing(project, host):
    before = snapshot(project.root)
    planned = project.json("init", "--host", host, "--dry-run")["changes"]
    assert snapshot(project.root) == before
    assert project.json("init", "--host", host)["changes"] == planned != []
    installed = snapshot(project.root)
    assert project.json("init", "--host", host)["changes"] == []
    assert "Would delete" in project.elf("uninstall", "--dry-run").stdout
    assert snapshot(project.root) == installed
    project.elf("uninstall")
    assert snapshot(project.root) == before


@pytest.mark.parametrize("content", OPENCODE_FILES)
@pytest.mark.parametrize("name", [".opencode/opencode.jsonc", "opencode.json"])
def test_an_existing_config_keeps_all_it_had_and_comes_back_byte_for_byte(project, name, content):
    file = project.write(name, content)
    before, had = snapshot(project.root), value(file)
    project.elf("init")
    *others, (shim, options) = value(file)["plugin"]
    assert (others, options) == (had.get("plugin", []), {})
    assert (file.parent / shim / "index.js").is_file()
    remaining = iter(file.read_bytes())
    assert all(byte in remaining for byte in content), "only insertions"
    project.elf("uninstall")
    assert snapshot(project.root) == before


def test_of_several_configs_the_one_that_lists_plugins_is_edited(project):
    project.write(".opencode/opencode.jsonc", "{}")
    listing = project.write("opencode.json", '{"plugin": ["other"]}')
    project.elf("init")
    assert value(listing)["plugin"] == ["other", ["./.opencode/elf/plugin", {}]]


def test_uninstall_keeps_the_yaml_and_later_edits(project, home, monkeypatch):
    project.elf("init")
    project.entry("rules/money.yaml", "text: Use cents.")
    file = project.write(
        ".opencode/opencode.json",
        '{\n  // ours\n  "plugin": [["./elf/plugin", {"limit": 2}], "later"]\n}\n',
    )
    monkeypatch.setenv("ELF_HOME", str(home / "teammate"))
    project.elf("uninstall")
    assert file.read_text() == '{\n  // ours\n  "plugin": ["later"]\n}\n'
    assert sorted(path.name for path in project.workspace.entries.iterdir()) == [
        "config.yaml",
        "rules",
    ]


def test_no_copy_of_a_configs_keys_is_kept(project, home):
    project.write("opencode.json", '{"apiKey": "hunter2", "plugin": [], "token": "hunter2"}')
    project.elf("init")
    [receipt] = (project.workspace.home.data / "receipts").iterdir()
    assert b"hunter2".hex() not in receipt.read_text()


def test_init_keeps_options_and_settings_and_renews_only_an_older_shim(project):
    wired = project.write(
        "opencode.json", '{"plugin": [["./.opencode/elf/plugin/", {"limit": 2}]]}'
    )
    project.entry("config.yml", "limit: 5")
    project.entry("plugin/index.js", "// ELF, shim 0.")
    changed = [change["path"] for change in project.json("init")["changes"]]
    assert changed == [".opencode/elf/plugin/index.js", ".opencode/elf/plugin/tui.js"]
    assert value(wired)["plugin"][0][1] == {"limit": 2}
    project.entry("plugin/index.js", "// ELF, shim 99.")
    assert project.json("init")["changes"] == []


def test_a_broken_config_is_named_and_nothing_is_written(project):
    project.write("opencode.json", '{\n"model": "a"\n"plugin": []}')
    before = snapshot(project.root)
    result = project.elf("init")
    assert (result.exit_code, "opencode.json:3" in result.stderr) == (1, True)
    assert project.elf("uninstall").exit_code == 0
    assert snapshot(project.root) == before


def test_a_link_in_the_project_cannot_steer_a_write_outside_it(project, tmp_path):
    outside = write(tmp_path / "outside.json", "{}")
    (project.root / "opencode.json").symlink_to(outside)
    result = project.elf("init")
    assert (result.exit_code, "outside the project" in result.stderr) == (1, True)
    assert (outside.read_text(), project.workspace.entries.exists()) == ("{}", False)


def test_global_init_writes_through_linked_dotfiles_and_leaves_the_project_alone(project, home):
    dotfile = write(home / "dotfiles/opencode.json", "{}")
    config = home / ".config/opencode/opencode.json"
    config.parent.mkdir(parents=True)
    config.symlink_to(dotfile)
    before = snapshot(project.root)
    project.elf("init", "--global")
    project.elf("init", "--global", "--host", "claude")
    assert value(dotfile) == {"plugin": [ENTRY]}
    assert (config.parent / "elf/plugin/index.js").is_file()
    assert (project.workspace.home.entries / "config.yaml").is_file()
    assert set(value(home / ".claude/settings.json")["hooks"]) == set(EVENTS)
    assert snapshot(project.root) == before
    project.elf("uninstall", "--global")
    assert (config.is_symlink(), dotfile.read_text()) == (True, "{}")
    assert list(config.parent.iterdir()) == [config]


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (".opencode/.gitignore", "*"),
        (".gitignore", ".opencode/"),
        (".gitignore", "*.yaml"),
        (".git/info/exclude", ".*"),
    ],
)
def test_the_advice_on_an_ignore_file_that_hides_the_rules_works(project, file, pattern):
    project.write(file, f"# first\n{pattern}\n")
    project.entry("rules/money.yaml", "text: Use cents.")
    [finding] = [each for each in project.json("init")["findings"] if each["check"] == "ignored"]
    assert f"{file}:2" in finding["message"]
    heading, *lines = finding["suggestion"].split("\n  ")
    with (project.root / re.search(r"end of (.*):", heading)[1]).open("a") as ignore_file:
        ignore_file.write("\n".join(lines))
    assert "ignore" not in project.elf("init").stdout
    seen = project.git("status", "--porcelain", "--untracked-files=all")
    assert all(name in seen for name in ("money.yaml", "index.js", "opencode.json"))


def test_init_succeeds_without_a_model_or_git_and_mentions_import(project, monkeypatch):
    shutil.rmtree(project.root / ".git")
    monkeypatch.delenv("ELF_MODEL")
    project.write("AGENTS.md", "- Use cents.")
    result = project.elf("init")
    assert result.exit_code == 0
    assert "keywords only" in result.stdout
    assert "`elf import` can bring in AGENTS.md" in result.stdout


def test_init_offers_to_import_only_what_has_not_been(project):
    project.write(".cursorrules", "- Keep money in whole cents.")
    project.write("GEMINI.md", "- Keep money in whole cents.")
    project.write("CLAUDE.md", "# Only a title")
    project.elf("import")
    assert "elf import" not in project.elf("init").stdout
    project.write("web/AGENTS.md", "- Style with Tailwind.")
    assert "`elf import` can bring in web/AGENTS.md." in project.elf("init").stdout


@pytest.mark.parametrize(
    "had",
    [
        {},
        {"hooks": {}},
        {"hooks": {"PreCompact": []}},
        {"env": {}, "hooks": {"PreToolUse": [THEIR_HOOK]}},
    ],
)
@pytest.mark.parametrize("indent", [None, 4])
def test_claude_hooks_are_merged_and_taken_out_again(project, had, indent):
    file = project.write(".claude/settings.json", json.dumps(had, indent=indent))
    before = snapshot(project.root)
    project.elf("init", "--host", "claude")
    hooks = json.loads(file.read_text())["hooks"]
    for event in EVENTS:
        *theirs, ours = hooks[event]
        assert theirs == had.get("hooks", {}).get(event, [])
        assert ours["hooks"][0]["command"].startswith("elf hook claude")
    project.elf("uninstall")
    assert snapshot(project.root) == before


def test_one_host_can_be_uninstalled_alone(project):
    project.elf("init")
    before = snapshot(project.root)
    project.elf("init", "--host", "claude")
    project.elf("uninstall", "--host", "claude")
    assert snapshot(project.root) == before


def test_init_in_the_home_folder_points_to_global(home):
    findings = Project(home).json("init", "--dry-run")["findings"]
    assert [each["suggestion"] for each in findings] == [
        "For all of them, run `elf init --global`."
    ]
