"""A pytest plugin that logs each test. It is handed to pluggy, since a variable that named it would be inherited
by processes that cannot import it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Iterator

if TYPE_CHECKING:
    from .log import Log

_ONLY_INFORMS = {
    *("-h", "--help", "-V", "-VV", "--version", "--markers", "--cache-show"),
    *("--co", "--collect-only", "--collectonly", "--fixtures", "--fixtures-per-test", "--setup-plan"),
}
_INTERRUPTED, _INTERNAL_ERROR = 2, 3


def attach(pluggy: Any, log: Log) -> None:
    add_hookspecs = pluggy.PluginManager.add_hookspecs
    pluggy.HookimplMarker("pytest")(hookwrapper=True)(Plugin.pytest_load_initial_conftests)

    def add_hookspecs_and_plugin(manager: Any, module_or_class: Any) -> None:
        add_hookspecs(manager, module_or_class)
        if manager.project_name == "pytest" and not manager.has_plugin("fde-engine"):
            manager.register(Plugin(log), "fde-engine")

    pluggy.PluginManager.add_hookspecs = add_hookspecs_and_plugin


class Plugin:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._run = ""
        self._root = ""
        self._outcomes: dict[str, str] = {}  # Of the tests that have begun and are not logged yet.
        self._unfinished: set[str] = set()
        self._has_failure = False

    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> Iterator[None]:
        # Options from a settings file do not count here: a run that they turn into a listing is a run of no tests.
        given = getattr(getattr(early_config, "invocation_params", None), "args", args)
        if not _ONLY_INFORMS.intersection(map(str, given)):
            self._run = self._log.begin("pytest")
        loading: Any = yield
        if loading.excinfo and issubclass(loading.excinfo[0], Exception):
            self._log.test(self._run, "failed", "conftest.py", "")
            self._log.end(self._run)

    def pytest_configure(self, config: Any) -> None:
        self._root = os.path.realpath(str(getattr(config, "rootpath", None) or config.rootdir))
        if hasattr(config, "workerinput"):  # An xdist worker's results also reach its controller.
            self._log.cancel(self._run)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._record(report.nodeid, report.outcome)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._unfinished.add(nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        test = report.nodeid
        if report.failed:
            self._outcomes[test] = "failed"
        elif self._outcomes.get(test) != "failed":
            if report.skipped or hasattr(report, "wasxfail"):
                self._outcomes[test] = "skipped"
            elif report.passed and report.when == "call":
                self._outcomes[test] = "passed"
        if report.when not in ("setup", "call"):
            self._unfinished.discard(test)
            if test in self._outcomes:
                self._record(test, self._outcomes.pop(test))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        for test, outcome in self._outcomes.items():
            self._record(test, outcome)
        # pytest also calls it an interruption when it stops at a failure.
        was_stopped = self._unfinished or exitstatus in (_INTERRUPTED, _INTERNAL_ERROR)
        if self._has_failure or not was_stopped:
            self._log.end(self._run)

    def _record(self, nodeid: str, outcome: str) -> None:
        self._has_failure = self._has_failure or outcome == "failed"
        path, separator, rest = nodeid.partition("::")
        file = f"{self._root}/{path}".rstrip("/")
        self._log.test(self._run, outcome, file + separator + rest.replace("()::", ""), file)
