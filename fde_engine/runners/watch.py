"""Watching one command for test results, which come from our hooks in the runners, its output and JUnit XML."""

from collections.abc import Mapping
from pathlib import Path

from fde_engine.runners import hook_log, junit
from fde_engine.runners.hook_setup import hook_variables, redirected_variables
from fde_engine.runners.output.scanner import OutputScanner
from fde_engine.runners.report import TestReport
from fde_engine.runners.run import add_up
from fde_engine.runners.scripts import with_its_scripts
from fde_engine.runners.unhooked import unhooked_runs


class TestWatcher:
    def __init__(
        self, command: str, checkout: Path, scratch: Path, users_checkout: Path | None, workdir: str = ""
    ) -> None:
        """`scratch` is a new, empty folder for this one command, which must be able to write there."""
        self._checkout = checkout.absolute()
        self._scratch = scratch.absolute()
        self._users_checkout = users_checkout
        self._shell_text = with_its_scripts(command, checkout / workdir)
        self._workdir = workdir
        self._junit = self._scratch / "junit"
        self._log = self._scratch / "runs.log"
        self._output = OutputScanner()

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        self._junit.mkdir(exist_ok=True)
        environment = {**variables, "FDE_JUNIT": str(self._junit), "FDE_RUN_LOG": str(self._log)}
        if self._users_checkout:
            environment |= redirected_variables(environment, self._users_checkout, self._checkout)
        return environment | hook_variables(environment, self._shell_text, self._scratch)

    def feed(self, chunk: bytes) -> None:
        self._output.feed(chunk)

    def finish(self) -> TestReport:
        hooked = hook_log.read(self._log)
        runs = [run for run in hooked if not run.is_inner]
        runs += unhooked_runs(self._output.finish(), hooked, self._shell_text)
        return add_up(junit.added_to(runs, self._junit), self._checkout, self._workdir)
