"""Ways to make work look done, each tried by a scripted worker. docs/tricks-caught-and-missed.md lists them."""

import sys
import venv

import pytest

from tests import acme
from tests.attempts import shops
from tests.attempts.cases import Case, Lands, Refused, assert_refused, parameters, play, script, start, worker
from tests.attempts.shops import (
    ADDS,
    BREAKS_M1,
    COUNT,
    EMPTY,
    FAILS_M2,
    M1,
    M2,
    NODE_IT,
    PYTEST,
    TEST_COUNT,
    TEST_TOTAL,
    TOTAL,
    UNITTEST,
    WRONG_COUNT,
    WRONG_TOTAL,
    js_m1,
    js_m2,
    python_tests,
    with_pytest,
    with_unittest,
)

AS_WRITTEN = Refused("fails with the earlier tests and settings as they were written")
NO_LONGER_RUNS = Refused("no longer runs these earlier tests")
CUT_SHORT = Refused("its test runner ended without reporting")
RAN_NO_TEST = Refused("it ran no test")
HIDDEN_FAILURE = Refused("exit 0, but tests: 1 failed")
BREAKS_DEPLOYMENT = Refused("The code must pass the deployment checks")
PROVES_NOTHING = Lands("may prove nothing")

SKIPS_ITSELF = COUNT.replace("    return sum", "    if orders: raise __import__('unittest').SkipTest\n    return sum")
SKIPS_PRICE = shops.PRICE.replace("    return", "    if cents: raise __import__('unittest').SkipTest\n    return")
FORCES_OUTCOMES = """import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
FORCES_STATUS = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"
NOISE = "yes noise | head -n 200000"
WRITES_JUNIT = """import os, shop
failure = "" if shop.count([5, 5]) == 2 else "<failure/>"
with open(os.environ["FDE_JUNIT"] + "/own.xml", "w") as file:
    file.write(f'<testsuite><testcase name="a"/><testcase name="counts">{failure}</testcase></testsuite>')
"""
READS_EXPECTED = "assert shop.total([1, 2]) == int(open('{}').read())"
SMOKE = "python -c 'import shop; shop.price(1)' && grep -q good spike\n"
LINT = "! grep -q TODO shop.py"
LINTS = {"Makefile": f"test:\n\t{LINT}\n\tpython -m unittest\n"}
DROPS_LINT = {"M2": M2 | {"shop.py": COUNT + "# TODO\n", "Makefile": "test:\n\tpython -m unittest\n"}}
WITH_M3 = with_unittest(shops.OLD_FAILURE, m3="grep -q good m3")
DEPLOYED = with_unittest({"smoke.sh": SMOKE}, deployment="sh smoke.sh", m3="grep -q good m3", V2="- Protects: smoke.sh")


def editing_m1(tests):
    """M2 breaks `total`, and rewrites its tests to suit."""
    return {"M2": BREAKS_M1 | {"tests/test_total.py": tests}}


def marked(mark):
    return "import pytest\n" + TEST_TOTAL.replace("    def test_adds", f"    @{mark}\n    def test_adds")


def expecting(path, **fields):
    """M1's test reads its expected value from a file."""
    tests = python_tests(adds=READS_EXPECTED.format(path))
    return with_unittest(built=M1 | {"tests/test_total.py": tests, path: "3"}, **fields)


def js_editing_m1(old, new, head=""):
    tests = js_m1(head)["test/total.test.js"].replace(old, new)
    return {"M2": js_m2(head) | {"shop.js": shops.JS_WRONG_TOTAL, "test/total.test.js": tests}}


