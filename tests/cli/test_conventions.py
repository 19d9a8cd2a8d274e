"""What holds for every command."""

import os
import pkgutil
import re
import subprocess

import click
import pytest

from elf.cli import commands
from elf.cli.app import app
from tests.support.project import ELF, write


def leaves(group=app, path=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from leaves(command, (*path, name))
        else:
            yield pytest.param((*path, name), command, id=" ".join((*path, name)))


def test_the_main_help_gives_each_command_one_whole_line(project):
    modules = [module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)]
    listed = re.findall(r"^  (\w+)  +[A-Z].*\w`?\.$", project.elf("--help").stdout, re.M)
    assert sorted(listed) == sorted(modules)


@pytest.mark.parametrize(("path", "command"), list(leaves()))
def test_help_explains_each_option_and_has_an_example(project, path, command):
    shown = project.elf(*path, "--help").stdout
    assert re.search(rf"Examples?:\n    .*elf {' '.join(path)}", shown)
    assert max(map(len, shown.splitlines())) <= 80
    options = {each.opts[-1]: each for each in command.params if isinstance(each, click.Option)}
    assert [flag for flag, option in options.items() if not option.help] == []
    assert "--project" in options
    assert "--json" in options or path[0] in ("serve", "hook", "mcp", "ui")


def test_a_mistyped_command_is_a_usage_error_that_names_the_right_one(project):
    result = project.elf("chekc")
    assert result.exit_code == 2
    assert "Did you mean 'check'?" in result.stderr


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("elf che", "check"),
        ("elf list mem", "memories"),
        ("elf guard --j", "--json"),
        ("elf add pack st", "starter"),
    ],
)
def test_the_shell_completes_commands_choices_and_flags(project, words, expected):
    env = {
        "_ELF_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert f"plain,{expected}" in project.run(env=env).stdout.splitlines()


@pytest.mark.parametrize(
    ("arguments", "exit_code"),
    [(["learn", "query"], 0), (["log", "--session"], 0), (["learn", "forget"], 1), (["show"], 1)],
)
def test_an_argument_that_is_not_utf8_is_read_as_windows_1252(project, arguments, exit_code):
    result = project.elf(*arguments, "caf\udce9")
    assert result.exit_code == exit_code
    assert ("café" in result.stderr) == bool(exit_code)


def test_a_closed_standard_input_is_an_empty_one(project):
    done = subprocess.run([*ELF, "serve"], cwd=project.root, preexec_fn=lambda: os.close(0))
    assert done.returncode == 0


def test_a_system_error_names_the_file_and_the_cause(project):
    project.write(".opencode/elf")
    result = project.elf("add", "rule", "Be brief.")
    assert result.exit_code == 1
    assert result.stderr == f"elf: {project.workspace.entries / 'rules'}: Not a directory.\n"


def test_a_report_goes_on_with_a_new_journal_when_the_old_one_is_damaged(project):
    write(project.workspace.home.journal, b"junk" * 999)
    result = project.elf("learn", "list", "--json")
    assert (result.exit_code, result.stdout) == (0, "[]\n")
    assert "It is kept as" in result.stderr


def test_a_backup_of_a_damaged_journal_fails_and_says_what_to_do(project):
    write(project.workspace.home.journal, b"junk" * 999)
    result = project.elf("export", "--format", "jsonl")
    assert result.exit_code == 1
    assert "Run the command again." in result.stderr
