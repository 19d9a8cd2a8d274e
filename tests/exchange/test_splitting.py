"""Pieces make sense alone, fit one item, and lose nothing."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elf.exchange.markdown.blocks import numbered
from elf.exchange.markdown.parts import split
from elf.exchange.markdown.sections import sections_of
from elf.exchange.report import FileReport


def sections(text):
    lines = numbered(text.split("\n"))
    return [section.text for section in sections_of(lines, FileReport("f", total=len(lines)))]


def test_a_section_keeps_the_headings_and_the_lead_in_above_it():
    text = "# Rules\n## Git\nNever do these:\n### On main\n- rebase\n### On tags\n- move them"

    assert sections(text) == [
        "# Rules\n\n## Git\nNever do these:\n\n### On main\n- rebase",
        "# Rules\n\n## Git\nNever do these:\n\n### On tags\n- move them",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "## Errors\n\nWrap them.\n\n### Bad\n\n`return err`\n\n### ✅ Good\n\n`return wrap(err)`",
        "## Errors\n\nWrap them.\n\n## Examples\n\nSee below.",
        "## Release\n\n### Step 1: tag\n\nTag it.\n\n### Step 2: push\n\nPush it.",
        "## Commands\n\n### Build\n\n```\nmake\n```",
        "# Always use tabs here",
        "See [the guide][g].\n\n[g]: docs/guide.md",
        "A sentence above a ruler.\n---\nAnother.",
    ],
)
def test_examples_steps_and_odd_text_stay_together(text):
    assert sections(text) == [text]


def test_a_heading_that_only_begins_like_a_label_is_its_own_section():
    assert len(sections("## Style\nUse tabs.\n## Before committing\nRun the tests.")) == 2


def test_every_part_of_a_long_list_repeats_its_lead_in():
    items = [f"- delete bucket number {n} by hand" for n in range(40)]

    parts = split("## Storage\n\nBuckets are shared.\n\n**Never:**\n" + "\n".join(items), 300)

    assert [line for part in parts for line in part.split("\n") if line[:1] == "-"] == items
    for part in parts[1:]:
        assert part.startswith("## Storage\n\n**Never:**\n- delete")


def test_a_nested_list_repeats_its_parent_item():
    parts = split("- Avoid:\n" + "".join(f"  - the old helper {n}\n" for n in range(40)), 200)

    assert len(parts) > 2
    assert all(part.startswith("- Avoid:\n  - the old") for part in parts)


def test_a_long_table_repeats_its_header():
    head = "| Old | New |\n|---|---|\n"

    parts = split(head + "".join(f"| old{n} | new{n} |\n" for n in range(60)), 200)

    assert all(part.startswith(head + "| old") for part in parts)


def test_long_code_is_fenced_in_every_part_under_its_rule():
    code = "".join(f"call({n})\n" for n in range(100))

    parts = split(f"Never write this:\n\n````python\n{code}````", 200)

    for part in parts:
        assert re.fullmatch(r"Never write this:\n\n````python\n(call\(\d+\)\n)+````", part)


def test_an_example_that_fits_with_its_rule_is_not_parted_from_it():
    rule = "Wrap errors.\n\nGood:\n\n```go\nreturn wrap(err)\n```"

    assert split("Filler. " * 22 + f"\n\n{rule}", 200)[-1] == rule


SHAPES = (
    *("# {}", "## {}", "### Example {}", "{}:", "- {}", "  - {}", "1. {}", "> {}", "    {}"),
    *("```", "~~~~", "", "", "| {} | a |", "|---|---|", "---", "{} " + "long words. " * 30),
    "{} " + "語" * 300,
)


@given(st.lists(st.sampled_from(SHAPES), max_size=40), st.integers(120, 400))
def test_no_word_is_lost_and_no_part_is_too_long(shapes, limit):
    words = [f"w{n}w" for n in range(len(shapes))]
    text = "\n".join(shape.format(word) for shape, word in zip(shapes, words, strict=True))

    for section in sections(text):
        parts = split(section, limit)
        assert max(map(len, parts)) <= limit
        assert all(word in "".join(parts) for word in words if word in section)
    kept = "".join(sections(text))
    for shape, word in zip(shapes, words, strict=True):
        assert word in kept or not shape.startswith(("- {", "  - ", "1. ", "> ", "    "))


@pytest.mark.parametrize(
    "code",
    [
        "# Fetch the user\nuser = load(id)",
        "def f():\n  # Nothing to do\n  pass",
        "# Install them\nnpm install\n\n# Start it\nnpm run dev",
        "# TODO remove after the port\n# close_pool()",
        "kind: Service\n---\nkind: Pod",
    ],
)
def test_comments_in_unfenced_code_are_no_headings(code):
    text = f"# API\n\n## Handlers\n\nLike so:\n\n{code}\n\n## Errors\n\nRaise them."

    assert sections(text) == [
        text.partition("\n\n## Errors")[0],
        "# API\n\n## Errors\n\nRaise them.",
    ]
