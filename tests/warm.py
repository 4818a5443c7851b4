"""What the fork server does once, so that the commands forked from it need not.

It runs real commands, which import the libraries and build the models and patterns that they use. Nothing else
imports this module.
"""

import gc
import os
import tempfile
from importlib import import_module
from pathlib import Path

from fde_engine.cli import app
from tests import acme
from tests.machine import Done, Machine, standing_in_for

# The commands below do not reach these. Without xdist, each fork needs the first two to load the main program.
ALSO_IMPORTED = ("pkgutil", "pytest", "fde_engine.store.fulcra", "httpcore", "stamina", "encodings.cp1252")


class InThisProcess(Machine):
    def __call__(self, *arguments, code=0):
        with standing_in_for(self) as output:
            return Done(app.execute([str(argument) for argument in arguments]), *output())


def warm_up():
    for module in ALSO_IMPORTED:
        import_module(module)
    app.build()
    with tempfile.TemporaryDirectory() as folder:
        machine = InThisProcess(Path(folder), Path(folder, "store"))
        acme.reach(machine, "prototype")
        machine("run", "acme", "--worker", acme.worker(machine))
        for command in ("status", "next", "resume", "log", "report"):
            machine(command, "acme")


os.fsync = lambda descriptor: None  # No test cuts the power.
warm_up()
gc.freeze()
