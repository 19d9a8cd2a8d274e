"""Find the command that a wrapper runs: sudo, shells, xargs, package runners, containers, ssh."""

import base64
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from elf.model.events import Shell
from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.shell.commands import Command, program_name
from elf.shell.limits import check_size
from elf.shell.programs import canonical
from elf.shell.scope import FOUND, UNKNOWN
from elf.shell.searches import find_actions, named_like

Where = Literal["here", "runner", "remote"]  # a runner looks programs up in a place of its own


class Launch(NamedTuple):
    """A command that another runs: `argv`, or else a `script` with `argv` as its arguments."""

    argv: Sequence[str] = ()
    script: str | None = None
    where: Where = "here"
    position: int | None = None  # at which it starts in the wrapper's arguments
    takes_stdin: bool = True
    shell: Shell = "bash"  # the one that reads `script`


class _Wrapper(NamedTuple):
    where: Where = "here"
    skip: int = 0  # operands of its own, such as timeout's duration
    joins: bool = False  # gives its words to a shell as one script
    script_options: tuple[str, ...] = ()
    only_script: bool = False  # its operands are no command
    dashes: bool = False  # the command follows `--`, when there is one
    opens_shell: bool = False  # with no command, runs its input
    names_image: bool = False  # its own operand is a container's image
    unless: tuple[str, ...] = ()  # options with which it runs nothing


def _each(names: str, wrapper: _Wrapper) -> dict[str, _Wrapper]:
    return dict.fromkeys(re.split(r",\s*", names), wrapper)


_WRAPPERS = {
    **_each(
        """nice, ionice, nohup, time, exec, builtin, stdbuf, setsid, caffeinate, strace, unbuffer,
        chronic, busybox, noglob, xvfb-run, sshpass, winpty, coproc, git bisect run,
        microk8s, k3s, minikube, rtk proxy, rtk err, rtk test, rtk summary, rtk""",
        _Wrapper(),
    ),
    **_each("timeout, taskset, chrt, gosu, su-exec, direnv exec", _Wrapper(skip=1)),
    **_each(
        "dotenv, doppler run, op run, infisical run, railway run, mise exec, mise x",
        _Wrapper(dashes=True),
    ),
    **_each("eval, watch, git submodule foreach", _Wrapper(joins=True)),
    **_each(
        """uv run, uv tool run, uvx, pipx run, poetry run, pipenv run, pdm run, hatch run, rye run,
        pixi run, conda run, bundle exec, asdf exec, pyenv exec, corepack, cross-env, pnpm exec,
        pnpm dlx, yarn exec, yarn dlx, yarn run, bun x, bun run""",
        _Wrapper("runner"),
    ),
    **_each("npx, npm exec, npm x", _Wrapper("runner", script_options=("-c", "--call"))),
    **_each("docker exec, docker container exec, docker compose exec", _Wrapper("remote", skip=1)),
    **_each(
        "docker run, docker container run, docker compose run",
        _Wrapper("remote", skip=1, names_image=True),
    ),
    **_each("kubectl exec, kubectl run, kubectl debug", _Wrapper("remote", skip=1, dashes=True)),
    **_each(
        "vagrant ssh, fly ssh console, gcloud compute ssh",
        _Wrapper("remote", script_options=("-c", "-C", "--command"), only_script=True),
    ),
    **_each(
        "su, script, nix-shell",
        _Wrapper(script_options=("-c", "--command", "--run"), only_script=True, opens_shell=True),
    ),
    "sudo": _Wrapper(opens_shell=True, unless=("-l", "--list", "-e", "-v")),
    "runuser": _Wrapper(script_options=("-c", "--command"), dashes=True),
    "env": _Wrapper(script_options=("-S", "--split-string")),
    "command": _Wrapper(unless=("-v", "-V")),
    "flock": _Wrapper(skip=1, script_options=("-c", "--command")),
    "aws-vault exec": _Wrapper(skip=1, dashes=True),
    "git rebase": _Wrapper(script_options=("-x", "--exec"), only_script=True),
    "ssh": _Wrapper("remote", skip=1, joins=True, opens_shell=True),
    "chroot": _Wrapper("remote", skip=1),
    "wsl": _Wrapper("remote"),
    "heroku run": _Wrapper("remote", joins=True),
}
_BY_PROGRAM: dict[str, list[list[str]]] = {}
for _name in _WRAPPERS:
    _BY_PROGRAM.setdefault(_name.split()[0], []).append(_name.split())

