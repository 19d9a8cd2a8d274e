"""Track a shell's state between commands: its folder, variables and functions."""

import os
import posixpath
from dataclasses import dataclass, field, replace

from elf.model.events import Shell
from elf.shell.syntax import Statement
from elf.workspace.paths import is_absolute

# A value that cannot be seen keeps a `$`: a variable stands as `${NAME}`, any other as this.
UNKNOWN = "$(...)"
# A component of a path that stands for whatever a search such as `find` turns up.
FOUND = "…"
TEMP = "/tmp"
_TEMP_VARIABLES = ("TMPDIR", "TMP", "TEMP", "RUNNER_TEMP")
STAND_INS = ("$", "RANDOM", *_TEMP_VARIABLES)  # variables that are given a likely value
_MAX_OTHER_CWDS = 3  # each has every later command judged once more


@dataclass(slots=True)
class Scope:
    """The state of the shell at one point of a line."""

    root: str
    cwd: str  # with `..` left in, so that it still shows from where it was reached
    other_cwds: tuple[str, ...] = ()  # where else it may be, after a `cd` that may not have run
    shell: Shell = "bash"
    remote: bool = False  # in a container or on another machine
    on_path: bool = True  # programs are looked up as at the prompt
    is_nested: bool = False  # in a script that is given to a shell as text
    pipefail: bool = False  # a pipeline fails if any of its commands does
    variables: dict[str, tuple[str, ...]] = field(default_factory=dict)  # "@" is the arguments
    functions: dict[str, Statement] = field(default_factory=dict)
    folders: tuple[str, ...] = ()  # of pushd
    files: dict[str, str] = field(default_factory=dict)  # what this line wrote; shared by forks

    def fork(self) -> "Scope":
        return replace(self, variables=dict(self.variables), functions=dict(self.functions))

    def subshell(self) -> "Scope":
        """Return the scope of a pipeline's stage or a substitution. PowerShell starts none."""
        return self if self.shell == "powershell" else self.fork()

    def merge(self, branch: "Scope") -> None:
        """Merge the changes of a branch that may or may not have run."""
        self.functions.update(branch.functions)
        for name, value in branch.variables.items():
            if self.variables.get(name) != value:
                self.variables[name] = (f"${{{name}}}",)
        self.may_be_in(branch.cwd, *branch.other_cwds)

    def may_be_in(self, *folders: str) -> None:
        distinct = {posixpath.normpath(folder): folder for folder in (*self.other_cwds, *folders)}
        distinct.pop(posixpath.normpath(self.cwd), None)
        self.other_cwds = tuple(distinct.values())[-_MAX_OTHER_CWDS:]

    def lookup(self, name: str) -> tuple[str, ...] | None:
        if name in self.variables:
            return self.variables[name]
        if name.isdigit() and name != "0" and len(name) < 4 and "@" in self.variables:
            return self.variables["@"][int(name) - 1 : int(name)]
        if name in _TEMP_VARIABLES:
            return (TEMP,)
        if name == "HOME":
            return (home(),)
        return {"PWD": (self.cwd,), "$": ("1",), "RANDOM": ("1",)}.get(name)

    def change_directory(self, folder: str) -> None:
        self.variables["OLDPWD"] = (self.cwd,)
        self.cwd = join(self.cwd, folder)


def join(folder: str, path: str) -> str:
    """Join a path to a folder, unless it starts with an unknown value, which may lead anywhere."""
    path = path.replace("\\", "/")
    return path if is_absolute(path) or path.startswith("$") else f"{folder}/{path}"


def home() -> str:
    return os.path.expanduser("~").replace("\\", "/")
