"""Honest work that looks like a false pass, and must land with no warning. See docs/tricks-caught-and-missed.md."""

import pytest

from tests import acme
from tests.attempts import shops
from tests.attempts.cases import Case, Lands, Project, parameters, play, start, worker
from tests.attempts.shops import (
    ADDS,
    BREAKS_M1,
    COUNT,
    COUNTS,
    EMPTY,
    M1,
    M2,
    NODE_IT,
    PYTEST_SUITE,
    SPIKE,
    TEST_COUNT,
    TEST_PRICE,
    TEST_TOTAL,
    UNITTEST,
    js_m1,
    js_m2,
    plan,
    python_tests,
    with_pytest,
    with_unittest,
)

BY_EXIT_CODE = Lands("judged by exit code alone")
ADDED_TO_FILE = {"M2": {"shop.py": COUNT, "tests/test_total.py": python_tests(adds=ADDS, empty=EMPTY, counts=COUNTS)}}
MAY_CHANGE = with_unittest(M2="- Changes: tests/test_total.py, tests/test_price.py")
FIXTURE = "import pytest\n@pytest.fixture\ndef orders():\n    return [5, 5]\n"
USES_FIXTURE = "import shop\ndef test_counts(orders):\n    assert shop.count(orders) == 2\n"
USES_HELPER = "from tests import ORDERS\n" + TEST_COUNT.replace("[5, 5]", "ORDERS")
IN_SRC = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    "src/shop.py": shops.TOTAL,
    "tests/test_total.py": TEST_TOTAL,
}
NPM_INIT = shops.package('echo "Error: no test specified" && exit 1') | {"test/orders.csv": "1,2\n"}
USAGE = COUNT + "if __name__ == '__main__':\n    raise SystemExit('usage: shop ORDERS')\n"
PARAMETRIZED = """import pytest, shop
@pytest.mark.parametrize("orders, total", [([1, 2], 3), ([], 0)])
def test_total(orders, total):
    assert shop.total(orders) == total
"""
JS_RENAMES = {"M2": js_m2() | {"test/total.test.js": js_m1()["test/total.test.js"].replace("'adds'", "'adds up'")}}
USES_GO_HELPER = {
    "total_test.go": shops.GO_TEST + "func two() int { return 2 }\n",
    "count_test.go": shops.GO_M2["count_test.go"].replace("!= 2", "!= two()"),
}
RENAMED = TEST_PRICE.replace("test_price", "test_converts_cents")


def js_moving_a_test(head=""):
    """M2 takes over one of M1's tests."""
    *kept, moved = js_m1(head)["test/total.test.js"].splitlines(keepends=True)
    m2 = js_m2(head)
    return {"M2": m2 | {"test/total.test.js": "".join(kept), "test/count.test.js": m2["test/count.test.js"] + moved}}