SHELLS = name_set("sh bash zsh dash ksh ash fish")
# Any other first word makes pnpm, yarn and bun run the installed program of that name.
_PACKAGE_COMMANDS = name_set(
    """add audit bin build cache config create deploy env i import info init install link list ln
    ls outdated pack patch pm prune publish rebuild remove rm run start store test un uninstall
    unlink up update upgrade version why workspaces"""
)
# Those that take a value. Any start of a name will do, and means the first that fits.
_POWERSHELL_OPTIONS = (
    *("command", "commandwithargs", "cwa", "encodedcommand", "ec", "file", "executionpolicy", "ep"),
    *("windowstyle", "workingdirectory", "wd", "inputformat", "if", "outputformat", "of"),
    *("version", "configurationname", "psconsolefile"),
)
_ASSIGNMENT = lazy_regex(r"\w+\+?=|-$")


def launches(command: Command) -> Iterator[Launch]:
    program, *implied = canonical(command.program).split(" ")
    for _, *words in _BY_PROGRAM.get(program, ()):
        if words[: len(implied)] == implied:
            start = command.after(words[len(implied) :])
            if start is not None:
                return _wrapped(command, _WRAPPERS[" ".join([program, *words])], start)
    is_unknown_shell = program.startswith("$") and re.fullmatch(
        "-[a-z]*c", "".join(command.args[:1])
    )
    if program in SHELLS or is_unknown_shell:  # as in $SHELL -c
        return _shell(command)
    if program.lower() in ("pwsh", "powershell", "cmd"):
        return _cmd(command) if program.lower() == "cmd" else _powershell(command)
    if program in ("xargs", "parallel"):
        return _xargs(command)
    if program in ("find", "fd"):
        return _find(command) if program == "find" else _fd(command)
    return _interpreted(command, program)


def _wrapped(command: Command, wrapper: _Wrapper, start: int) -> Iterator[Launch]:
    args, parsed = command.args, command.parsed
    operands = [position for position in parsed.operands if position >= start]
    at = next(iter(operands[wrapper.skip :]), len(args))
    if wrapper.only_script:
        at = len(args)
    elif wrapper.dashes and parsed.dashes is not None:
        at = parsed.dashes + 1
    own = [option for option in parsed.options if option.position < at]
    if any(option.name in (*wrapper.unless, "--help") for option in own):
        return
    entrypoint = [o.value for o in own if o.name == "--entrypoint" and o.value]
    if entrypoint and operands:  # all that follows the image is for it, options too
        at = operands[0] + 1
    while at < len(args) and _ASSIGNMENT.match(args[at]):
        at += 1
    argv = [*entrypoint, *args[at:]]
    if scripts := [o.value for o in own if o.name in wrapper.script_options and o.value]:
        yield from (Launch(script=script, where=wrapper.where) for script in scripts)
    elif argv and wrapper.joins:
        yield Launch((), argv[0] if len(argv) == 1 else " ".join(argv), wrapper.where, at)
    elif argv:
        yield Launch(argv, None, wrapper.where, at)
        if wrapper.names_image and operands:
            # The image of a tool, such as hashicorp/terraform, is given only its arguments.
            tool = program_name(args[operands[0]]).partition(":")[0].removesuffix("-cli")
            yield Launch([tool, *argv], None, wrapper.where, at)
    elif wrapper.opens_shell and command.stdin:
        yield Launch(script=command.stdin, where=wrapper.where, takes_stdin=False)


def _shell(command: Command) -> Iterator[Launch]:
    args, letters, at = command.args, "", 0
    while at < len(args) and args[at].startswith(("-", "+")):
        option = args[at]
        letters += "" if option.startswith("--") else option
        at += 2 if re.fullmatch(r"[-+][a-z]*[oO]|--rcfile|--init-file", option) else 1
    if "n" in letters:  # only checks the syntax
        return
    if "c" in letters and at < len(args):
        yield Launch(args[at + 2 :], args[at], position=at)
    elif at < len(args) and "s" not in letters and args[at] != "/dev/stdin":
        yield Launch(args[at:], None, "runner", at)
    elif command.stdin:
        yield Launch(args[at:], command.stdin, takes_stdin=False)


def _cmd(command: Command) -> Iterator[Launch]:
    for at, arg in enumerate(command.args):
        if found := re.match(r"(?is)(?:/\w)*?//?[ckr](.*)", arg):  # Git Bash needs //c
            words = [word for word in (found[1], *command.args[at + 1 :]) if word]
            quoted = (f'"{word}"' if " " in word and words[1:] else word for word in words)
            yield Launch(script=" ".join(quoted), position=at, shell="cmd")
            return
    if command.stdin:
        yield Launch(script=command.stdin, takes_stdin=False, shell="cmd")


