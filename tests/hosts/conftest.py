import io
import json
import sys

import pytest

from elf.runtime.engine import Engine
from elf.serve import hook as runner


@pytest.fixture
def hook(project, host, monkeypatch, capsys):
    """Answers an event of `host` in this process, with `hookSpecificOutput`'s fields brought up."""

    def run(event, argv=(host,), **fields):
        common = {"session_id": "s1", "transcript_path": "/t.jsonl", "cwd": str(project.root)}
        payload = {**common, "permission_mode": "default", "hook_event_name": event, **fields}
        data = json.dumps(payload).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        runner.main(argv)
        answer = json.loads(capsys.readouterr().out or "{}")
        if specific := answer.pop("hookSpecificOutput", {}):
            assert specific.pop("hookEventName") == event
        return answer | specific

    return run


@pytest.fixture
def asked(monkeypatch):
    """The requests that reach the real engine, in order."""
    requests, handle = [], Engine.handle

    def recorded(engine, request):
        requests.append(request)
        return handle(engine, request)

    monkeypatch.setattr(Engine, "handle", recorded)
    return requests
