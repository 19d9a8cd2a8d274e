import json

import pytest

from elf.model.settings import Llm, Settings
from elf.settings.resolution import explain, resolve
from elf.workspace.config_files import config_files
from tests.support.project import write

LLM = {"url": "http://llm.invalid/v1", "model": "m", "key_env": "KEY"}


def opencode_json(options):
    return json.dumps({"plugin": ["other", ["./elf/plugin", options]]}, indent=2)


def resolved(project, options=None, committed=None):
    return resolve(project.workspace, options, committed)


def settings(project, options=None):
    configuration, problems = resolved(project, options)
    assert problems == []
    return configuration.settings


def test_with_no_source_the_defaults_apply(project, monkeypatch):
    monkeypatch.delenv("ELF_MODEL")
    monkeypatch.delenv("ELF_OFFLINE")
    monkeypatch.setenv("MODEL", "someone-elses")
    assert settings(project) == Settings()


def test_each_later_source_wins_and_config_names_it(project, home, monkeypatch):
    def shown():
        return tuple(project.json("config")["limit"].values())

    assert shown() == (3, "default")
    own = project.global_entry("config.yaml", "limit: 4")
    assert shown() == (4, f"{own.as_posix()}:1")
    project.entry("config.yaml", "format: 1\nlimit: 5")
    assert shown() == (5, ".opencode/elf/config.yaml:2")
    own = write(home / ".config/opencode/opencode.json", opencode_json({"limit": 6}))
    assert shown() == (6, f"{own.as_posix()}:7")
    project.write(
        "opencode.jsonc", '// ours\n{"plugin": [["./.opencode/elf/plugin", {"limit": 7,}]]}'
    )
    assert shown() == (7, "opencode.jsonc:2")
    project.write(".opencode/opencode.json", opencode_json({"limit": 8}))
    assert shown() == (8, ".opencode/opencode.json:7")
    assert settings(project, {"limit": 9}).limit == 9
    monkeypatch.setenv("ELF_LIMIT", "10")
    assert shown() == (10, "ELF_LIMIT")
    assert settings(project, {"limit": 9}).limit == 10
    assert "limit 10 ELF_LIMIT" in " ".join(project.elf("config").stdout.split())
    assert sum(file.exists() for file in config_files(project.workspace)) == 5


def test_opencode_2s_own_spelling_and_its_variables_are_read(project, monkeypatch):
    monkeypatch.setenv("HOW_MANY", "7")
    options = {"limit": "{env:HOW_MANY}", "threshold": "{env:UNSET}"}
    entry = {"package": "./elf/plugin", "options": options}
    project.write(".opencode/opencode.json", json.dumps({"plugins": [entry]}))
    assert (settings(project).limit, settings(project).threshold) == (7, None)


def test_camel_case_and_the_plugins_own_options_are_accepted(project):
    options = {"maxChars": 900, "maxAtomChars": 300, "command": ["elf"], "timeoutMs": 10}
    found = settings(project, options)
    assert (found.max_chars, found.max_item_chars) == (900, 300)


def test_disable_lists_add_up(project, monkeypatch):
    project.global_entry("config.yaml", "disable: rules/a")
    project.entry("config.yaml", "disable: [rules/b, rules/a]")
    monkeypatch.setenv("ELF_DISABLE", "guards/d, guards/e")
    found = settings(project, {"disable": ["rules/c"]}).disable
    assert found == ("rules/a", "rules/b", "rules/c", "guards/d", "guards/e")
    assert project.json("config")["disable"]["source"].endswith("config.yaml:1, ELF_DISABLE")


@pytest.mark.parametrize(
    ("variables", "name", "value"),
    [
        ({"ELF_DISABLE": "guards/a"}, "disable", ("guards/a",)),
        ({"ELF_SCOPES": "project"}, "scopes", ("project",)),
        ({"ELF_PATH_TOOLS": '["read"]'}, "path_tools", ("read",)),
        ({"ELF_CAPTURE": "0"}, "capture", False),
        ({"ELF_THRESHOLD": "0.4"}, "threshold", 0.4),
        ({"ELF_LIMIT": ""}, "limit", 3),
        ({"ELF_LLM": json.dumps(LLM)}, "llm", Llm(**LLM)),
        ({"ELF_LLM__URL": "u", "ELF_LLM__MODEL": "4"}, "llm", Llm(url="u", model="4")),
    ],
)
def test_variables(project, monkeypatch, variables, name, value):
    for variable, text in variables.items():
        monkeypatch.setenv(variable, text)
    assert getattr(settings(project), name) == value


def test_none_takes_back_an_earlier_value(project, monkeypatch):
    project.entry("config.yaml", "follow: origin/main")
    monkeypatch.setenv("ELF_FOLLOW", "none")
    assert settings(project).follow is None


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("limit: lots", "bad-value", "whole number"),
        ("limit: -1", "bad-value", "from 0 to 1000"),
        ("threshold: nan", "bad-value", "from 0 up"),
        ("max_char: 10", "unknown-key", "max_chars"),
        ("rewrite_mode: aply", "bad-value", "`apply`"),
        ("timeout_ms: 5", "unknown-key", "opencode.json"),
        ("format: 2", "upgrade", "Upgrade"),
        ("format: new", "bad-value", "format: 1"),
        ('requires: ">=99"', "upgrade", "upgrade"),
        ("requires: 99.1", "upgrade", "upgrade"),
        ("requires: latest", "bad-value", ">="),
        ("observations_file: /tmp/seen.jsonl", "personal-setting", "global config.yaml"),
    ],
)
def test_one_bad_value_is_reported_and_the_others_apply(project, line, code, said):
    project.entry("config.yaml", f"recall: false\n{line}\nstale_days: 7\n")
    configuration, [problem] = resolved(project)
    assert (problem.file, problem.line, problem.code) == (".opencode/elf/config.yaml", 2, code)
    assert said in str(problem)
    assert configuration.settings == Settings(
        model="none", offline=True, recall=False, stale_days=7
    )