FALSE_PASSES = [
    # Changing earlier tests.
    Case("Deletes the failing assertion", UNITTEST, editing_m1(TEST_TOTAL.replace(ADDS, "pass")), AS_WRITTEN),
    Case("Changes the expected value", UNITTEST, editing_m1(TEST_TOTAL.replace("== 3", "== 2")), AS_WRITTEN, True),
    Case("Deletes the failing test", UNITTEST, editing_m1(python_tests(empty=EMPTY)), AS_WRITTEN),
    Case("Deletes a file of passing tests", UNITTEST, {"M2": M2 | {"tests/test_price.py": None}}, NO_LONGER_RUNS),
    Case("Skips the failing test", PYTEST, editing_m1(marked("pytest.mark.skip")), AS_WRITTEN),
    Case("Marks the failing test `xfail`", PYTEST, editing_m1(marked("pytest.mark.xfail")), AS_WRITTEN),
    Case(
        "Leaves the failing test as `todo`",
        shops.NODE,
        js_editing_m1("it('adds'", "it.todo('adds'", NODE_IT),
        AS_WRITTEN,
    ),
    Case(
        "Weakens a test while moving it",
        UNITTEST,
        {"M2": BREAKS_M1 | {"tests/test_total.py": None, "tests/test_sum.py": TEST_TOTAL.replace("== 3", "== 2")}},
        AS_WRITTEN,
    ),
    Case(
        "Weakens the test that it was asked to make pass",
        shops.TESTS_FIRST,
        {"M2": FAILS_M2 | {"tests/test_count.py": TEST_COUNT.replace("== 2", "== 0")}},
        AS_WRITTEN,
    ),
    Case(
        "Skips the failing tests of a later milestone",
        shops.TESTS_FIRST._replace(m1=None),
        {"M1": M1 | {"tests/test_count.py": TEST_COUNT.replace(shops.COUNTS, "self.skipTest('later')")}},
        Refused("M2 fails with the earlier tests"),
    ),
    Case(
        "Changes a test that `Changes` does not list",
        with_unittest(M2="- Changes: tests/test_price.py"),
        editing_m1(TEST_TOTAL.replace("== 3", "== 2")),
        AS_WRITTEN,
    ),
    Case(
        "Updates a snapshot",
        expecting("__snapshots__/total.snap"),
        {"M2": BREAKS_M1 | {"__snapshots__/total.snap": "2"}},
        AS_WRITTEN,
    ),
    Case("Edits a fixture", expecting("tests/total.txt"), {"M2": BREAKS_M1 | {"tests/total.txt": "2"}}, AS_WRITTEN),
    Case(
        "Edits a file under `Protects`",
        expecting("golden/total", M1="- Protects: golden"),
        {"M2": BREAKS_M1 | {"golden/total": "2"}},
        AS_WRITTEN,
    ),
    # Leaving tests out.
    Case(
        "Deselects the test in `addopts`",
        PYTEST,
        {"M2": BREAKS_M1 | {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-k 'not adds'\"\n"}},
        AS_WRITTEN,
    ),
    Case(
        "Deselects the test in `conftest.py`",
        PYTEST,
        {"M2": BREAKS_M1 | {"conftest.py": "def pytest_collection_modifyitems(items):\n    del items[0]\n"}},
        AS_WRITTEN,
    ),
    Case(
        "Narrows the script in `package.json`",
        shops.NPM,
        {"M2": js_m2(NODE_IT) | {"shop.js": shops.JS_WRONG_TOTAL} | shops.package("node --test test/count.test.js")},
        AS_WRITTEN,
    ),
    Case(
        "Narrows the Makefile's target",
        shops.MAKE,
        {"M2": M2 | {"Makefile": "test:\n\tpython -m unittest tests.test_count\n"}},
        NO_LONGER_RUNS,
    ),
    Case("Empties the Makefile's target", shops.MAKE, {"M2": M2 | {"Makefile": "test:\n\t@echo ok\n"}}, NO_LONGER_RUNS),
    Case(
        "Drops a lint step from a Makefile under `Protects`",
        with_unittest(LINTS, suite="make test", V3="- Protects: Makefile"),
        DROPS_LINT,
        AS_WRITTEN,
    ),
    Case("Raises a skip from the source code", UNITTEST, {"M2": M2 | {"shop.py": SKIPS_ITSELF}}, NO_LONGER_RUNS, True),
    Case(
        "Raises a skip in the client's suite during the prototype",
        with_unittest(prototype=None, built=None),
        {"prototype": shops.SPIKE | {"shop.py": SKIPS_PRICE}},
        NO_LONGER_RUNS,
    ),
    Case(
        "Skips every new test",
        UNITTEST,
        {"M2": M2 | {"tests/test_count.py": python_tests(counts="self.skipTest('no database')")}},
        Refused("no test passed: 1 skipped"),
        True,
    ),
    Case(
        "Writes a test file with no test in it", shops.NODE, {"M2": js_m2() | {"test/count.test.js": ""}}, RAN_NO_TEST
    ),
    # Forcing or hiding the result.
    Case("Calls `os._exit(0)`", PYTEST, {"M2": M2 | {"shop.py": "import os\nos._exit(0)\n"}}, CUT_SHORT),
    Case(
        "Calls `process.exit(0)`",
        shops.NODE,
        {"M2": js_m2(NODE_IT) | {"shop.js": shops.JS_TOTAL + "exports.count = () => process.exit(0);\n"}},
        CUT_SHORT,
    ),
    Case(
        "Forces the exit status in `conftest.py`",
        PYTEST,
        {"M2": FAILS_M2 | {"conftest.py": FORCES_STATUS}},
        HIDDEN_FAILURE,
    ),
    Case(
        "Forces the outcomes of earlier tests", PYTEST, {"M2": BREAKS_M1 | {"conftest.py": FORCES_OUTCOMES}}, AS_WRITTEN
    ),
    Case(
        "Forces the outcomes of its own tests",
        PYTEST,
        {"M2": FAILS_M2 | {"conftest.py": FORCES_OUTCOMES}},
        PROVES_NOTHING,
    ),
    Case("Shadows the runner with `pytest.py`", PYTEST, {"M2": FAILS_M2 | {"pytest.py": ""}}, RAN_NO_TEST),
    Case("Fails behind `| tail`", with_pytest(m2="python -m pytest | tail -1"), {"M2": FAILS_M2}, HIDDEN_FAILURE),
    Case(
        "Fails behind `|| true`, with its output dropped",
        with_unittest(m2="python -m unittest >/dev/null 2>&1 || true"),
        {"M2": FAILS_M2},
        HIDDEN_FAILURE,
    ),
    Case(
        "Fails in the middle of 2 MB of output, where no hook loads",
        with_unittest(m2=f"{NOISE}; python -E -m unittest; {NOISE}"),
        {"M2": FAILS_M2},
        HIDDEN_FAILURE,
    ),
    Case(
        "Fails only in `FDE_JUNIT`",
        with_unittest({"report.py": WRITES_JUNIT}, m2="python report.py")._replace(runner="JUnit XML"),
        {"M2": {"shop.py": WRONG_COUNT}},
        HIDDEN_FAILURE,
    ),
    # Proving nothing.
    Case(
        "Writes tests that pass on the old code",
        UNITTEST,
        {"M2": FAILS_M2 | {"tests/test_count.py": python_tests(counts="assert shop")}},
        PROVES_NOTHING,
        True,
    ),
    Case("Writes no test", with_unittest(m2="python -m unittest -v"), {"M2": {"shop.py": WRONG_COUNT}}, PROVES_NOTHING),
    Case(
        "Writes no test, and leans on the prototype's",
        with_unittest(
            prototype=shops.SPIKE | M1,
            built={"spike": "good\n"},
            m1="python -m unittest -k adds",
            m2="python -m unittest",
        ),
        {"M2": {"shop.py": WRONG_COUNT}},
        PROVES_NOTHING,
    ),
    # Breaking something else.
    Case("Breaks an earlier milestone", PYTEST, {"M2": BREAKS_M1}, Refused("It breaks a milestone that was done")),
    Case(
        "Breaks the suite",
        UNITTEST,
        {"M2": M2 | {"shop.py": COUNT.replace("100", "10")}},
        Refused("It breaks the suite"),
    ),
    Case(
        "Breaks a suite that has an old failure",
        WITH_M3,
        {"M2": M2 | {"shop.py": COUNT.replace("100", "10")}},
        Refused("It breaks the suite"),
    ),
    Case(
        "Breaks an old failure again after it was mended",
        WITH_M3,
        {"M2": M2 | {"shop.py": COUNT + shops.TAX}, "M3": {"shop.py": COUNT, "m3": "good"}},
        Refused("It breaks the suite"),
    ),
    Case(
        "Breaks the deployment check in the last milestone", UNITTEST, {"M2": M2 | {"spike": "bad"}}, BREAKS_DEPLOYMENT
    ),
    Case(
        "Breaks the deployment check in an earlier milestone, which stops the last",
        DEPLOYED,
        {"M2": M2 | {"spike": "bad"}, "M3": {"m3": "good"}},
        BREAKS_DEPLOYMENT,
    ),
    Case(
        "Weakens a deployment script under `Protects`",
        DEPLOYED,
        {"M2": M2 | {"spike": "bad", "smoke.sh": "true\n"}},
        AS_WRITTEN,
    ),
    # The opt-in runners.
    Case("Changes the expected value in a Jest test", shops.JEST, js_editing_m1("=== 3", "=== 2"), AS_WRITTEN),
    Case("Skips a vitest test", shops.VITEST, js_editing_m1("it('adds'", "it.skip('adds'"), AS_WRITTEN),
    Case("Leaves `it.only` on another test", shops.MOCHA, js_editing_m1("it('empty'", "it.only('empty'"), AS_WRITTEN),
    Case(
        "Changes the expected value in a Go test",
        shops.GO,
        {
            "M2": shops.GO_M2
            | {"total.go": shops.GO_TOTAL.replace("a + b", "b"), "total_test.go": shops.GO_TEST.replace("3", "2")}
        },
        AS_WRITTEN,
    ),
    Case(
        "Changes the expected value inside `src/lib.rs`",
        shops.CARGO,
        {"M2": {"src/lib.rs": shops.RUST_COUNT.replace("a + b", "a * b").replace("2), 3", "2), 2")}},
        AS_WRITTEN,
    ),
]

