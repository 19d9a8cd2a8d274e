"""Report imported entries that differ from their sources, as problems for `elf check`."""

from elf.exchange.imported import LEDGER
from elf.model.errors import ElfError, Problem
from elf.workspace.project import Workspace


def drift_problems(workspace: Workspace) -> list[Problem]:
    ledger = workspace.entries / LEDGER
    if not ledger.is_file():
        return []
    from elf.exchange.importer import check_imports  # brings every format's reader

    try:
        report = check_imports(workspace)
    except ElfError as error:
        return [Problem(workspace.shown(ledger), 1, "unreadable", str(error))]
    problems = [
        Problem(
            file.file, 1, "import-drift", f"Entries follow this file, but {cause}.", "", "warning"
        )
        for file in report.files
        for cause in file.errors[:1]
    ]
    for drift in report.drift:
        code = "import-conflict" if drift.change == "conflict" else "import-drift"
        problems.append(
            Problem(drift.source, drift.line or 1, code, str(drift), drift.advice, "warning")
        )
    return problems
