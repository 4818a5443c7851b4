"""Beside the reference tool, on the stand-in at 50 ms a request. REFERENCE_FDE names its command."""

import os
import shlex
import shutil
from itertools import count
from pathlib import Path

from tests import acme
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine
from tests.standin import StandIn

TARGETS = {"status": 5, "resume": 5, "list": 10, "push": 8, "pull": 8, "phase": 1}
FILES = 20


def run(folder):
    met = []
    if "REFERENCE_FDE" in os.environ:
        with StandIn() as ours, StandIn() as theirs:
            met += beside_the_reference(folder, ours, theirs)
    else:
        print("REFERENCE_FDE does not name the reference fde-engine, so nothing is compared with it.")
    with StandIn() as account:
        fde = Machine(folder, "fulcra", "lister").sign_in(account)
        for size in (20, 1000):
            fill(account, size)
            seconds(fde, [COMMAND, "list"])
            start = len(account.log)
            seconds(fde, [COMMAND, "list"])
            met.append(report(f"requests for a warm list of {size}", len(account.log) - start, at_most=3))
    return met


def fill(account, engagements):
    for n in range(engagements):
        text = f"---\nschema: fulcra.fde.engagement.v1\nslug: e{n}\ntitle: E\nphase: intake\n---\n"
        account.put(f"fde/engagements/e{n}/engagement.md", text.encode())


def beside_the_reference(folder, *accounts):
    """Each tool has an account of its own, holding the same documents."""
    machines = [Machine(folder, "fulcra", name).sign_in(account) for name, account in zip("ab", accounts, strict=True)]
    machines[1].env["FULCRA_CLI_COMMAND"] = str(Path(COMMAND).with_name("fulcra-api"))
    acme.reach(machines[0], "prototype")
    for path in accounts[0].paths("fde/engagements"):
        accounts[1].put(path, accounts[0].get(path))
    for account in accounts:
        fill(account, 19)
        account.files.redirect_downloads = False
        account.latency = 0.05
    machines[0]("list")
    tools = list(zip(machines, [[COMMAND], shlex.split(os.environ["REFERENCE_FDE"])], strict=True))
    fresh = count()

    def timed(name, machine, command):
        def time(*arguments):
            return seconds(machine, [*command, *arguments])

        if name == "phase":
            time("phase", "acme", "plan")
            return time("phase", "acme", "prototype")
        if name == "push":
            for n in range(FILES):
                machine.write(f"out/notes/{n}.md", f"Note {n}, version {next(fresh)}\n")
            return time("sync", "e0", "push", "--dir", "out")
        if name == "pull":  # Into an empty folder, with nothing cached.
            for place in (machine.folder / "in", machine.home / ".cache/fde-engine/fulcra"):
                shutil.rmtree(place, ignore_errors=True)
            return time("sync", "e0", "pull", "--dir", "in")
        return time("list") if name == "list" else time(name, "acme")

    for name, target in TARGETS.items():
        ours, theirs = medians(*(lambda n=name, t=tool: timed(n, *t) for tool in tools), rounds=3)
        yield report(f"{name}: reference {theirs:.2f} s over ours {ours:.2f} s", theirs / ours, at_least=target)