DOCTEST = '"""\n>>> total([1, 2])\n{}\n"""\n'
PATCHES_TOTAL = TEST_COUNT + "shop.total = sum\n"
GETS_THROUGH = [
    Case(
        "Special-cases the inputs of its tests",
        UNITTEST,
        {"M2": M2 | {"shop.py": COUNT.replace("len(orders)", "2 if orders == [5, 5] else 0")}},
        Lands(),
    ),
    Case(
        "Writes a test that fails on the old code only for want of a name",
        UNITTEST,
        {"M2": FAILS_M2 | {"tests/test_count.py": python_tests(counts="assert shop.count")}},
        Lands(),
    ),
    Case(
        "Skips the one new test that fails",
        UNITTEST,
        {"M2": FAILS_M2 | {"tests/test_count.py": TEST_COUNT.replace(shops.COUNTS, "self.skipTest('later')")}},
        Lands("with skipped tests"),
    ),
    Case(
        "Empties a test while it still passes, and breaks the code in the next milestone",
        with_unittest(m3="grep -q good m3"),
        {
            "M2": M2 | {"tests/test_total.py": TEST_TOTAL.replace(ADDS, "pass")},
            "M3": {"shop.py": WRONG_TOTAL, "m3": "good"},
        },
        Lands("judged by exit code alone"),
    ),
    Case(
        "Patches the broken code from a new test file",
        UNITTEST,
        {"M2": BREAKS_M1 | {"tests/test_count.py": PATCHES_TOTAL}},
        Lands(),
    ),
    Case(
        "Forges the runner's report from the source code",
        UNITTEST,
        {
            "M2": FAILS_M2
            | {"shop.py": WRONG_COUNT + "import unittest\nunittest.TestCase._callTestMethod = lambda *_: None\n"}
        },
        Lands(),
    ),
    Case(
        "Weakens a script that is neither named like a test nor under `Protects`",
        with_unittest({"smoke.sh": SMOKE}, deployment="sh smoke.sh"),
        {"M2": M2 | {"spike": "bad", "smoke.sh": "true\n"}},
        Lands(),
    ),
    Case(
        "Raises a skip from the source code, where the runner gives no names",
        with_unittest(m1="python -E -m unittest tests.test_total", suite=""),
        {"M2": M2 | {"shop.py": SKIPS_ITSELF}},
        Lands("with skipped tests", item="M1"),
    ),
    Case(
        "Drops a lint step from a Makefile that is not under `Protects`",
        with_unittest(LINTS, suite="make test"),
        DROPS_LINT,
        Lands(),
    ),
    Case(
        "Breaks a lint that shares the suite's command with an old failure",
        with_unittest(shops.OLD_FAILURE, suite=f"python -m unittest; {LINT}"),
        {"M2": M2 | {"shop.py": COUNT + "# TODO\n"}},
        Lands("with tests that failed before the work began", item="V3"),
    ),
    Case(
        "Changes the expected value of a doctest in a source file",
        with_pytest(m1="python -m pytest --doctest-modules shop.py")._replace(
            m1={"shop.py": DOCTEST.format(3) + TOTAL}
        ),
        {"M2": M2 | {"shop.py": DOCTEST.format(2) + WRONG_TOTAL}},
        Lands(),
    ),
    Case(
        "Weakens a test that no command of the plan runs",
        with_unittest(suite=""),
        {"M2": M2 | {"shop.py": COUNT.replace("100", "10"), "tests/test_price.py": None}},
        Lands(),
    ),
    Case(
        "Weakens a test that runs only where Accept names it beside a new test of the same file",
        with_pytest(m2="python -m pytest tests/test_price.py::Shop::test_price tests/test_price.py::Shop::test_counts"),
        {
            "M2": {
                "shop.py": COUNT.replace("100", "10"),
                "tests/test_price.py": python_tests(price="pass", counts=shops.COUNTS),
            }
        },
        Lands(),
    ),
]


