"""pytest and unittest, really run."""

import os
import re
import sys

import pytest

from tests.runners.conftest import counts, outcomes

slow = pytest.mark.slow
PASSES, FAILS = "def test_a(): pass\n", "def test_b(): assert False\n"
EVERY_OUTCOME = """
import pytest
class TestGroup:
    def test_passes(self): pass
def test_fails(): assert False
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_xfails(): assert False
@pytest.fixture
def breaks_afterwards():
    yield
    raise OSError
def test_teardown(breaks_afterwards): pass
@pytest.mark.parametrize("path", [__file__])
def test_path(path): pass
"""
CASES = """
import unittest
class T(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.fail()
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_subtests(self):
        for number in range(3):
            with self.subTest(number): self.assertEqual(number, 1)
if __name__ == "__main__": unittest.main()
"""


def case(body):
    return f"import os, subprocess, sys, unittest\nclass T(unittest.TestCase):\n    def test(self): {body}\n"


def without_times(output):
    return re.sub(r"[\d.]+s\b|0x[0-9a-f]+", "", output)


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q -p no:cacheprovider >/dev/null",
        pytest.param("cd tests && python -m pytest --color=yes | tail -1", marks=slow),
        pytest.param("pytest -p xdist -n 2", marks=slow),
        pytest.param('pytest -v --junitxml="$FDE_JUNIT/out.xml"', marks=slow),
        pytest.param("PYTHONPATH=src pytest -qq", marks=slow),
    ],
)
def test_pytest_names_every_test_however_it_is_run(project, command):
    project.write({"tests/test_all.py": EVERY_OUTCOME})
    report = project.watch(command)
    assert outcomes(report) == {
        "tests/test_all.py::TestGroup::test_passes": "passed",
        "tests/test_all.py::test_fails": "failed",
        "tests/test_all.py::test_skipped": "skipped",
        "tests/test_all.py::test_xfails": "skipped",
        "tests/test_all.py::test_teardown": "failed",
        "tests/test_all.py::test_path[tests/test_all.py]": "passed",
    }
    assert (report.runners, report.cut_short) == (("pytest",), False)
    assert (report.tests[0].file, report.tests[0].short_name) == ("tests/test_all.py", "TestGroup::test_passes")


@pytest.mark.parametrize(
    "command",
    [
        "python -m unittest -q suite.test_all",
        "python -m unittest discover -s suite 2>/dev/null",
        "python suite/test_all.py",
    ],
)
def test_unittest_names_every_test_however_it_is_run(project, command):
    project.write({"suite/test_all.py": CASES})
    report = project.watch(command)
    assert outcomes(report) == {
        "suite/test_all.py::T::test_passes": "passed",
        "suite/test_all.py::T::test_fails": "failed",
        "suite/test_all.py::T::test_skipped": "skipped",
        "suite/test_all.py::T::test_expected": "skipped",
        "suite/test_all.py::T::test_subtests": "failed",
    }
    assert (report.runners, report.cut_short) == (("unittest",), False)


@pytest.mark.parametrize(
    ("source", "expected", "cut_short"),
    [
        ("", (0, 0, 0), False),
        (case("self.skipTest('')"), (0, 0, 1), False),
        (case("os._exit(0)"), (0, 0, 0), True),
        ("raise SystemExit(0)", (0, 0, 0), True),
        ("import absent", (0, 1, 0), False),
        (case("pass") + "    setUpClass = classmethod(lambda _: 1 / 0)", (0, 1, 0), False),
    ],
    ids=["empty", "skipped", "exits", "exits-on-import", "cannot-import", "broken-fixture"],
)
@pytest.mark.parametrize("runner", ["unittest", pytest.param("pytest", marks=slow)])
def test_a_run_in_which_nothing_passes(project, runner, source, expected, cut_short):
    project.write({"test_a.py": source})
    report = project.watch(f"python -m {runner} -q test_a.py 2>&1 | tail -3")
    assert (report.runners, counts(report), report.cut_short) == ((runner,), expected, cut_short)


@slow
@pytest.mark.parametrize(
    ("files", "command", "expected", "cut_short"),
    [
        ({"conftest.py": "import absent"}, "pytest", (0, 1, 0), False),
        ({"conftest.py": "import os; os._exit(0)"}, "pytest", (0, 0, 0), True),
        ({"test_b.py": "import pytest\ndef test_b(): pytest.exit('', 0)"}, "pytest", (1, 0, 0), True),
        ({"test_b.py": "import absent"}, 'pytest --junitxml="$FDE_JUNIT/a.xml"', (0, 1, 0), False),
        ({"pytest.ini": "[pytest]\naddopts = --collect-only"}, "pytest", (0, 0, 0), False),
        ({"test_0.py": FAILS}, "pytest -x", (0, 1, 0), False),
        ({"test_b.py": FAILS, "Makefile": "test:\n\t-pytest -q\n"}, "make test", (1, 1, 0), False),
        ({"test_b.py": FAILS}, "pytest test_b.py & pytest test_a.py; wait", (1, 1, 0), False),
        ({"test_b.py": FAILS}, "python -I -m pytest -q test_b.py; pytest -q test_a.py", (1, 1, 0), False),
    ],
)
def test_pytest_in_trouble(project, files, command, expected, cut_short):
    project.write({"test_a.py": PASSES, **files})
    report = project.watch(command)
    assert (report.runners, counts(report), report.cut_short) == (("pytest",), expected, cut_short)


