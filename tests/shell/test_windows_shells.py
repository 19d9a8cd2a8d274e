"""Guards in PowerShell and cmd. The commands here are data: they are analysed, and never run."""

import base64
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elf.hosts.shells import default_shell
from elf.shell.analysis import analyse
from elf.shell.limits import TooComplexError
from elf.shell.touched import read_by, written_by
from tests.policy.support import bash, builtin_guards, policy

ENCODED = base64.b64encode("git reset --hard".encode("utf-16-le")).decode()

BLOCKED = {
    "powershell": r"""
        rm -r .\src
        rm -rf src
        rm -r -i src dist
        Remove-Item -Recurse -Force src
        remove-item src -rec -fo
        ri -R 'C:\Users\me\Documents'
        del -Recurse:$true -Path:src
        rmdir –Recurse src
        rd /s /q src
        Remove-Item -LiteralPath "src" -Recurse -Confirm:$false -WhatIf:$false
        Remove-Item dist, src -Recurse
        Remove-Item -Recurse @('dist', 'src')
        Remove-Item -Recurse dist\..\src
        Remove-Item -Recurse ~\Documents
        Remove-Item -Recurse "$env:USERPROFILE\notes"
        Remove-Item -Recurse $temp
        Remove-Item -Recurse HKCU:\Software\build
        Remove-Item -Recurse (Get-Item dist).Parent
        Remove-Item @options
        Remove-Item * -Recurse -Include *.py
        Microsoft.PowerShell.Management\Remove-Item -Recurse src
        $p = 'dist'; $P = 'src'; rm -r $p
        $p = 'dist'; $p += '\..'; rm -r $p
        $p = 'src', 'dist'; rm -r $p
        'src' | Remove-Item -Recurse
        Get-ChildItem -Recurse -Filter *.md | Remove-Item
        gci | ? { $_.Length -gt 0 } | % { rm -r $_.FullName }
        gci dist -Name | rm -r
        foreach ($d in 'src', 'dist')⏎{ rm -r $d }
        if (Test-Path src) { Remove-Item src -Recurse }
        if ($a) { ls } git reset --hard
        try { ls } catch { git reset --hard }
        cd $env:TEMP; Set-Location C:\work | Out-Null; rm -r notes
        Write-Host "C:\dir\"; git reset --hard; echo "x"
        Write-Host "$(git reset --hard)"
        git reset `⏎  --hard
        git fetch &&⏎git reset --hard 2>$null
        $null = git clean -fdx
        & 'C:\Program Files\Git\cmd\git.exe' reset --hard
        GIT.EXE reset --hard
        iex 'git reset --hard'
        cmd /c rd /s /q .\src
        cmd /c "cd api & del /s /q *.py"
        bash -c 'for d in src; do rm -rf $d; done'
        git submodule foreach 'if true; then git clean -fdx; fi'
        iex 'Remove-Item src -Rec'
        wsl rm -rf src
        'DROP TABLE users' | psql
        git reset --hard 'unclosed
    """,
    "cmd": r"""
        rd /s /q src
        RMDIR /Q /S "my sources"
        rd/s/q src
        rd src /s
        del /s /q *.py
        del /f /s /q src\*
        erase /S dist,src
        if exist src rd /s /q src
        if not "%A%"=="b" (echo a) else (rd /s /q src)
        for /d %d in (*) do @rd /s /q "%d"
        rd /s /q %TARGET%
        rd /s /q %USERPROFILE%\notes
        echo it's & git reset --hard & echo it's
        cd /d %TEMP% && cd /d C:\work && rd /s /q notes
        call git re^set --hard >nul 2>&1
        powershell -c "rm -r src"
    """,
    "bash": rf"""
        pwsh -c 'Remove-Item -Recurse .\src'
        powershell.exe -NoProfile -ExecutionPolicy Bypass -Command "git reset --hard"
        PowerShell Remove-Item src -Recurse
        pwsh -wd /srv/data -c 'rm -r tmp'
        pwsh -enc {ENCODED}
        echo 'rm -r src' | pwsh -Command -
        cmd //c rd /s /q src
        cmd.exe /d /s /c "git reset --hard"
        Remove-Item -Recurse src
    """,
}
ALLOWED = {
    "powershell": r"""
        rm -r .\node_modules
        rm -rf node_modules
        Remove-Item -Recurse -Force .\node_modules\, .\dist -ErrorAction SilentlyContinue
        Remove-Item -Path web\.next -Recurse -ea 0 2>$null
        Remove-Item dist\* -Recurse -Exclude .gitkeep, README.md
        Remove-Item -Force notes.txt
        Remove-Item Env:\DEBUG
        Remove-Item src -Recurse -WhatIf
        Remove-Item src -Recurse:$false
        Remove-Item * -Recurse -Include *.pyc
        Remove-Item -Recurse "$env:TEMP\elf-example"
        Remove-Item -Recurse "$PWD\dist"
        $Out = Join-Path $env:TEMP 'x'; rm -r $out
        cd $env:TEMP; rm -r notes
        if (Test-Path dist) { Remove-Item dist -Recurse -Force }
        foreach ($d in @('build', 'dist')) { rm -r $d }
        Get-ChildItem -Recurse -Directory -Filter __pycache__ | Remove-Item -Recurse -Force
        gci . -r -Include bin\Debug,obj | ForEach-Object { rm -r $_.FullName }
        Get-ChildItem *.pyc -Recurse | Where-Object { $_.Length } | Remove-Item
        Get-ChildItem -Recurse src | Select-String 'rm -r src'
        git commit -m 'Don''t; git reset --hard'
        git commit -m "Say `"a`"; git reset --hard"
        git commit -m @'⏎Don't⏎git reset --hard⏎'@
        git commit -m @"⏎Say "a"⏎git reset --hard⏎"@
        ls # ; git reset --hard
        <#⏎git reset --hard⏎#> ls
        $text = 'git reset --hard'
        cmd /c rmdir /s /q node_modules
    """,
    "cmd": r"""
        rd /s /q .\node_modules
        if exist dist rmdir /s /q dist
        rd src
        del /q notes.txt
        del /s /q *.pyc
        del /s /q build\*
        rd /s /q "%TEMP%\elf example" 2>nul
        echo a ^& git reset --hard
        echo "a & git reset --hard"
        rem git reset --hard
    """,
    "bash": r"""
        pwsh -NoProfile -c 'rm -r .\node_modules'
        pwsh -File clean.ps1 git reset --hard
        cmd /c 'rd /s /q web\dist'
        rmdir src
    """,
}


