import subprocess
import sys

import pytest

from fde_engine.attempts.live_output import LiveOutput
from tests import acme
from tests.rules.builder import Builder
from tests.session.test_secrets import CREDENTIALS, KEY, RANDOM

TELLING_EVERY_LINE = """
import runpy, fde_engine.cli.output
fde_engine.cli.output.HEARTBEAT_SECONDS = 0
runpy.run_module("fde_engine", run_name="__main__")
"""


def shown(*chunks):
    seen = []
    live = LiveOutput(Builder().engagement, seen.append)
    for chunk in chunks:
        live(chunk.encode())
    return [line.decode() for line in seen if line]


def test_a_secret_is_redacted_wherever_a_read_splits_it():
    text = f"Using {KEY} now\n"
    for cut in range(len(text)):
        assert shown(text[:cut], "", text[cut:]) == ["Using [redacted] now"]


def test_no_line_of_a_private_key_or_of_a_variable_is_shown(monkeypatch):
    monkeypatch.setenv("MY_SECRET", "correct horse\nbattery staple")
    seen = shown(*f"{CREDENTIALS['private key']}\nIt is correct horse\nbattery staple\n50%\r")
    assert not [line for line in seen if RANDOM[:8] in line or "horse" in line or "staple" in line]
    assert seen[-1] == "50%"


def test_the_end_of_a_secret_is_not_shown_when_a_long_line_loses_its_start():
    assert shown(KEY + " " * 15_970 + "\n", "Next\n") == ["Next"]


@pytest.mark.slow
def test_what_a_command_and_a_worker_print_is_redacted_while_they_run(fde):
    halves = "printf $START; sleep 0.2; echo $END by {}; sleep 0.2"
    acme.reach(fde, "prototype", plan=acme.PLAN.replace("grep -q good spike", halves.format("check")))
    worker = acme.worker(fde, prototype=halves.format("worker") + "; touch spike")
    command = [sys.executable, "-c", TELLING_EVERY_LINE, "run", "acme", "--worker", worker]
    variables = fde.env | {"START": KEY[:20], "END": KEY[20:]}
    told = subprocess.run(command, cwd=fde.folder, env=variables, capture_output=True, text=True).stderr
    assert "s  [redacted] by check" in told and "s  [redacted] by worker" in told
    assert KEY[:20] not in told and KEY[20:] not in told
