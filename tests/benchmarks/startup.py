"""`status` on 200 events in a folder store, against a Python that only imports the core libraries."""

import sys

from tests import acme
from tests.benchmarks.measuring import medians, peak_megabytes, report, seconds
from tests.machine import COMMAND, Machine

BARE = [sys.executable, "-c", "import typer, transitions; from pydantic import BaseModel"]
MILESTONE = "\n### M{0}: Piece {0}\n- Delivers: N2\n- After: M1\n- Accept: `test -f spike`\n\nWhat it must do.\n"


def run(folder):
    """The engagement is in mid-build, with a repo, a mirror and 20 milestones."""
    fde = Machine(folder, folder / "store")
    acme.reach(fde, "build", plan=acme.PLAN + "".join(map(MILESTONE.format, range(3, 21))))
    fde("verify", "acme", code=1)
    while (count := len(list((folder / "store/fde/journals/acme/events").glob("*.json")))) < 200:
        fde(*(("decide", "acme") if count % 2 else ("answer", "acme", "T7")), f"Remark number {count}, in a sentence.")
    status = [COMMAND, "status", "acme"]
    ours, bare = medians(lambda: seconds(fde, status), lambda: seconds(fde, BARE), rounds=41)
    return [
        report(
            f"status on 200 events, {ours * 1000:.0f} ms, over bare imports, {bare * 1000:.0f} ms", ours / bare, 1.5
        ),
        report("status on 200 events, peak MB", peak_megabytes(fde, status), 80),
    ]
