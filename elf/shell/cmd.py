"""Parse a command line of cmd.exe."""

import re

from elf.shell.syntax import Block, Part, Redirect, Simple, Statement, Text, Variable, Word
from elf.shell.windows_reader import WindowsReader, branch, environment_variable

_OPERAND = r'(?:"[^"\n]*"|[^\s"=])++'
# What stands before a command that may run any number of times. A loop's values are not followed.
_CONDITION = re.compile(
    rf"""if\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+{_OPERAND}
        |{_OPERAND}\s*(?:==|equ|neq|lss|leq|gtr|geq)\s*{_OPERAND})
    |else\b
    |for\s.{{1,500}}?\)\s*do\b""",
    re.IGNORECASE | re.VERBOSE,
)
_COMMENT = re.compile(r"(?i)(?:rem\s|::).*")
_VARIABLE = re.compile(r"%(\w+)%|!(\w+)!|%\w+:[^%\n]{0,200}%|%%?(?:~[a-z]*)?\w")
_GLUED_PROGRAM = re.compile(r"(?i)(?:rd|rmdir|del|erase|cmd)(?=/)|cd(?=[/\\.])")


class Cmd(WindowsReader):
    blank = re.compile(r"(?:[ \t\r]|\^\r?\n)*")

    def command(self, closer: str) -> Statement | None:
        self.take(r"(?i)(?:[ \t\r@]|call\s)*")
        if self.take(_COMMENT):
            return None
        if self.take(_CONDITION):
            with self.budget:
                return branch(self.pipeline(closer) or Block(()))
        if self.take(r"\("):
            return self.script(")")
        start = self.at
        words: list[Word] = []
        redirects: list[Redirect] = []
        if glued := self.take(_GLUED_PROGRAM):  # as in rd/s/q and cd..
            words.append(Word((Text(glued[0], quoted=True),), glued[0]))
        while True:
            if redirect := self.redirect(closer):
                redirects.append(redirect)
            elif word := self.word(closer):
                words.append(word)
            else:
                break
        source = self.text[start : self.at].strip()
        return Simple((), tuple(words), tuple(redirects), source) if source else None

    def parts(self, closer: str) -> list[Part]:
        parts: list[Part] = []
        is_quoted = False
        while True:
            plain = r'[^"%!\n]+|[%!]' if is_quoted else rf'[^"%!^&|<> \t\r\n{closer}]+|[%!]'
            if self.take('"'):
                is_quoted = not is_quoted
                parts.append(Text("", quoted=True))
            elif found := self.take(_VARIABLE):
                name = found[1] or found[2]
                parts.append(environment_variable(name) if name else Variable("", quoted=True))
            elif found := self.take(f"({plain})") or self.take(r"\^(?:\r?\n)?(.?)"):
                parts.append(Text(found[1], quoted=True))
            else:
                return parts
