"""Check a shared file's raw text for a legacy encoding, secrets and invisible characters."""

import re
from collections.abc import Iterator

from elf.model.errors import Problem
from elf.model.provenance import source_named_in
from elf.privacy.invisible import invisible_characters
from elf.privacy.redaction import find_secrets, find_secrets_in_document
from elf.syntax.encoding import non_unicode_line
from elf.syntax.yaml.reader import read_yaml

NOT_A_SECRET = "pragma: allowlist secret"  # the comment that secret scanners know


def encoding_problems(data: bytes, file: str) -> Iterator[Problem]:
    """Warn of a file that is not Unicode. Its bytes do not say which code page was meant."""
    if line := non_unicode_line(data):
        message = "This line is not UTF-8, so the file is read as Windows-1252 and may be garbled."
        yield Problem(file, line, "encoding", message, "Save it as UTF-8.", "warning")


def text_problems(text: str, file: str) -> Iterator[Problem]:
    """Report secrets and invisible characters, in comments too. Never repeat a secret."""
    lines, line, position = text.split("\n"), 1, 0
    find = find_secrets_in_document if source_named_in(text.encode()) else find_secrets
    for secret in find(text):
        line, position = line + text.count("\n", position, secret.start), secret.start
        if NOT_A_SECRET not in lines[line - 1]:
            advice = (
                f"Remove it, and revoke it if it was shared. If it is none, add `# {NOT_A_SECRET}`."
            )
            yield Problem(
                file, line, "secret", f"This looks like a secret ({secret.kind}).", advice
            )
    for line, name in dict([*_escaped(text, file), *invisible_characters(text)]).items():
        message = f"The invisible character {name} is here: a model reads it, a reviewer cannot."
        yield Problem(file, line, "invisible-character", message, "Delete it.")


def _escaped(text: str, file: str) -> Iterator[tuple[int, str]]:
    """Yield the invisible characters that are written as escapes, in double quotes."""
    if re.search(r"\\[uUxLP]", text):
        for part in read_yaml(text.encode(), file).walk():
            if isinstance(part.content, str):
                yield from ((part.line, name) for _, name in invisible_characters(part.content))
