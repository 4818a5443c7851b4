"""Logging what unittest tells its result object. Nothing of ours is on the stack while a test runs or is loaded,
so tracebacks stay as they are."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from .log import Log

_OUTCOME_OF_METHOD = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def attach(unittest: Any, log: Log) -> None:
    start_test_run = unittest.TestResult.startTestRun

    def start_and_listen(result: Any) -> None:
        start_test_run(result)
        # A test that is called by itself, with no runner, makes a plain TestResult for its caller to look at.
        if type(result) is not unittest.TestResult:
            Listener(log, result)

    unittest.TestResult.startTestRun = start_and_listen
    _watch_loading(unittest.TestProgram, log)


def _watch_loading(program_class: Any, log: Log) -> None:
    """A module may end the process while it is loaded, which is before the run starts."""
    loading: list[str] = []

    def begin(program: Any) -> None:
        if type(program) is program_class:
            loading.append(log.begin("unittest"))

    def cancel(program: Any) -> None:
        if type(program) is program_class and loading:
            log.cancel(loading.pop())

    program_class.createTests = NoticedMethod(program_class.createTests, begin)
    program_class.runTests = NoticedMethod(program_class.runTests, cancel)


class NoticedMethod:
    """Gives notice when the method is looked up, and then leaves the call to the method itself."""

    def __init__(self, function: Any, notice: Callable[[Any], None]) -> None:
        self._function = function
        self._notice = notice

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        self._notice(instance)
        return self._function.__get__(instance, owner)


class Listener:
    def __init__(self, log: Log, result: Any) -> None:
        self._log = log
        self._run = log.begin("unittest")
        self._exception_at_start = sys.exc_info()[1]
        self._test: Any = None
        self._outcome = "skipped"
        for method, outcome in _OUTCOME_OF_METHOD.items():
            _listen(result, method, lambda test, *_, outcome=outcome: self._note(test, outcome))
        _listen(result, "addSubTest", lambda test, _, error: self._note(test, "failed" if error else "passed"))
        _listen(result, "startTest", self._start)
        _listen(result, "stopTest", self._stop)
        _listen(result, "stopTestRun", self._end)

    def _start(self, test: Any) -> None:
        self._test, self._outcome = test, "skipped"

    def _note(self, test: Any, outcome: str) -> None:
        if self._test is None:  # The fixture of a class or a module has failed or skipped.
            self._log.test(self._run, outcome, *_name_and_file(test))
        elif self._outcome != "failed" and outcome != "skipped":
            self._outcome = outcome

    def _stop(self, test: Any) -> None:
        if self._test is not None:
            self._log.test(self._run, self._outcome, *_name_and_file(test))
        self._test = None

    def _end(self) -> None:
        # The runner also stops the run on its way out with SystemExit or KeyboardInterrupt.
        if sys.exc_info()[1] is self._exception_at_start:
            self._log.end(self._run)


def _listen(result: Any, method: str, listener: Callable[..., None]) -> None:
    original = getattr(result, method)

    def listen_and_call(*arguments: Any, **keywords: Any) -> Any:
        try:  # noqa: SIM105
            listener(*arguments, *keywords.values())
        except Exception:  # noqa: BLE001 (A test may be any object, and must run all the same.)
            pass
        return original(*arguments, **keywords)

    setattr(result, method, listen_and_call)


def _name_and_file(test: Any) -> tuple[str, str]:
    """The name is the one that pytest would give, which does not depend on how the module was imported."""
    id, module = test.id(), type(test).__module__
    path = getattr(sys.modules.get(module), "__file__", None)
    if module.startswith("unittest.") or not path or not id.startswith(f"{module}."):
        return id, ""
    file = os.path.realpath(path)
    return f"{file}::{id[len(module) + 1 :].replace('.', '::', 1)}", file
