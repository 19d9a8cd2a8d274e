"""Find a DROP or a TRUNCATE in SQL, and not in its strings, comments or names."""

import re

_ESCAPED_STRING = r"(?:[^'\\]|\\.)*+"
_STANDARD_STRING = rf"(?<=\bE'){_ESCAPED_STRING}|[^']*+"  # a backslash escapes only in E'...'
_DESTRUCTIVE = (
    r"(?:(?:\A|;|\b(?:BEGIN|THEN|ELSE|LOOP|GO)\s)\s*+)(?P<statement>(?:DROP|TRUNCATE)\s+[\w$?{]+)"
    r"|\b(?P<column>DROP\s+COLUMN)\b"
)


def destructive_statement(sql: str, *, backslash_escapes: bool) -> str | None:
    """Return the start of the first DROP or TRUNCATE, or None."""
    lowered = sql.lower()
    if "drop" not in lowered and "truncate" not in lowered:
        return None
    inert = _inert(_ESCAPED_STRING if backslash_escapes else _STANDARD_STRING)
    # The second pass is over the code that the first took out of quotes.
    code = inert.sub(_placeholder, inert.sub(_placeholder, sql))
    found = re.search(_DESTRUCTIVE, code, re.IGNORECASE)
    return " ".join((found["statement"] or found["column"]).split()) if found else None


def _inert(string: str) -> re.Pattern[str]:
    return re.compile(
        r"--[^\n]*|/\*.*?(?:\*/|\Z)"  # comments
        r"|^[ \t]*(?:[\\.][a-z]|\#|use\s)[^\n;]*"  # the client's own commands
        r"|(?P<runs>\b(?:DO|EXECUTE(?:\s+format\s*\()?)\s*+)?"  # after these, quoted text is code
        rf"(?:'(?P<string>{string})(?:'|\Z)"
        r"|(?P<tag>\$\w{0,63}\$)(?P<body>.*?)(?:(?P=tag)|\Z))"
        r"""|"[^"]*"|`[^`]*`""",
        re.IGNORECASE | re.DOTALL | re.MULTILINE,
    )


def _placeholder(found: re.Match[str]) -> str:
    if found["runs"]:
        return f"; {found['body'] or found['string'] or ''};"
    return " ? " if found[0][0] in "'\"`$" else " "
