"""Parse a PowerShell script as far as guards need: its commands, their words, simple variables.

Every script block is taken to be one that may run, whatever it is given to.
"""

import re

from elf.shell.chains import masked, piped
from elf.shell.cmdlets import cmdlet_named
from elf.shell.syntax import (
    Assignment,
    Block,
    Part,
    Redirect,
    Simple,
    Statement,
    Substitution,
    Text,
    Variable,
    While,
    Word,
)
from elf.shell.windows_reader import WindowsReader, branch, environment_variable, literal

_NAME = r"\$(?:\{([^}\n]{1,200})\}|(\w+(?::\w+)?))"
_VARIABLE = re.compile(_NAME)
_ASSIGNMENT = re.compile(rf"(?:\[[\w.\[\]]{{1,80}}\]\s*)?{_NAME}[ \t]*([-+*/]?)=\s*")
_FOREACH = re.compile(rf"(?i)foreach\s*\(\s*{_NAME}\s+in\b")
_KEYWORD = re.compile(
    r"(?i)(?:if|elseif|else|for|while|do|until|switch|try|catch|finally|trap|function|filter"
    r"|param|begin|process|end)(?![\w.-])"
)
_EXPRESSION = re.compile(r"""[$'"‘’“”(\[@!]|\d+(?![\w.])|-not\b""")
# Braces stay text where git and xargs mean them so: stash@{0} and {}.
_BARE = re.compile(r"""(?:(?<=\w)@\{[^{}\s]{0,80}\}|\{\}|@(?!\()|[^\s'"‘’“”`$(){};&|,>@])+""")
_SINGLE_QUOTED = re.compile(r"['‘’]((?:[^'‘’]|['‘’]{2})*+)['‘’]")
_SINGLE_HERE_STRING = re.compile(r"(?s)@'[ \t]*\r?\n(.*?)(?:\r?\n'@|\Z)")
_MEMBERS = re.compile(r"(?:\.\w+|\[[^\]\s]{0,80}\])+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
_AUTOMATIC = {"home": "HOME", "pwd": "PWD", "_": "psitem"}
_LIST_SEPARATOR = Text("\n", quoted=True)  # a list is lines, as a command's output is


class PowerShell(WindowsReader):
    blank = re.compile(r"(?:[^\S\n]|`\r?\n|<#(?s:.*?)(?:#>|\Z)|#.*|--%(?=\s))*+")

    _takes_lists = False  # the command being read is PowerShell's own, for which `a,b` is a list

    def command(self, closer: str) -> Statement | None:
        self.take(self.blank)
        self.take(r"(?i)(?:return|!)[ \t]+")
        start = self.at
        if found := self.take(_ASSIGNMENT):
            with self.budget:
                value: Part = Substitution(self.pipeline(closer) or Block(()), quoted=True)
            value = _unknown(value) if found[3] else value
            assignment = Assignment(_variable(found).name, (Word((value,)),), False, False)
            return Simple((assignment,), (), (), self.text[start : self.at].strip())
        if found := self.take(_FOREACH):
            values = self.script(")")
            body = self.script("}") if self.take(r"\s*\{") else Block(())
            return piped([values, _for_each(_variable(found).name, body)])
        outer = self._takes_lists
        statement = self._invocation(closer)
        self._takes_lists = outer
        return statement

    def _invocation(self, closer: str) -> Statement | None:
        start = self.at
        keyword = self.take(_KEYWORD)
        is_called = self.take(r"&(?!&)|\.(?=\s)")
        is_expression = bool(keyword or (not is_called and _EXPRESSION.match(self.text, self.at)))
        self._takes_lists = is_expression
        words: list[Word] = []
        redirects: list[Redirect] = []
        blocks: list[Statement] = []
        while not (keyword and blocks):  # after `if (a) {b}`, the next statement needs no `;`
            if redirect := self.redirect(closer):
                redirects.append(redirect)
            elif self.take(r"@?\{(?!\})|\{" if is_expression else r"@?\{(?!\})"):
                blocks.append(self.script("}"))
            elif word := self.word(closer):
                words.append(word)
                self._takes_lists |= cmdlet_named(words[0].source) is not None
            else:
                break
        if words and words[0].source.lower() in ("foreach-object", "foreach", "%") and blocks:
            return _for_each("psitem", Block(tuple(blocks)))
        if is_expression:  # a lone value is its own output, and any other's is not known
            words.insert(0, literal("Write-Output" if len(words) == 1 and not keyword else "expr"))
        source = self.text[start : self.at].strip()
        simple = Simple((), tuple(words), tuple(redirects), source)
        if not blocks:
            return simple if source else None
        return Block((simple, *map(branch, blocks)))

    def parts(self, closer: str) -> list[Part]:
        parts: list[Part] = [Variable("HOME", quoted=True)] if self.take(r"~(?![^\s/\\])") else []
        while True:
            if found := self.take(_SINGLE_HERE_STRING):
                parts.append(Text(found[1], quoted=True))
            elif found := self.take(_SINGLE_QUOTED):
                parts.append(Text(found[1].replace("''", "'"), quoted=True))
            elif self.take(r'@"[ \t]*\r?\n'):
                parts += self._interpolated(r'\r?\n"@')
            elif self.take('["“”]'):
                parts += self._interpolated('["“”](?!["“”])')
            elif value := self._value(r"[$@]?\("):
                members = self.take(_MEMBERS)
                is_same = not members or members[0].lower() in (".fullname", ".path")
                parts.append(value if is_same else _unknown(value))
            elif self._takes_lists and self.take(r"[ \t]*,\s*"):
                parts.append(_LIST_SEPARATOR)
            elif found := self.take(_BARE) or self.take(r"[$,'‘’]"):
                self.budget.saw_errors |= found[0] in "'‘’"
                parts.append(Text(found[0], quoted=True))
            elif found := self.take(r"`([^\r\n])"):
                parts.append(Text(found[1], quoted=True))
            else:
                return parts

    def _interpolated(self, closer: str) -> list[Part]:
        parts: list[Part] = [Text("", quoted=True)]
        while not self.take(closer):
            if value := self._value(r"\$\("):
                parts.append(value)
            elif found := self.take(r"(?s)`(.)"):
                parts.append(Text(_ESCAPES.get(found[1], found[1]), quoted=True))
            elif found := self.take(r'(?s)["“”]{2}|.[^"“”`$]*?(?=\r?\n"@|["“”`$]|\Z)'):
                parts.append(Text(found[0].replace('""', '"'), quoted=True))
            else:
                self.budget.saw_errors = True
                break
        return parts

    def _value(self, opener: str) -> Part | None:
        """Read a variable, or statements in parentheses."""
        if self.take(opener):
            return Substitution(self.script(")"), quoted=True)
        found = self.take(_VARIABLE)
        return _variable(found) if found else None


def _variable(found: re.Match[str]) -> Variable:
    """Return the variable under one spelling: lower case, or upper case in the environment."""
    scope, _, name = (found[1] or found[2]).lower().rpartition(":")
    if scope == "env":
        return environment_variable(name)
    return Variable(_AUTOMATIC.get(name, name), quoted=True)


def _unknown(part: Part) -> Part:
    """Return a value that is worked out from `part` in a way that is not followed."""
    return Variable("", quoted=True, operand=(part,))


def _for_each(name: str, body: Statement) -> Statement:
    """Return the loop `while read NAME; do BODY; done`, which runs once for each piped item."""
    read = Simple((), (literal("read"), literal(name)), (), "")
    return masked(While(Block((read, Block((body,), "branch")))), "loop")