def _powershell(command: Command) -> Iterator[Launch]:
    args, at, name, prelude = command.args, 0, "command", ""
    while at < len(args) and (found := re.fullmatch(r"(?:--?|/)(\w+)", args[at].lower())):
        name = next((each for each in _POWERSHELL_OPTIONS if each.startswith(found[1])), "")
        at += 1
        if name in ("command", "commandwithargs", "cwa", "encodedcommand", "ec", "file"):
            break
        if name in ("workingdirectory", "wd") and at < len(args):
            prelude = "Set-Location '{}'; ".format(args[at].replace("'", "''"))
        at += bool(name)
    script = " ".join(args[at:])
    if script in ("", "-"):
        script = command.stdin or ""
    elif name in ("encodedcommand", "ec"):
        script = _decoded(args[at])
    elif name == "file":
        return
    yield Launch(script=prelude + script, position=at, takes_stdin=False, shell="powershell")


def _decoded(encoded: str) -> str:
    try:
        return base64.b64decode(encoded).decode("utf-16-le")
    except ValueError:
        return UNKNOWN


def _interpreted(command: Command, program: str) -> Iterator[Launch]:
    args = command.args
    if program == "python" or (program.startswith("$") and args[:1] == ["-m"]):
        first = next(iter(command.parsed.operands), len(args))
        if first < len(args) and args[first - 1 : first] == ["-m"]:
            yield Launch(args[first:], None, "runner", first)
    elif program.startswith("$") and args:  # such as $SUDO, which may well be empty
        yield Launch(args, None, "runner", 0)
    elif program in ("pnpm", "yarn", "bun") and command.parsed.operands:
        first = command.parsed.operands[0]
        if args[first] == "workspace":
            yield Launch([program, *args[first + 2 :]], None, "runner", first)
        elif args[first] not in _PACKAGE_COMMANDS:
            yield Launch(args[first:], None, "runner", first)


def _xargs(command: Command) -> Iterator[Launch]:
    if not command.parsed.operands:
        return
    at = command.parsed.operands[0]
    argv = list(command.args[at:])
    own = [option for option in command.parsed.options if option.position < at]
    marks = [o.value or "{}" for o in own if o.name in ("-I", "-J", "-i", "--replace")]
    given = (command.stdin or UNKNOWN).replace(UNKNOWN, f"${FOUND}")
    items = given.splitlines() if marks else given.split()
    if command.program == "parallel":
        if ":::" in argv:
            argv, items = argv[: argv.index(":::")], argv[argv.index(":::") + 1 :]
        if len(argv) == 1 and " " in argv[0]:
            argv = ["sh", "-c", argv[0] if "{}" in argv[0] else f"{argv[0]} {{}}"]
        if not marks and any("{}" in arg for arg in argv):
            marks = ["{}"]
    if marks:
        yield from _each_item(argv, marks[0], items, at)
    else:
        yield Launch([*argv, *items], position=at, takes_stdin=False)


def _find(command: Command) -> Iterator[Launch]:
    for action in find_actions(command):
        if action.argv:
            yield from _each_item(action.argv, "{}", action.paths, None)


def _fd(command: Command) -> Iterator[Launch]:
    runs = ("-x", "-X", "--exec", "--exec-batch")
    if option := next((o for o in command.parsed.options if o.name in runs), None):
        argv = list(command.args[option.position + 1 :])
        own = [command.args[at] for at in command.parsed.operands if at < option.position]
        names = [f".{extension}" for extension in command.values("-e", "--extension")]
        found = named_like("|".join(names or own[:1]))
        check_size(len(own) * len(found) * max(map(len, command.args)))
        paths = [f"{root}/{path}" for root in own[1:] or ["."] for path in found]
        yield from _each_item(argv if "{}" in argv else [*argv, "{}"], "{}", paths, None)


def _each_item(
    argv: Sequence[str], mark: str, items: Sequence[str], position: int | None
) -> Iterator[Launch]:
    marks = sum(arg.count(mark) for arg in argv)
    for item in dict.fromkeys(items):
        check_size(marks * len(item))
        filled = [arg.replace(mark, item) if mark in arg else arg for arg in argv]
        yield Launch(filled, position=position, takes_stdin=False)
