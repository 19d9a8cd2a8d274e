"""The predicates that built-in guards name under `builtin`, for what no other key can say.

Each gives None when it does not hold, and otherwise a sentence on why, which may be empty.
"""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from elf.model.errors import ElfError
from elf.policy.disposable import classify
from elf.policy.parsed_call import ParsedCall
from elf.policy.sql import destructive_statement
from elf.shell.commands import Command
from elf.shell.scope import FOUND, join
from elf.shell.searches import find_actions
from elf.shell.touched import written_by
from elf.workspace.checkout import Checkout

_DISK = (
    r"/dev/(?!null|zero|full|u?random|std|fd/|tty|cu\.|serial|pts/|console|kmsg|shm|tcp/|udp/"
    r"|clipboard)"
)
_ALLOW = r"""(?i)(?:^|["'/]|\b(?:yes|ok)\W+)elf["', ]+allow\W{0,2}(?:$|["'\])])"""


def deletes_work(command: Command, call: ParsedCall) -> str | None:
    """Check for an operand that is neither temporary nor regenerable."""
    return _first_loss(command.operands(), command, call)


def deletes_found_work(command: Command, call: ParsedCall) -> str | None:
    """Check for such a path among the files that a search finds or that xargs passes on."""
    if command.program == "find":
        deleting = [action for action in find_actions(command) if action.name == "-delete"]
        paths = [path for action in deleting for path in action.paths]
    elif {"xargs", "parallel"}.isdisjoint(command.wrappers):
        paths = [path for path in command.operands() if FOUND in path]
    else:
        paths = command.operands()
    return None if _first_loss(paths, command, call) is None else ""


def deletes_glob_outside(command: Command, call: ParsedCall) -> str | None:
    for path in command.operands():
        is_glob = FOUND not in path and not set("*?[").isdisjoint(path)
        if is_glob and classify(path, command, call.root, call.disposable) == ("outside", False):
            return f"{path} is outside the project."
    return None


def _first_loss(paths: Iterable[str], command: Command, call: ParsedCall) -> str | None:
    for path in filter(None, paths):
        place, is_disposable = classify(path, command, call.root, call.disposable)
        if is_disposable:
            continue
        if FOUND in path:
            return ""
        if "$" in path or place == "unknown":
            return f"What {path} stands for cannot be seen from here: spell the path out."
        return f"{path} is neither temporary nor known to be regenerable."
    return None


def writes_to_disk(command: Command, _call: ParsedCall) -> str | None:
    for path in written_by(command):
        if path.startswith("/dev/") and re.match(_DISK, path):
            return f"{path} is a device."
    return None


def checks_out_paths(command: Command, call: ParsedCall) -> str | None:
    """Check whether `git checkout` is given files, and not only a branch or a commit."""
    start = command.after(["checkout"]) or 0
    names, dashes = command.operands(start), command.parsed.dashes
    if dashes is not None:
        return "" if command.operands(dashes) else None
    if len(names) != 1:
        return "" if names else None
    [name] = names
    if re.search(r"^[./:]|/$|/\.|[*?\[]", name) or (FOUND in name and "$" not in name):
        return ""  # no ref can be named so
    if (
        not command.remote
        and os.path.lexists(join(command.directory, name))
        and not _is_ref(name, call.root)
    ):
        return f"{name} is a path, and no branch or tag."
    return None


def _is_ref(name: str, root: Path) -> bool:
    checkout = Checkout.around(root)
    if checkout is None:
        return False
    from elf.git.repository import is_commit  # slow to import, and seldom needed

    try:
        return is_commit(checkout.root, name)
    except ElfError:
        return False


def drops_sql_objects(command: Command, _call: ParsedCall) -> str | None:
    if ":memory:" in command.args:
        return None
    joined = (option.value or "" for option in command.parsed.options)
    escapes = command.program in ("mysql", "mariadb", "mycli", "clickhouse-client")
    for sql in (*joined, *command.operands(), command.stdin or ""):
        if statement := destructive_statement(sql, backslash_escapes=escapes):
            return f"It runs {statement}."
    return None


def flushes_redis(command: Command, _call: ParsedCall) -> str | None:
    """Check whether the Redis command is a flush. A key of that name is not one."""
    operands = command.operands()
    if command.values("--cluster") == ["call"]:
        del operands[:1]
    sent = operands[:1] or (command.stdin or "").splitlines()
    return "" if any(re.match(r"(?i)\s*flush(?:all|db)\b", line) for line in sent) else None


def is_fed(command: Command, _call: ParsedCall) -> str | None:
    """Check whether the command's input comes from a pipe or a redirect."""
    return "" if command.stdin is not None and "/dev/null" not in command.reads else None


def says_elf_allow(command: Command, _call: ParsedCall) -> str | None:
    """Check for `elf allow` as a whole message, a whole string or a list of arguments."""
    texts = (" ".join(command.operands()[-2:]), *command.args, command.stdin or "")
    return (
        "" if any("allow" in text.lower() and re.search(_ALLOW, text) for text in texts) else None
    )


PREDICATES: dict[str, Callable[[Command, ParsedCall], str | None]] = {
    predicate.__name__.replace("_", "-"): predicate
    for predicate in (
        checks_out_paths,
        deletes_found_work,
        deletes_glob_outside,
        deletes_work,
        drops_sql_objects,
        flushes_redis,
        is_fed,
        says_elf_allow,
        writes_to_disk,
    )
}
