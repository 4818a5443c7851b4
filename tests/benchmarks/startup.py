"""`status` on 200 events in a folder store, against a Python that only imports the core libraries."""

import sys

from tests import histories
from tests.benchmarks.measuring import medians, peak_megabytes, report, seconds
from tests.machine import COMMAND, Machine

BARE = [sys.executable, "-c", "import typer, transitions; from pydantic import BaseModel"]


def run(folder):
    fde = Machine(folder, folder / "store")
    histories.mid_build(fde, 200, 20)
    status = [COMMAND, "status", "acme"]
    ours, bare = medians(lambda: seconds(fde, status), lambda: seconds(fde, BARE), rounds=41)
    label = f"status on 200 events, {ours * 1000:.0f} ms, over bare imports, {bare * 1000:.0f} ms"
    return [
        report(label, ours / bare, at_most=2),
        report("status on 200 events, peak MB", peak_megabytes(fde, status), at_most=80),
    ]
