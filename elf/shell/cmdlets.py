"""Translate the file commands of PowerShell and cmd to the POSIX commands that guards know."""

import re
from collections.abc import Sequence

from elf.model.regex import lazy_regex
from elf.shell.commands import Argument, Command
from elf.shell.limits import check_size
from elf.shell.scope import FOUND, UNKNOWN, home

_ALIASES = {
    "Remove-Item": "ri rm rmdir rd del erase",
    "Get-ChildItem": "gci ls dir",
    "Get-Content": "gc cat type",
    "Set-Content": "",
    "Add-Content": "ac",
    "Out-File": "",
    "Copy-Item": "cpi cp copy",
    "Move-Item": "mi mv move",
    "Set-Location": "sl cd chdir",
    "Push-Location": "pushd",
    "Pop-Location": "popd",
    "Get-Location": "gl pwd",
    "Join-Path": "",
    "Write-Output": "echo write",
    "Where-Object": "where ?",
    "Invoke-Expression": "iex",
}
_CMDLETS = {each: name for name, more in _ALIASES.items() for each in (name.lower(), *more.split())}
# These are given their paths, and then their destination.
_PROGRAMS = {
    "Get-Content": "cat",
    "Copy-Item": "cp",
    "Move-Item": "mv",
    "Set-Location": "cd",
    "Push-Location": "pushd",
    "Pop-Location": "popd",
    "Get-Location": "pwd",
}
_CMD_PROGRAMS = {
    "type": "cat",
    "copy": "cp",
    "move": "mv",
    "cd": "cd",
    "chdir": "cd",
    "pushd": "pushd",
    **dict.fromkeys(("rd", "rmdir", "del", "erase"), "rm"),
}
_SWITCHES = ("recurse", "force", "whatif", "confirm", "verbose", "append", "name", "file")
_VALUED = (
    *("path", "literalpath", "filepath", "childpath", "destination", "filter", "include"),
    *("exclude", "value", "inputobject", "encoding", "depth", "totalcount", "tail", "stackname"),
    *("erroraction", "errorvariable", "warningaction", "informationaction", "progressaction"),
)
_SHORT = {"ea": "erroraction", "ev": "errorvariable", "wa": "warningaction", "wi": "whatif"}
_PARAMETER = lazy_regex(r"(?s)[-–—]([A-Za-z]+)(?::(.*))?")
_RM_OPTION = lazy_regex(r"-[dfiIrRvx]+|--\w.*")  # outside Windows, `rm` is the real one
_OTHER_DRIVE = lazy_regex(r"\w{2,}:|\w:(?!/)")  # such as HKCU:, or D: at its own current folder


def cmdlet_named(name: str) -> str | None:
    return _CMDLETS.get(name.lower())


def translated(command: Command) -> tuple[str, list[str]] | None:
    """Return the command's proper name and its POSIX equivalent, if it needs one.

    What can only be PowerShell or cmd is translated in any shell, in case a host misnames its own.
    """
    name, args = command.program.lower(), command.args
    is_cmd_delete = _CMD_PROGRAMS.get(name) == "rm" and "/s" in _switches(args)
    if is_cmd_delete or (command.shell == "cmd" and name in _CMD_PROGRAMS):
        return name, _from_cmd(name, args)
    # With a folder or an extension, `rm` is a program and no alias.
    is_alias = command.shell == "powershell" and "".join(command.argv[:1]).lower() == name
    if name in _CMDLETS and (is_alias or "-" in name):
        return _CMDLETS[name], _from_powershell(_CMDLETS[name], command)
    if command.shell != "bash" and name != command.program:  # Windows finds git as GIT too
        return command.argv[0], [name, *args]
    return None


def _switches(args: Sequence[str]) -> list[str]:
    joined = "".join(filter(_is_switch, args)).lower()
    return re.findall("/[^/]+", joined)


def _is_switch(arg: str) -> bool:
    return re.fullmatch(r"(?i)(?:/-?[a-z?](?::[-a-z]*)?|/a[-rhsa]+)+", arg) is not None


def _from_cmd(name: str, args: Sequence[str]) -> list[str]:
    program, switches = _CMD_PROGRAMS[name], _switches(args)
    names = [arg for arg in args if not _is_switch(arg)]
    if program != "rm":
        is_spaced = program == "cd" and len(names) > 1  # it needs no quotes
        return [program, *map(_path, [" ".join(names)] if is_spaced else names or ["."])]
    paths = [_path(each) for arg in names for each in _items(arg, "[,;]")]
    if "/s" not in switches:
        return ["rm", "--", *paths]
    if name in ("del", "erase"):  # it looks for the last name in every folder below
        ends = (path.rpartition("/") for path in paths)
        paths = [f"{folder}{slash}{FOUND}/{last}" for folder, slash, last in ends]
    return ["rm", "-r", "--", *paths]


