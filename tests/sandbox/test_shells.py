"""What holds for the plain shell and the sandbox alike."""

import fcntl
import subprocess
import sys

import pytest

from fde_engine.limits import OUTPUT_BYTES
from fde_engine.machine.open_shell import open_shell
from tests.sandbox.support import environment, eventually, run

# The lock is held for as long as any process that the command started is alive.
HOLD_A_LOCK = "exec 9> lock; flock 9; sleep 60 & touch started"


@pytest.fixture(params=["plain", "confined"])
def limits(request):
    return request.getfixturevalue("confinement") if request.param == "confined" else None


@pytest.fixture
def shell(limits):
    with open_shell(limits, network=False) as shell:
        yield shell


def is_free(lock):
    with lock.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_a_command_gets_its_input_and_folder_and_gives_its_output_and_code(shell, task):
    done = shell.run("cat; pwd; echo 'it''s' >&2; exit 3", task, environment(), 20, lambda _: None, "hello\n")
    assert (done.exit_code, done.output, done.timed_out) == (3, f"hello\n{task}\nits\n", False)


def test_tick_gets_all_of_the_output(shell, task):
    chunks = []
    done = shell.run("head -c 3000000 /dev/zero", task, environment(), 20, chunks.append)
    assert sum(map(len, chunks)) == 3_000_000
    assert len(done.output) < 3 * OUTPUT_BYTES


def test_a_command_is_stopped_at_its_time_limit(shell, task):
    assert shell.run("sleep 60", task, environment(), 0.1, lambda _: None).timed_out


def test_nothing_outlives_a_command(shell, task):
    assert run(shell, HOLD_A_LOCK, task).exit_code == 0
    eventually(lambda: is_free(task / "lock"))


def test_a_service_runs_until_its_block_ends_however_much_it_prints(shell, task):
    command = f"echo $MY_TOKEN; head -c 1000000 /dev/zero; echo last; {HOLD_A_LOCK}; wait"
    variables = environment(MY_TOKEN="hunter2hunter2", FDE_PASSED_VARIABLES="MY_TOKEN")
    with shell.serve(command, task, variables) as service:
        eventually(lambda: (task / "started").exists() and service.output().endswith("last\n"))
        assert service.is_running
    assert not service.is_running
    assert service.output().startswith("[redacted]\n")
    assert len(service.output()) < 3 * OUTPUT_BYTES
    eventually(lambda: is_free(task / "lock"))


def test_a_service_that_ends_by_itself_says_so(shell, task):
    with shell.serve("echo port taken; exit 1", task, environment()) as service:
        eventually(lambda: not service.is_running)
        assert service.output() == "port taken\n"


def test_nothing_outlives_a_killed_engine(limits, task, tmp_path):
    script = f"""
import os
from pathlib import PosixPath
from fde_engine.machine.open_shell import Confinement, open_shell
with open_shell({limits!r}, False) as shell, shell.serve("{HOLD_A_LOCK}; wait", {task!r}, os.environ):
    input()
"""
    (temporary := tmp_path / "temporary").mkdir()
    variables = environment(TMPDIR=temporary)
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, env=variables) as engine:
        eventually((task / "started").exists)
        engine.kill()
    eventually(lambda: is_free(task / "lock") and not any(temporary.iterdir()))
