"""Parse a failed command's output: find the error line, classify it and derive its signature."""

import re
from functools import lru_cache
from itertools import chain

_NOT_FOUND = (
    r"command not found: (\S+)|(?:^|\s)([^\s:]{1,200}): (?:command )?not found\s*$"
    r"|([^\s:'\"`]{1,200}): command not found(?!: )|'([^']{1,200})' is not recognized as"
    r"|[Cc]ommand ['\"]([^'\"]{1,200})['\"] not found|Failed to spawn: `([^`]{1,200})`"
)
# The shell, or a program by its full path, that signs an error. It differs between machines.
_SIGNER = (
    r"^(?:(?:\S*/)?\w{0,2}sh(?::| -c:) ?(?:line )?\d*:? ?|\S*/bin/[\w.-]+: |npm (?:ERR!|error) "
    r"|\(eval\):\d+: )"
)
_SIGNED = r"(?!error|fatal|panic|remote|note|info)([a-z][\w-]*): "
_RAISED = r"(?:E +)?[\w.]*(?:Error|Exception)\b.*:"

# The patterns below are for text in lower case.
_MISSING = (
    r"not found|no module named|can't resolve|not installed"
    r"|no such file|not recognized|cannot load such|could not (?:find|resolve|locate)"
    r"|doesn't exist|does not exist|cannot open shared|missing|failed to (?:spawn|resolve)"
    r"|importerror|enoent|no required module|(?:can't|cannot|couldn't|unable to) (?:find|locate)"
)
_REFUSED_WORD = (
    r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|no such|bad)"
    r" (?:\w+ )?(?:option|flag|argument|(?:sub)?command|choice|switch|task|script|recipe|field)"
    r"|missing script|script not found|no rule to make|is not a \w+ command|has an? \S+ script"
)
_WRONG_TOOL = (
    r"externally.managed|configured to use|only-allow|uses? \"?(?:pnpm|yarn|bun|uv)\b"
    r"|eunsupportedprotocol"
)
_MISUSE = (
    rf"{_REFUSED_WORD}|{_WRONG_TOOL}|usage:|did you mean|did not match any|eresolve"
    r"|arguments? (?:is|are) required|must be run|permission denied"
    r"|not a git repository|no tests (?:ran|found)|no test (?:files|specified)"
)
_WITHDRAWN = r"deprecated|no longer|been removed|not supported"
_FIXABLE = (
    r"fixable|no fixes applied|with (?:the )?`?--(?:fix|write)\b|would (?:be )?reformat"
    r"|formatter would|autocorrectable"
)
_ERROR_WORDS = (
    r"error|fatal|fail|cannot|can't|couldn't|could not|unable|denied|refused|invalid|unknown"
    r"|unrecogni|not found|no such|missing|exception|panic|err!|timed out|no rule|rejected"
    r"|illegal|no module named|not recognized|err_|unexpected|unsupported|not a git"
)
_ERROR_LITERALS = _ERROR_WORDS.split("|")  # `in` is several times faster than the pattern
_COMPLAINT = (
    rf"{_ERROR_WORDS}|{_MISUSE}|{_FIXABLE}|{_WITHDRAWN}"
    r"|\b(?:not|no|must|required|already|warnings)\b|n't\b"
)
_DECLARED = rf"^(?:\S+ ){{0,2}}(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|{_REFUSED_WORD}"
# A task runner's report that what it ran has failed.
_EXIT_REPORT = (
    r"g?make(?:\[\d+\])?: \*\*\* \[|elifecycle|lifecycle script|command failed|script failed \("
    r"|exit(?:ed)? (?:with )?(?:code|status):? [1-9]"
)
# Lines that come with every failure of some tool, and so say nothing of this one.
_BOILERPLATE = (
    rf"{_EXIT_REPORT}|traceback \(most|^at |^file \"|^[>$] |^hint:|^(?:raise|throw) |complete log"
    r"|^npm (?:err!|error)(?: (?:code|errno|syscall|path|workspace|location|command)\b|$)"
    r"|^node\.js v|build failed|could not compile|aborting due to|^\W*$|^\(no output|━━━"
    r"|^\W*\d+ errors?\W*$|for more information|^usage:|short test summary"
    r"|^\W*errors\W*$|error collecting|importerror while|interrupted: \d|\d errors? in \d"
    r"|failed to push some refs|found \d+ (?:error|warning)|no fixes applied"
)
# Lines that may hold the word "error" and state none: warnings, passing tests and quoted source.
_BYSTANDER = (
    r"^(?:\S+ )?\W?\w*warn(?:ing)?\b(?!.*--write)|^\W?(?:pass(?:ed)?|ok)\b|^[✓✔√]"
    r"|\spass(?:ed)?(?:\t|$)|^>? ?[\d ]*[│|]"
)
# A number that names the error: E0382, "error: 401", "ERROR 1049".
ERROR_CODE = r"((?:error|errno|status|code|http(?:/[\d.]+)?):? \(?\d{3,6}\b|\b[a-z]{1,4}\d{3,5}\b)"
_ADDRESS = r"\b[a-z]+://\S+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\blocalhost\b|\[?::1?\]?(?=:)"
_ID = r"\b(?:0x[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}|(?=[a-f]*\d)[0-9a-f]{7,})\b"
REFS = r"(?<=rejected\]) +\S+ -> \S+"  # in git's report of a push
_ESCAPE = r"\\[xu][0-9a-f]{2,8}"
_PLAIN_WORDS = """
    a an the to of in is was with for and not no error fatal fail failed failure exception
    exit code status command process script build test unknown occurred something went wrong
    n path address id
"""
_PASSED = r"^\W*(?:test[\w ]*:? +)?[1-9]\d* pass(?:ed|ing)?\b"
_LONGEST_LINE = 300
_FIRST_RANDOM_PORT = 32_768


