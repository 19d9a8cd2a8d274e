import subprocess
import sys

import psutil
import pytest

from tests.support.drive_opencode import wait_for
from tests.support.project import ELF

pytestmark = pytest.mark.slow

# Starts an engine on pipes as the shim does, waits for its answer, and prints its id.
HOST = """if True:
    import subprocess, sys
    engine = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, start_new_session=True)
    engine.stdin.write(b'{"event": "prompt", "text": "what does the osprey flag do?"}\\n')
    engine.stdin.flush()
    engine.stdout.readline()
    print(engine.pid, flush=True)
    sys.stdin.read()
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_twenty_killed_hosts_leave_no_engine_and_none_opened_a_port(project):
    project.entry("memories/a.yaml", "text: The osprey flag is new.")
    engines = []
    for _ in range(20):
        command = [sys.executable, "-c", HOST, *ELF, "serve"]
        with subprocess.Popen(command, cwd=project.root, stdin=-1, stdout=-1) as host:
            engines.append(psutil.Process(int(host.stdout.readline())))
            assert engines[-1].net_connections() == []
            host.kill()
    wait_for(lambda: all(map(has_ended, engines)), seconds=5)
