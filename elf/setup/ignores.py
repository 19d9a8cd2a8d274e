"""Find ignore rules that keep ELF's files from the team while they work for their author."""

from collections.abc import Iterator
from pathlib import Path

from elf.git.ignore_rules import IgnoreRule, ignore_rules
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.table import wirings
from elf.model.entries import Kind
from elf.workspace.project import Workspace
from elf.workspace.stamps import walk


def ignored_files(workspace: Workspace, host_files: list[Path]) -> Iterator[Diagnosis]:
    """Warn of each line that ignores an entry, present or future, or one of `host_files`."""
    if workspace.checkout is None:
        return
    folders = tuple(kind.folder for kind in Kind)
    names = [f"{folder}/any.yaml" for folder in folders]
    names += [name for name, _ in walk(workspace.entries, folders) if not name.endswith("/")]
    shims = [workspace.root / wiring.shim for wiring in wirings().values() if wiring.shim]
    paths = [*(workspace.entries / name for name in (*names, "config.yaml")), *shims, *host_files]
    by_rule: dict[IgnoreRule, set[Path]] = {}
    for path, rule in ignore_rules(workspace.checkout.root, paths).items():
        by_rule.setdefault(rule, set()).add(path if path in host_files else workspace.entries)
    for rule, hidden in by_rule.items():
        what = " and ".join(
            workspace.shown(path) if path in host_files else f"files in {workspace.shown(path)}"
            for path in sorted(hidden)
        )
        yield Diagnosis(
            "ignored",
            "warning",
            f"`{rule.pattern}` in {workspace.shown(rule.file)}:{rule.line} makes git ignore "
            f"{what}, so your team will not get them.",
            _remedy(workspace, workspace.checkout.root, rule.file, sorted(hidden)),
        )


def _remedy(workspace: Workspace, top: Path, file: Path, hidden: list[Path]) -> str:
    if file.is_relative_to(workspace.entries):
        return "Remove that line."
    if file.name != ".gitignore" or not file.is_relative_to(top):
        file = top / ".gitignore"  # it overrides the person's own lists
    lines: list[str] = []
    for path in hidden:
        name = path.relative_to(file.parent)
        # Git does not look inside an ignored folder, so each one on the way is named.
        lines += [f"!{folder.as_posix()}/" for folder in reversed(name.parents[:-1])]
        endings = ("/", "/**") if path == workspace.entries else ("",)
        lines += [f"!{name.as_posix()}{ending}" for ending in endings]
    listed = "".join(f"\n  {line}" for line in dict.fromkeys(lines))
    return f"Add these lines at the end of {workspace.shown(file)}:{listed}"