def cases(table):
    return [
        (shell, line.strip().replace("⏎", "\n"))
        for shell, lines in table.items()
        for line in lines.strip().splitlines()
    ]


@pytest.fixture(scope="module")
def guards():
    return policy(builtin_guards(), root=Path("/srv/shop"))


@pytest.mark.parametrize(("shell", "line"), cases(BLOCKED))
def test_a_destructive_command_is_blocked(guards, shell, line):
    assert guards.decide(bash(line, shell=shell)).blocked


@pytest.mark.parametrize(("shell", "line"), cases(ALLOWED))
def test_an_ordinary_command_passes(guards, shell, line):
    assert guards.decide(bash(line, shell=shell)).findings == ()
    assert not any(command.is_doubtful for command in analyse(line, "/p", "/p", shell))


@pytest.mark.parametrize(
    ("shell", "line", "written", "read"),
    [
        ("powershell", r"gc -Tail 5 api\.env", [], ["api/.env"]),
        ("powershell", r"Set-Content -Value x -Path gen\a.py", ["gen/a.py"], []),
        ("powershell", r"'x' | Out-File gen\a.py -Encoding utf8", ["gen/a.py"], []),
        ("powershell", r"ls *>> gen\log", ["/p/gen/log"], []),
        ("powershell", "copy -Destination b a", ["b", "b/a"], ["a"]),
        ("cmd", r"type api\.env > gen\a", ["/p/gen/a"], ["api/.env"]),
    ],
)
def test_path_guards_see_the_files(shell, line, written, read):
    command = analyse(line, "/p", "/p", shell)[-1]
    assert (written_by(command), read_by(command)) == (written, read)


def test_a_guard_may_name_the_cmdlet_or_its_equivalent():
    commands = analyse("del a", "/p", "/p", "powershell")
    assert [command.program for command in commands] == ["Remove-Item", "rm"]


@pytest.mark.parametrize(
    ("platform", "variable", "expected"),
    [
        ("win32", "", "powershell"),
        ("win32", r"C:\Program Files\Git\usr\bin\bash.exe", "bash"),
        ("linux", "/usr/bin/pwsh", "powershell"),
        ("linux", "", "bash"),
    ],
)
def test_the_shell_of_a_host_that_names_none(monkeypatch, platform, variable, expected):
    monkeypatch.setenv("SHELL", variable)
    monkeypatch.setattr(sys, "platform", platform)
    assert default_shell() == expected


PIECES = [
    *"'\"`^$@%(){}|&;,<>#= \n\\",
    *("rm -r ", "rd /s ", "$a", "$a=", "if ", "foreach($a in ", "% {", "gci ", "-Path ", "cd "),
    *("pwsh -c ", "cmd /c ", "Join-Path ", "iex ", '@"\n', "@'\n", "else ", "copy "),
]


@pytest.mark.parametrize("shell", ["powershell", "cmd"])
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_command_before_any_text_is_seen(shell, text):
    commands = analyse(f"git reset --hard\n{text}", "/p", "/p", shell)
    assert ["git", "reset", "--hard"] in [list(command.argv) for command in commands]


@pytest.mark.parametrize(
    ("shell", "piece"), [("powershell", "$a = "), ("cmd", "("), ("cmd", "else ")]
)
def test_endless_nesting_is_refused(shell, piece):
    with pytest.raises(TooComplexError):
        analyse(piece * 10_000, "/p", "/p", shell)
