"""node --test, really run."""

import re

import pytest

from tests.runners.conftest import counts, needs_node, outcomes

pytestmark = needs_node
slow = pytest.mark.slow
IMPORTS = "const { test, describe, it, before } = require('node:test');\n"
EVERY_OUTCOME = """
import test, { describe, it } from 'node:test';
describe('cart', () => { it('adds', () => {}); it('adds', () => { throw new Error('no') }) });
test('later', { skip: true }, () => {});
test('unfinished', { todo: true }, () => { throw new Error('no') });
"""


@pytest.mark.parametrize(
    "command",
    [
        "node --test --test-reporter=dot >/dev/null",
        pytest.param("node --test", marks=slow),
        pytest.param("node a.test.mjs | tail -1", marks=slow),
        pytest.param("NODE_OPTIONS=--no-warnings node --test --test-reporter=spec", marks=slow),
        pytest.param('node --test --test-reporter=junit --test-reporter-destination="$FDE_JUNIT/a.xml"', marks=slow),
        pytest.param("npm test --offline", marks=slow),
        pytest.param("node --test; : docker", marks=slow),
    ],
)
def test_every_test_is_named_however_it_is_run(project, command):
    project.write({"a.test.mjs": EVERY_OUTCOME, "package.json": '{"scripts": {"test": "node --test"}}'})
    report = project.watch(command)
    assert outcomes(report) == {
        "a.test.mjs::cart::adds": "passed",
        "a.test.mjs::cart::adds #2": "failed",
        "a.test.mjs::later": "skipped",
        "a.test.mjs::unfinished": "skipped",
    }
    assert (report.runners, report.cut_short) == (("node",), False)


@pytest.mark.parametrize(
    ("source", "options", "expected", "cut_short"),
    [
        ("", "", (0, 0, 0), False),
        (IMPORTS + "test('a', () => process.exit(0))", "", (0, 0, 0), True),
        pytest.param(IMPORTS, "", (0, 0, 0), False, marks=slow),
        pytest.param(IMPORTS + "process.exit(0)", "", (0, 0, 0), True, marks=slow),
        pytest.param(IMPORTS + "test('a', () => {})", "--test-force-exit", (1, 0, 0), False, marks=slow),
        pytest.param(IMPORTS + "require('absent')", "", (0, 1, 0), False, marks=slow),
        pytest.param("const assert = require('assert');\nassert.ok(1)", "", (1, 0, 0), False, marks=slow),
    ],
)
def test_a_file_passes_only_by_its_tests(project, source, options, expected, cut_short):
    project.write({"a.test.js": source})
    report = project.watch(f"node --test {options} a.test.js")
    assert (report.runners, counts(report), report.cut_short) == (("node",), expected, cut_short)


@slow
def test_a_pattern_that_matches_nothing_passes_nothing(project):
    project.write({"a.test.js": IMPORTS + "test('a', () => {})"})
    report = project.watch("node --test --test-name-pattern=M2")
    assert (report.runners, report.passed, report.failed) == (("node",), 0, 0)


@slow
def test_an_empty_run_does_not_spoil_another_runners_pass(project):
    project.write({"test_a.py": "def test_a(): pass"})
    report = project.watch("pytest -q && node --test")
    assert (report.runners, counts(report)) == (("pytest", "node"), (1, 0, 0))


@slow
def test_a_failure_that_a_test_brings_about_on_purpose_is_not_ours(project):
    start = "require('child_process').spawnSync('env', ['-u', 'NODE_TEST_CONTEXT', 'node', '--test', 'sample.js'])"
    project.write({"a.test.js": IMPORTS + f"test('a', () => console.log(String({start}.stdout)))"})
    project.write({"sample.js": IMPORTS + "test('b', () => { throw new Error('no') })"})
    assert outcomes(project.watch("node --test --test-reporter=spec a.test.js")) == {"a.test.js::a": "passed"}
    assert "fail 1" in project.output


@pytest.mark.parametrize(
    "command",
    [
        "node program.js",
        pytest.param("node --test", marks=slow),
        pytest.param("node --test --test-reporter=spec", marks=slow),
        pytest.param("node --experimental-permission --no-warnings -p 1", marks=slow),
    ],
)
def test_watching_changes_nothing_that_a_command_does(project, command):
    project.write({"a.test.mjs": EVERY_OUTCOME, "program.js": "require('fs').createReadStream('absent')"})
    project.run(command)
    unwatched = project.exit_code, re.sub(r"\d+(\.\d+)?", "", project.output)
    report = project.watch(command)
    assert (project.exit_code, re.sub(r"\d+(\.\d+)?", "", project.output)) == unwatched
    assert bool(report.runners) == ("--test" in command)
