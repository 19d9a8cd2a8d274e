"""A result that another rewrite would change again is reported, since rewrites do not chain."""

import pytest

from elf.review.check.rewrites import rewrite_faults
from tests.policy.support import entries, pack

MESSAGE = "target: commit-message"


def faults(*mappings):
    rewrites = [
        entry
        for index, mapping in enumerate(mappings)
        for entry in entries(f"rewrites/r{index}", f"{{{mapping}}}")
    ]
    return [(entry.id, fault.code, fault.severity) for entry, fault in rewrite_faults(rewrites)]


@pytest.mark.parametrize(
    "mappings",
    [
        ("from: a, to: b", "from: b, to: c"),
        ("from: a, to: b run", "from: b, to: c"),
        ("from: yarn, to: npm", "from: npm install, to: bun add"),
        (f"from: a, to: B, {MESSAGE}", f"from: b, to: c, {MESSAGE}"),
    ],
)
def test_a_result_that_would_change_again_is_a_warning(mappings):
    assert faults(*mappings) == [("rewrites/r0", "rewrite-chain", "warning")]


@pytest.mark.parametrize(
    "mappings",
    [
        ("from: a, to: b, directory: web", "from: b, to: c, directory: api"),
        ("from: dir, to: ls -la", "from: ls, to: ls -la"),
        ("from: a, to: b", f"from: b, to: c, {MESSAGE}"),
        (f"from: a, to: b list, {MESSAGE}", f"from: b, to: c, {MESSAGE}"),
    ],
)
def test_a_result_that_stays_is_not(mappings):
    assert faults(*mappings) == []


@pytest.mark.parametrize("name", ["bun", "pnpm"])
def test_the_packs_do_not_chain(name):
    assert list(rewrite_faults([*pack(name), *pack("uv")])) == []
