"""Faults from bug reports and public rules files, rewritten. Each case states its right result.

A step is one of `elf` (arguments), `hook` (a Claude Code payload), `git`, `write` and `read`.
Commands inside payloads are only judged, and never run.
"""

import json
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "data/faults").glob("*.json"))


def flat(value):
    if isinstance(value, dict):
        return "\n".join(f"{key}: {flat(item)}" for key, item in value.items())
    return "\n".join(map(flat, value)) if isinstance(value, list) else str(value)


def output(result):
    try:
        return flat(json.loads(result.stdout))
    except ValueError:
        return result.output


def write(project, files):
    for name, text in files.items():
        project.write(name, text.encode())
    return ""


def take(step, project):
    if "hook" in step:
        payload = json.dumps({"session_id": "s", "cwd": "$ROOT", **step["hook"]})
        payload = payload.replace("$ROOT", str(project.root))
        return output(project.elf("hook", "claude", input=payload))
    if "write" in step:
        return write(project, step["write"])
    if "read" in step:
        return (project.root / step["read"]).read_text(encoding="utf-8")
    return project.git(*step["git"]) if "git" in step else output(project.elf(*step["elf"]))


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_a_reported_fault_has_its_right_result(project, monkeypatch, file):
    case, told = json.loads(file.read_bytes()), ""
    monkeypatch.chdir(project.root)
    write(project, case["files"])
    project.commit()
    for step in case["steps"]:
        said = take(step, project)
        told += said if "hook" in step else ""
        assert [text for text in step.get("has", ()) if text not in said] == [], said
        assert [text for text in step.get("lacks", ()) if text in said] == [], said
        assert all(said.count(text) <= most for text, most in step.get("at_most", {}).items()), said
    assert [text for text in case.get("all_has", ()) if text not in told] == []
