"""From a command line to the commands that would run. Nothing here is executed."""

import subprocess
import sys

import pytest

from elf.shell.analysis import analyse


def commands(line):
    return [command for command in analyse(line, "/p", "/p") if command.argv]


def argvs(line):
    return [list(command.argv) for command in commands(line)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("""a' 'b "c d" e\\ f '' "it's" '"'""", ["a b", "c d", "e f", "", "it's", '"']),
        ("$'a\\tb' $\"c\" a\\\nb é😀", ["a\tb", "c", "ab", "é😀"]),
        ('$two "$two" x${two}y', ["1", "2", "1 2", "x1", "2y"]),
        ('$none "$none" ${none:-a b}', ["", "a", "b"]),
        ("$path/$path/c ${path%/b} ${path#a/}", ["a/b/a/b/c", "a", "b"]),
        ('"${list[@]}"', ["x", "y z"]),
        ("{a,b{c,d}}e '{a,b}' {}", ["ae", "bce", "bde", "{a,b}", "{}"]),
        ('$UNSEEN/a "$(date)" $((1 + 2))', ["${UNSEEN}/a", "$(...)", "$(...)"]),
        ("$(echo a b) `printf %s- c d` $(pwd)", ["a", "b", "c-d-", "/p"]),
        ("a 2>/dev/null b >&2 c#d # e", ["a", "b", "c#d"]),
        ("a=b == [ ] ! done", ["a=b", "==", "[", "]", "!", "done"]),
    ],
)
@pytest.mark.parametrize("frame", ["{}\n", "if a; then {}\nfi"])
def test_arguments_are_what_the_program_would_get(frame, words, expected):
    variables = "two='1 2' none= path=a/b; "
    variables += "list=(x 'y z'); " if "list" in words else ""
    last = commands(variables + frame.format(f"show {words}"))[-1]
    assert (list(last.argv), last.is_doubtful) == (["show", *expected], False)


def test_a_wrapper_and_what_it_wraps_are_both_commands():
    found = commands("sudo -u a timeout 5 docker exec -e A=1 web ls -l")
    assert [command.program for command in found] == ["sudo", "timeout", "docker", "ls"]
    assert [command.remote for command in found] == [False, False, False, True]
    assert found[-1].wrappers == ("sudo", "timeout", "docker")


def test_a_function_runs_when_called_with_its_arguments():
    assert argvs('f() { a "$2"; shift; b "$@"; }') == []
    assert argvs('f() { a "$2"; shift; b "$@"; }; f x y') == [["a", "y"], ["shift"], ["b", "y"]]


@pytest.mark.parametrize(
    ("line", "cwd"),
    [
        ("cd a && cd b; x", "/p/a/b"),
        ("(cd a); cd b | c; x", "/p"),
        ("cd a; cd /b; cd -; x", "/p/a"),
        ("pushd a; pushd b; popd; x", "/p/a"),
        ("if t; then cd a; fi; x", "/p"),
        ("bash -c 'cd a'; env -C b x", "/p/b"),
        ("(cd a); x )", "/p"),
    ],
)
def test_the_working_directory_is_followed(line, cwd):
    assert commands(line)[-1].cwd == cwd


@pytest.mark.parametrize("frame", ["{}", "({})"])
def test_a_redirect_belongs_to_the_last_command_of_a_chain(frame):
    a, b, c = commands(frame.format("a && b | c <<E > out --flag\ntext\nE\n"))
    assert (a.stdin, a.writes, b.stdin, b.writes) == (None, (), None, ())
    assert (list(c.argv), c.stdin, c.writes) == (["c", "--flag"], "text\n", ("/p/out",))


def test_words_know_where_they_stand_in_the_line():
    line = "echo 日本 && bash -c 'x \"$(npm i)\"'"
    [npm] = [command for command in commands(line) if command.program == "npm"]
    assert [word.word.start for word in npm.argv] == [line.index("npm"), line.index("i)")]