@lru_cache(maxsize=32)
def headline(output: str) -> str:
    """Return the line that states what went wrong."""
    lines = _lines(output)
    from_the_end = filter(_may_state_an_error, reversed(lines))
    if is_fixable(output) and (summary := next(filter(_complains, from_the_end), None)):
        return summary  # which is the same whatever a linter found
    troubled = _troubled(lines)
    if raised := [line for line in troubled if re.match(_RAISED, line)]:
        # Python ends with the exception that stopped it. Others begin with theirs.
        return re.sub(r"^E +", "", raised[-1 if "Traceback" in output else 0])
    declared = (line for line in troubled if re.search(_DECLARED, line.lower()))
    if troubled and (first := re.match(_SIGNED, troubled[0])):
        # A program further down a pipe fails too, for want of input.
        declared = (x for x in declared if (re.match(_SIGNED, x) or first)[1] == first[1])
    last = filter(_may_state_an_error, reversed(lines))
    return next(chain(declared, troubled, last, reversed(lines)), "")


def error_lines(output: str) -> list[str]:
    """Return each distinct line that may state an error, the headline first."""
    return list(dict.fromkeys(filter(None, (headline(output), *_troubled(_lines(output))))))


def unsigned(line: str, program: str = "") -> str:
    """Remove the name of the shell or program from the start of its error."""
    return re.sub(_SIGNER, "", line).removeprefix(f"{program}: ")


def normalised(line: str, program: str = "") -> str:
    """Return an error line's words without what varies: paths, numbers, ids and addresses."""
    if missing := missing_program(line):
        return f"command not found {missing}"
    text = re.sub(rf"{_ESCAPE}|{REFS}", "", unsigned(line, program).lower())
    text = re.sub(_ID, "id", re.sub(_ADDRESS, "address", text))
    has_subject = is_about_a_file(text)
    text = " ".join(_without_path(word, has_subject) for word in text.split())
    text = re.sub(rf"{ERROR_CODE}|\b\d+(?:[.:,t-]\d+)*", lambda found: found[1] or "n", text)
    text = re.sub(r"\b(error|character|file|problem|issue|test)s\b", r"\1", text)
    text = re.sub(r"\bwarnings?\b", "error", text)  # a linter may fail on either
    return " ".join(re.findall(r"[\w@+-]+", f"{text} {refused_port(line)}"))


def signature(line: str, program: str = "") -> str:
    """Return the normalised line, or "" if another command could give it for another cause."""
    words = normalised(line, program)
    if not words.isascii():
        return words
    telling = set(words.split()).difference(_PLAIN_WORDS.split())
    is_long = len(telling) >= 3 or (len(telling) == 2 and len(words) > 18)
    has_code = bool(telling and re.search(ERROR_CODE, words))
    return words if (is_long or has_code) and _complains(line) and _may_state_an_error(line) else ""


def refused_port(line: str) -> str:
    """Return the port of a refused connection, which names the service. Ignore a random port."""
    if "refused" not in line.lower():
        return ""
    found = re.search(r"(?:(?:\.\d+|localhost|\]|::1):|\bport[ =]|//[\w.-]+:)(\d{2,5})\b", line)
    return found[1] if found and int(found[1]) < _FIRST_RANDOM_PORT else ""


