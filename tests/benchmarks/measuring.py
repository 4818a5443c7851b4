"""Timing whole processes, and reporting a figure against its target."""

import statistics
import subprocess
import sys
import time

# A child's peak memory counts that of the process it was forked from, so a small one does the forking.
_PEAK = "import os,sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"


def seconds(machine, command, **env):
    started = time.perf_counter()
    done = subprocess.run(command, cwd=machine.folder, env=machine.env | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def medians(*timers, rounds):
    """Taken in turns, so that a busy moment slows every one of them."""
    samples = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def peak_megabytes(machine, command):
    out = subprocess.check_output([sys.executable, "-c", _PEAK, *command], cwd=machine.folder, env=machine.env)
    return int(out.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)


def report(label, value, at_most=None, at_least=None):
    met = value <= at_most if at_least is None else value >= at_least
    target = f"at most {at_most}" if at_least is None else f"at least {at_least}"
    print(f"{label}: {value:.3g} (target: {target}){'' if met else ' MISSED'}", flush=True)
    return met