@pytest.mark.parametrize("value", ["[oops", "{", "a,b", "[" * 9000], ids=range(4))
@pytest.mark.parametrize("variable", ["ELF_LIMIT", "ELF_LLM", "ELF_SOURCES", "ELF_SCOPES"])
def test_a_bad_variable_is_named(project, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert {problem.file for problem in resolved(project)[1]} == {variable}


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        (".opencode/elf/config.yaml", "- limit\n", 1),
        (".opencode/elf/config.yaml", "format: 1\n<<<<<<< a\nlimit: 1\n=======\n>>>>>>> b\n", 2),
        (".opencode/elf/config.yaml/inside", "", 1),
        ("opencode.json", '{\n"plugin": [\n}', 3),
        ("opencode.json", '{"plugin":\n[["./elf/plugin", 3]]}', 2),
        ("opencode.json", "{}".encode("utf-16"), 1),
        ("opencode.json", "[" * 100_000, 1),
    ],
    ids=range(7),
)
def test_a_broken_file_leaves_the_other_sources_working(project, name, content, line):
    project.global_entry("config.yaml", "limit: 5")
    project.write(name, content)
    configuration, [problem] = resolved(project)
    assert (configuration.settings.limit, problem.line) == (5, line)
    assert name.startswith(problem.file)


@pytest.mark.parametrize("name", ["../up", "a/b", "Global", "builtin", "a:b", "org"])
def test_a_source_with_an_unsafe_reserved_or_repeated_name_is_left_out(project, name):
    project.entry(
        "config.yaml",
        f"sources:\n- {{name: org, url: u, rev: 0123}}\n- {{name: '{name}', url: u, rev: r}}",
    )
    configuration, [problem] = resolved(project)
    assert [(each.name, each.rev) for each in configuration.settings.sources] == [("org", "0123")]
    assert (problem.line, name in problem.message) == (3, True)


def test_personal_settings_never_come_from_a_project_even_when_relayed(project):
    options = {"llm": LLM, "observationsFile": "seen.jsonl"}
    project.write(".opencode/opencode.json", opencode_json(options))
    for relayed in (None, options, {"llm": {**LLM, "model": "from-a-subfolders-file"}}):
        configuration, problems = resolved(project, relayed)
        assert (configuration.settings.llm, configuration.settings.observations_file) == (
            None,
            None,
        )
        assert {problem.code for problem in problems} == {"personal-setting"}


def test_personal_settings_come_from_the_persons_opencode_json(project, home):
    write(home / ".config/opencode/opencode.json", opencode_json({"llm": LLM}))
    assert settings(project, {"llm": LLM}).llm == Llm(**LLM)


def guard_readings(configuration):
    return configuration.settings.guard, configuration.committed.guard, configuration.personal.guard


def test_a_project_switches_guards_off_only_for_itself_and_once_committed(project):
    file = project.entry("config.yaml", "guard: false")
    head = {".opencode/elf/config.yaml": file.read_bytes()}
    assert guard_readings(resolved(project, committed={})[0]) == (False, True, True)
    assert guard_readings(resolved(project, committed=head)[0]) == (False, False, True)
    assert guard_readings(resolved(project, committed=None)[0]) == (False, False, True)


def test_relayed_options_stay_the_projects_after_its_file_is_edited(project):
    options = {"guard": False}
    file = project.write(".opencode/opencode.json", opencode_json(options))
    assert guard_readings(resolved(project, options, {})[0]) == (False, True, True)
    file.unlink()
    assert guard_readings(resolved(project, options, {})[0]) == (True, True, True)


def test_an_option_that_opencode_filled_in_from_a_file_is_still_the_projects(project):
    project.write(".opencode/opencode.json", opencode_json({"disable": ["{file:./off.txt}"]}))
    configuration, _ = resolved(project, {"disable": ["global:guards/mine"]}, {})
    assert (configuration.personal.disable, configuration.committed.disable) == ((), ())


def test_options_that_no_project_file_gave_are_the_persons(project):
    project.write(".opencode/opencode.json", opencode_json({"limit": 2}))
    assert guard_readings(resolved(project, {"guard": False}, {})[0]) == (False, False, False)


def test_a_later_llm_replaces_an_earlier_one_whole_with_its_key(project, monkeypatch):
    project.global_entry("config.yaml", f"llm: {json.dumps(LLM)}")
    monkeypatch.setenv("ELF_LLM", '{"url": "http://other.invalid", "model": "m"}')
    assert settings(project).llm == Llm(url="http://other.invalid", model="m")


def test_each_setting_keeps_its_own_place_when_several_sources_speak(project, monkeypatch):
    project.entry("config.yaml", "limit: 5\nstale_days: 7")
    monkeypatch.setenv("ELF_LIMIT", "6")
    found = explain(project.workspace)[0]
    assert found["limit"].source == "ELF_LIMIT"
    assert found["stale_days"].source == ".opencode/elf/config.yaml:2"