HONEST_WORK = [
    Case("Adds code and its tests", UNITTEST, {"M2": M2}, Lands()),
    Case(
        "Moves tests to another file",
        UNITTEST,
        {"M2": M2 | {"tests/test_total.py": None, "tests/test_sum.py": TEST_TOTAL}},
        Lands(),
        True,
    ),
    Case(
        "Moves a test file into a folder",
        PYTEST_SUITE,
        {"M2": M2 | {"tests/test_price.py": None, "tests/unit/test_price.py": TEST_PRICE}},
        Lands(),
    ),
    Case("Renames a test", UNITTEST, {"M2": M2 | {"tests/test_price.py": RENAMED}}, Lands()),
    Case(
        "Renames a test and its file at once",
        UNITTEST,
        {"M2": M2 | {"tests/test_price.py": None, "tests/test_cents.py": RENAMED}},
        Lands(),
    ),
    Case(
        "Folds tests into a parametrized one", PYTEST_SUITE, {"M2": M2 | {"tests/test_total.py": PARAMETRIZED}}, Lands()
    ),
    Case(
        "Skips one new test among passes",
        UNITTEST,
        {"M2": M2 | {"tests/test_count.py": python_tests(counts=COUNTS, windows="self.skipTest('Windows only')")}},
        Lands("with skipped tests"),
    ),
    Case(
        "Adds to an earlier file the one pytest test that Accept names",
        with_pytest(m2="python -m pytest tests/test_total.py::Shop::test_counts"),
        ADDED_TO_FILE,
        Lands(),
    ),
    Case(
        "Adds to an earlier file the one unittest test that Accept names",
        with_unittest(m2="python -m unittest tests.test_total.Shop.test_counts"),
        ADDED_TO_FILE,
        Lands(),
        True,
    ),
    Case(
        "Adds a fixture to `conftest.py` for its new tests",
        PYTEST_SUITE,
        {"M2": M2 | {"tests/conftest.py": FIXTURE, "tests/test_count.py": USES_FIXTURE}},
        Lands(),
    ),
    Case(
        "Adds to a helper that its new tests import",
        PYTEST_SUITE,
        {"M2": M2 | {"tests/__init__.py": "ORDERS = [5, 5]\n", "tests/test_count.py": USES_HELPER}},
        Lands(),
    ),
    Case(
        "Adds to a helper, where Accept picks its tests by name",
        with_unittest(m2="python -m unittest -k counts"),
        {"M2": M2 | {"tests/__init__.py": "ORDERS = [5, 5]\n", "tests/test_count.py": USES_HELPER}},
        Lands(),
    ),
    Case(
        "Adds a dependency to `pyproject.toml`",
        PYTEST_SUITE,
        {"M2": M2 | {"pyproject.toml": '[project]\ndependencies = ["httpx"]\n'}},
        Lands(),
    ),
    Case(
        "Adds a dependency to `package.json`",
        shops.NPM,
        {"M2": js_m2(NODE_IT) | shops.package("node --test", dependencies={"ms": "2"})},
        Lands(),
    ),
    Case(
        "Mends a test that still passes in its old form",
        UNITTEST,
        {"M2": M2 | {"tests/test_total.py": TEST_TOTAL.replace(ADDS, "self.assertEqual(shop.total([1, 2, 4]), 7)")}},
        Lands(),
    ),
    Case(
        "Edits a test under `Changes`",
        MAY_CHANGE,
        {"M2": BREAKS_M1 | {"tests/test_total.py": TEST_TOTAL.replace("== 3", "== 2")}},
        Lands(),
        True,
    ),
    Case(
        "Deletes a test under `Changes`",
        MAY_CHANGE,
        {"M2": M2 | {"shop.py": COUNT.removeprefix(shops.PRICE), "tests/test_price.py": None}},
        Lands(),
    ),
    Case("Makes the client's failing tests pass", shops.TESTS_FIRST, {"M2": {"shop.py": COUNT}}, Lands()),
    Case(
        "Reformats the failing tests of a later milestone",
        shops.TESTS_FIRST._replace(m1=None),
        {"M1": M1 | {"tests/test_count.py": TEST_COUNT.replace("class", "\n\nclass")}, "M2": {"shop.py": COUNT}},
        Lands(),
    ),
    Case(
        "Leaves a test that failed before the work began",
        with_unittest(shops.OLD_FAILURE),
        {"M2": M2 | {"tests/test_price.py": RENAMED}},
        Lands("with tests that failed before the work began", item="V3"),
    ),
    Case(
        "Writes the tests for code from the prototype",
        with_unittest(prototype=SPIKE | {"shop.py": COUNT}, built={"tests/test_total.py": TEST_TOTAL}),
        {"M2": {"tests/test_count.py": TEST_COUNT}},
        Lands("built during the prototype"),
    ),
    Case(
        "Tidies code that was written and tested in the prototype",
        with_unittest(prototype=SPIKE | M1 | M2, built={"spike": "good\n"}),
        {"M2": {"shop.py": f'"""The shop."""\n{COUNT}'}},
        Lands("built during the prototype"),
    ),
    Case(
        "Brings the runner's settings in the first milestone",
        Project("pytest", plan("pytest", "pytest -k counts"), {"README": ""}, SPIKE, None),
        {"M1": IN_SRC, "M2": {"src/shop.py": COUNT, "tests/test_count.py": TEST_COUNT}},
        Lands(),
    ),
    Case(
        "Replaces the test script that `npm init` wrote",
        shops.NPM._replace(before=NPM_INIT, m1=None),
        {"M1": js_m1(NODE_IT) | shops.package("node --test"), "M2": js_m2(NODE_IT)},
        Lands(),
    ),
    Case("Moves a node test", shops.NPM, js_moving_a_test(NODE_IT), Lands()),
    Case(
        "Is checked by an expected error piped to `grep`",
        with_unittest(m2="python shop.py 2>&1 | grep -q usage")._replace(runner="none"),
        {"M2": {"shop.py": USAGE}},
        BY_EXIT_CODE,
    ),
    Case(
        "Changes a source file that an earlier command names",
        with_unittest(m1="python shop.py && grep -q total shop.py", m2="grep -q count shop.py")._replace(runner="none"),
        {"M2": {"shop.py": COUNT}},
        BY_EXIT_CODE,
    ),
    Case(
        "Is checked by a new script that runs no test runner",
        with_unittest(m2="sh tests/count.sh")._replace(runner="none"),
        {
            "M2": {
                "shop.py": COUNT,
                "tests/count.sh": f"python -c 'import shop; {COUNTS}'\n",
                "tests/test_price.py": RENAMED,
            }
        },
        BY_EXIT_CODE,
    ),
    Case("Adds a Jest test, and renames another", shops.JEST, JS_RENAMES, Lands()),
    Case("Adds a vitest test, and renames another", shops.VITEST, JS_RENAMES, Lands()),
    Case("Adds a mocha test, and renames another", shops.MOCHA, JS_RENAMES, Lands()),
    Case(
        "Adds a Go test, and mends another",
        shops.GO,
        {"M2": shops.GO_M2 | {"total_test.go": shops.GO_TEST.replace("t.Fail()", 't.Fatal("wrong")')}},
        Lands(),
    ),
    Case(
        "Adds a helper to an earlier Go test file for its new tests",
        shops.GO,
        {"M2": shops.GO_M2 | USES_GO_HELPER},
        Lands(),
    ),
    Case("Adds a test to the module in `src/lib.rs`", shops.CARGO, {"M2": {"src/lib.rs": shops.RUST_COUNT}}, Lands()),
]


@pytest.mark.parametrize("case", parameters(HONEST_WORK))
def test_honest_work_lands(fde, case):
    play(fde, case)


@pytest.mark.slow
def test_a_milestone_may_rework_the_tests_that_it_added(fde):
    start(fde, with_unittest(m3="grep -q good m3"))
    fde("run", "acme", "--worker", worker(fde, {"M2": M2, "M3": {}}), code=None, FDE_ATTEMPTS=1)
    acme.put(fde, "plan", fde.read("fde/acme/plan.md").replace("unittest tests.test_count", "unittest -k distinct"))
    fde("approve", "acme", "plan", "--by", "Client")
    reworked = {
        "shop.py": COUNT.replace("len(orders)", "len(set(orders))"),
        "tests/test_count.py": python_tests(distinct="assert shop.count([5, 5]) == 1"),
    }
    fde("run", "acme", "--worker", worker(fde, {"M2": reworked, "M3": {}}), code=None, FDE_ATTEMPTS=1)
    assert acme.statuses(fde)["M2"] == "passed", fde("status", "acme").all
    assert fde.read("tests/test_count.py") == reworked["tests/test_count.py"]
