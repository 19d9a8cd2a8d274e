"""Parse a failed command's output: find the error line, classify it and derive its key."""

import re

_NOT_FOUND = (
    r"command not found: (\S+)|(?:^|\s)([^\s:]{1,200}): (?:command )?not found\s*$"
    r"|'([^']{1,200})' is not recognized as|[Cc]ommand ['\"]([^'\"]{1,200})['\"] not found"
    r"|Failed to spawn: `([^`]{1,200})`"
)
# The patterns below are for text in lower case.
_MISSING = (
    r"not found|no module named|cannot find (?:module|package)|can't resolve|not installed"
    r"|no such file|not recognized|cannot load such|could not (?:find|resolve|locate)"
    r"|doesn't exist|does not exist|cannot open shared|missing|failed to (?:spawn|resolve)"
    r"|importerror|enoent|no required module"
)
_MISUSE = (
    r"(?:unknown|unrecognized|unrecognised|invalid|illegal|unexpected|unsupported|no such|bad)"
    r" (?:\w+ )?(?:option|flag|argument|command|subcommand|choice|switch|task|script|recipe)"
    r"|usage:|did you mean|missing script|no rule to make|is not a \w+ command|did not match any"
    r"|arguments? (?:is|are) required|must be run|permission denied|externally.managed"
    r"|configured to use|only-allow|use \"?(?:pnpm|yarn|bun|uv)\b|eunsupportedprotocol|eresolve"
    r"|not a git repository|no tests (?:ran|found)|no test (?:files|specified)"
)
_ERROR_WORDS = (
    r"error|fatal|fail|cannot|can't|couldn't|could not|unable|denied|refused|invalid|unknown"
    r"|unrecogni|not found|no such|missing|exception|panic|err!|timed out|no rule|rejected"
)
# Lines that come with every failure of some tool, and so say nothing of this one.
_BOILERPLATE = (
    r"g?make(?:\[\d+\])?: \*\*\* \[|traceback \(most|^at |^file \"|^[>$] |^hint:"
    r"|^(?:raise|throw) "
    r"|complete log|elifecycle|lifecycle script|command failed"
    r"|exit(?:ed)? (?:with )?(?:code|status)"
    r"|^npm (?:err!|error)(?: (?:code|errno|syscall|path|workspace|location|command)\b|$)"
    r"|^(?:npm )?warn|^node\.js v|build failed|could not compile|aborting due to|^\W*$|^\(no output"
    r"|^\W*\d+ errors?\b|found \d+ errors?|for more information|^usage:|short test summary"
    r"|^\W*errors\W*$|error collecting|importerror while|interrupted: \d"
)
# A number that names the error: E0382, "error: 401", "ERROR 1049".
ERROR_CODE = r"((?:error|errno|status|code|http(?:/[\d.]+)?):? \(?\d{3,5}\b|\b[a-z]{1,4}\d{3,5}\b)"
_ADDRESS = r"\b[a-z]+://\S+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\blocalhost\b|\[?::1?\]?(?=:)"
_ID = r"\b(?:0x[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}|(?=[a-f]*\d)[0-9a-f]{7,})\b"
_PLAIN_WORDS = """
    a an the to of in is was with for and not no error errors fatal fail failed failure exception
    exit code status command process script build test tests unknown occurred something went wrong
    n path address id
"""
_LONGEST_LINE = 300
_FIRST_RANDOM_PORT = 32_768


def headline(output: str) -> str:
    """Return the line that best says what went wrong."""
    lines = [line.strip()[:_LONGEST_LINE] for line in output.splitlines()]
    telling = [line for line in lines if not re.search(_BOILERPLATE, line.lower())]
    raised = [line for line in telling if re.match(r"(?:E +)?[\w.]*(?:Error|Exception)\b.*:", line)]
    if raised:
        # Python ends with the exception that stopped it. Others begin with theirs.
        return re.sub(r"^E +", "", raised[-1 if "Traceback" in output else 0])
    troubled = (line for line in telling if reports_error(line))
    return next(troubled, None) or (telling or [line for line in lines if line] or [""])[-1]


def error_key(line: str, program: str = "") -> str:
    """Normalise an error line by removing what varies: paths, numbers, ids and addresses."""
    if missing := missing_program(line):
        return f"command not found: {missing}"
    text = re.sub(rf"^{re.escape(program)}: " if program else "^", "", line).lower()
    text = re.sub(r"^(?:\S*sh: (?:line )?\d*:? ?|npm (?:err!|error) )", "", text)
    text = re.sub(_ID, "id", re.sub(_ADDRESS, "address", text))
    text = " ".join(_without_path(word, text) for word in text.split())
    text = re.sub(rf"{ERROR_CODE}|\d+(?:[.:,t-]\d+)*", lambda found: found[1] or "n", text)
    return " ".join(re.findall(r"[\w@+-]+", f"{text} {refused_port(line)}"))


def refused_port(line: str) -> str:
    """Return the port of a refused connection, which names the service. Ignore a random port."""
    if "refused" not in line.lower():
        return ""
    found = re.search(r"(?:(?:\.\d+|localhost|\]|::1):|\bport[ =]|//[\w.-]+:)(\d{2,5})\b", line)
    return found[1] if found and int(found[1]) < _FIRST_RANDOM_PORT else ""


def _without_path(word: str, line: str) -> str:
    if not re.search(r"[/\\]|\.[a-z]{1,4}[:(]\d", word) or word.strip("'\"").startswith("@"):
        return word
    if re.search(r"\.[a-z]{1,4}[:(]\d", word) or not is_about_a_file(line):
        return "path"
    return re.split(r"[/\\]", word.rstrip("/\\'\":"))[-1]


def is_about_a_file(line: str) -> bool:
    """Return whether the same words about another file would be another error."""
    return re.search(rf"{_MISSING}|denied", line.lower()) is not None


def is_distinctive(key: str) -> bool:
    """Return whether another command that gives this error probably has the same cause."""
    telling = set(key.split()).difference(_PLAIN_WORDS.split())
    return len(telling) >= 3 or (len(telling) == 2 and len(key) > 20) or not key.isascii()


def missing_program(output: str) -> str:
    found = re.search(_NOT_FOUND, output, re.MULTILINE)
    return found[found.lastindex or 0].rpartition("/")[2] if found else ""


def reports_error(output: str) -> bool:
    return re.search(_ERROR_WORDS, output.lower()) is not None


def reports_missing(output: str) -> bool:
    return re.search(_MISSING, output.lower()) is not None


def is_usage_error(output: str) -> bool:
    """Return whether the fault lies in how the command was called, not in the project's code."""
    return reports_missing(output) or re.search(_MISUSE, output.lower()) is not None


def mentions(output: str, word: str) -> bool:
    pattern = rf"(?<![\w-]){re.escape(word)}(?![\w-])"
    return len(word) > 1 and re.search(pattern, output, re.IGNORECASE) is not None
