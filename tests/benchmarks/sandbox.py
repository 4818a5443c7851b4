"""What the sandbox adds to a command, with this machine's own PATH and home."""

import os
import time

from fde_engine.errors import FdeError
from fde_engine.machine.open_shell import Confinement, open_shell
from fde_engine.machine.sandbox.probe import require_sandbox
from tests.benchmarks.measuring import medians, report


def run(folder):
    try:
        require_sandbox()
    except FdeError as error:
        print(f"Skipped. {error.message}")
        return []
    confinement = Confinement((folder,), (), ())

    def in_shell(shell):
        started = time.perf_counter()
        assert shell.run("true", folder, os.environ, 20, lambda _: None).exit_code == 0
        return time.perf_counter() - started

    def in_new_shell():
        started = time.perf_counter()
        with open_shell(confinement, network=False) as shell:
            in_shell(shell)
        return time.perf_counter() - started

    with open_shell(None, network=True) as plain, open_shell(confinement, network=False) as confined:
        bare, later, first = medians(lambda: in_shell(plain), lambda: in_shell(confined), in_new_shell, rounds=41)
    return [
        report("seconds that the sandbox adds to a command", later - bare, 0.1),
        report("seconds that it adds to a command with a shell of its own", first - bare, 0.1),
    ]
