import json
import os
import subprocess
import tomllib

import pytest

from elf.hosts.table import HOOK_HOSTS, host_named
from elf.setup.connections import Connections
from elf.syntax.jsonc import Jsonc
from tests.support.project import write

pytestmark = pytest.mark.slow

HOOKS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
ALL_HOSTS = [word for host in HOOK_HOSTS for word in ("--host", host)]
THEIRS = [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh"}]}]
SERVERS = {"docs": {"command": "npx", "args": ["shelf", "mcp"]}}
FORMAT_1_EVENTS = (
    "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PreCompact"
)


def snapshot(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def value(file):
    return Jsonc(file.read_bytes(), file.name).value


def statuses(project, *checks):
    return [
        each.status for each in Connections(project.workspace).diagnoses if each.check in checks
    ]


@pytest.mark.parametrize("layout", [{}, {"indent": 4}, {"indent": "\t", "separators": (",", ":")}])
@pytest.mark.parametrize("servers", [SERVERS, {}])
def test_other_hooks_and_servers_stay_and_every_byte_comes_back(project, layout, servers):
    files = {
        ".claude/settings.json": {"hooks": {"Stop": THEIRS}},
        ".mcp.json": {"mcpServers": servers},
        ".codex/hooks.json": {"hooks": {"PreToolUse": THEIRS, "Stop": []}},
        ".gemini/settings.json": {"mcpServers": servers, "hooks": {"BeforeTool": THEIRS}},
    }
    for name, had in files.items():
        project.write(name, json.dumps(had, **layout).encode())
    before = snapshot(project.root)
    project.elf("init", *ALL_HOSTS)
    for name, had in files.items():
        now = value(project.root / name)
        if "mcpServers" in had:
            assert now["mcpServers"] == {**servers, "elf": {"command": "elf", "args": ["mcp"]}}
        for event, groups in had.get("hooks", {}).items():
            assert now["hooks"][event][:-1] == groups
    assert project.json("init", *ALL_HOSTS)["changes"] == []
    project.elf("uninstall")
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    "had",
    [
        b"",
        b"# only a comment",
        b'model = "a"\n\n\n',
        b'\xef\xbb\xbf# caf\xc3\xa9\r\n[mcp_servers.docs]\r\ncommand = "npx"\r\n',
        b'[mcp_servers]\ndocs = { command = "npx" }\n[features]\nhooks = true',
    ],
)
def test_codexs_toml_gains_the_server_and_comes_back(project, had):
    file = project.write(".codex/config.toml", had)
    project.elf("init", "--host", "codex")
    assert file.read_bytes().startswith(had)
    assert tomllib.loads(file.read_text("utf-8-sig"))["mcp_servers"]["elf"]["args"] == ["mcp"]
    project.elf("uninstall")
    assert file.read_bytes() == had


def test_later_edits_to_codexs_toml_stay(project):
    file = project.write(".codex/config.toml", 'model = "a"\n')
    project.elf("init", "--host", "codex")
    approved = (
        '# why\nenabled = true\n[mcp_servers.elf.tools.mem_save]\napproval_mode = "approve"\n'
    )
    later = '\n# Ours.\n[mcp_servers.elfin]\ncommand = "x"\n'
    file.write_text(file.read_text() + approved + later)
    project.elf("uninstall")
    assert file.read_text() == f'model = "a"\n{later}'


@pytest.mark.parametrize(
    ("text", "said"), [("a = 1\nb = \n", "line 2"), ("mcp_servers = {}", "[mcp_servers.NAME]")]
)
def test_a_toml_that_cannot_take_the_server_is_named_and_nothing_is_written(project, text, said):
    project.write(".codex/config.toml", text)
    before = snapshot(project.root)
    result = project.elf("init", *ALL_HOSTS)
    assert (result.exit_code, "config.toml" in result.stderr, said in result.stderr) == (
        1,
        True,
        True,
    )
    assert snapshot(project.root) == before


def test_another_server_named_elf_is_left_alone(project):
    file = project.write(".mcp.json", theirs := '{"mcpServers": {"elf": {"command": "readelf"}}}')
    project.elf("init", "--host", "claude")
    assert statuses(project, "wiring", "tools") == ["ok", "warning"]
    project.elf("uninstall")
    assert file.read_text() == theirs


def test_a_global_set_up_follows_each_hosts_variable(project, tmp_path, monkeypatch):
    own = write(tmp_path / "own/claude/.claude.json", '{"projects": {}}').parents[1]
    for name, folder in (
        ("CLAUDE_CONFIG_DIR", "claude"),
        ("CODEX_HOME", ".codex"),
        ("GEMINI_CLI_HOME", ""),
    ):
        monkeypatch.setenv(name, str(own / folder))
    before = snapshot(own, project.root)
    project.elf("init", "--global", *ALL_HOSTS)
    assert len([file for file, data in snapshot(own).items() if b"elf" in (data or b"")]) == 5
    assert statuses(project, "wiring", "tools") == ["ok"] * 3
    project.elf("uninstall", "--global")
    assert snapshot(own, project.root) == before


@pytest.mark.parametrize("options", [[], ["--host", "claude"]])
def test_the_first_releases_hooks_are_a_warning_and_init_renews_them(project, options):
    hook = {"type": "command", "command": "elf hook claude || exit 1", "timeout": 20}
    hooks = {event: [{"hooks": [hook]}] for event in FORMAT_1_EVENTS.split()}
    file = project.write(HOOKS["claude"], json.dumps({"hooks": hooks}, indent=2))
    project.commit()
    assert statuses(project, "wiring", "tools") == ["warning", "warning"]
    project.elf("init", *options)
    assert {event: len(groups) for event, groups in value(file)["hooks"].items()} == dict.fromkeys(
        host_named("claude").handlers, 1
    )
    assert "||" not in file.read_text()
    assert set(statuses(project, "wiring", "tools")) == {"ok"}
    assert project.elf("diff", "--strict").exit_code == 0


def test_a_missing_hook_gets_the_command_that_the_team_gave_the_others(project):
    group = {"hooks": [{"type": "command", "command": "uv run elf hook claude", "timeout": 20}]}
    file = project.write(HOOKS["claude"], json.dumps({"hooks": {"PreToolUse": [group]}}))
    project.elf("init", "--host", "claude")
    assert value(file)["hooks"]["Stop"] == [group]


def test_a_plain_init_mentions_the_other_hosts_that_the_project_has_files_for(project):
    project.write("GEMINI.md", "Hello.")
    project.write(".codex/config.toml", "")
    project.elf("init", "--host", "codex")
    said = project.elf("init").stdout
    assert [host for host in HOOK_HOSTS if f"`elf init --host {host}`" in said] == ["gemini"]


@pytest.mark.parametrize("host", HOOK_HOSTS)
@pytest.mark.parametrize(("code", "exit_code"), [(None, 1), (2, 1), (0, 0)])
def test_a_missing_or_foreign_elf_is_shown_and_blocks_nothing(
    project, tmp_path, host, code, exit_code
):
    project.elf("init", "--host", host)
    command = value(project.root / HOOKS[host])["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    if code is not None:
        write(tmp_path / "bin/elf", f"#!/bin/sh\nexit {code}\n").chmod(0o755)
    environment = {**os.environ, "PATH": str(tmp_path / "bin")}
    assert subprocess.run(command, shell=True, env=environment).returncode == exit_code


@pytest.mark.parametrize(
    ("host", "event", "group", "hook", "is_weaker"),
    [
        ("claude", "PreToolUse", {"matcher": "Read"}, {}, True),
        ("claude", "PreToolUse", {"matcher": "*"}, {"timeout": 60, "statusMessage": "ELF"}, False),
        ("claude", "PreToolUse", {}, {"async": True}, True),
        ("claude", "Stop", {"hooks": []}, {}, True),
        ("codex", "PreToolUse", {}, {"command": "elf hook codex >/dev/null"}, True),
        ("codex", "PostToolUse", {}, {"statusMessage": "ELF"}, False),
        ("gemini", "BeforeTool", {}, {"timeout": 20}, True),
    ],
)
def test_diff_reports_a_hook_that_hears_less(project, host, event, group, hook, is_weaker):
    project.elf("init", "--host", host)
    project.commit()
    settings = value(file := project.root / HOOKS[host])
    settings["hooks"][event][0]["hooks"][0] |= hook
    settings["hooks"][event][0] |= group
    file.write_text(json.dumps(settings))
    assert project.elf("diff", "--strict").exit_code == is_weaker


@pytest.mark.parametrize(
    ("host", "name", "old", "new"),
    [
        ("codex", ".codex/config.toml", "[mcp", "features.hooks = false\n[mcp"),
        ("gemini", HOOKS["gemini"], "{", '{"hooksConfig": {"enabled": false},'),
        ("gemini", HOOKS["gemini"], "{", '{"hooksConfig": {"disabled": ["elf"]},'),
    ],
)
def test_diff_and_doctor_report_hooks_that_are_switched_off(project, host, name, old, new):
    project.elf("init", "--host", host)
    project.commit()
    project.write(name, (project.root / name).read_text().replace(old, new, 1))
    assert "no guard applies" in project.elf("diff").stdout
    assert statuses(project, "wiring") == ["error"]
