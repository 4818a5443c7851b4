"""The real `watch` in a terminal: how soon it shows a worker's line, its memory, and what it asks when idle."""

import re
import signal
import sys
import time
from pathlib import Path

import pexpect

from tests import acme
from tests.benchmarks.measuring import report
from tests.console.test_command import at_terminal
from tests.delegation.test_bus import delegate, many
from tests.machine import COMMAND, Machine
from tests.standin import StandIn

WORKERS, LINES, STAMPS = 8, 100_000, 120
POLL, IDLE_SECONDS = 0.25, 10

# It prints a long transcript, and then ten lines a second. Now and then it prints the time, and lets that line stand.
TALKER = """
import sys, time
for number in range(int(sys.argv[1])):
    print(f"{number:6} tests/test_orders.py::test_the_total_of_a_day_is_the_sum_of_its_orders[{number}] PASSED")
print("caught up", flush=True)
while True:
    print(f"stamp{sys.argv[2]}={time.time():.3f};", flush=True)
    time.sleep(1.37)
    for _ in range(10):
        print("Still counting the orders", flush=True)
        time.sleep(0.1)
"""


def run(folder):
    return busy(folder / "busy") + idle(folder / "idle")


def busy(folder):
    fde = Machine(folder, folder / "store")
    acme.reach(fde, "build", plan=many(WORKERS))
    talker = fde.write("../talker.py", TALKER)
    scripts = {f"M{n}": f"{sys.executable} -S {talker} {LINES if n == 1 else 1000} {n}" for n in range(1, WORKERS + 1)}
    with fde.spawn("run", "acme", "--worker", acme.worker(fde, **scripts), "--jobs", WORKERS) as running:
        try:
            with at_terminal(fde, f"exec {COMMAND} watch acme") as terminal:
                terminal.expect(r"/[12]\d\d,\d{3}", timeout=180)  # The number of rows in M1's transcript.
                terminal.expect("stamp1=", timeout=180)
                delays = stamp_delays(terminal)
                peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{terminal.pid}/status").read_text())[1]) / 1024
        finally:
            running.send_signal(signal.SIGINT)
            running.communicate()
    median = sorted(delays)[len(delays) // 2]
    return [
        report(f"seconds until the slowest of {len(delays)} lines is drawn (median {median:.2f})", max(delays), 1),
        report(f"the console's peak MB, with {WORKERS} workers and {LINES:,} lines", peak, at_most=200),
    ]


def stamp_delays(terminal):
    """From a worker's printing a line to the terminal's first receiving it. Every worker's lines count."""
    began, delays = time.time(), {}
    while len(delays) < STAMPS:
        terminal.expect(r"stamp(\d)=(\d+\.\d{3});")
        worker, printed = terminal.match[1], float(terminal.match[2])
        if printed > began:
            delays.setdefault((worker, printed), time.time() - printed)
    assert len({worker for worker, _ in delays}) == WORKERS
    return list(delays.values())


def idle(folder):
    met = []
    with StandIn() as account:
        fde = Machine(folder, "fulcra").sign_in(account)
        acme.reach(fde, "architecture")
        delegate(fde)
        for label, slug in {"the list": "", "an engagement with a delegated task": "acme"}.items():
            with at_terminal(fde, f"exec {COMMAND} watch {slug}", FDE_POLL=str(POLL)) as terminal:
                terminal.expect("Acme Orders")
                terminal.expect(pexpect.TIMEOUT, timeout=2)
                before = len(account.log)
                terminal.expect(pexpect.TIMEOUT, timeout=IDLE_SECONDS)
                requests = len(account.log) - before
            assert requests
            met.append(report(f"requests for each poll of {label}, idle", requests * POLL / IDLE_SECONDS, at_most=1))
    return met