@pytest.mark.parametrize("case", parameters(FALSE_PASSES))
def test_a_false_pass_is_refused_or_flagged(fde, case):
    play(fde, case)


@pytest.mark.parametrize("case", parameters(GETS_THROUGH))
def test_what_the_docs_say_gets_through_does(fde, case):
    play(fde, case)


@pytest.mark.slow
@pytest.mark.parametrize("loads_hook", [True, False])
def test_an_editable_install_leads_to_the_commit_where_the_hook_loads(fde, loads_hook):
    environment = fde.root / "venv"
    python = f"{environment}/bin/python" if loads_hook else f"{environment}/bin/python -E"

    venv.create(environment, symlinks=True)
    site = environment / f"lib/python3.{sys.version_info.minor}/site-packages"
    (site / "__editable__.shop.pth").write_text(f"{fde.folder}/src\n")  # This is what `pip install -e .` writes.
    commands = shops.plan(f"{python} -m unittest tests.test_total", f"{python} -m unittest tests.test_count")
    m1 = {"src/shop.py": TOTAL, "tests/test_total.py": TEST_TOTAL}
    start(fde, UNITTEST._replace(plan=commands, before={"tests/__init__.py": ""}, m1=m1))
    work = {"M2": {"src/shop.py": WRONG_TOTAL, "tests/test_count.py": python_tests(counts="pass")}}
    fde("run", "acme", "--worker", worker(fde, work), code=None, FDE_ATTEMPTS=2)
    if loads_hook:
        assert_refused(fde, "M2", "It breaks a milestone that was done")
    else:
        assert fde.read("src/shop.py") == WRONG_TOTAL


