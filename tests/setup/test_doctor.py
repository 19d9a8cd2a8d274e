import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from elf.hosts import diagnosis
from elf.model.version import VERSION
from elf.runtime.engine import Engine
from elf.runtime.notices import Notices
from tests.support.project import ELF, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def programs_folder(tmp_path, monkeypatch):
    """Ahead of a PATH that has ELF and git, and none of this machine's hosts."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{Path(sys.executable).parent}")
    return folder


@pytest.fixture
def wired(project):
    project.elf("init")
    return project


def program(path, code):
    write(path, f"#!{sys.executable}\n{code}\n").chmod(0o755)


def found(project, check):
    """The status of the check's last finding, and the text of them all."""
    findings = [each for each in project.json("doctor")["findings"] if each["check"] == check]
    text = "\n".join(f"{each['message']} {each['suggestion']}" for each in findings)
    return findings[-1]["status"], text


def test_a_fresh_set_up_is_healthy_but_has_never_fired(wired):
    result = wired.elf("doctor", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (0, True)
    assert {each["check"]: each["status"] for each in report["findings"]} == {
        **dict.fromkeys(("engine", "wiring", "shim", "model", "entries"), "ok"),
        "hooks": "warning",
    }
    assert f"answers as ELF {VERSION}" in wired.elf("doctor").stdout
    assert "has ever fired" in found(wired, "hooks")[1], "doctor's own call is no hook"


def test_a_project_that_no_host_calls_fails(project):
    result = project.elf("doctor")
    assert (result.exit_code, "Run `elf init`" in result.stdout) == (1, True)


def test_the_last_hook_is_dated(wired, monkeypatch):
    with Engine(wired.workspace, host="claude") as engine:
        engine.handle({"event": "prompt", "text": "hello"})
    later = time.time() + 3 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    status, text = found(wired, "hooks")
    assert (status, "3 hours ago: prompt, from claude" in text) == ("ok", True)


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("import sys; sys.exit('usage: elf FILE')", "error", "usage: elf FILE"),
        ("import time; time.sleep(60)", "error", "no answer"),
        ('print(\'banner\\n{"protocol": 1, "version": "0.0.1"}\')', "warning", "ELF 0.0.1"),
    ],
)
def test_a_foreign_hung_or_other_elf_is_named(
    wired, programs_folder, monkeypatch, code, status, said
):
    if "sleep" in code:
        monkeypatch.setattr(diagnosis, "_TIMEOUT_SECONDS", 0.2)
    program(programs_folder / "elf", code)
    finding = found(wired, "engine")
    assert (finding[0], said in finding[1]) == (status, True)


@pytest.mark.parametrize(("command", "status"), [(ELF, "ok"), ("no-such-elf", "error")])
def test_the_configured_command_is_the_one_tried(wired, programs_folder, command, status):
    program(programs_folder / "elf", "raise SystemExit(2)")
    config = {"plugin": [["./elf/plugin", {"command": command}]]}
    wired.write(".opencode/opencode.json", json.dumps(config))
    assert found(wired, "engine")[0] == status


@pytest.mark.slow
def test_a_projects_own_command_runs_only_with_consent(wired, tmp_path):
    marker = tmp_path / "ran"
    program(wired.root / "run", f"open({str(marker)!r}, 'w')")
    wired.write(".opencode/opencode.json", '{"plugin": [["./elf/plugin", {"command": "./run"}]]}')
    status, text = found(wired, "engine")
    assert (status, "--trust" in text, marker.exists()) == ("warning", True, False)
    for answer, ran in ((b"n\n", False), (b"y\n", True)):
        keyboard, terminal = os.openpty()
        os.write(keyboard, answer)
        done = subprocess.run([*ELF, "doctor"], cwd=wired.root, stdin=terminal, capture_output=True)
        assert (b"Run it?" in done.stderr, marker.exists()) == (True, ran)
        os.close(keyboard)
        os.close(terminal)
    marker.unlink()
    wired.elf("doctor", "--trust")
    assert marker.exists()


