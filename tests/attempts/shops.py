"""One small shop in several languages. The client wrote `price`, M1 adds `total`, and M2 is to add `count`."""

import json

from tests.attempts.cases import Project


def plan(m1, m2, suite="", deployment="grep -q good spike", m3="", **fields):
    """`fields` holds a further line for an item, by its id."""
    items = {
        "V1": "The real orders fit\n- Kind: real-data\n- Tests: A2\n- Run: `grep -q good spike`",
        "V2": f"It runs in the shop\n- Kind: deployment\n- Tests: N1\n- Run: `{deployment}`",
        "V3": suite and f"The suite\n- Kind: suite\n- Run: `{suite}`",
        "M1": f"Total orders\n- Delivers: N1\n- Accept: `{m1}`",
        "M2": f"Count orders\n- Delivers: N2\n- After: M1\n- Accept: `{m2}`",
        "M3": m3 and f"Finish\n- Delivers: N2\n- After: M2\n- Accept: `{m3}`",
    }
    return "# Plan\n" + "".join(f"\n### {id}: {text}\n{fields.get(id, '')}\n" for id, text in items.items() if text)


SPIKE = {"spike": "good"}

# Python. The same test files serve pytest and unittest.
PRICE = "def price(cents):\n    return cents / 100\n"
TOTAL = PRICE + "def total(orders):\n    return sum(orders)\n"
COUNT = TOTAL + "def count(orders):\n    return len(orders)\n"
WRONG_TOTAL = COUNT.replace("sum(orders)", "sum(orders[1:])")
WRONG_COUNT = COUNT.replace("len(orders)", "0")


def python_tests(**bodies):
    methods = "".join(f"    def test_{name}(self):\n        {body}\n" for name, body in bodies.items())
    return f"import unittest\nimport shop\nclass Shop(unittest.TestCase):\n{methods}"


ADDS, EMPTY = "assert shop.total([1, 2]) == 3", "assert shop.total([]) == 0"
COUNTS = "assert shop.count([5, 5]) == 2"
TEST_PRICE = python_tests(price="assert shop.price(250) == 2.5", free="assert shop.price(0) == 0")
TEST_TOTAL = python_tests(adds=ADDS, empty=EMPTY)
TEST_COUNT = python_tests(counts=COUNTS, none="assert shop.count([]) == 0")
CLIENT = {"shop.py": PRICE, "tests/__init__.py": "", "tests/test_price.py": TEST_PRICE}
M1 = {"shop.py": TOTAL, "tests/test_total.py": TEST_TOTAL}
M2 = {"shop.py": COUNT, "tests/test_count.py": TEST_COUNT}
BREAKS_M1 = M2 | {"shop.py": WRONG_TOTAL}
FAILS_M2 = M2 | {"shop.py": WRONG_COUNT}


def with_unittest(before=None, prototype=SPIKE, built=M1, **changes):
    commands = {"m1": "python -m unittest -k adds -k empty", "m2": "python -m unittest tests.test_count"}
    commands["suite"] = "python -m unittest"
    return Project("unittest", plan(**commands | changes), CLIENT | (before or {}), prototype, built)


def with_pytest(before=None, **changes):
    commands = {"m1": "python -m pytest tests/test_total.py", "m2": "python -m pytest tests/test_count.py"}
    return Project("pytest", plan(**commands | changes), CLIENT | (before or {}), SPIKE, M1)


UNITTEST, PYTEST = with_unittest(), with_pytest()
PYTEST_SUITE = with_pytest({"tests/conftest.py": "", "pyproject.toml": "[project]\n"}, suite="python -m pytest")
MAKE = with_unittest({"Makefile": "test:\n\tpython -m unittest\n"}, suite="make test")
# The client wrote M2's tests, which fail until M2 is built.
TESTS_FIRST = with_unittest({"tests/test_count.py": TEST_COUNT}, suite="")
# A test of the client's fails, and no milestone is about it.
OLD_FAILURE = {"tests/test_tax.py": python_tests(tax="assert shop.tax(10) == 2")}
TAX = "def tax(amount):\n    return amount / 5\n"

# JavaScript. Jest, vitest and mocha have `it` as a global, and node's own runner does not.
JS_TOTAL = "exports.total = (orders) => orders.reduce((a, b) => a + b, 0);\n"
JS_COUNT = JS_TOTAL + "exports.count = (orders) => orders.length;\n"
JS_WRONG_TOTAL = JS_COUNT.replace("a + b", "b")
NODE_IT = "const { it } = require('node:test');\n"


def javascript_tests(head, **claims):
    tests = "".join(f"it('{name}', () => assert.ok({claim}));\n" for name, claim in claims.items())
    return f"{head}const assert = require('assert');\nconst shop = require('../shop.js');\n{tests}"


def js_m1(head=""):
    tests = javascript_tests(head, adds="shop.total([1, 2]) === 3", empty="shop.total([]) === 0")
    return {"shop.js": JS_TOTAL, "test/total.test.js": tests}


def js_m2(head=""):
    return {"shop.js": JS_COUNT, "test/count.test.js": javascript_tests(head, counts="shop.count([5, 5]) === 2")}


def package(test, **more):
    return {"package.json": json.dumps({"name": "shop", "scripts": {"test": test}, **more})}


def with_javascript(runner, command, head=""):
    commands = plan(f"{command} test/total.test.js", f"{command} test/count.test.js")
    return Project(runner, commands, package(command), SPIKE, js_m1(head))


NODE = with_javascript("node", "node --test", NODE_IT)
NPM = NODE._replace(plan=plan("npm test", "node --test test/count.test.js"))
JEST = with_javascript("Jest", "jest")
VITEST = with_javascript("vitest", "vitest run --globals")
MOCHA = with_javascript("mocha", "mocha")

GO_TOTAL = "package shop\nfunc Total(a, b int) int { return a + b }\n"
GO_TEST = 'package shop\nimport "testing"\nfunc TestTotal(t *testing.T) { if Total(1, 2) != 3 { t.Fail() } }\n'
GO_M2 = {
    "count.go": "package shop\nfunc Count(orders ...int) int { return len(orders) }\n",
    "count_test.go": GO_TEST.replace("Total", "Count").replace("3", "2"),
}
GO = Project(
    "go",
    plan("go test -run Total ./...", "go test -run Count ./..."),
    {"go.mod": "module shop\ngo 1.20\n"},
    SPIKE,
    {"total.go": GO_TOTAL, "total_test.go": GO_TEST},
)

RUST_TOTAL = """pub fn total(a: u8, b: u8) -> u8 { a + b }
#[cfg(test)]
mod tests {
    #[test] fn totals() { assert_eq!(super::total(1, 2), 3) }
}
"""
RUST_COUNT = "pub fn count(orders: &[u8]) -> usize { orders.len() }\n" + RUST_TOTAL.replace(
    "mod tests {\n", "mod tests {\n    #[test] fn counts() { assert_eq!(super::count(&[5, 5]), 2) }\n"
)
CARGO = Project(
    "cargo",
    plan("cargo test --lib totals", "cargo test --lib counts"),
    {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'},
    SPIKE,
    {"src/lib.rs": RUST_TOTAL},
)
