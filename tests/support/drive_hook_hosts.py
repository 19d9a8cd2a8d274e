"""Run the real Codex or Gemini CLI offline, against a scripted model.

    with Codex(project.root, home) as codex:
        requests = codex.run("list files", [Shell("ls"), "done"])  # each request's JSON body

A step is one reply of the model. The host gets a scrubbed environment, and a proxy on loopback that
refuses everything. The project's hooks are trusted unasked, so use only a scratch project.
"""

import json
import os
import subprocess
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from tests.support.project import write

TOOLS = Path(__file__).parents[2] / ".tools"  # filled by scripts/test
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")


class Shell(NamedTuple):
    command: str
    folder: str = ""


class Write(NamedTuple):
    path: str
    content: str


class ElfTool(NamedTuple):
    name: str
    arguments: dict


class FullContext(NamedTuple):
    """A step that reports so many tokens that the host compacts before its next request."""

    step: object


class ScriptedHost:
    name: str

    def __init__(self, root, home):
        self.root, self.home = root, home
        self.steps, self.requests, self.output = deque(), [], ""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            **{name: value for name, value in os.environ.items() if name.startswith("ELF_")},
            **dict.fromkeys(PROXIES, self.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "LANG": "C.UTF-8",
        }
        self.configure()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def run(self, prompt, steps, resume=False):
        """Play one turn of a new session, or of the last one."""
        self.steps, self.requests = deque(steps), []
        program = TOOLS / self.name / "node_modules/.bin" / self.name
        done = subprocess.run(
            [program, *self.arguments(prompt, resume)],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        self.output = done.stdout + done.stderr
        assert (done.returncode, list(self.steps)) == (0, []), self.output
        return self.requests

    def next_step(self, body):
        """Record a request, and return the step that answers it with the tokens to report."""
        self.requests.append(json.loads(body))
        step = self.steps.popleft() if self.steps else "done"
        return (step.step, 900_000) if isinstance(step, FullContext) else (step, 100)

    def _handler(self):
        host = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = host.reply(self.path, body) if self.path.startswith("/") else None
                if reply is None:
                    return self.send_error(403)
                is_stream = isinstance(reply, list)
                events = (f"data: {json.dumps(event)}\n\n" for event in reply)
                data = ("".join(events) if is_stream else json.dumps(reply)).encode()
                self.send_response(200)
                self.send_header(
                    "Content-Type", "text/event-stream" if is_stream else "application/json"
                )
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                return self.wfile.write(data)

            def do_GET(self):
                self.send_error(403)

            def do_CONNECT(self):
                self.send_error(403)

            def log_message(self, *args):
                pass

        return Handler


class Codex(ScriptedHost):
    name = "codex"
    compaction = (FullContext(Shell("true")), "So far, so good.")  # in the middle of a turn
    sandbox = "danger-full-access"

    def configure(self):
        config = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            allow_login_shell = false
            analytics.enabled = false
            features.plugins = false
            features.apps = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.url}/v1"
            wire_api = "responses"
            [projects.{json.dumps(str(self.root))}]
            trust_level = "trusted"
        """
        write(self.home / ".codex/config.toml", config)

    def forbid(self, command):
        rule = f'prefix_rule(pattern={json.dumps(command.split())}, decision="forbidden")'
        write(self.home / f".codex/rules/{command.replace(' ', '-')}.rules", rule)

    def arguments(self, prompt, resume):
        options = ["--sandbox", self.sandbox, "--dangerously-bypass-hook-trust"]
        return ["exec", *options, *(["resume", "--last"] if resume else []), prompt]

    def reply(self, path, body):
        if not path.endswith("/responses"):
            return None
        (step, tokens), id = self.next_step(body), f"call-{os.urandom(4).hex()}"
        call = {"type": "function_call", "call_id": id}
        match step:
            case Shell(command, folder):
                given = {"cmd": command, "workdir": str(self.root / folder)}
                item = {**call, "name": "exec_command", "arguments": json.dumps(given)}
            case Write(path, content):
                lines = "".join(f"+{line}\n" for line in content.splitlines())
                patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
                item = {**call, "type": "custom_tool_call", "name": "apply_patch", "input": patch}
            case ElfTool(name, given):
                item = {
                    **call,
                    "namespace": "mcp__elf",
                    "name": name,
                    "arguments": json.dumps(given),
                }
            case str(text):
                content = [{"type": "output_text", "text": text}]
                item = {"type": "message", "role": "assistant", "id": id, "content": content}
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        return [
            {"type": "response.created", "response": {"id": id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": id, "usage": usage}},
        ]

    @staticmethod
    def conversation(request):
        return json.dumps(request["input"])


class Gemini(ScriptedHost):
    name = "gemini"
    compaction = (FullContext("Done."),)  # only between turns, or when it is sent back

    def configure(self):
        settings = {
            "security": {
                "auth": {"selectedType": "gemini-api-key"},
                "folderTrust": {"enabled": False},
            },
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
        }
        write(self.home / ".gemini/settings.json", json.dumps(settings))
        self.env |= {"GEMINI_API_KEY": "scripted", "GOOGLE_GEMINI_BASE_URL": self.url}

    def forbid(self, command):
        policy = f"""
            [[rule]]
            toolName = "run_shell_command"
            commandPrefix = "{command}"
            decision = "deny"
            priority = 500
        """
        write(self.home / f".gemini/policies/{command.replace(' ', '-')}.toml", policy)

    def arguments(self, prompt, resume):
        options = ["--model", "gemini-2.5-pro", "--approval-mode", "yolo"]
        return [*options, *(["--resume", "latest"] if resume else []), "--prompt", prompt]

    def reply(self, path, body):
        if ":generateContent" in path:  # a compaction's request
            return self._response({"text": "<state_snapshot>So far, so good.</state_snapshot>"})
        if ":streamGenerateContent" not in path:
            return None
        step, tokens = self.next_step(body)
        match step:
            case Shell(command, folder):
                name, given = "run_shell_command", {"command": command, "dir_path": folder or "."}
            case Write(path, content):
                name, given = "write_file", {"file_path": path, "content": content}
            case ElfTool(tool, given):
                name = f"mcp_elf_{tool}"
            case str(text):
                return [self._response({"text": text}, tokens)]
        return [self._response({"functionCall": {"name": name, "args": given}})]

    @staticmethod
    def _response(part, tokens=100):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens}}

    @staticmethod
    def conversation(request):
        return json.dumps([request.get("systemInstruction"), request["contents"]])
