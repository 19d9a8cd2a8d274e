"""List the files that a command writes or reads, by redirects and the usual file utilities."""

import posixpath

from elf.model.text import name_set
from elf.shell.commands import Command
from elf.shell.scope import join

_WRITE_OPERANDS = name_set("tee touch truncate sponge shred")
_COPIERS = name_set("cp mv install ln rsync")
_OUTPUT_OPTIONS = {
    "curl": ("-o", "--output"),
    "wget": ("-O", "--output-document"),
    "sort": ("-o", "--output"),
}
_READ_OPERANDS = name_set(
    "cat head tail less more bat nl tac od xxd strings base64 wc sort uniq cut diff source ."
)
_SCRIPTED = name_set("grep egrep rg sed perl awk jq yq")  # a pattern or program first


def file_key(cwd: str, path: str) -> str:
    return posixpath.normpath(join(cwd, path))


def written_by(command: Command) -> list[str]:
    return [*command.writes, *_written_operands(command)]


def read_by(command: Command) -> list[str]:
    return [*command.reads, *_read_operands(command)]


def _written_operands(command: Command) -> list[str]:
    program = command.program
    if program in _WRITE_OPERANDS:
        return command.operands()
    if program in _COPIERS:
        sources, target = _copied(command)
        # The target may be a folder, in which each source keeps its name.
        inside = [f"{target}/{posixpath.basename(source)}" for source in sources]
        return [target, *inside] if sources else []
    if program in ("sed", "perl") and command.has("-i", "--in-place"):
        return _scripted_files(command)
    if program == "dd":
        return [arg.removeprefix("of=") for arg in command.args if arg.startswith("of=")]
    return command.values(*_OUTPUT_OPTIONS[program]) if program in _OUTPUT_OPTIONS else []


def _read_operands(command: Command) -> list[str]:
    if command.program in _READ_OPERANDS:
        return command.operands()
    if command.program in _COPIERS:
        return _copied(command)[0]
    return _scripted_files(command) if command.program in _SCRIPTED else []


def _copied(command: Command) -> tuple[list[str], str]:
    *sources, target = [*command.operands(), *command.values("-t", "--target-directory")] or [""]
    return sources, target


def _scripted_files(command: Command) -> list[str]:
    operands = list(filter(None, command.operands()))  # BSD's `sed -i ''`
    return operands if command.values("-e", "-E", "-f", "--expression") else operands[1:]
