"""Load the prompts and words that are common in any project, and so select no memory."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from elf.store.terms import terms


def everyday_prompts() -> list[str]:
    return list(_data()["prompts"])


@cache
def everyday_keys() -> frozenset[str]:
    return frozenset(term.key for term in terms(_data()["words"]))


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