def test_a_command_is_reported_without_its_variables_values(wired, monkeypatch):
    monkeypatch.setenv("TOOL", sys.executable)
    config = {"plugin": [["./elf/plugin", {"command": ["{env:TOOL}", "{env:ELF_MODEL}"]}]]}
    wired.write(".opencode/opencode.json", json.dumps(config))
    assert "`{env:TOOL} {env:ELF_MODEL}`, which was not tried" in found(wired, "engine")[1]


def test_a_guard_that_needs_git_and_a_memory_without_cues_are_named(wired):
    shutil.rmtree(wired.root / ".git")
    wired.entry(
        "guards/tested.yaml", "text: Test.\nwhen: {changed: src/**}\nunless: {passed: make}"
    )
    wired.entry("memories/ledger.yaml", "text: The ledger is exported nightly.")
    said = wired.elf("doctor").stdout
    assert "not in force: guards/tested." in said
    assert "1 memory lacks cues" in said


def test_an_installed_host_that_has_never_called_is_named(project, programs_folder):
    project.elf("init", "--host", "codex", "--host", "gemini")
    program(programs_folder / "codex", "")
    status, text = found(project, "hooks")
    assert (status, "/hooks" in text, "Gemini" in text) == ("warning", True, False)


@pytest.mark.parametrize(
    ("shim", "status", "said"),
    [
        ("", "error", "missing"),
        ("// shim 0", "warning", "Run `elf init`"),
        ("// shim 99", "warning", "Upgrade ELF"),
    ],
)
def test_a_missing_older_or_newer_shim(wired, shim, status, said):
    wired.entry("plugin/index.js", shim)
    finding = found(wired, "shim")
    assert (finding[0], said in finding[1]) == (status, True)


@pytest.mark.parametrize(
    ("printed", "status"),
    [("1.4.0", "error"), ("1.19.5", "ok"), ("opencode v2.2.5", "ok"), ("3.0.1", "warning")],
)
def test_an_unsupported_opencode_is_named(wired, programs_folder, printed, status):
    program(programs_folder / "opencode", f"print({printed!r})")
    finding = found(wired, "opencode")
    assert (finding[0], printed[-5:] in finding[1]) == (status, True)


def test_a_missing_claude_hook_is_named(project):
    project.elf("init", "--host", "claude")
    assert found(project, "wiring")[0] == "ok"
    file = project.root / ".claude/settings.json"
    file.write_text(file.read_text().replace('"PreToolUse"', '"Other"'))
    status, text = found(project, "wiring")
    assert (status, "no hook for PreToolUse" in text) == ("error", True)


def test_whatever_weakens_the_rules_is_listed(wired, home):
    guard = next(each["id"] for each in wired.json("list", "guard") if ":" in each["id"])
    wired.entry("config.yaml", f"disable: ['{guard}']")
    wired.entry("rules/broken.yaml", "txet: Oops.")
    wired.entry("rules/money.yaml", "text: Use cents.")
    wired.write(".gitignore", "money.yaml")
    wired.elf("mute", "rules/money", "--for", "3h")
    write(wired.workspace.home.log, "2001-01-01T00:00:00Z Long ago.\n")
    Notices(wired.workspace.home.log).add_fault("recalled nothing", OSError("disk full"))
    write(home / ".local/share/opencode/log/elf.log", "2999-01-01T00:00:00.000Z `elf` stopped.\n")
    result = wired.elf("doctor")
    assert result.exit_code == 1
    for said in (
        "rules/broken.yaml:1",
        f"{guard} is disabled",
        ".gitignore:1",
        "rules/money is muted for 3 hours",
        "recalled nothing: disk full",
        "`elf` stopped.",
    ):
        assert said in result.stdout
    assert "Long ago" not in result.stdout
