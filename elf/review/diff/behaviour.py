"""Run the same calls through both sides' guards and rewrites. Nothing is ever executed."""

import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from elf.model.entries import BUILTIN, Body, Entry, Example, Guard, Rewrite
from elf.model.fields import yaml_key
from elf.model.rulebook import Rulebook
from elf.policy import scenarios
from elf.policy.conditions import conditions_of
from elf.policy.examples import trials
from elf.policy.policy import Policy
from elf.review.diff.report import ChangedCall, ChangedCalls, Verdict
from elf.store.observations import Observations
from elf.store.opening import read_journal
from elf.workspace.project import Workspace

_MAX_REPLAYED = 5000


def example_calls(before: Rulebook, after: Rulebook) -> list[Example]:
    """Return both sides' examples, with samples made up for entries that changed."""
    old, new = _enforced(before), _enforced(after)
    examples: list[Example] = []
    for key, entry in (old | new).items():
        has_changed = (key in old) != (key in new)
        if has_changed or entry.origin != BUILTIN:
            examples += _examples(entry)
        if has_changed or isinstance(entry.body, Rewrite):
            examples += _samples(entry.body)
    return list(dict.fromkeys(examples))


def recorded_calls(workspace: Workspace) -> dict[Example, int]:
    """Return the latest distinct commands in the journal, with how often each was run."""
    if not workspace.home.journal.exists():
        return {}
    with read_journal(workspace) as journal:
        recorded = Observations(journal, workspace.key).commands(_MAX_REPLAYED)
    return {Example(command=text, directory=cwd): times for text, cwd, times in recorded}


def outcomes(
    before: Rulebook, after: Rulebook, root: Path, calls: Mapping[Example, int | None]
) -> ChangedCalls:
    """Return the calls that the two sides treat differently. `calls` has their counts, if any."""
    found, policies = ChangedCalls(), (Policy(before, root), Policy(after, root))
    for call, times in calls.items():
        was, now = (_verdict(policy, call) for policy in policies)
        outcome = ChangedCall(subject=_subject(call), before=was, after=now, times=times)
        if was.decision != now.decision:
            if now.decision == "block":
                found.newly_blocked.append(outcome)
            elif was.decision == "block":
                found.newly_allowed.append(outcome)
            else:
                found.warned.append(outcome)
        is_stopped = any(side.decision == "block" and side.guards for side in (was, now))
        if (was.becomes, was.mode) != (now.becomes, now.mode) and not is_stopped:
            found.rewritten.append(outcome)
    return found


def _enforced(book: Rulebook) -> dict[tuple[str, Body], Entry[Body]]:
    entries: list[Entry[Body]] = [*book.guards, *book.rewrites]
    return {(entry.id, entry.body): entry for entry in entries}


def _examples(entry: Entry[Body]) -> list[Example]:
    if isinstance(entry.body, Rewrite):
        return [Example(command=e.command, directory=e.directory) for e in entry.body.examples]
    return [trial.example for trial in trials(entry)]


def _samples(body: Body) -> Iterator[Example]:
    """Make up calls for an entry without examples, so that a reviewer sees what it does."""
    if isinstance(body, Guard) and not (body.examples and body.examples.match):
        for when in body.when:
            samples: list[Example] = []
            for condition in conditions_of(when):
                samples = condition.samples(when, samples)
            yield from samples
    elif isinstance(body, Rewrite) and not body.examples:
        for words in body.from_:
            command = f"{words} NAME" if body.operands == "required" else words
            if body.target == "commit-message":
                command = shlex.join(["git", "commit", "-m", words])
            yield Example(command=command, directory=next(iter(body.directory), ""))


def _verdict(policy: Policy, call: Example) -> Verdict:
    decision = scenarios.decide(policy, call)
    rewritten = decision.rewritten
    findings = (each for each in decision.findings if each.action is decision.action)
    return Verdict(
        decision=decision.action or "allow",
        guards=tuple(dict.fromkeys(finding.entry.id for finding in findings)),
        rewrites=tuple(entry.id for entry in rewritten.entries) if rewritten else (),
        becomes=rewritten.command if rewritten else None,
        mode=rewritten.mode if rewritten else None,
    )


def _subject(example: Example) -> str:
    """Describe an example in one line: its call, and then its circumstances as a comment."""
    call = scenarios.tool_call(example)
    subject = call.command or " ".join([call.tool, *call.paths])
    steps = (f"{yaml_key(k)} {v}" for step in example.history for k, v in vars(step).items() if v)
    circumstances = {
        "in": "" if example.directory == "." else example.directory,
        "from": example.old and repr(example.old),
        "to": example.new and repr(example.new),
        "with": example.input and json.dumps(example.input, ensure_ascii=False),
        "on branch": example.branch,
        "by": example.agent,
        "on": example.os,
        "after": ", ".join(steps),
    }
    comment = " ".join(f"{word} {value}" for word, value in circumstances.items() if value)
    subject = "finish" if scenarios.is_finish(example) else subject
    return f"{subject}  # {comment}" if comment else subject