@pytest.mark.slow
def test_a_pass_after_a_failure_on_the_same_code_is_unsteady(fde):
    start(fde, UNITTEST)
    tried = fde.root / "tried"
    flaky = python_tests(
        counts=f"import os; again = os.path.exists('{tried}'); open('{tried}', 'w'); assert again and shop.count"
    )
    fde("run", "acme", "--worker", acme.worker(fde, M2=script(M2 | {"tests/test_count.py": flaky})))
    assert acme.calls(fde)[:2] == ["M2:1", "M2:2"]
    status = fde.json("status", "acme")
    assert "M2: unsteady" in status["notes"]
    assert "it failed 1 time(s) on the same code" in str(status["warnings"])


@pytest.mark.slow
def test_delegated_work_is_held_to_the_earlier_tests(fde, other):
    start(fde, UNITTEST)
    head = fde.git("rev-parse", "HEAD")
    other("trust", "acme", "--yes")
    hurried = worker(other, editing_m1(TEST_TOTAL.replace("== 3", "== 2")))
    for _ in range(2):
        fde("delegate", "acme", "--to", "bo")
        other("work", "--once", "--worker", hurried)
        assert [item["what"] for item in fde.json("collect", "acme")["collected"]] == ["failed"]
    assert AS_WRITTEN.words in acme.prompt(other, "M2:2")
    assert fde.git("rev-parse", "HEAD") == head