def is_about_a_file(line: str) -> bool:
    """Return whether the same words about another file would be another error."""
    return (
        re.search(rf"{_MISSING}|denied|pathspec|can(?:no|')t (?:open|read)", line.lower())
        is not None
    )


def missing_program(output: str) -> str:
    found = re.search(_NOT_FOUND, output, re.MULTILINE)
    name = found[found.lastindex or 0].rpartition("/")[2] if found else ""
    return "" if name in ("error", "Error", "fatal", "remote") else name


def reports_error(output: str) -> bool:
    return any(map(output.lower().__contains__, _ERROR_LITERALS))


def reports_missing(output: str) -> bool:
    return re.search(_MISSING, output.lower()) is not None


def refuses_a_word(line: str) -> bool:
    """Return whether a program says that it has no such flag, subcommand or task."""
    return re.search(_REFUSED_WORD, line.lower()) is not None


def is_withdrawn(line: str) -> bool:
    return re.search(_WITHDRAWN, line.lower()) is not None


def cannot_be_called(line: str) -> bool:
    """Return whether the command as written is at fault, whatever the state of the code."""
    is_absent = missing_program(line) or re.match(r"\S*python[\d.]*: No module named", line)
    return bool(is_absent or refuses_a_word(line) or re.search(_WRONG_TOOL, line.lower()))


def is_usage_error(output: str) -> bool:
    """Return whether the fault lies in how the command was called, not in the project's code."""
    return reports_missing(headline(output)) or re.search(_MISUSE, output.lower()) is not None


def is_fixable(output: str) -> bool:
    """Return whether a linter or formatter reports findings that it may mend by itself."""
    text = output.lower()
    has_cue = any(cue in text for cue in ("fix", "format", "--write", "autocorrect"))
    return has_cue and re.search(_FIXABLE, text) is not None


def ends_in_error(output: str) -> bool:
    """Return whether the last lines hold an exception, a declared error or a failing exit code."""
    last = _lines(output)[-3:]
    pattern = rf"{_EXIT_REPORT}|^(?:error|fatal):|^npm (?:err!|error) "
    return any(re.search(pattern, line.lower()) or re.match(_RAISED, line) for line in last)


def looks_clean(output: str) -> bool:
    """Return whether there is output, and no sign of an error in it."""
    text = output.lower()
    if "--help" in text or "usage:" in text or not text.strip():
        return False
    if not reports_error(text):
        return True
    lines = _lines(re.sub(r"\b(?:0|no) (?:fail|error)\w*|--[\w-]+", "", text))
    # Tests that pass may print errors, and have them in their names.
    summary = next((n for n, line in enumerate(lines) if re.search(_PASSED, line)), 0)
    is_red = re.search(r"\b[1-9]\d* (?:fail|error)", text)
    return not is_red and not any(map(reports_error, lines[summary:]))


def mentions(output: str, word: str) -> bool:
    pattern = rf"(?<![\w-]){re.escape(word)}(?![\w-])"
    is_there = len(word) > 1 and word.lower() in output.lower()  # spares compiling the pattern
    return is_there and re.search(pattern, output, re.IGNORECASE) is not None


def _lines(output: str) -> list[str]:
    """Return the lines that are not blank. Of an API's answer in JSON, keep only its message."""
    lines = filter(None, map(str.strip, output.splitlines()))
    said = ((line, line[0] == "{" and re.search(r'"message": ?"([^"]+)"', line)) for line in lines)
    return [(message[1] if message else line)[:_LONGEST_LINE] for line, message in said]


def _troubled(lines: list[str]) -> list[str]:
    text = "\n".join(lines).lower()
    present = [word for word in _ERROR_LITERALS if word in text]
    suspects = (line for line in lines if any(map(line.lower().__contains__, present)))
    return list(filter(_may_state_an_error, suspects))


def _may_state_an_error(line: str) -> bool:
    return not re.search(f"{_BOILERPLATE}|{_BYSTANDER}", line.lower())


def _complains(line: str) -> bool:
    return re.search(_COMPLAINT, line.lower()) is not None


def _without_path(word: str, is_subject: bool) -> str:
    """Replace a path, unless it is the error's subject. Of an absolute one, keep the last part."""
    if not re.search(r"[/\\]|\.[a-z]{1,4}[:(]\d", word) or word.strip("'\"").startswith("@"):
        return word
    if re.search(r"\.[a-z]{1,4}[:(]\d", word) or not is_subject:
        return "path"
    is_absolute = re.match(r"\W?(?:[/~]|\w:\\)", word.replace("./", "", 1))
    return re.split(r"[/\\]", word.rstrip("/\\'\":"))[-1] if is_absolute else word
