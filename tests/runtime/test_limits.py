"""The manual's table of limits is true."""

from pathlib import Path

from elf.recall.query import LONGEST_QUERY
from elf.runtime import sandbox
from elf.serve.stdio import MAX_LINE_BYTES
from elf.shell import limits as shell
from elf.store.corpus import LONGEST_TEXT
from elf.syntax.yaml import builder as yaml_builder
from elf.syntax.yaml import reader as yaml_reader
from tests.support.project import ids

MANUAL = Path(__file__).parents[2] / "docs" / "troubleshooting.md"


def test_the_manual_gives_the_figures_that_the_code_has():
    rows = [
        f"{yaml_reader.MAX_FILE_BYTES // 10**6} MB, and {yaml_builder.MAX_VALUES:,} values",
        f"nesting | {yaml_builder.MAX_DEPTH} levels",
        f"expand to | {yaml_builder.MAX_ALIASED_CHARS:,} characters",
        f"searchable text | {LONGEST_TEXT:,} characters",
        f"{shell.MAX_CHARS:,} characters, also once expanded; {shell.MAX_DEPTH} levels",
        f"A prompt | {LONGEST_QUERY:,} characters",
        f"`elf serve` | {MAX_LINE_BYTES >> 20} MB",
        f"{sandbox.MAX_CHARS:,} characters of output; {sandbox.SECONDS} seconds",
        f"seconds; {sandbox.MEMORY_BYTES >> 20} MB on Linux",
    ]
    manual = MANUAL.read_text(encoding="utf-8")
    assert [row for row in rows if row not in manual] == []


def test_heuristics_see_the_middle_of_a_long_prompt_or_output(project, engine):
    project.entry("heuristics/said.yaml", "text: Mind it.\nwhen: {keywords: osprey}")
    project.entry("heuristics/seen.yaml", "text: Mind that.\nwhen: {output: osprey}")
    text = f"{'filler ' * 50_000}osprey{' filler' * 50_000}"
    assert ids(engine.ask("prompt", text=text)) == ["heuristics/said"]
    result = engine.ask("after_tool", tool="bash", command="make", exit=0, output=text)
    assert ids(result) == ["heuristics/seen"]


def test_among_five_thousand_memories_a_block_keeps_its_budget_and_small_talk_gets_none(
    project, engine
):
    memory = "- {{id: m{0}, text: Error E{0:05} comes from the queue., paths: [queue.py]}}\n"
    project.entry("memories/all.yaml", "".join(map(memory.format, range(5000))))
    assert ids(engine.ask("prompt", text="what is error E04999?")) == ["memories/m4999"]
    assert 0 < len(engine.ask("after_tool", tool="read", paths=["queue.py"])["context"]) <= 6000
    for prompt in ("ok", "write me a poem about the sea"):
        assert engine.ask("prompt", text=prompt)["context"] == ""
