"""Parse JSON with comments and trailing commas, and edit it by byte spans."""

import codecs
import json
import re
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

from elf.model.errors import ElfError, KeyPath

_STRING = rb'"(?:\\.|[^"\\\n])*+"'
_COMMENT = re.compile(_STRING + rb"|(//[^\r\n]*|/\*.*?\*/)", re.S)
_TRAILING_COMMA = re.compile(_STRING + rb"|(,)(?=\s*[\]}])")
_WIDTH = 60  # a longer value is spread over several lines


class JsonError(ElfError):
    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(f"{file}:{line}: {cause}")
        self.line = line
        self.cause = cause


class Jsonc:
    """A file that holds one object. An edit gives a new document and keeps every other byte."""

    def __init__(self, data: bytes, file: str) -> None:
        self.data = data
        self.file = file
        # Blanking keeps the offsets, so a span of the plain JSON is a span of the file.
        self._code = _blank(_COMMENT, re.sub(b"^" + codecs.BOM_UTF8, b"   ", data))
        plain = _blank(_TRAILING_COMMA, self._code)
        self.value = _load(plain, file)
        # The grammar lacks `1e+5`, and only spans are taken from its tree.
        self._tree = Parser(Language(tree_sitter_json.language())).parse(plain.replace(b"+", b"-"))
        self._newline = b"\r\n" if b"\r\n" in data else b"\n"

    def get(self, *path: str | int) -> Any:
        """Return the value at `path`, or None."""
        value: Any = self.value
        try:
            for step in path:
                value = value[step]
        except (LookupError, TypeError):
            return None
        return value

    def line(self, *path: str | int) -> int:
        return self.data.count(b"\n", 0, self._item(path).start_byte) + 1

    def with_item(self, path: KeyPath, item: object) -> "Jsonc":
        """Append to the list at `path`, which is made if it is missing."""
        if not self._has(path):
            return self.with_default(path, [item])
        return self._appended(self._container(path, "array"), None, item)

    def with_default(self, path: KeyPath, value: object) -> "Jsonc":
        """Add a member at `path`, and the objects above it, unless there is one."""
        if self._has(path):
            return self
        if not self._code.strip():
            return self._spliced(0, 0, b"{}" + self._newline).with_default(path, value)
        depth = next(n for n in range(len(path), -1, -1) if self._has(path[:n]))
        for key in reversed(path[depth + 1 :]):
            value = {key: value}
        return self._appended(self._container(path[:depth], "object"), str(path[depth]), value)

    def without(self, *path: str | int) -> "Jsonc":
        """Remove an item or a member, with one comma. Comments around it stay."""
        item = self._item(path)
        before, after = self.data[: item.start_byte], self.data[item.end_byte :]
        if (comma := self._comma_after(item)) is not None:
            after = self.data[item.end_byte : comma] + self.data[comma + 1 :]
        elif item.prev_named_sibling:
            comma = self._code.index(b",", item.prev_named_sibling.end_byte)
            before = before[:comma] + before[comma + 1 :]
        gap = self.data[len(self._code[: item.start_byte].rstrip()) : item.start_byte]
        follows_bracket = not item.prev_named_sibling and b"\n" not in gap
        # Joined to the line before, what follows could become part of a comment.
        if (b"//" in gap or follows_bracket) and after.partition(b"\n")[0].strip():
            return Jsonc(before + after.lstrip(), self.file)
        return Jsonc(before.rstrip() + after, self.file)

    def has_comments(self, *path: str | int) -> bool:
        """Return whether the item at `path`, or else the whole file, has a comment."""
        span = slice(*self._item(path).byte_range) if path else slice(None)
        return self.data[span].removeprefix(codecs.BOM_UTF8).split() != self._code[span].split()

    def _has(self, path: KeyPath) -> bool:
        parent = self.get(*path[:-1])
        return not path or (isinstance(parent, dict) and path[-1] in parent)

    def _container(self, path: KeyPath, wanted: str) -> Node:
        container = _value(self._item(path))
        if container.type != wanted:
            raise JsonError(self.file, self.line(*path), f"`{path[-1]}` must be an {wanted}.")
        return container

    def _item(self, path: KeyPath) -> Node:
        """Return the array item or object pair at `path`. Of equal keys, the last wins."""
        node = self._tree.root_node.named_children[0]
        for step in path:
            children = _value(node).named_children
            node = children[step] if isinstance(step, int) else self._by_key(children)[step]
        return node

    def _by_key(self, pairs: list[Node]) -> dict[str, Node]:
        keys = ((self.data[slice(*pair.children[0].byte_range)], pair) for pair in pairs)
        return {json.loads(key.decode(errors="replace")): pair for key, pair in keys}

    def _appended(self, container: Node, key: str | None, value: object) -> "Jsonc":
        items, close = container.named_children, container.end_byte - 1
        label = b"" if key is None else json.dumps(key).encode() + b": "
        if items and b"\n" not in self.data[container.start_byte : items[-1].start_byte]:
            text, end = b" " + label + json.dumps(value).encode(), items[-1].end_byte
            if (comma := self._comma_after(items[-1])) is not None:
                return self._spliced(comma + 1, comma + 1, text + b",")
            return self._spliced(end, end, b"," + text)
        outer = self._indent_of(container)
        indent = self._indent_of(items[-1]) if items else outer + self._indent_unit()
        lines = (label + self._laid_out(value)).split(b"\n")
        text = b"".join(self._newline + indent + line for line in lines)
        end = len(self.data[:close].rstrip())  # after any comment on the last item
        if not items:
            closing = b"" if b"\n" in self.data[end:close] else self._newline + outer
            return self._spliced(end, end, text + closing)
        if self._comma_after(items[-1]) is not None:
            return self._spliced(end, end, text + b",")
        last = items[-1].end_byte
        return self._spliced(last, end, b"," + self.data[last:end] + text)

    def _laid_out(self, value: object) -> bytes:
        short = json.dumps(value)
        indent = self._indent_unit().decode()
        return (short if len(short) <= _WIDTH else json.dumps(value, indent=indent)).encode()

    def _indent_of(self, node: Node) -> bytes:
        line = self.data[: node.start_byte].rpartition(b"\n")[2]
        return line[: len(line) - len(line.lstrip(b" \t"))]

    def _indent_unit(self) -> bytes:
        members = self._item(()).named_children
        return (self._indent_of(members[0]) if members else b"") or b"  "

    def _comma_after(self, item: Node) -> int | None:
        rest = self._code[item.end_byte :].lstrip()
        return len(self._code) - len(rest) if rest.startswith(b",") else None

    def _spliced(self, start: int, end: int, text: bytes) -> "Jsonc":
        return Jsonc(self.data[:start] + text + self.data[end:], self.file)


def _blank(pattern: re.Pattern[bytes], data: bytes) -> bytes:
    """Turn the pattern's group into spaces. The pattern also matches strings, to pass over them."""
    return pattern.sub(
        lambda found: re.sub(rb"[^\r\n]", b" ", found[0]) if found[1] else found[0], data
    )


def _load(plain: bytes, file: str) -> dict[str, Any]:
    if b"\0" in plain[:4]:
        raise JsonError(file, 1, "The file is not UTF-8. Save it as UTF-8.")
    try:
        value = json.loads(plain.rstrip().decode(errors="replace") or "{}", parse_constant=int)
    except json.JSONDecodeError as error:
        raise JsonError(file, error.lineno, f"Not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise JsonError(file, 1, "The JSON is nested too deeply, or has a bad number.") from None
    if not isinstance(value, dict):
        raise JsonError(file, 1, "The file must hold one JSON object.")
    return value


def _value(item: Node) -> Node:
    return item.child_by_field_name("value") or item
