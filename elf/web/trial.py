"""Try it: what a prompt or a tool call would meet. Nothing is run or recorded."""

from flask import Blueprint
from werkzeug.wrappers import Response

from elf.hosts.table import DEFAULT_HOST, HOST_NAMES
from elf.model.errors import UsageError
from elf.model.events import ToolCall
from elf.policy.writes import edit_of
from elf.syntax.inline import named_values
from elf.web.forms import is_from_page, reopen, typed
from elf.web.site import page, site_catalog, site_previewer

pages = Blueprint("trial", __name__)

_FILE_TOOLS = ("write", "read")


# The form posts, so that a pasted prompt stays out of the browser's history.
@pages.route("/try", methods=["GET", "POST"], defaults={"subject": "prompt"})
@pages.route("/try/<any(command, path, tool):subject>", methods=["GET", "POST"])
def show(subject: str) -> Response:
    if is_from_page():
        return reopen()
    text, cwd = typed("text"), typed("cwd").strip()
    tool = typed("tool") if typed("tool") in _FILE_TOOLS else _FILE_TOOLS[0]
    form = {"subject": subject, "text": text, "cwd": cwd, "tool": tool, "tools": _FILE_TOOLS}
    host = typed("host") if typed("host") in HOST_NAMES else DEFAULT_HOST
    form |= {"host": host, "hosts": HOST_NAMES}
    old, new, arguments = typed("old"), typed("new"), typed("arguments")
    form |= {"old": old, "new": new, "arguments": arguments}
    if typed("switch") or not text.strip():
        return page("try", 200, **form)
    if subject == "prompt":
        return page("try", 200, **form, prompt=site_previewer().prompt(text, host))
    if subject == "command":
        call = ToolCall(tool="bash", command=text, cwd=cwd)
    elif subject == "tool":
        lines = filter(str.strip, arguments.splitlines())
        try:
            call = ToolCall(tool=text.strip(), input=named_values(lines, "Each line"))
        except UsageError as error:
            return page("try", 400, **form, mistake=str(error))
    elif tool == "write" and (old or new):
        edit = edit_of(text.strip(), old, new)
        call = ToolCall(tool="edit" if old else tool, paths=(edit.path,), edits=(edit,))
    else:
        call = ToolCall(tool=tool, paths=(text.strip(),))
    site_catalog().compile()
    return page("try", 200, **form, call=site_previewer().call(call, host))
