"""Walk a command line as a shell would, running nothing, and list the commands that would run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from elf.model.events import Shell
from elf.shell import builtins
from elf.shell.chains import ends_with, masked
from elf.shell.cmdlets import translated
from elf.shell.commands import Argument, Command, Redirected
from elf.shell.expansion import Expander
from elf.shell.limits import MAX_CHARS, Budget, TooComplexError, check_size
from elf.shell.outputs import is_predicted_exactly, output_of
from elf.shell.quoting import parse
from elf.shell.scope import UNKNOWN, Scope
from elf.shell.syntax import (
    Block,
    For,
    Function,
    Joins,
    Offset,
    Pipeline,
    Redirect,
    Simple,
    Statement,
    Substitution,
    While,
)
from elf.shell.touched import file_key
from elf.shell.wrappers import Launch, launches

_STEPS_PER_COMMAND = 4
_SCRIPT_FILE_OPTIONS = {"psql": ("-f", "--file"), "sqlite3": ("-init",)}


def analyse(line: str, root: str, cwd: str, shell: Shell = "bash") -> list[Command]:
    """Return every command that may run, wrappers as well as what they wrap.

    `root` is the project's and `cwd` the shell's folder, both absolute and with forward slashes.
    Raises TooComplexError for a line that cannot be checked in bounded time.
    """
    check_size(len(line))
    walk = _Walk()
    try:
        walk.script(_parse(shell, line, 0, walk.budget), Scope(root, cwd, shell=shell), None)
    except RecursionError:
        raise TooComplexError("It is nested too deeply.") from None
    for command in walk.commands if walk.budget.saw_errors else ():
        command.is_doubtful = True
        command.joins = command.joins.within(Joins(masked_by=frozenset(["syntax error"])))
    return walk.commands


def _parse(shell: Shell, text: str, origin: Offset, budget: Budget) -> Statement:
    if shell == "bash":
        return parse(text, origin, budget)
    # Imported late, since compiling their patterns would slow down every hook.
    from elf.shell.cmd import Cmd
    from elf.shell.powershell import PowerShell

    return (Cmd if shell == "cmd" else PowerShell)(text, origin, budget).script()


class _Streams(NamedTuple):
    stdin: str | None
    writes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    stdout: str | None = None  # the file that its output goes to
    appends: bool = False


class _Walk:
    """Walks a syntax tree and collects its commands. Each method returns the predicted output."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.budget = Budget()
        self._running: set[str] = set()  # functions and script files, so that recursion ends
        self._traps: list[str] = []
        self._joins = Joins()  # of the statement that is being walked

    def script(self, body: Statement, scope: Scope, stdin: str | None) -> str:
        outer, self._traps = self._traps, []
        output = self._run(body, scope, stdin)
        traps, self._traps = self._traps, outer
        for handler in traps:
            with self.budget:
                self.script(masked(parse(handler, None, self.budget), "trap"), scope, None)
        return output

    def _run(self, statement: Statement, scope: Scope, stdin: str | None) -> str:
        outer, joins = self._joins, statement.joins
        if scope.pipefail:
            joins = joins._replace(masked_by=joins.masked_by - {"|"})
        self._joins = joins.within(outer)
        output = self._dispatch(statement, scope, stdin)
        self._joins = outer
        return output

    def _dispatch(self, statement: Statement, scope: Scope, stdin: str | None) -> str:
        self.budget.spend(chars=20 * len(scope.variables) + len(scope.cwd))
        match statement:
            case Simple() if scope.other_cwds:
                return self._in_each_folder(statement, scope, stdin)
            case Simple():
                return self._simple(statement, scope, stdin)
            case Pipeline():
                for stage in statement.stages:
                    stdin = self._run(stage, scope.subshell(), stdin)
                return stdin or ""
            case Block():
                return self._block(statement, scope, stdin)
            case For():
                return self._for(statement, scope, stdin)
            case While():
                lines = (None,) if stdin is None else _distinct(stdin.splitlines())
                return "".join(self._run(statement.body, scope, line) for line in lines)
            case Function():
                scope.functions[statement.name] = statement.body
                return ""

    def _block(self, block: Block, scope: Scope, stdin: str | None) -> str:
        streams = self._streams(block.redirects, scope, stdin)
        inner = scope if block.kind in ("plain", "tested") else scope.fork()
        folders = (scope.cwd, *scope.other_cwds)
        output = "".join([self._run(each, inner, streams.stdin) for each in block.statements])
        if block.kind == "tested":
            scope.may_be_in(*folders)
        elif block.kind == "branch" and not ends_with(Block(block.statements), "exit"):
            scope.merge(inner)
        if streams.writes or streams.reads:
            source = " ".join(each.operator + each.target.source for each in block.redirects)
            self.commands.append(self._command((), source, scope, streams))
        return self._deliver(output, streams, scope)

    def _for(self, loop: For, scope: Scope, stdin: str | None) -> str:
        output = []
        for value in _distinct(self._expander(scope).arguments(loop.values)):
            scope.variables[loop.name] = (value,)
            output.append(self._run(loop.body, scope, stdin))
            if self.budget.is_low:  # one more round, with a value that stands for all the others
                scope.variables[loop.name] = (UNKNOWN,)
                return "".join([*output, self._run(loop.body, scope, stdin)])
        return "".join(output)

    def _in_each_folder(self, simple: Simple, scope: Scope, stdin: str | None) -> str:
        folders, scope.other_cwds = scope.other_cwds, ()
        others = [replace(scope.fork(), cwd=folder) for folder in folders]
        for other in others:
            self._run(simple, other, stdin)
        output = self._simple(simple, scope, stdin)
        scope.may_be_in(*(other.cwd for other in others))
        return output

    def _simple(self, simple: Simple, scope: Scope, stdin: str | None) -> str:
        expander = self._expander(scope)
        argv = expander.arguments(simple.words)
        streams = self._streams(simple.redirects, scope, stdin)
        if simple.assignments:
            # Those before a command last only as long as it does.
            scope = scope if builtins.keeps_assignments(argv) else scope.fork()
            builtins.assign(simple.assignments, scope, self._expander(scope))
        command = self._command(argv, simple.source, scope, streams)
        command.assignments = simple.assignments
        scope.variables["_"] = tuple(argv[-1:])
        command = self._as_posix(command)
        output = self._execute(command, scope)
        if streams.stdout:
            command.redirected = Redirected(streams.stdout, output, streams.appends)
        return self._deliver(output, streams, scope)

    def _command(
        self, argv: Sequence[str], source: str, scope: Scope, streams: _Streams
    ) -> Command:
        return Command(
            argv=argv,
            source=source,
            cwd=scope.cwd,
            shell=scope.shell,
            stdin=streams.stdin,
            writes=streams.writes,
            reads=streams.reads,
            remote=scope.remote,
            on_path=scope.on_path,
            is_nested=scope.is_nested,
            follows_guess=self.budget.has_guessed,
            joins=self._joins,
        )

    def _as_posix(self, command: Command) -> Command:
        """Return the POSIX equivalent of a Windows command, and list the original before it."""
        if not (translation := translated(command)):
            return command
        name, argv = translation
        equivalent = replace(command, argv=argv)
        self.commands.append(replace(command, argv=[name, *command.args], wrapped=equivalent))
        return equivalent

    def _execute(self, command: Command, scope: Scope) -> str:
        self.budget.spend(
            _STEPS_PER_COMMAND + len(command.argv),
            chars=sum(map(len, (*command.argv, command.stdin or ""))),
        )
        name = command.argv[0] if command.argv else ""
        if name in scope.functions and not command.wrappers:
            self.commands.append(replace(command, argv=()))
            return self._call(name, scope.functions[name], command, scope)
        self.commands.append(command)
        if name == "trap":
            self._traps += command.operands()[:1]
        self.budget.has_guessed |= name == "read"
        if builtins.apply(command, scope):
            return ""
        if scope.files and command.argv:
            self._use_written_files(command, scope)
        outputs = [self._launch(launch, command, scope) for launch in launches(command)]
        return "".join(outputs) if outputs else output_of(command, scope)

    def _call(self, name: str, body: Statement, command: Command, scope: Scope) -> str:
        if name in self._running:
            return UNKNOWN
        self._running.add(name)
        outer = scope.variables.pop("@", None)
        scope.variables["@"] = tuple(command.args)
        with self.budget:
            output = self._run(body, scope, command.stdin)
        scope.variables["@"] = (UNKNOWN,) if outer is None else outer
        self._running.remove(name)
        return output

    def _use_written_files(self, command: Command, scope: Scope) -> None:
        """Follow a script that this same line wrote and now runs."""
        for path in command.values(*_SCRIPT_FILE_OPTIONS.get(command.program, ())):
            command.stdin = scope.files.get(file_key(command.cwd, path), command.stdin)
        is_sourced = command.program in ("source", ".")
        path, *args = (command.args if is_sourced else command.argv) or [""]
        key = file_key(command.cwd, path)
        text = scope.files.get(key)
        if text is None or not builtins.runs_as_shell_script(command, text):
            return
        body = parse(text, None, self.budget)
        inner = scope if is_sourced else scope.fork()
        self._call(key, body, replace(command, argv=[path, *args]), inner)

    def _launch(self, launch: Launch, wrapper: Command, scope: Scope) -> str:
        wrapper.wraps_from = launch.position
        if wrapper.program not in ("eval", "command", "builtin", "time"):
            scope = scope.fork()
            scope.cwd = wrapper.directory
            scope.pipefail = builtins.sets_pipefail(wrapper.args)  # a new shell inherits none
        if launch.where == "remote":
            scope = Scope(scope.root, scope.cwd, remote=True)
        if launch.script is not None and wrapper.program != "eval":
            scope.shell = launch.shell
        scope.on_path = scope.on_path and launch.where == "here"
        stdin = wrapper.stdin if launch.takes_stdin else None
        with self.budget:
            if launch.script is not None:
                return self._nested_script(launch.script, launch.argv, scope, stdin)
            writes, reads = ((), ()) if scope.remote else (wrapper.writes, wrapper.reads)
            streams = _Streams(stdin, writes, reads)
            command = self._command(launch.argv, wrapper.source, scope, streams)
            command.wrappers = (*wrapper.wrappers, wrapper.program)
            wrapper.wrapped = wrapper.wrapped or command
            return self._execute(command, scope)

    def _nested_script(
        self, text: str, args: Sequence[str], scope: Scope, stdin: str | None
    ) -> str:
        if args:
            scope.variables["@"] = tuple(args)
        was_nested, scope.is_nested = scope.is_nested, True  # `eval` shares its caller's scope
        output = self.script(_parse(scope.shell, text, _origin(text), self.budget), scope, stdin)
        scope.is_nested = was_nested
        return output

    def _expander(self, scope: Scope) -> Expander:
        return Expander(scope, self.budget, self._substitute)

    def _substitute(self, substitution: Substitution, scope: Scope) -> str:
        known = len(self.commands)
        output = self._run(masked(substitution.script, "substitution"), scope.subshell(), None)
        if "$" not in output and not all(map(is_predicted_exactly, self.commands[known:])):
            self.budget.has_guessed = True
        if not substitution.as_file:
            return output.rstrip("\n")
        path = f"/dev/fd/{len(scope.files)}"
        scope.files[path] = output
        return path

    def _streams(self, redirects: Sequence[Redirect], scope: Scope, stdin: str | None) -> _Streams:
        streams = _Streams(stdin)
        for redirect in redirects:
            target = self._expander(scope).text(redirect.target.parts)
            if redirect.operator == "<<":
                streams = streams._replace(stdin=Argument.of(target, redirect.target))
                continue
            path = file_key(scope.cwd, target)
            if redirect.operator == "<":
                content = scope.files.get(path, UNKNOWN)
                streams = streams._replace(stdin=content, reads=(*streams.reads, path))
            elif not (redirect.operator.endswith("&") and (target.isdigit() or target == "-")):
                streams = streams._replace(writes=(*streams.writes, path))
                if redirect.descriptor in ("", "1"):
                    streams = streams._replace(stdout=path, appends=">>" in redirect.operator)
        return streams

    def _deliver(self, output: str, streams: _Streams, scope: Scope) -> str:
        self.budget.spend(0, chars=len(output))
        if streams.stdout is None:
            return output
        if streams.stdout != "/dev/null":
            kept = scope.files.get(streams.stdout, "") if streams.appends else ""
            scope.files[streams.stdout] = (kept + output)[-MAX_CHARS:]
        return ""


def _distinct(values: Sequence[str]) -> Sequence[str]:
    """Return a loop's distinct values. With none, its body is still walked once."""
    return list(dict.fromkeys(values)) or [UNKNOWN]


def _origin(script: str) -> Offset:
    """Return a script's offset in the line, if it is one quoted word with nothing expanded."""
    if not isinstance(script, Argument) or script.word.start is None:
        return None
    return script.word.start + 1 if script.word.source[1:-1] == script else None