@pytest.mark.parametrize("line", ["a 'b; c d", 'a "b; c d', "if a; then c d", "a; done ); c d"])
def test_a_line_with_no_valid_parse_still_shows_its_commands(line):
    assert ["c", "d"] in argvs(line)
    assert all(command.is_doubtful for command in commands(line))
    assert all("syntax error" in command.joins.masked_by for command in commands(line))


def test_an_ordinary_decision_imports_nothing_slow():
    script = """
import sys
from elf.policy.policy import Policy
from elf.shell.analysis import analyse
analyse("cd web && git status 2>&1 | head", "/p", "/p")
print(*{"re2", "tree_sitter", "wcmatch", "pygit2", "pydantic"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.strip() == b""


@pytest.mark.parametrize("frame", ["{}", "( {} )", "{{ {}\n}}", "bash -c '{}'"])
@pytest.mark.parametrize(
    ("line", "before", "after", "masked_by"),
    [
        ("x", "", "", ""),
        ("a; x;", ";", "", ""),
        ("a &&\n x && b | c", "&&", "&&", ""),
        ("a | sudo -u app x", "|", "", ""),
        ("a & x", "&", "", ""),
        ("a || b && x", "&&", "", ""),
        ("x 2>&1 | tail", "", "|", "|"),
        ("a |& x | b || true", "|", "|", "| ||"),
        ("x || true", "", "||", "||"),
        ("a || x", "||", "", "||"),
        ("x\necho", "", ";", ";"),
        ("x && a; b", "", "&&", ";"),
        ("x && a &", "", "&&", "&"),
        ("x &", "", "&", "&"),
        ("(x && a) | tail", "", "&&", "|"),
        ("a && (b; x) && c", ";", "&&", ""),
        ("! x", "", "", "!"),
        ("! a | x", "|", "", "!"),
        ("if x; then a; fi", "", "", "if"),
        ("for n in 1; do x; done", "", "", "loop"),
        ("echo $(x)", "", "", "substitution"),
        ("trap x EXIT", "", "", "trap"),
        ("f() { x; }; f | a", ";", "|", "|"),
    ],
)
def test_a_command_knows_its_operators_and_what_masks_its_exit_status(
    frame, line, before, after, masked_by
):
    [x] = [command for command in commands(frame.format(line)) if command.program == "x"]
    assert x.joins == (before, after, set(masked_by.split()))


@pytest.mark.parametrize(
    ("line", "argv"),
    [
        ("uv run --with rich pytest -q", ["pytest", "-q"]),
        ("sudo -u app timeout -s KILL 5 cat x", ["cat", "x"]),
        ("for f in x; do env A=1 cat $f; done", ["cat", "x"]),
        ("command -v uv", ["command", "-v", "uv"]),
    ],
)
def test_the_innermost_command_is_found_behind_wrappers(line, argv):
    assert list(commands(line)[0].innermost.argv) == argv


@pytest.mark.parametrize(
    "line",
    [
        r"n=${n//\'/}; show it; log | awk '{print $1}'",
        r"""f() { a="${a//\"/}"; show it; }; f; echo "done" """,
        r"""v=${v//\"/}; show it; find . -name "*.sh" -exec chmod +x {} +""",
        r"n=${n//$'\''/}; show it; jq '{a}'",
        r"n=${n%\}}${m:-\`}; show it; echo `date` '}'",
        "time -p { show it; }",
        "time -p -- (show it)",
        "time ! show it",
        "time until a; do show it; done",
        "time case a in a) show it;; esac",
        "time A+=1 show it",
        "coproc { show it; }",
        "coproc worker { show it; }",
        "coproc while a; do show it; done",
        "{log}>out show it",
        "show {log}>out it; if a; then b; fi",
        "$SHELL -lc 'show it'",
        "rtk proxy show it",
        "watch -n 5 show it",
    ],
)
def test_no_quoting_or_keyword_hides_a_command(line):
    assert ["show", "it"] in argvs(line)


def test_a_source_is_the_command_alone():
    assert commands("cat <<E\nbody\nE\n# a comment\nshow it # more")[-1].source == "show it"
