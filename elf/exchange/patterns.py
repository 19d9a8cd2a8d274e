"""Translate other tools' regular expressions to RE2, or to literal words and globs."""

import re

_MAX_EXPANSIONS = 32
_MOST_CHOICES = 6
_TOKEN = re.compile(
    r"(?P<space>(?:\\s| )[+*]?)|(?P<any>\.[*+]\??)|(?P<edge>\\b)"
    r"|\\(?P<escaped>\W)|(?P<plain>[^\\\[\]{}()|*+?])"
)
_GROUP = re.compile(r"(?<!\\)\((?:\?:)?([^()]*)(?<!\\)\)(\??)|(\w)\?")


def from_javascript(pattern: str) -> str:
    """Convert JavaScript's syntax to RE2's. What RE2 lacks, such as look-ahead, fails later."""

    def respelt(found: re.Match[str]) -> str:
        if code := found[1] or found[2]:
            return rf"\x{{{code}}}"
        return r"[\s\S]" if found[0] == "[^]" else found[0]

    return re.sub(r"\\u([0-9a-fA-F]{4})|\\u\{([0-9a-fA-F]+)\}|\\.|\[\^\]", respelt, pattern)


def expansions(pattern: str) -> list[str] | None:
    """List the strings that a simple regex matches, with `*` for any text, or return None."""
    marks = pattern.replace("(?:", "(")
    if "(?" in marks or marks.count("(") + marks.count("?") > _MOST_CHOICES:
        return None
    if group := _GROUP.search(pattern):
        choices = [group[3], ""] if group[3] else [*group[1].split("|"), *[""] * len(group[2])]
        if pattern[group.end() :][:1] in ("*", "+", "{"):
            return None
        rests = [pattern[: group.start()] + choice + pattern[group.end() :] for choice in choices]
        found: list[str] = []
        for rest in dict.fromkeys(rests):
            more = expansions(rest)
            if more is None or len(found := list(dict.fromkeys(found + more))) > _MAX_EXPANSIONS:
                return None
        return found
    literals = [_literal(branch) for branch in re.split(r"(?<!\\)\|", pattern)]
    return None if None in literals else [literal for literal in literals if literal]


def _literal(branch: str) -> str | None:
    tokens = list(_TOKEN.finditer(branch))
    if sum(len(token[0]) for token in tokens) != len(branch):
        return None
    meanings = {"space": " ", "any": "*", "edge": ""}
    return "".join(meanings.get(kind := token.lastgroup or "", token[kind]) for token in tokens)


def path_globs(expansion: str) -> list[str]:
    """Return globs for the paths that contain an expansion."""
    core = expansion.removeprefix("^").removesuffix("$")
    start = "**" if core.startswith("/") else "**/" if expansion.startswith("^") else "**/*"
    ends = [""] if expansion.endswith("$") else ["**"] if core.endswith("/") else ["*", "*/**"]
    # `.*` crosses folders, which a glob's star does not.
    core = core.replace("/*", "/**/*")
    return [re.sub(r"(?<=[^/*])\*\*+|\*\*+(?=[^/*])|\*{3,}", "*", start + core + e) for e in ends]
