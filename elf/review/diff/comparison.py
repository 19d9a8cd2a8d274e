"""`elf diff`: what a change to the entries and settings makes the agent do differently."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from elf.git.branches import default_branch
from elf.git.ignore_rules import ignore_rules
from elf.git.process import without_credentials
from elf.git.repository import commit_id, merge_base
from elf.git.trees import Blob
from elf.git.worktree import linked_entries
from elf.git.worktree import uncommitted as uncommitted_entries
from elf.hosts.table import team_configs, wirings
from elf.hosts.wiring import Files
from elf.model.errors import ElfError, UsageError
from elf.policy.budget import rules_size
from elf.review.diff.behaviour import example_calls, outcomes, recorded_calls
from elf.review.diff.guards import weakenings
from elf.review.diff.report import (
    DiffReport,
    EntryChange,
    PromptSize,
    Replay,
    SettingChange,
    Weakening,
)
from elf.review.diff.sides import Side, committed_files, entry_name, read_sides, with_changes
from elf.review.diff.stale import stale_by_commits, stale_by_deletions
from elf.review.packages import projects_to_compare
from elf.syntax.yaml.writer import to_data
from elf.workspace.config_files import PROJECT_CONFIGS
from elf.workspace.project import Workspace

DEEPEN = "In a shallow clone, run `git fetch --unshallow`; in GitHub Actions, set `fetch-depth: 0`."


def diff(
    workspace: Workspace, base: str | None = None, *, committed: bool = False, replay: bool = False
) -> DiffReport:
    """Compare `base` with HEAD. Unless `committed`, the work tree gets a report of its own."""
    head = commit_id(workspace.require_top(), "HEAD")
    start = _start(workspace, base, head)
    before, after = committed_files(workspace, start), committed_files(workspace, head)
    report = compare(workspace, before, after, replay=replay)
    elsewhere = _weakened_elsewhere(workspace, start, head) if start and head else ()
    return replace(
        report,
        weakened=[*report.weakened, *elsewhere],
        base=start,
        head=head,
        stale=stale_by_commits(workspace, start, head, after) if start and head else [],
        uncommitted=None if committed else _uncommitted(workspace, head, after, replay=replay),
    )


def compare(
    workspace: Workspace, before: Files, after: Files, *, replay: bool = False
) -> DiffReport:
    old, new = read_sides(workspace, before, after)
    books = old.rulebook, new.rulebook
    tried = outcomes(*books, workspace.root, dict.fromkeys(example_calls(*books)))
    replayed = None
    if replay:
        calls = recorded_calls(workspace)
        replayed = Replay(len(calls), outcomes(*books, workspace.root, calls))
    known = {(problem.file, problem.code, problem.message) for problem in old.rulebook.problems}
    changed = {path for path, _ in before.items() ^ after.items() if not entry_name(path)}
    return DiffReport(
        weakened=[*_follow_weakenings(workspace, old, new), *weakenings(old, new, tried)],
        outcomes=tried,
        entries=list(_entry_changes(old, new)),
        settings=list(_setting_changes(old, new)),
        files=sorted(changed.difference(PROJECT_CONFIGS, team_configs())),
        problems=[p for p in new.rulebook.problems if (p.file, p.code, p.message) not in known],
        prompt=PromptSize(_prompt_size(old), _prompt_size(new), new.rulebook.settings.max_chars),
        replay=replayed,
        notes=[
            f"The source {name} has not been fetched, so it is left out: run `elf sync`."
            for name in sorted(old.unread_sources | new.unread_sources)
        ],
    )


def _start(workspace: Workspace, base: str | None, head: str | None) -> str | None:
    """Return the merge base, so that what `base` has gained since is not taken for a removal."""
    top = workspace.require_top()
    if base is not None:
        if (commit := commit_id(top, base)) is None:
            raise UsageError(f"This clone has no commit or branch `{base}`. {DEEPEN}")
        return merge_base(top, "HEAD", commit) or commit
    if head is None:
        return None
    if (default := default_branch(top)) is None:
        raise ElfError(
            f"This clone has no default branch, so name a base: `elf diff BASE`. {DEEPEN}"
        )
    if (shared := merge_base(top, "HEAD", default.ref)) is None:
        raise ElfError(f"HEAD shares no commit with {default}. {DEEPEN}")
    return shared


def _weakened_elsewhere(workspace: Workspace, start: str, head: str) -> Iterator[Weakening]:
    """Yield the weakenings in a monorepo's projects above and below this one."""
    for base in projects_to_compare(workspace, start, head):
        other = workspace.at(base)
        if (before := committed_files(other, start)) != (after := committed_files(other, head)):
            for each in compare(other, before, after).weakened:
                yield replace(each, id=f"{base}/{each.id}")


