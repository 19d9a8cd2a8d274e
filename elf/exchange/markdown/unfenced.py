"""Recognise code that has no fence, whose comments and `---` lines would pass for structure."""

import re
from collections.abc import Sequence

from elf.exchange.markdown.blocks import TextLine

_CODE = re.compile(
    r"\s*(?:(?:async |export )?(?:def|class|function|const|let|var|import|return|await|raise) \S"
    r"|from [\w.]+ import |(?:if|elif|for|while|with|except) .*:$|(?:try|else):$|@[\w.]+\(|\$ \w"
    r"|(?:p?np[mx]|yarn|bun|pip3?|uv|poetry|cargo|git|docker|make|cd|curl|python3?|export) [\w.-]"
    r"|[a-z_][\w.\[\]]*(?:\(.*\)$|: *\S*$)|[\w.\[\]]+ ?[-+:]?= ?\S|[^-*\s].*[{}]$|.*\);$)"
)
_REMARK = re.compile(r"(?:TODO|FIXME|XXX|HACK|NOTE):? +[a-z]|noqa|type:|\.\.\.|-\*-")


def is_code(lines: Sequence[TextLine], block: range, *, after_title: bool) -> bool:
    """Return whether what Markdown takes for a heading or a ruler is a line of code."""

    def text(index: int) -> str:
        return lines[index].text.rstrip() if 0 <= index < len(lines) else ""

    first, beside = text(block.start), (text(block.start - 1), text(block.stop))
    if not (comment := re.fullmatch(r"( *)# +(.*)", first)):
        # `---` divides two YAML documents, and makes a heading of the line above it.
        is_divider = text(block.stop - 1) == "---"
        return is_divider and bool(_CODE.match(first) or _CODE.match(beside[1]))
    if _CODE.match(comment[2]) or _REMARK.match(comment[2]):
        return after_title or bool(_CODE.match(beside[1]))
    is_in_code = any(_CODE.match(line) or line.startswith("# ") for line in beside)
    return after_title and (is_in_code or bool(comment[1]))
