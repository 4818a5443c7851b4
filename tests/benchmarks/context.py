"""`context` in a repo with nothing to say and its miss cached, against a Python that does nothing."""

import sys

from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine
from tests.standin import StandIn


def run(folder):
    with StandIn() as account:
        fde = Machine(folder, "fulcra").sign_in(account)
        fde.commit(readme="Nothing to do with any engagement.")
        hook, bare = [COMMAND, "context", "--hook"], [sys.executable, "-c", "pass"]
        seconds(fde, hook)
        ours, python = medians(lambda: seconds(fde, hook), lambda: seconds(fde, bare), rounds=41)
    label = f"context with nothing to say, {ours * 1000:.0f} ms, over a bare Python, {python * 1000:.0f} ms"
    return [report(label, ours / python, at_most=4)]
