"""Results read from output alone. The samples are what the real runners print, with long paths and traces cut."""

import time
import tracemalloc

import pytest

from tests.runners.conftest import counts, outcomes

NODE = "# tests {}\n# suites 0\n# pass {}\n# fail {}\n# cancelled 0\n# skipped {}\n# todo {}\n# duration_ms 61.2\n"
CARGO = """     Running unittests src/lib.rs (target/debug/deps/shop-5d0ba2fd8f2e1c07)

running 3 tests
test tests::later ... ignored
test tests::adds ... \x1b[32mok\x1b(B\x1b[m
test tests::fails ... FAILED

test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s
"""
CARGO_RESULT = "test result: ok. {} passed; 0 failed; {} ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
TAPE = """TAP version 13
# adds
ok 1 should be strictly equal
ok 2 should be truthy
# SKIP later
# rounds
not ok 3 should be strictly equal
ok 4 should be truthy

1..4
# tests 4
# pass  3
# fail  1
"""
GO = """=== RUN   TestAdds
--- PASS: TestAdds (0.00s)
=== RUN   TestRunsASample
--- FAIL: TestSample (0.00s)
FAIL
FAIL\tsample\t0.002s
--- PASS: TestRunsASample (0.00s)
PASS
ok  \tshop\t0.003s
"""