def _uncommitted(
    workspace: Workspace, head: str | None, at_head: Files, *, replay: bool
) -> DiffReport | None:
    """Report on the work tree apart from the commits, so neither cancels the other's weakening."""
    edits = work_tree_edits(workspace, at_head)
    files = with_changes(at_head, edits)
    stale = stale_by_deletions(workspace, head, files) if head else []
    if not (edits or stale):
        return None
    return replace(compare(workspace, at_head, files, replay=replay), base=head, stale=stale)


def work_tree_edits(workspace: Workspace, at_head: Files) -> dict[str, Blob | None]:
    edits: dict[str, Blob | None] = {}
    linked = linked_entries(workspace, at_head)
    for name in (*uncommitted_entries(workspace), *linked, *team_configs()):
        path, old = workspace.root / name, at_head.get(name)
        data = path.read_bytes() if path.is_file() and not workspace.leads_outside(path) else None
        if data is None:
            if old:
                edits[name] = None
        elif not (old and old.has_text(data)):
            edits[name] = Blob.of(data)
    new = [workspace.root / name for name in edits if name not in at_head]
    ignored = set(map(workspace.shown, ignore_rules(workspace.require_top(), new)))
    return {name: blob for name, blob in edits.items() if name not in ignored}


def _follow_weakenings(workspace: Workspace, old: Side, new: Side) -> Iterator[Weakening]:
    """Report a `follow` that leaves the default branch, the only one that has been reviewed."""
    was, now = old.rulebook.settings.follow, new.rulebook.settings.follow
    default = default_branch(workspace.require_top())
    name = (now or "").removeprefix("refs/").removeprefix("remotes/")
    # The remote may have any name: a fork calls it upstream.
    if was != now and not (default and default.name in (name, name.partition("/")[2])):
        reason = (
            "an unreviewed branch can remove guards" if now else "upstream's guards are dropped"
        )
        yield Weakening("follow", reason)


def _entry_changes(old: Side, new: Side) -> Iterator[EntryChange]:
    before, after = ({entry.id: entry for entry in side.rulebook.on_file} for side in (old, new))
    for id, entry in sorted((before | after).items()):
        was, now = (to_data(side[id].body) if id in side else None for side in (before, after))
        if was != now and entry.origin not in old.unread_sources | new.unread_sources:
            yield EntryChange(
                id=id,
                kind=entry.kind,
                change="added" if was is None else "removed" if now is None else "changed",
                before=was,
                after=now,
            )


def _setting_changes(old: Side, new: Side) -> Iterator[SettingChange]:
    before, after = _settings(old), _settings(new)
    for name in before | after:
        if before.get(name) != after.get(name):
            yield SettingChange(name, before.get(name), after.get(name))


def _settings(side: Side) -> dict[str, Any]:
    settings = asdict(side.rulebook.settings)
    for source in settings.pop("sources"):
        source["url"] = without_credentials(source["url"])
        name = source.pop("name")
        settings |= {f"sources.{name}.{key}": value for key, value in source.items()}
    for wiring in wirings().values():
        settings |= wiring.options(side.files)
    return settings


def _prompt_size(side: Side) -> int:
    return rules_size(side.rulebook.rules) if side.rulebook.settings.system else 0
