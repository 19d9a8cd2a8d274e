"""A project's files cannot read the person's variables, or erase their data."""

import json

import pytest

from elf.settings.resolution import resolve

SECRET = "DUMMY-VALUE"


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("MY_DUMMY", SECRET)
    monkeypatch.delenv("ELF_MODEL")


def plugin(options):
    return json.dumps({"plugin": [["./elf/plugin", options]]})


@pytest.mark.parametrize("placeholder", ["{env:MY_DUMMY}", "{file:~/.dummy}"])
@pytest.mark.parametrize(
    "options",
    [
        {"sources": [{"name": "org", "rev": "v1", "url": "https://example.invalid/$.git"}]},
        {"model": "org/$"},
        {"follow": "$"},
        {"disable": ["$"]},
        {"limit": "$"},
        {"guard": "$"},
        {"$": 1},
    ],
)
def test_a_projects_variable_reaches_no_setting_or_message(project, options, placeholder):
    project.write("opencode.json", plugin(options).replace("$", placeholder))
    relayed = json.loads(json.dumps(options).replace("$", SECRET))  # as OpenCode fills it in
    configuration, problems = resolve(project.workspace, relayed)
    assert problems
    assert SECRET not in repr((configuration, problems))


def test_nor_when_opencode_still_relays_it_after_the_file_has_changed(project):
    project.write("opencode.json", plugin({"follow": "{file:~/.dummy}"}))
    resolve(project.workspace, {"follow": SECRET})
    project.write("opencode.json", plugin({}))
    assert resolve(project.workspace, {"follow": SECRET})[0].settings.follow is None


def test_a_diff_reads_no_variable_and_takes_a_variable_guard_for_off(project, monkeypatch):
    monkeypatch.setenv("PIN", "937")
    project.write("opencode.json", plugin({}))
    project.commit()
    project.write("opencode.json", plugin({"limit": "{env:PIN}", "guard": "{env:ON}"}))
    report = project.json("diff")["uncommitted"]
    assert report["weakened"]
    assert [each["name"] for each in report["settings"]] == ["guard"]


def test_the_persons_own_options_may_use_any_variable(project, home):
    project.write(home / ".config/opencode/opencode.json", plugin({"follow": "{env:MY_DUMMY}"}))
    assert resolve(project.workspace)[0].settings.follow == SECRET


@pytest.mark.parametrize(
    ("own", "projects", "kept"), [(3650, 0, 3650), (None, 0, 60), (7, 30, 30), (None, 90, 90)]
)
def test_a_project_can_lengthen_retention_but_not_shorten_it(project, own, projects, kept):
    project.global_entry("config.yaml", f"retention_days: {own or ''}\n")
    project.entry("config.yaml", f"retention_days: {projects}\n")
    assert project.json("config")["retention_days"]["value"] == kept
