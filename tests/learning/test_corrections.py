"""Corrections in a user's own words. The cases are model-labelled."""

import pytest

from elf.learning.capture.corrections import find_correction, wording

CORRECTIONS = [
    ("no, use pnpm instead of npm", "npm", "pnpm"),
    ("No. Use uv, not pip.", "pip", "uv"),
    ("no use bun not npm", "npm", "bun"),
    ("Use rg instead of grep", "grep", "rg"),
    ("Don't use npm, use pnpm", "npm", "pnpm"),
    ("don’t use yarn. We use pnpm here.", "yarn", "pnpm"),
    ("Never use `pip install` — use `uv add` instead.", "pip install", "uv add"),
    ("stop using unittest, use pytest please", "unittest", "pytest"),
    ("We use pnpm here, not npm", "npm", "pnpm"),
    ("Actually, use python3 rather than python", "python", "python3"),
    ("Please always run make check instead of make test", "make test", "make check"),
    (
        "I told you to use docker compose instead of docker-compose!",
        "docker-compose",
        "docker compose",
    ),
    ("Instead of npm, use pnpm", "npm", "pnpm"),
    ("no, not npm, use pnpm", "npm", "pnpm"),
    ("No, it's `just build`, not `make`", "make", "just build"),
    ("nope, pnpm not npm", "npm", "pnpm"),
    ("That failed. You should use httpx instead of requests in this repo.", "requests", "httpx"),
    ("prefer pathlib over os.path", "os.path", "pathlib"),
    ("no, use pnpm instead of npm, and then run the tests", "npm", "pnpm"),
    ("Wrong: use Vitest instead of Jest for the unit tests. Can you redo it?", "Jest", "Vitest"),
    ("Always use the logger instead of print", "print", "the logger"),
    ("This project uses poetry, not pip", "pip", "poetry"),
    ("Don't use pip. Always use uv instead of pip", "pip", "uv"),
    ("we use just here, not make", "make", "just"),
]

ORDINARY = [
    "no",
    "No problem, go on",
    "no, that's fine",
    "No, I do not know",
    "no, not yet",
    "No, definitely not today",
    "No, probably not needed.",
    "no, tests not passing",
    "No, it's the second file, not the first",
    "Should I use pnpm instead of npm?",
    "use pnpm instead of npm?",
    "Why does the script use curl instead of wget",
    "I used to use npm instead of yarn",
    "Refactor the parser to use a stack instead of recursion",
    "no, use the blue one instead of the red one",
    "No, use a bigger font instead of bold text",
    "no, use 12px instead of 14px",
    "Use a map instead of a list",
    "no, use this instead of that",
    "Use npm instead of pnpm just this once",
    "For now, use sqlite instead of postgres",
    "Use the search box, it is not hard",
    "Run the tests, not sure they pass",
    "Run lint if tests do not pass",
    "Don't use too much memory",
    "The docs say:\n> Use pnpm instead of npm.",
    "It printed\n```\nUse pnpm instead of npm\n```",
    "It returns null instead of an empty list",
    "Explain when to use useMemo instead of useCallback",
    "Compare pnpm and npm, but do not change anything",
]


@pytest.mark.parametrize(("message", "original", "corrected"), CORRECTIONS)
def test_a_correction_is_found(message, original, corrected):
    assert find_correction(message) == (original, corrected)


@pytest.mark.parametrize("message", ORDINARY)
def test_an_ordinary_message_is_no_correction(message):
    assert find_correction(message) is None


@pytest.mark.parametrize(
    ("original", "corrected", "text"),
    [
        ("use npm", "Use `pnpm`.", "Use `pnpm` instead of `npm`."),
        ("pip install -e .", "uv sync", "Use `uv sync` instead of `pip install -e .`."),
        ("mocks", "use the Postgres fixture", "Use the Postgres fixture instead of `mocks`."),
        ("mock the database", "use a fixture", 'Not "mock the database", but "use a fixture".'),
        ("rebase", "Never rewrite main", 'Not "rebase", but "Never rewrite main".'),
    ],
)
def test_a_correction_reads_as_a_sentence(original, corrected, text):
    assert wording(original, corrected) == text


def test_a_repeated_correction_is_counted(agent):
    agent.says("no, use pnpm instead of npm")
    agent.says("Don't use NPM, use pnpm")
    assert [(each.text, each.count) for each in agent.learned()] == [
        ("Use `pnpm` instead of `npm`.", 2)
    ]


def test_a_later_correction_replaces_one_that_it_reverses(agent):
    agent.says("No, use httpx instead of requests")
    agent.says("No, use requests instead of httpx")
    assert [each.text for each in agent.learned()] == ["Use `requests` instead of `httpx`."]


def test_a_subagents_prompt_private_text_and_elfs_own_words_correct_nothing(agent):
    agent.says("no, use pnpm instead of npm", parent="s0")
    agent.says("no, use pnpm instead of npm", source="system")
    agent.says("<private>no, use pnpm instead of npm</private>")
    agent.says("no, use <private>pnpm</private> instead of npm")
    agent.says("Go on.\n<elf-context>\nUse `pnpm` instead of `npm`.\n</elf-context>")
    assert agent.learned() == []
