"""Find the workflows, commands and fixes that recur in the observations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from elf.learning.fixes import programs
from elf.learning.fixes.steps import main_steps
from elf.model.events import EDITING_TOOLS
from elf.model.learnings import Observation
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.observations import Observations
from elf.store.upkeep import Upkeep
from elf.workspace.project import Workspace

_CONSIDERED = 20_000  # of each project's tool calls, the latest
_LONGEST_WORKFLOW = 6
_SHOWN = 10
_SHOWN_CHARS = 400
_STABLE_WORD = r"--?[a-z][\w-]*|[a-z][a-z:_-]*"

Steps = tuple[str, ...]


@dataclass(frozen=True)
class Workflow:
    steps: Steps
    count: int
    sessions: int
    projects: int


@dataclass(frozen=True)
class Repeated:
    text: str
    count: int


@dataclass(frozen=True)
class Extract:
    projects: int
    sessions: int
    workflows: list[Workflow]
    commands: list[Repeated]
    files: list[Repeated]  # the most often changed
    fixes: list[Repeated]
    corrections: list[Repeated]


def extract(workspace: Workspace, journal: Journal, *, all_projects: bool = False) -> Extract:
    others = Upkeep(journal).other_projects(workspace.key) if all_projects else []
    projects = [workspace.key, *others]
    sessions: dict[tuple[str, str], list[Observation]] = defaultdict(list)
    for project in projects:
        for call in Observations(journal, project).latest(_CONSIDERED, types=["tool_call_end"]):
            if call.success:
                sessions[project, call.session].append(call)
    runs = {session: list(_actions(calls)) for session, calls in sessions.items()}
    edits = (call for calls in sessions.values() for call in calls if call.tool in EDITING_TOOLS)
    return Extract(
        projects=len(projects),
        sessions=len(sessions),
        workflows=_workflows(runs),
        commands=_repeated(Counter(action for run in runs.values() for action in run)),
        files=_repeated(Counter(path for edit in edits for path in edit.paths)),
        fixes=_learned(journal, projects, "success"),
        corrections=_learned(journal, projects, "correction"),
    )


def _actions(calls: Iterable[Observation]) -> Iterator[str]:
    """Yield the commands that changed something, without the arguments that vary between calls."""
    for call in calls:
        for step in main_steps(call.text) if call.tool == "bash" else ():
            if not step.starts_with(*programs.READ_ONLY, *programs.PREPARING):
                program, *rest = step.words[-len(step.core) :]
                runner = [word for word in step.words[: -len(step.core)] if "=" not in word]
                yield " ".join([*runner, program, *_stable(step.program, rest)])


def _stable(program: str, arguments: Sequence[str]) -> list[str]:
    is_interpreter = programs.FAMILIES.get(program) in ("python", "node")
    if is_interpreter and arguments and not arguments[0].startswith("-"):
        return [arguments[0], *_stable("", arguments[1:])]  # the script
    words = list(takewhile(lambda word: re.fullmatch(_STABLE_WORD, word), arguments[:4]))
    first_flag = next((n for n, word in enumerate(words) if word.startswith("-")), len(words))
    return words[: first_flag + 1]


def _workflows(runs: dict[tuple[str, str], list[str]]) -> list[Workflow]:
    places: dict[Steps, list[tuple[str, str]]] = defaultdict(list)
    for session, actions in runs.items():
        run = [action for action, _ in groupby(actions)]
        for length in range(2, _LONGEST_WORKFLOW + 1):
            for start in range(len(run) - length + 1):
                if len(set(steps := tuple(run[start : start + length]))) == length:
                    places[steps].append(session)
    found = [
        Workflow(steps, len(at), len(set(at)), len({project for project, _ in at}))
        for steps, at in places.items()
        if len(at) >= 3 or len(set(at)) >= 2
    ]
    chosen: list[Workflow] = []
    for workflow in sorted(found, key=lambda each: -each.count * (len(each.steps) - 1)):
        # A part of a workflow, or the same loop entered elsewhere, is no news.
        if len(chosen) < _SHOWN and not any(set(workflow.steps) <= set(c.steps) for c in chosen):
            chosen.append(workflow)
    return chosen


def _learned(journal: Journal, projects: Iterable[str], kind: str) -> list[Repeated]:
    counts: Counter[str] = Counter()
    for project in projects:
        for learning in Learnings(journal, project).recent([kind], 500):
            if not (learning.entry or learning.is_discredited):
                counts[learning.text] += learning.count
    return _repeated(counts, at_least=1)


def _repeated(counts: Counter[str], at_least: int = 2) -> list[Repeated]:
    most = counts.most_common(_SHOWN)
    return [Repeated(text[:_SHOWN_CHARS], count) for text, count in most if count >= at_least]