@pytest.mark.parametrize(
    ("runner", "output", "expected"),
    [
        ("pytest", "\x1b[31m1 failed\x1b[0m, \x1b[32m2 passed\x1b[0m, 1 xfailed, 1 error in 0.05s", (2, 2, 1)),
        ("pytest", "=== 3 passed, 1 warning in 62.10s (0:01:02) ===\r\n", (3, 0, 0)),
        ("pytest", "1 skipped in 0.01s", (0, 0, 1)),
        ("pytest", "no tests ran in 0.00s", (0, 0, 0)),
        ("pytest", "1 failed in 0.1s\n1 passed in 0.1s", (1, 1, 0)),
        ("unittest", "Ran 10 tests in 0.1s\n\nOK", (10, 0, 0)),
        ("unittest", "Ran 1 test in 0.000s\n\nOK (skipped=1)", (0, 0, 1)),
        ("unittest", "Ran 0 tests in 0.000s\n\nNO TESTS RAN", (0, 0, 0)),
        ("unittest", "Ran 4 tests in 0.001s\n\nFAILED (failures=1, errors=1, expected failures=1)", (1, 2, 1)),
        ("node", "ok 1 - /work/a.test.js\n" + NODE.format(1, 1, 0, 0, 0), (0, 0, 0)),
        ("node", NODE.format(1, 0, 0, 0, 1), (0, 0, 1)),
        ("node", NODE.format(3, 1, 1, 1, 0).replace("#", "ℹ"), (1, 1, 1)),
        ("node", "ℹ tests 0\nℹ pass 0", (0, 0, 0)),
        ("jest", "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 passed, 3 total", (1, 1, 1)),
        ("jest", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 passed, 1 total", (1, 1, 0)),
        ("jest", "Tests:       1 todo, 1 total", (0, 0, 1)),
        ("jest", "No tests found, exiting with code 0", (0, 0, 0)),
        ("jest", "Tests:       1 passed, 1 total\nNo tests found, exiting with code 0", (1, 0, 0)),
        ("vitest", " Test Files  1 failed (1)\n      Tests  1 failed | 1 passed | 1 skipped (3)", (1, 1, 1)),
        ("vitest", " Test Files  1 failed (1)\n      Tests  no tests", (0, 1, 0)),
        ("vitest", "      Tests  1 passed (1)\n     Errors  1 error", (1, 1, 0)),
        ("vitest", "No test files found, exiting with code 0", (0, 0, 0)),
        ("mocha", "\n  1 passing (4ms)\n  1 pending\n  1 failing\n", (1, 1, 1)),
        ("mocha", "\n  0 passing (1ms)\n", (0, 0, 0)),
        ("tape", TAPE, (1, 1, 1)),
        ("tape", "1..3\n# tests 3\n# pass  3\n\n# ok", (3, 0, 0)),
        ("tape", "# tests 3\n# pass  2\n# fail  1", (2, 1, 0)),
        ("tape", "TAP version 13\n\n1..0\n# tests 0\n# pass  0\n\n# ok", (0, 0, 0)),
        ("go", "?   \ta\t[no test files]\nok  \tb\t0.017s [no tests to run]", (0, 0, 0)),
        ("go", "ok  \ta\t(cached)\nFAIL\tb [build failed]\nFAIL", (1, 1, 0)),
        ("go", "ok  \ta\t0.002s\nFAIL", (1, 1, 0)),
        ("cargo", "running 1 test\n" + CARGO_RESULT.format(0, 1), (0, 0, 1)),
        (
            "cargo",
            f"running 2 tests\n{CARGO_RESULT.format(2, 0)}running 0 tests\n{CARGO_RESULT.format(0, 0)}",
            (2, 0, 0),
        ),
        ("cargo", "running 1 test\n" + CARGO + CARGO_RESULT.format(1, 0), (1, 0, 0)),
        ("rspec", "0 examples, 0 failures", (0, 0, 0)),
        ("rspec", "4 examples, 1 failure, 1 pending", (2, 1, 1)),
        ("rspec", "0 examples, 0 failures, 1 error occurred outside of examples", (0, 1, 0)),
    ],
)
def test_a_summary_is_counted(project, runner, output, expected):
    report = project.read(output)
    assert (report.runners, counts(report), report.cut_short) == ((runner,), expected, False)


@pytest.mark.parametrize("output", ["0 orders, 0 failures", "OK\nFAILED\nFAIL\nok", "3 files in 0.1s", "\x00\x1b["])
def test_other_output_is_no_run(project, output):
    assert project.read(output).runners == ()


@pytest.mark.parametrize("output", ["=== test session starts ===\n", "running 2 tests\n", "=== RUN   TestA\n"])
def test_a_run_with_no_end_is_cut_short(project, output):
    assert project.read(output).cut_short


def test_a_test_of_tape_is_known_by_its_title(project):
    assert outcomes(project.read(TAPE)) == {"adds": "passed", "later": "skipped", "rounds": "failed"}


def test_names_are_taken_where_they_are_printed(project):
    report = project.read(CARGO + GO + "a.py::test_a[x y] FAILED [100%]\nFAILED a.py::test_a[x y] - no\n1 failed in 1s")
    assert outcomes(report) == {
        "a.py::test_a[x y]": "failed",
        "shop:src/lib.rs::tests::adds": "passed",
        "shop:src/lib.rs::tests::fails": "failed",
        "shop:src/lib.rs::tests::later": "skipped",
        "shop::TestAdds": "passed",
        "shop::TestRunsASample": "passed",
    }
    assert {"adds", "TestAdds", "test_a[x y]"} < {test.short_name for test in report.tests}


@pytest.mark.slow
@pytest.mark.parametrize(
    "chunk",
    [b"x" * 100_000, b"a line of a log\n" * 5000, b"1 failed in 0.1s\n" * 500, b"running 1 test\n" * 500],
    ids=["one-line", "log", "summaries", "beginnings"],
)
def test_a_flood_takes_bounded_memory_and_hides_no_failure(project, chunk):
    watcher = project.watcher("true")
    started = time.process_time()
    tracemalloc.start()
    for _ in range(100):
        watcher.feed(chunk)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    watcher.feed(b"\nRan 1 test in 0.1s\nFAILED (errors=1)\n")
    assert watcher.finish().failed == 1 + 100 * chunk.count(b"failed")
    assert peak < 10_000_000
    assert time.process_time() - started < 30
