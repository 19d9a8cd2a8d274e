"""Every event, tool, mode, action and trigger key is handled wherever it has to be."""

import re
from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from elf.compiler.schemas import trigger_parameters
from elf.model.actions import Action
from elf.runtime import events
from elf.runtime.events import EVENTS
from elf.runtime.tools.adding import TRIGGER_ARGUMENTS
from elf.runtime.tools.schemas import SHIM, tool_schemas, updated_shim
from elf.runtime.tools.table import MODES, TOOLS

DOCS = Path(__file__).parents[2] / "docs"
HANDLED = [name for name, kind in EVENTS.items() if kind.handle]


def least_request(name):
    needed = (f for f in fields(EVENTS[name].type) if f.default is f.default_factory is MISSING)
    return {field.name: "x" for field in needed if field.name != "event"}


@pytest.mark.parametrize("name", HANDLED)
def test_an_event_has_the_same_fields_in_its_reply_after_a_fault(engine, monkeypatch, name):
    usual = engine.ask(name, **least_request(name))
    assert not {"error", "notices"} & usual.keys()
    monkeypatch.setitem(events.EVENTS, name, EVENTS[name]._replace(handle=lambda *_: 1 / 0))
    faulty = engine.ask(name, **least_request(name))
    assert "ZeroDivisionError" in faulty.pop("notices")[0]
    assert faulty.keys() == usual.keys()


def test_the_protocol_page_has_a_row_for_each_event_with_its_fields():
    page = (DOCS / "protocol.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \|", page, re.M)
    assert set(re.findall(r"`(\w+)`", "".join(rows))) == {"event", *EVENTS}
    names = {field.name for kind in EVENTS.values() for field in fields(kind.type)}
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_shim_sends_only_events_that_the_engine_has():
    sent = re.findall(r'(?:ask|tell|#context)\("(\w+)"', SHIM.read_text(encoding="utf-8"))
    assert {"before_tool", "prompt"} <= set(sent) <= set(EVENTS)


def test_the_shim_has_the_tool_schemas_of_today():
    assert SHIM.read_text(encoding="utf-8") == updated_shim(), "python -m elf.runtime.tools.schemas"


def test_the_schemas_offer_every_tool_mode_action_and_trigger_key():
    schemas = tool_schemas()
    offered = schemas["elf"]["properties"]
    assert schemas.keys() == TOOLS.keys()
    assert offered["mode"]["enum"] == list(MODES)
    assert set(Action) <= set(offered["action"]["enum"])
    assert {TRIGGER_ARGUMENTS.get(name) for name in offered} >= trigger_parameters().keys()


def test_the_help_and_the_manual_name_every_mode(engine):
    help_ = engine.ask("agent_tool", name="elf", args={})["text"]
    manual = (DOCS / "hosts.md").read_text(encoding="utf-8")
    assert [mode for mode in MODES if mode not in f"help {help_}" or mode not in manual] == []


@pytest.mark.parametrize("action", Action)
def test_every_action_tells_the_agent_the_guards_text(project, engine, action):
    project.entry("guards/a.yaml", f"text: Use CI.\nwhen: {{command: fly}}\naction: {action}")
    reply = engine.ask("before_tool", tool="bash", command="fly deploy")
    assert "Use CI." in reply["reason"]
    assert (reply["decision"] == "allow") == (action is Action.WARN)
