"""A reader who is absent, leaves early or has no room never causes a traceback, and never undoes a command."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.machine import COMMAND

needs_a_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full.")


def run(fde, line, **streams):
    """The installed program, since Python sets up its streams only when it starts."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    if "input" in streams:
        del streams["stdin"]
    command = ["sh", "-c", f'exec "$0" {line}', COMMAND]
    return subprocess.run(command, cwd=fde.folder, env=fde.env, text=True, timeout=60, **streams)


@pytest.fixture
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("line", "code"), [("--help", 0), ("init acme --json", 0), ("status ghost --json 2>&1", 1), ("nonsense 2>&1", 2)]
)
def test_a_broken_pipe_is_quiet_and_leaves_the_exit_code_alone(fde, broken_pipe, line, code):
    done = run(fde, line, stdout=broken_pipe)
    assert (done.returncode, done.stderr) == (code, "")


@pytest.mark.slow
def test_the_mcp_server_ends_quietly_when_its_client_has_gone(fde, broken_pipe):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    done = run(fde, "mcp", input=f"{request}\n", stdout=broken_pipe)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("redirect", [">&-", "<&- >&- 2>&-", pytest.param("2>/dev/full", marks=needs_a_full_disk)])
@pytest.mark.slow
def test_a_run_goes_to_its_end_with_nowhere_to_speak(fde, redirect):
    done = run(fde, f"run acme --idea Tips --worker none {redirect}")
    assert done.returncode == 0
    assert all(line.startswith("fde-engine: ") for line in done.stderr.splitlines())
    assert fde.json("resume", "acme")["checkpoint"]


@needs_a_full_disk
def test_output_that_is_lost_to_a_full_disk_is_a_failure_but_the_record_stays(fde):
    done = run(fde, "init acme --json >/dev/full")
    assert done.returncode == 1
    assert done.stderr == (
        "fde-engine: The output could not be written: No space left on device.\n"
        "Whatever the command recorded is kept. Send its output somewhere else.\n"
    )
    assert fde.json("status", "acme")["phase"] == "intake"
