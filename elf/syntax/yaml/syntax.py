"""Explain a YAML syntax error in its author's terms, not the parser's."""

import re

from elf.model.errors import Problem
from elf.syntax.yaml.scalars import ODD_SPACE, QUOTE_IT, SINGLE_QUOTES, odd_space

UNQUOTED_STAR = (
    "unquoted-glob",
    "An unquoted `*` starts an alias in YAML, not a glob.",
    'Put the value in quotes, as in "*.py".',
)
_MERGE_MARKER = re.compile(r"^(?:([<>])\1{6}(?: .*)?|={7})$", re.M)
_VALUE = r"(?:^\s*-\s+|:\s+)"

# What the parser said, what the line looks like, and the explanation. The first match wins.
_CAUSES = [
    ("", r"^[ -]*\t", ("tab", "YAML cannot be indented with a tab.", "Indent with spaces.")),
    ("", "^```", ("code-fence", "A Markdown code fence is not YAML.", "Delete the ``` lines.")),
    ("alias", "", UNQUOTED_STAR),
    (
        "escape|hexdecimal",
        "",
        ("backslash", "In double quotes, a backslash starts an escape.", SINGLE_QUOTES),
    ),
    (
        "quoted scalar",
        "",
        ("unclosed-quote", "A quote is opened and never closed.", "Add the closing quote."),
    ),
    (
        "",
        r"^[ -]*[\w-]+:[^\s/:]",
        ("missing-space", "The colon after this key has no space after it.", "Add one."),
    ),
    (
        "mapping values",
        r":\s.*:(\s|$)",
        ("unquoted-colon", "A colon inside unquoted text starts a key in YAML.", QUOTE_IT),
    ),
    (
        "",
        _VALUE + r"""(['"]).*\1\s*[^\s#,\]}]""",
        (
            "stray-quote",
            "The value goes on after its closing quote.",
            "Quote the whole value, and write a ' inside single quotes as ''.",
        ),
    ),
    (
        "flow",
        "",
        (
            "unclosed-bracket",
            "A bracket is not closed, or an item inside it needs quotes.",
            "Close the bracket, and quote items that hold `#`, `:` or brackets.",
        ),
    ),
    (
        "",
        _VALUE + r"[`@%&!|>\[{,?-]",
        ("unquoted-symbol", "The value starts with a symbol that YAML reserves.", QUOTE_IT),
    ),
]


def syntax_problem(error: Exception, text: str, file: str, first_line: int) -> Problem:
    lines = text.split("\n")
    said = " ".join(filter(None, (getattr(error, part, "") for part in ("context", "problem"))))
    index = min(_line_index(error, said, text), len(lines) - 1)
    code, message, suggestion = _cause(error, said, lines, index)
    return Problem(file, first_line + index, code, message, suggestion)


def _line_index(error: Exception, said: str, text: str) -> int:
    if isinstance(character := getattr(error, "character", None), int):
        return text.count("\n", 0, max(text.find(chr(character)), 0))
    # What was left open is noticed far below the line that opened it.
    left_open = re.search("quoted scalar found unexpected|flow|simple key", said)
    mark = getattr(error, "context_mark" if left_open else "problem_mark", None)
    return int(mark.line) if mark else 0


def _cause(error: Exception, said: str, lines: list[str], index: int) -> tuple[str, str, str]:
    if isinstance(character := getattr(error, "character", None), int):
        message = f"The file holds the control character U+{character:04X}."
        return "control-character", message, "Remove it, and save the file as UTF-8 text."
    line, above = lines[index][:1000], lines[index - 1][:1000] if index else ""
    if space := re.search(f"[:-]({ODD_SPACE.pattern})", f"{above}\n{line}"):
        return odd_space(space[1])
    for parser_said, looks_like, cause in _CAUSES:
        if re.search(parser_said, said) and re.search(looks_like, line):
            return cause
    if re.match(r"[ -]*[\w-]+:[^\s/:]", above):
        return "missing-space", "The colon on the line above has no space after it.", "Add one."
    if re.search(r"\s#\S", above):
        message = "` #` on the line above starts a comment in YAML, which cuts the text short."
        return "syntax", message, QUOTE_IT
    advice = "Check the indentation, and quote text that holds `:` or `#`."
    return "syntax", f"This is not valid YAML: {said or error}.", advice


def conflicts(text: str) -> list[range]:
    """Return the lines, from 1, of each merge conflict that is left in `text`."""
    found: list[range] = []
    line, position, is_open = 1, 0, False
    for marker in _MERGE_MARKER.finditer(text):
        line += text.count("\n", position, marker.start())
        position = marker.start()
        found.append(range(found.pop().start if is_open else line, line + 1))
        is_open = marker[1] != ">"
    return found