class _Parameters:
    """A cmdlet's arguments, bound as PowerShell binds them: by any unambiguous start of a name."""

    def __init__(self, args: Sequence[str]) -> None:
        self.positional: list[list[str]] = []
        self.named: dict[str, list[str]] = {}
        self.unbound: list[str] = []
        remaining = iter(args)
        for arg in remaining:
            found = _PARAMETER.fullmatch(arg)
            name = _parameter(found[1].lower()) if found else None
            if not found or not name:
                if re.match("-.", arg):
                    self.unbound.append(arg)
                else:
                    self.positional.append(_items(arg))
            elif name in _VALUED:
                self.named[name] = _items(found[2] or next(remaining, ""))
            elif found[2] != "${false}" and (name != "whatif" or found[2] in (None, "${true}")):
                self.named[name] = []

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.named.get(name, ())]

    def take(self, *names: str) -> list[str]:
        """Return a parameter that is given by name, or else as the next positional argument."""
        return self.values(*names) or (self.positional.pop(0) if self.positional else [])

    def rest(self) -> list[str]:
        return [value for values in self.positional for value in values]


def _parameter(written: str) -> str | None:
    names = [name for name in (*_SWITCHES, *_VALUED) if name.startswith(written)]
    return _SHORT.get(written) or (names[0] if len(names) == 1 or written in names else None)


def _from_powershell(cmdlet: str, command: Command) -> list[str]:
    given = _Parameters(command.args)
    if "whatif" in given.named:
        return ["true"]
    match cmdlet:
        case "Write-Output":
            return ["printf", r"%s\n", *command.args]
        case "Where-Object":
            return ["cat"]  # what holds for all of its input holds for its output
        case "Invoke-Expression":
            return ["eval", "\n".join(given.rest()) or command.stdin or ""]
    paths = list(map(_path, given.take("path", "literalpath", "filepath")))
    match cmdlet:
        case "Remove-Item":
            return _removal(paths, given, command.stdin)
        case "Get-ChildItem":
            return _search(paths or ["."], given)
        case "Join-Path":
            below = "/".join(given.values("childpath") + given.rest())
            check_size(len(paths) * len(below))
            return ["printf", r"%s\n", *(f"{path}/{below}" for path in paths or [UNKNOWN])]
        case "Set-Content" | "Add-Content" | "Out-File":
            appends = cmdlet == "Add-Content" or "append" in given.named
            return ["tee", *(["-a"] if appends else []), *paths]
    return [_PROGRAMS[cmdlet], *paths, *map(_path, given.rest() + given.values("destination"))]


def _removal(paths: list[str], given: _Parameters, piped: str | None) -> list[str]:
    paths += map(_path, given.rest())
    if not paths and piped is not None:
        paths = list(map(_path, _items(piped)))
    is_splatted = any(re.fullmatch(r"@\w+", path) for path in paths)  # it may hold any parameter
    if names := given.values("include") or given.values("filter"):
        check_size(len(paths) * sum(map(len, names)))
        paths = [f"{path}/{FOUND}/{name}" for path in paths for name in names]
    flags = ["-r"] if "recurse" in given.named or is_splatted else []
    flags += filter(_RM_OPTION.fullmatch, given.unbound)
    return ["rm", *flags, "--", *([UNKNOWN] if is_splatted else paths)]


def _search(paths: list[str], given: _Parameters) -> list[str]:
    if "name" in given.named:  # bare names, which may then be looked for in any folder
        return ["ls", "."]
    names = given.values("include") or given.take("filter")
    if not names and "recurse" not in given.named and all("*" in path for path in paths):
        return ["ls", "-d", *paths]
    if not names and len(paths) == 1 and re.fullmatch(r"\*\.\w+", paths[0]):
        paths, names = ["."], paths
    return ["find", *paths, *[word for name in names for word in ("-o", "-name", name)][1:]]


def _items(value: str, separator: str = "\n") -> list[str]:
    """Split a list. An empty value is one that was not followed, so it stands for anything."""
    return [_like(value, item) for item in re.split(separator, value) if item] or [UNKNOWN]


def _path(written: str) -> str:
    path = written.replace("\\", "/")
    if _OTHER_DRIVE.match(path):
        return UNKNOWN
    return _like(written, home() + path[1:] if path.partition("/")[0] == "~" else path)


def _like(original: str, value: str) -> str:
    """Return `value` as an argument from the same word as `original`."""
    return Argument.of(value, original.word) if isinstance(original, Argument) else value
