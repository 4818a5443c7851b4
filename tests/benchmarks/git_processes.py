"""How many git processes one `run` starts to take one milestone to acceptance, and on into the retro."""

import shlex
import shutil

from tests import acme
from tests.benchmarks.measuring import report
from tests.machine import Machine

MOST = 40
ONE_MILESTONE = acme.PLAN.partition("### M2")[0].replace("Delivers: N1", "Delivers: N1, N2")


def run(folder):
    calls = calls_for_one_milestone(Machine(folder, folder / "store"))
    return [report("git processes for one milestone", len(calls), at_most=MOST)]


def calls_for_one_milestone(fde):
    """The arguments of each git process, as a wrapper on PATH saw them."""
    acme.reach(fde, "build", plan=ONE_MILESTONE)
    log, wrapper = fde.root / "git-calls", fde.root / "counting/git"
    wrapper.parent.mkdir()
    real_git = shlex.quote(shutil.which("git"))
    wrapper.write_text(f'#!/bin/sh\necho "$*" >> {shlex.quote(str(log))}\nexec {real_git} "$@"\n')
    wrapper.chmod(0o755)
    fde("run", "acme", "--worker", acme.worker(fde), PATH=f"{wrapper.parent}:{fde.env['PATH']}")
    assert fde.json("status", "acme")["complete"]
    return log.read_text().splitlines()
