"""Reads and writes in a folder store at the usual size, at ten times that, and far beyond."""

import shutil

from tests import acme, histories
from tests.benchmarks.measuring import medians, peak_megabytes, report, seconds
from tests.machine import COMMAND, Machine

# Events, milestones and engagements.
SIZES = {"usual": (200, 20, 20), "ten times": (2_000, 200, 200), "far": (10_000, 200, 1_000)}
COMMANDS = {
    "status": ["status", "acme"],
    "resume": ["resume", "acme"],
    "decide": ["decide", "acme", "Another decision."],
    "report": ["report", "acme"],
    "list": ["list"],
}


def run(folder):
    machines = [filled(folder / name.split()[0], *size) for name, size in SIZES.items()]
    times = {}
    for name, words in COMMANDS.items():
        timers = [lambda fde=fde, words=words: seconds(fde, [COMMAND, *words]) for fde in machines]
        times[name] = medians(*timers, rounds=21 if name in ("status", "list") else 5)
        peaks = [peak_megabytes(fde, [COMMAND, *words]) for fde in machines]
        figures = (
            f"{size} {t * 1000:.0f} ms, {mb:.0f} MB" for size, t, mb in zip(SIZES, times[name], peaks, strict=True)
        )
        print(f"{name}: {'; '.join(figures)}", flush=True)
    return [
        report("status at ten times the usual size, over the usual", times["status"][1] / times["status"][0], 2),
        report("list of 1,000, over one of 20", times["list"][2] / times["list"][0], 3),
    ]


def filled(folder, events, milestones, engagements):
    fde = Machine(folder, folder / "store")
    histories.mid_build(fde, events, milestones)
    fde("init", "e0", "--title", "Another engagement", "--idea", "An idea.")
    for n in range(1, engagements - 1):
        for part in ("journals", "engagements"):
            shutil.copytree(fde.store / "fde" / part / "e0", fde.store / "fde" / part / f"e{n}")
    assert len(fde.json("list")) == engagements and acme.codes(fde)
    return fde
