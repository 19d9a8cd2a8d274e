"""Resolve quotes, expansions and here-documents, and leave a skeleton for the grammar.

tree-sitter-bash misreads these with no error, in ways that hide whole commands: it ends
here-documents early, sees no backticks inside them, joins two backtick substitutions, and splits
`$a/$b/c` in two. So each is read here, and stands in the skeleton as plain letters.
"""

import re
from collections.abc import Iterator

from elf.model.regex import lazy_regex
from elf.shell import grammar
from elf.shell.limits import Budget
from elf.shell.skeleton import KEYWORDS, QuotedSpan, Skeleton
from elf.shell.syntax import Offset, Part, Statement, Substitution, Text, Variable, Word

_FILLER = "Z"  # in no keyword
_LONGEST_TEST = 1000
_EDGE = r"(?<![^\s;&|()])"
# Keywords that may stand before a compound command or an assignment, and only say how it is run.
_PREFIX = (
    r"(?:time(?:[ \t]+(?:-p|--)){0,2}|coproc(?:[ \t]+\w+(?=[ \t]+[({]))?)"
    r"(?=[ \t]*\(|[ \t]+(?:\w+\+?=|(?:[{!]|for|while|until|if|case|select|time|coproc)\s))"
)
_CODE = lazy_regex(
    rf"""(?P<blank>{_EDGE}(?:\#.*|\\\r?\n|{_PREFIX})|\\\r?\n(?=\s))
    |(?P<descriptor>{_EDGE}\{{\w{{1,30}}\}}(?=[<>]))
    |(?P<piece>[\\'"`$]|[<>]\(|{_EDGE}\(\(|(?<=for)\(\()
    |(?P<glob>[!@*+?]\([^()\s]*\))
    |(?P<subscript>(?<=\w)\[(?:[\w +*/%()-]|<<){{1,80}}\](?=\+?=))
    |(?P<document><<-?[ \t]*(?P<delimiter>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+))
    |<<<|<>|=\(|[()\n]|{_EDGE}(?:\[\[(?=\s)|\]\]|esac\b|case(?=[ \t].{{1,200}}?\sin\s))""",
    re.VERBOSE,
)
_NOT_SYNTAX = lazy_regex(
    r"[^\w \n;&|<>()=+!{}]|\+(?!=)|(?<![\w+])[=+]"
    r"|[!{](?![\s(])|(?<=[^\s;&|()])[!{}]|}(?=[^\s;&|)<>])",
    re.ASCII,
)
_SPECIAL = lazy_regex(r"""[\\"'`$}]""")
_NAME = lazy_regex(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_BRACED = lazy_regex(r"(\w+|[@*])(?:\[[@*]\])?(:?[-=?+]|%%?|##?|(?=}))", re.ASCII)
_ANSI_C = lazy_regex(r"\$'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_ESCAPE = lazy_regex(r"\\.")
_BACKTICKS = lazy_regex(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_NAMED_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n", "\\": "\\", "'": "'", '"': '"'}
_PARENTHESIS = lazy_regex(r"[()]")

Read = tuple[tuple[Part, ...], int]  # the parts that were read, and the position after them


def parse(text: str, origin: Offset, budget: Budget) -> Statement:
    """Parse a script. `origin` is its offset in the analysed line, if it is a verbatim part."""
    budget.spend(chars=len(text))
    return _Script(_Quoting(text, origin, budget), 0, nested=False).read()[0]


def unescape(text: str) -> str:
    """Decode escapes as `$'...'` and printf do. A NUL becomes a newline: both separate items."""
    return _ESCAPE.sub(lambda found: _NAMED_ESCAPES.get(found[0][1], found[0]), text)


class _Quoting:
    """Reads the quoted or expanded piece at a position. An unclosed quote is a plain character."""

    def __init__(self, text: str, origin: Offset, budget: Budget) -> None:
        self.text = text
        self.origin = origin
        self.budget = budget

    def offset(self, position: int) -> Offset:
        return None if self.origin is None else self.origin + position

    def piece(self, at: int, *, quoted: bool) -> Read:
        text = self.text
        if text[at] == "\\":
            return (Text(text[at + 1 : at + 2].strip("\n"), True),), min(at + 2, len(text))
        if text[at] == "'" and (end := text.find("'", at + 1)) > 0:
            return (Text(text[at + 1 : end], True, self.offset(at + 1)),), end + 1
        if text[at] == '"':
            parts, end = self.interpolated(at + 1, '"')
            if end <= len(text):
                return parts, end
        elif text[at] == "`" and (found := _BACKTICKS.match(text, at)):
            inner = re.sub(r"\\([\\`$])", r"\1", found[1])
            origin = self.offset(at + 1) if inner == found[1] else None
            with self.budget:
                script = parse(inner, origin, self.budget)
            return (Substitution(script, quoted),), found.end()
        elif text[at] in "$<>(" and (read := self._expansion(at, quoted)):
            return read
        self.budget.saw_errors |= text[at] in "'\"`"
        return (Text(text[at], True),), at + 1

    def interpolated(self, at: int, closer: str) -> Read:
        """Read text in which only expansions count. With no closer, the end is past the text."""
        text = self.text
        parts: list[Part] = []
        start = at
        with self.budget:
            while (found := _SPECIAL.search(text, at)) and found[0] != closer:
                self.budget.spend(chars=found.end() - at)
                at = found.end()
                if self._is_active(found, closer):
                    parts.append(Text(text[start : found.start()], True, self.offset(start)))
                    is_ansi_c = closer == "}" and text.startswith("$'", found.start())
                    inner, at = self.piece(found.start(), quoted=not is_ansi_c)
                    parts += inner
                    start = at
        end = found.start() if found else len(text)
        return (*parts, Text(text[start:end], True, self.offset(start))), end + 1

    def between(self, start: int, end: int) -> tuple[Part, ...]:
        inner = _Quoting(self.text[start:end], self.offset(start), self.budget)
        return inner.interpolated(0, "")[0]

    def _is_active(self, found: re.Match[str], closer: str) -> bool:
        if closer == "}":  # inside ${...}, every kind of quoting counts
            return True
        if found[0] == "\\":
            return self.text.startswith(("$", "`", "\\", "\n", closer or "$"), found.end())
        return found[0] in "$`"

    def _expansion(self, at: int, quoted: bool) -> Read | None:
        text = self.text
        start = at + (text[at] == "$")
        if text.startswith("((", start) and (end := self._arithmetic_end(start)):
            return (Variable("", quoted, operand=self.between(start, end)),), end
        if text[at] == "(":
            return None
        if text.startswith("(", at + 1):
            with self.budget:
                script, end = _Script(self, at + 2, nested=True).read()
            return (Substitution(script, quoted, as_file=text[at] != "$"),), end
        if text.startswith("{", start):
            head = _BRACED.match(text, start + 1)
            operand, end = self.interpolated(head.end() if head else start + 1, "}")
            name, operator = head.groups() if head else ("", "")
            return ((Variable(name, quoted, operator, operand),), end) if end <= len(text) else None
        if name_found := _NAME.match(text, start):
            return (Variable(name_found[0], quoted),), name_found.end()
        if not quoted and (found := _ANSI_C.match(text, at)):
            return tuple(self._escaped(*found.span(1))), found.end()
        return ((), start) if not quoted and text.startswith('"', start) else None

    def _escaped(self, start: int, end: int) -> Iterator[Text]:
        """Decode the inside of `$'...'`. The text between escapes keeps its offset."""
        for found in _ESCAPE.finditer(self.text, start, end):
            self.budget.spend()
            yield Text(self.text[start : found.start()], True, self.offset(start))
            yield Text(unescape(found[0]), True)
            start = found.end()
        yield Text(self.text[start:end], True, self.offset(start))

    def _arithmetic_end(self, at: int) -> int | None:
        """Return where `((` closes with `))`, or None if it opens two subshells."""
        depth = 0
        for found in _PARENTHESIS.finditer(self.text, at + 1):
            self.budget.spend()
            depth += 1 if found[0] == "(" else -1
            if depth == 0:
                return found.end() + 1 if self.text.startswith(")", found.end()) else None
        return None


class _Script:
    """Reads code up to the end of the text or, if `nested`, to the closing parenthesis."""

    def __init__(self, quoting: _Quoting, start: int, *, nested: bool) -> None:
        self._quoting = quoting
        self._text = quoting.text
        self._start = self._at = start
        self._nested = nested
        self._code: list[str] = []
        self._open: list[str] = []
        self._pieces: list[QuotedSpan] = []
        self._documents: dict[int, Word] = {}
        self._awaited: list[re.Match[str]] = []  # here-documents that start on the next line

    def read(self) -> tuple[Statement, int]:
        text, budget = self._text, self._quoting.budget
        while found := _CODE.search(text, self._at):
            budget.spend(chars=found.end() - self._at)
            self._keep(found.start())
            if found[0] == ")" and self._nested and not self._open:
                break
            self._take(found)
        else:
            self._keep(len(text))
        code = _NOT_SYNTAX.sub(_FILLER, "".join(self._code).replace("\t", " ").replace("\r", " "))
        origin = self._quoting.offset(self._start)
        source = text[self._start : self._at]
        skeleton = Skeleton(source, code, origin, self._pieces, self._documents)
        return grammar.statement(skeleton, budget), min(self._at + 1, len(text))

    def _keep(self, end: int) -> None:
        kept = self._text[self._at : end]
        if self._open[-1:] == ["[["]:  # whose operators are not the shell's
            kept = re.sub(r"[&|<>()]", _FILLER, kept)
        self._put(kept)

    def _put(self, code: str) -> None:
        self._code.append(code)
        self._at += len(code)

    def _take(self, found: re.Match[str]) -> None:
        token = found[0]
        if found["piece"] or (token[0] == "#" and self._continues_a_word()):
            self._piece(found.start())
        elif found["blank"] or found["glob"] or found["subscript"]:
            self._put((" " if found["blank"] else _FILLER) * len(token))
        elif found["descriptor"]:  # that bash chooses, as in {log}>file
            self._put("9" * len(token))
        elif found["document"]:
            self._awaited.append(found)
            self._put("<".ljust(len(token), _FILLER))
        elif token in ("[[", "esac") and not self._starts_a_command():
            self._put(_FILLER * len(token))
        elif token in ("<<<", "<>"):
            self._put(token[-1].ljust(len(token)))
        elif token == "\n":
            self._put(" " if self._open[-1:] in (["=("], ["[["]) else "\n")
            while self._awaited:
                self._document(self._awaited.pop(0))
        else:
            self._keep(found.end())
            self._track(token)

    def _continues_a_word(self) -> bool:
        """Return whether this position is inside a word, as the `#` of `$(date)#1` is."""
        return "".join(self._code[-2:]).endswith(_FILLER)

    def _starts_a_command(self) -> bool:
        """Return whether a keyword counts here: in `echo [[` or `echo esac` it is only a word."""
        before = re.split(r"[;&|\n()]", "".join(self._code[-8:]))[-1].split()
        return (KEYWORDS | {"time"}).issuperset(before) or ("case" in before and before[-1] == "in")

    def _track(self, token: str) -> None:
        inside = self._open[-1] if self._open else ""
        if (inside, token) in (("(", ")"), ("=(", ")"), ("[[", "]]"), ("case", "esac")):
            self._open.pop()
        elif inside != "[[" and (token in ("(", "=(", "case") or self._opens_test(token)):
            self._open.append(token)

    def _opens_test(self, token: str) -> bool:
        """Return whether this is a `[[` that closes. An open one would swallow later operators."""
        return token == "[[" and " ]]" in self._text[self._at : self._at + _LONGEST_TEST]

    def _piece(self, start: int) -> None:
        parts, end = self._quoting.piece(start, quoted=False)
        if self._text[start:end] == "(":  # not arithmetic after all
            self._put("(")
            self._track("(")
        else:
            self._pieces.append(QuotedSpan(start - self._start, end - self._start, parts))
            self._put(_FILLER * (end - start))

    def _document(self, operator: re.Match[str]) -> None:
        delimiter = re.sub(r"""['"\\]""", "", operator["delimiter"])
        indent = r"\t*" if operator[0].startswith("<<-") else ""
        after = r"(?=\r?$|\))" if self._nested else r"(?=\r?$)"
        closing = re.compile(f"^{indent}{re.escape(delimiter)}{after}\n?", re.MULTILINE)
        found = closing.search(self._text, self._at)
        end, resume = found.span() if found else (len(self._text),) * 2
        self._quoting.budget.spend(20)
        if delimiter == operator["delimiter"]:
            parts = self._quoting.between(self._at, end)
        else:
            parts = (Text(self._text[self._at : end], True, self._quoting.offset(self._at)),)
        self._documents[operator.start() - self._start] = Word(parts)
        self._put(" " * (resume - self._at))
