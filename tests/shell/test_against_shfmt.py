"""ELF and an independent parser agree on which commands a line has. The lines are never run."""

import json
import random
import re
import subprocess
import sysconfig
from itertools import count
from pathlib import Path

import pytest

from elf.shell.analysis import analyse
from elf.shell.commands import program_name
from tests.policy.support import corpus

pytestmark = pytest.mark.slow

SHFMT = Path(sysconfig.get_path("scripts"), "shfmt")  # from the shfmt-py wheel

# A capital in angle brackets is a place for one of its forms. <N> is a new name.
FORMS = {
    "S": [  # a script
        *("<C>", "<C>; <S>", "<C> && <S>", "<C> ||\n<S>", "<C> | <C>", "<C> |& <C>", "<C> & <S>"),
        *("<C>\n<S>", "<C> # <N> <T>\n<S>", "# <N> \\\n<S>", "<C>;#<T>\n<S>", "! <C>", "time <C>"),
        *("( <S> )", "{ <S>; }", "{ <S>; } > <W>", "if <S>; then <S>; else <S>; fi"),
        *("while <C>; do <S>; done", "for v in <W>; do <S>; done", "[[ <W> == <W> ]] && <C>"),
        *("case <W> in a|b) <S>;; (*) <S>;& esac", "case a in <W>) <S>;; esac", "(( <A> )); <C>"),
        *("for ((i = <A>; i < 2; i++)); do <S>; done", "v=(<W> <W>); <C>", "v[<A>]=<W>; <C>"),
        *("export v=<W>; <C>", "v=<W>\n<C>", "select v in <W>; do <S>; done"),
        "<N> <<END\n<D>\nEND\n<S>",
        "<N> <<'END'\n<N> <T> $(<N>)\nEND\n<S>",
        '<N> <<-"END" && <N>\n\t<N> <T>\n\tEND\n<S>',
        "<N> <<\\END <<OTHER\n`<N>`\nEND\n<D>\n OTHER\nOTHER\n<S>",
    ],
    "C": [  # a simple command
        *("<N>", "<N> <W>", "<N> <W> <W>", "v=<W> <N>", "<N> \\\n<W>", "<N> > <W>", "<N> <<< <W>"),
        *("2>&1 <N>", "<N> case esac", "<N> [[ <W>", "<N> { <W> }", "<N> <W>#<W>"),
        *("<N> fi done", "<N> then do <W>", "<N> ]] ! in"),
    ],
    "W": [  # a word
        *("<N>", "<W><W>", "'<N>; \" $(<N>) \\'", '"<Q>"', '"<Q><Q>"', "$'\\'; <N>'", "<E>", "<E>"),
        *("\\;<N>", "\\'", '\\"', "\\ #", "<( <S> )", ">( <S> )", "$#", "{a,b}", '$"<Q>"', "\\\\"),
        *("${v:-'}; <N>'}", "${v:-<W>}", "${v/<W>/<W>}", "${v#<W>}", "@(a|b)"),
    ],
    "Q": ["<N>; ' ", "<E>", '\\"; <N> ', "\\$(<N>)", " # ", "\\\\", "\n<N> ", "${v:-'<E>'}", ")"],
    "D": ["<N> ' \"", "<E>", "# <E>", "'<E>'", "\\$(<N>)", "END <N>", "<D>\n<D>"],
    "E": [  # an expansion
        *("$( <S> )", "$( <S>\n)", "$(<C>)", "`<N> a`", "`<N> \\`<N>\\``", "${v}", "${#v}"),
        *("${v:-<E>}", '${v:+"<Q>"}', "${v:-a; <N> #}", "$(( <A> ))", "${v[<A>]}", "${v:1:<A>}"),
        *("$[ <A> ]", "${v:-{a}", "${!v}", "${v//[()]/}"),
    ],
    "A": ["1", "1 << 2", "(1 + 2) * 3", "$(<C>)", "16#f"],  # arithmetic
    "T": ["it's", '"', "`", "$(", ")", "${"],  # text that would open or close something
}


def generated(seed):
    chance, names = random.Random(seed), count()

    def filled(kind, depth):
        if kind == "N":
            return f"name{next(names)}"
        form = chance.choice(FORMS[kind] if depth < 4 else FORMS[kind][: 1 + 2 * (depth < 6)])
        return re.sub("<([A-Z])>", lambda place: filled(place[1], depth + 1), form)

    return filled("S", 0)


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
    children = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    for child in children:
        yield from nodes(child)


def programs_by_shfmt(line):
    """Return the programs that are named in plain text, or None if shfmt rejects the line."""
    done = subprocess.run(
        [SHFMT, "--to-json", "-ln=bash"], input=line.encode(), capture_output=True
    )
    if done.returncode:
        return None
    calls = [node for node in nodes(json.loads(done.stdout)) if node.get("Type") == "CallExpr"]
    names = [call["Args"][0]["Parts"] for call in calls if call.get("Args")]
    return {
        program_name(name[0]["Value"]) for name in names if [p["Type"] for p in name] == ["Lit"]
    }


def programs_by_elf(line):
    commands = analyse(line, "/p", "/p")
    # The call of a function is listed with no words, and then its body.
    return {each.program or each.source.partition(" ")[0] for each in commands}


def test_generated_lines_have_the_same_commands():
    expected = {line: programs_by_shfmt(line) for line in map(generated, range(300))}
    valid = {line: names for line, names in expected.items() if names is not None}
    assert len(valid) > 0.8 * len(expected)
    found = {
        line: {n for n in programs_by_elf(line) if re.fullmatch(r"name\d+", n)} for line in valid
    }
    differing = [line for line in sorted(valid, key=len) if found[line] != valid[line]]
    assert [line for line in differing if valid[line] - found[line]] == []
    # Where ELF has no parse of its own, it says so, and may take a word for a command.
    assert [line for line in differing if not analyse(line, "/p", "/p")[0].is_doubtful] == []


@pytest.mark.parametrize(
    "line",
    [
        "x='a b'; time v=$x hidden",
        "case a in b|$(hidden)) ;; esac",
        "v[1 << 2]=a; hidden",
        "ls @(a|b)#; hidden",
        "echo [[ ; hidden; echo ]]",
        "case a in a) echo esac;; (*) 2>&1 hidden | cat;; esac",
        "case a in a) 2>&1 hidden | cat;& esac",
    ],
)
def test_rarer_places_for_a_command(line):
    assert "hidden" in programs_by_shfmt(line) & programs_by_elf(line)


def test_no_command_of_the_labelled_lines_is_missed():
    expected = {
        case["command"]: programs_by_shfmt(case["command"]) for case in corpus("guard.jsonl")
    }
    valid = {line: names for line, names in expected.items() if names is not None}
    assert len(valid) > 0.95 * len(expected)
    assert [line for line, names in valid.items() if names - programs_by_elf(line)] == []
