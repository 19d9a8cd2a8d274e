"""What would be lost in PowerShell and cmd. The commands are judged, and never run."""

import pytest

pytestmark = pytest.mark.slow


def test_a_delete_is_looked_into_only_when_its_paths_are_spelt_out(session):
    session.prompt()
    session.write("scratch/try.py")
    session.project.write("src/.Draft", "the person's\n")
    verdicts = {
        ("pwsh", r"Remove-Item .\scratch -Recurse"): "saved",
        ("cmd.exe", r"rd /s /q .\scratch"): "saved",
        ("pwsh", "git reset --hard"): "free",
        ("pwsh", r"rm -r .\src"): "block",
        ("pwsh", r"rm -r scratch, src"): "block",
        ("pwsh", r"rm -r '.\src\*'"): "block",
        ("pwsh", r"cd missing; rm -r src"): "block",
        ("pwsh", r"Move-Item src scratch; rm -r scratch"): "block",
        ("pwsh", r"gci -r -Filter *draft | rm"): "block",
        ("pwsh", r"git clean -f src\.Draft"): "block",
        ("cmd", r"del /s /q .draft"): "block",
        ("bash", r"pwsh -c 'rm -r src/*'"): "block",
    }
    assert {case: session.verdict(case[1], shell=case[0]) for case in verdicts} == verdicts
