"""Reading JUnit XML, which often tells of tests that a hook or the output has told of already."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from fde_engine.runners.report import Outcome, Test
from fde_engine.runners.run import Run

# Node reports a file that holds no test as a passing test with the file's name.
_SCRIPT_NAME = re.compile(r"(/.*|\S+)\.[cm]?[jt]s")


def added_to(runs: list[Run], folder: Path) -> list[Run]:
    """The runs, with what the XML files in the folder add to them."""
    runs = list(runs)
    added = []
    known = Counter(key for run in runs for test in run.tests for key in _keys(test))
    for path in sorted(folder.rglob("*.[xX][mM][lL]")):
        written = _read(path) if path.is_file() else None
        if written is None:
            continue
        same = next((run for run in runs if run.unnamed and run.counts == written.counts), None)
        if same:
            runs[runs.index(same)] = Run(same.runner, written.tests, has_ended=same.has_ended)
            continue
        written.tests = _unknown(written.tests, known.copy())
        if written.tests or not written.has_ended or not runs:
            added.append(written)
    return runs + added


def _unknown(tests: list[Test], known: Counter[tuple[str, bool]]) -> list[Test]:
    unknown = []
    for test in tests:
        key = _key(test.name.rpartition("::")[2], test.outcome)
        if known[key] > 0:
            known[key] -= 1
        else:
            unknown.append(test)
    return unknown


def _keys(test: Test) -> set[tuple[str, bool]]:
    """Writers of JUnit name a test by its own title, or by that and the titles of its groups."""
    return {_key(test.name.rpartition("::")[2], test.outcome), _key(test.short_name, test.outcome)}


def _key(title: str, outcome: Outcome) -> tuple[str, bool]:
    if test_file := re.search(r"\b(\w+)\.py$", title):
        title = test_file[1]
    elif re.fullmatch(r"(\w+\.)+(?=\w*test)\w+", title):
        title = title.rpartition(".")[2]  # pytest names a file that it could not collect by its module.
    return re.sub(r"\W", "", title), outcome == "failed"


def _read(path: Path) -> Run | None:
    """None if the file is XML of another kind. One that breaks off is a run that did not end."""
    run = Run("junit")
    suites: list[str] = []
    try:
        with path.open("rb") as file:
            for index, (event, element) in enumerate(ElementTree.iterparse(file, events=("start", "end"))):
                if index == 0 and element.tag not in ("testsuites", "testsuite"):
                    return None
                if element.tag == "testsuite" and event == "start":
                    suites.append(element.get("name", ""))
                elif element.tag == "testsuite":
                    suites.pop()
                elif element.tag == "testcase" and event == "end":
                    if test := _test(element, suites):
                        run.tests.append(test)
                    element.clear()
    except (ElementTree.ParseError, OSError, ValueError, LookupError):
        return run
    run.has_ended = True
    return run


def _test(case: ElementTree.Element, suites: list[str]) -> Test | None:
    title, outcome = case.get("name", ""), _outcome(case)
    if outcome == "passed" and case.get("classname") == "test" and _SCRIPT_NAME.fullmatch(title):
        return None
    place = case.get("classname") or "/".join(suites)
    return Test(f"{place}::{title}" if place else title, outcome, case.get("file", ""))


def _outcome(case: ElementTree.Element) -> Outcome:
    if case.find("skipped[@type='todo']") is not None:
        return "skipped"
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") in ("notrun", "disabled", "skipped"):
        return "skipped"
    return "passed"
