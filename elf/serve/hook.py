"""`elf hook HOST`: read one hook event, and print at most one JSON object.

A process is started for every event, so this imports as little as it can. It always exits 0, since
hosts take 2 as an order to refuse the prompt or the tool. It knows only the fields that all hook
hosts share: `hook_event_name` and `cwd` in the event, and `systemMessage` in the answer.
"""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from elf.hosts.base import Host, Json
from elf.hosts.hook_host import HookHost
from elf.hosts.table import HOOK_HOSTS, host_named
from elf.model.errors import UsageError
from elf.model.regex import lazy_regex
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.runtime.engine import Engine

_BLOCK_END = lazy_regex(r"^</elf-\w+>$", re.M)
_USAGE = (
    f"Usage: elf hook {'|'.join(HOOK_HOSTS)} [--project DIR], with the event on standard input."
)


def main(argv: Sequence[str]) -> None:
    """Answer the event on standard input. `argv` is what follows `elf hook`."""
    host = Host("")
    try:
        host, project = _parse_arguments(argv)
        answer = _answer(host, project, _read_payload())
    except Exception as error:
        cause = error if isinstance(error, UsageError) else f"{type(error).__name__}: {error}"
        message = host.truncate(f"ELF skipped this hook, and its guards with it. {cause}")
        answer = {"systemMessage": message}
        with suppress(OSError):
            print(message, file=sys.stderr)
    if answer:
        with suppress(OSError):  # the host has stopped waiting
            print(json.dumps(answer), flush=True)  # escaped to ASCII, so right in any locale


def _parse_arguments(argv: Sequence[str]) -> tuple[HookHost, str | None]:
    split = (word.split("=", 1) if word.startswith("--project=") else [word] for word in argv)
    match [word for words in split for word in words]:
        case [name]:
            folder = None
        case [name, "--project", folder] | ["--project", folder, name]:
            pass
        case _:
            raise UsageError(_USAGE)
    if name in HOOK_HOSTS and isinstance(host := host_named(name), HookHost):
        return host, folder
    raise UsageError(_USAGE)


def _read_payload() -> Json:
    if not sys.stdin.isatty():
        with suppress(ValueError):
            payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"))
            if isinstance(payload, dict) and isinstance(payload.get("hook_event_name"), str):
                return payload
    raise UsageError(f"The input is not a hook event. {_USAGE}")


def _answer(host: HookHost, project: str | None, payload: Json) -> Json:
    from elf.runtime.engine import Engine  # here, so that a broken install is reported too

    name, cwd = payload["hook_event_name"], payload.get("cwd")
    if name not in host.handlers:
        raise UsageError(f"ELF does not handle {name}. Remove it from that event's hooks.")
    workspace = Workspace.find(project or host.project_folder(payload))
    if cwd and not project:  # a session or a subagent may have moved to another work tree
        workspace = workspace.in_worktree_of(cwd)
    with Engine(workspace, host=host.name, shows_notices=name not in host.silent_events) as engine:
        engine.handle({"event": "hello", "capabilities": host.capabilities_in(payload)})
        hook = _RunningHook(host, payload, engine, workspace)
        answer = host.handlers[name](hook)
    if hook.notices:
        answer["systemMessage"] = host.truncate("\n".join(dict.fromkeys(hook.notices)))
    return answer


@dataclass
class _RunningHook:
    """A `Hook` that asks the engine, and collects the notices in its replies."""

    host: HookHost
    payload: Json
    engine: "Engine"
    workspace: Workspace
    notices: list[str] = field(default_factory=list)

    def ask(self, event: str, **fields: object) -> Json:
        if event == "before_tool" and fields.get("command") and "denied" not in fields:
            fields["denied"] = self.host.denied_commands(self.workspace.root)
        session = self.host.session_fields(self.payload)
        reply = self.engine.handle({"id": event, "event": event, **session, **fields})
        self.notices += reply.get("notices", ())
        if "error" in reply:
            self.notices.append(f"ELF skipped this hook: {reply['error']}")
        context = reply.get("context", "")
        if (head := self.host.truncate(context)) != context:
            reply["context"] = head[: max((m.end() for m in _BLOCK_END.finditer(head)), default=0)]
            self.notices.append(
                f"ELF left out a block that is over the host's {self.host.max_chars:,} characters. "
                "Lower the max_chars setting."
            )
        return reply
