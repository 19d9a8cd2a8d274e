"""Each test runs for every row of the table, so a new host cannot be half added."""

import io
import json
import re
import subprocess
import sys

import pytest

from elf.hosts.base import Host
from elf.hosts.opencode.shim import DEFAULT_TIMEOUT_MS, SHIPPED_SHIM
from elf.hosts.table import HOOK_HOSTS, HOST_NAMES, HOSTS, host_named, wirings
from elf.serve import hook
from elf.workspace.files import PACKAGE


def test_every_folder_of_hosts_is_in_the_table():
    assert {file.parent.name for file in PACKAGE.glob("hosts/*/__init__.py")} == set(HOSTS)


@pytest.mark.parametrize("name", [*HOST_NAMES, "", "unknown"])
def test_each_name_gives_its_host(name):
    host = host_named(name)
    assert (host.name, type(host) is Host) == (name, name == "unknown")


@pytest.mark.parametrize("name", HOSTS)
def test_doctor_sees_each_host_and_diff_reports_its_unhooking(project, name):
    project.elf("init", "--host", name)
    project.commit()
    title = wirings()[name].title
    wiring = [each for each in project.json("doctor")["findings"] if each["check"] == "wiring"]
    assert [(each["status"], title in each["message"]) for each in wiring] == [("ok", True)]

    project.elf("uninstall", "--host", name)
    project.commit()
    (weakening,) = project.json("diff", "HEAD~")["weakened"]
    assert title in weakening["reason"]


@pytest.mark.parametrize("name", HOOK_HOSTS)
def test_each_hook_host_is_silent_on_a_bare_event(project, monkeypatch, capsys, name):
    for event in host_named(name).handlers:
        payload = {"hook_event_name": event, "cwd": str(project.root), "tool_name": "other"}
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
        )
        hook.main([name])
        assert capsys.readouterr().out == ""


def test_the_hook_runner_imports_no_wiring_and_no_instruction_reader():
    code = "import sys, elf.serve.hook; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [
        name for name in modules if name.endswith(("wiring", "instructions", "contents", "jsonc"))
    ] == []


def test_the_shim_has_the_default_timeout_that_diff_assumes():
    shim = (SHIPPED_SHIM / "index.js").read_text("utf-8")
    assert re.findall(r"DEFAULT_TIMEOUT_MS = (\d+)", shim) == [str(DEFAULT_TIMEOUT_MS)]


@pytest.mark.parametrize(
    ("permission", "denied"),
    [
        ("deny", ["*"]),
        ({"edit": "deny", "bash": "ask"}, []),
        (
            {"bash": {"*": "ask", "npm *": "deny", "git *": "ask", "ls": "allow"}},
            ["npm *", "git *"],
        ),
        ({"bash": {"npm *": "deny", "*": "allow"}}, []),
    ],
)
def test_opencodes_restricted_commands_come_from_its_config(project, permission, denied):
    project.write("opencode.json", json.dumps({"permission": permission}))
    assert host_named("opencode-1").denied_commands(project.root) == denied