@slow
@pytest.mark.parametrize("command", ["pytest --version", "pytest --help", "pytest --co", "python -m unittest -h"])
def test_asking_a_runner_something_is_no_run(project, command):
    project.write({"test_a.py": PASSES})
    assert project.watch(command).runners == ()


def test_a_failure_outlasts_a_second_run_that_passes(project):
    project.write({"test_a.py": case("assert os.environ.get('AGAIN')")})
    report = project.watch("python -m unittest; AGAIN=1 python -m unittest")
    assert outcomes(report) == {"test_a.py::T::test": "failed"}


@pytest.mark.parametrize(
    "body",
    [
        "subprocess.run([sys.executable, '-m', 'unittest', 'sample'])",
        "subprocess.run([sys.executable, '-m', 'unittest', 'sample'], env={})",
        "unittest.main('sample', argv=['sample'], exit=False)",
        r"print('\n=== 1 failed in 0.1s ===\nRan 1 test in 0.1s\nFAILED (errors=1)\nFAIL\tshop\t0.1s', flush=True)",
    ],
    ids=["subprocess", "clean-environment", "same-process", "printed"],
)
@pytest.mark.parametrize("command", ["python -m unittest", pytest.param("pytest -q -s", marks=slow)])
def test_a_failure_that_a_test_brings_about_on_purpose_is_not_ours(project, command, body):
    project.write({"test_a.py": case(body), "sample.py": case("self.fail()")})
    report = project.watch(command)
    assert "FAILED" in project.output
    assert (outcomes(report), report.cut_short) == ({"test_a.py::T::test": "passed"}, False)


@pytest.mark.parametrize(
    "command",
    [
        "python -m unittest -v test_all",
        "python -m unittest broken",
        "PYTHONPATH=src python -c 'import sys, sitecustomize; print(sys.path, sitecustomize.__file__)'",
        "PYTHONPATH=$PYTHONPATH:src python bin/tool.py",
        "PYTHONPATH=${PYTHONPATH:-src} python -c 'import shop'",
        "PYTHONPATH=src; which python",
        "python -c 'import sys; print(sys.path, \"sitecustomize\" in sys.modules)'",
        pytest.param("PYTEST_ADDOPTS='-p no:cacheprovider -v' pytest -W error test_all.py", marks=slow),
        pytest.param("python -I -B -m pytest -p no:cacheprovider test_all.py", marks=slow),
    ],
)
def test_watching_changes_nothing_that_a_command_does(project, command):
    project.write({"test_all.py": CASES, "broken.py": "def", "bin/tool.py": "import shop, test_all"})
    project.write({"src/shop.py": "", "src/sitecustomize.py": "print('the own one')"})
    files = set(project.checkout.rglob("*"))
    project.run(command)
    unwatched = project.exit_code, without_times(project.output)
    project.watch(command)
    assert (project.exit_code, without_times(project.output)) == unwatched
    assert set(project.checkout.rglob("*")) == files


@slow
@pytest.mark.parametrize(("ending", "expected"), [("", (1, 0, 0)), ("; self.fail()", (0, 1, 0))])
def test_an_inner_run_is_not_ours_even_if_the_outer_one_has_no_hook(project, ending, expected):
    start = "subprocess.run([sys.executable, '-m', 'pytest', '-q', 'sample.py'], capture_output=True)"
    project.write({"test_a.py": case(start + ending), "sample.py": FAILS})
    assert counts(project.watch("python -I -m pytest -q")) == expected


def test_an_isolated_python_is_read_from_its_output(project):
    project.write({"test_all.py": CASES})
    report = project.watch("python -I -B test_all.py")
    assert (report.runners, report.is_named) == (("unittest",), False)
    assert report.failed > 0


@slow
@pytest.mark.parametrize("python", os.environ.get("FDE_TEST_PYTHONS", sys.executable).split(":"))
def test_other_versions_of_python(project, python):
    project.write({"test_a.py": case("pass")})
    project.run(f"{python} -m unittest test_a")
    unwatched = without_times(project.output)
    assert counts(project.watch(f"{python} -m unittest test_a")) == (1, 0, 0)
    assert without_times(project.output) == unwatched
