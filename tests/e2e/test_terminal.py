"""What only the interactive terminal has: toasts, slash commands and the Escape key."""

import contextlib
import os
import pty
import termios
import threading

from tests.support.drive_opencode import wait_for
from tests.support.scripted_model import bash


class Terminal:
    def __init__(self, opencode, prompt):
        self.keyboard, screen = pty.openpty()
        termios.tcsetwinsize(screen, (50, 160))
        self.output = b""
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], screen)
        opencode.start(*opencode.standalone, "--prompt", prompt, **streams)
        os.close(screen)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        with contextlib.suppress(OSError):  # how Linux says that the program has ended
            while data := os.read(self.keyboard, 65536):
                self.output += data
        os.close(self.keyboard)

    def wait_for(self, word):
        wait_for(lambda: word.encode() in self.output)

    def press(self, keys):
        os.write(self.keyboard, keys.encode())

    def enter(self, line):
        self.press(line)
        self.wait_for(line.split()[-1])
        self.press("\r")


def test_notices_slash_commands_and_interrupts(install, project, wiretap):
    project.entry("rules/typo.yaml", "txet: Be kind.")
    opencode = install(wiretap.options)
    opencode.model.steps.extend(["Greetings.", "Listed.", bash("touch started; sleep 60")])

    terminal = Terminal(opencode, "Hello")
    terminal.wait_for("ELF:")
    terminal.wait_for("Greetings.")

    terminal.enter("/elf list-rules")
    terminal.wait_for("Listed.")
    asked = opencode.model.requests[-1].last
    assert asked.startswith("Use the elf tool")
    assert asked.endswith("list-rules")

    terminal.enter("/extract deploys")
    wait_for((project.root / "started").exists)
    assert "mode extract" in opencode.model.requests[-1].last
    assert [prompt["text"] for prompt in wiretap.heard("prompt")] == ["Hello", "", ""]

    [ended] = wait_for(lambda: wiretap.heard("after_tool") or terminal.press("\x1b"))
    assert ended["outcome"] == "interrupted"
