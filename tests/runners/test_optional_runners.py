"""Jest, vitest, mocha, go and cargo, really run. conftest.py says how to opt in."""

import pytest

from tests.runners.conftest import counts, needs_tools, outcomes

pytestmark = [needs_tools, pytest.mark.slow]
JAVASCRIPT = """
describe('cart', () => { it('adds', () => {}); it('fails', () => { throw new Error('no') }) });
it.skip('later', () => {});
"""
JEST, VITEST, MOCHA = "jest", "vitest run --globals", "mocha a.test.js"
GO = """package shop
import ("fmt"; "testing")
func TestAdds(t *testing.T) { fmt.Println("--- FAIL: TestPrinted (0.00s)") }
func TestLater(t *testing.T) { t.Run("part", func(t *testing.T) { t.Skip() }) }
"""
GO_FAILS = 'package bad\nimport "testing"\nfunc TestFails(t *testing.T) { t.Fail() }\n'
RUST = """/// ```
/// assert!(true);
/// ```
pub fn add() {}
#[cfg(test)]
mod tests {
    #[test] fn adds() {}
    #[test] #[ignore] fn later() {}
}
"""
CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'


@pytest.fixture(autouse=True)
def tools(project):
    project.use_tools()
    project.write({"package.json": "{}", "go.mod": "module shop\ngo 1.20\n", "Cargo.toml": CARGO})


@pytest.mark.parametrize(
    "command",
    [
        "npx jest >/dev/null 2>&1",
        "NODE_OPTIONS=--experimental-vm-modules jest --colors",
        f"{VITEST} | tail -1",
        f'{VITEST} --reporter=default --reporter=junit --outputFile="$FDE_JUNIT/a.xml"',
        f"{MOCHA} --reporter dot | tail -2",
        f"{MOCHA} --parallel --jobs 2",
        f'{MOCHA} --reporter xunit --reporter-option output="$FDE_JUNIT/a.xml"',
    ],
)
def test_javascript_tests_are_named(project, command):
    project.write({"a.test.js": JAVASCRIPT})
    report = project.watch(command)
    expected = {"a.test.js::cart::adds": "passed", "a.test.js::cart::fails": "failed", "a.test.js::later": "skipped"}
    assert (outcomes(report), report.cut_short) == (expected, False)


@pytest.mark.parametrize("command", [JEST, VITEST, MOCHA])
def test_the_output_stays_as_it_is_and_is_enough_for_the_counts(project, command):
    project.write({"a.test.js": JAVASCRIPT})
    project.variables["FORCE_COLOR"] = "1"
    project.watch(command)
    watched = project.output
    project.run(command)
    assert len(watched.splitlines()) == len(project.output.splitlines())
    assert "node.cjs" not in watched
    assert counts(project.read(project.output)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("command", "source", "expected", "cut_short"),
    [
        ("jest -t M2", "it('a', () => {})", (0, 0, 1), False),
        (JEST, "it.todo('a')", (0, 0, 1), False),
        (JEST, "require('absent')", (0, 1, 0), False),
        (JEST, "it('a', () => process.exit(0))", (0, 0, 0), True),
        ("jest --passWithNoTests absent", "", (0, 0, 0), False),
        ("jest && jest --passWithNoTests absent", "it('a', () => {})", (1, 0, 0), False),
        (f"{VITEST} -t M2", "it('a', () => {})", (0, 0, 1), False),
        (f"{VITEST} --passWithNoTests absent", "", (0, 0, 0), False),
        (VITEST, "import 'absent'", (0, 1, 0), False),
        (f"{MOCHA} -g M2", "it('a', () => {})", (0, 0, 0), False),
        (MOCHA, "it('a', () => process.exit(0))", (0, 0, 0), True),
        (f"{MOCHA} | tail -1", "require('absent')", (0, 1, 0), False),
        (MOCHA, "process.exit(0)", (0, 0, 0), True),
    ],
)
def test_javascript_runs_with_little_to_show(project, command, source, expected, cut_short):
    project.write({"a.test.js": source})
    report = project.watch(command)
    assert (report.runners, counts(report), report.cut_short) == ((command.split()[0],), expected, cut_short)


@pytest.mark.parametrize("command", ["jest --version", "jest --listTests", "vitest --version", "mocha --version"])
def test_asking_a_runner_something_is_no_run(project, command):
    project.write({"a.test.js": JAVASCRIPT})
    assert project.watch(command).runners == ()


@pytest.mark.parametrize("option", ["-v", "-json"])
def test_go_tests_are_named_where_go_names_them(project, option):
    project.write({"a_test.go": GO.replace("--- FAIL: TestPrinted", "") if option == "-json" else GO})
    project.write({"bad/a_test.go": GO_FAILS, "broken/a_test.go": "package broken\nvar a int = absent"})
    assert outcomes(project.watch(f"go test {option} ./...")) == {
        "shop::TestAdds": "passed",
        "shop::TestLater/part": "skipped",
        "shop/bad::TestFails": "failed",
        "shop/broken": "failed",
    }


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ({"a.go": "package shop"}, "./...", (0, 0, 0)),
        ({"a.go": "package shop"}, "-cover ./...", (0, 0, 0)),
        ({"a_test.go": "package shop"}, "./...", (0, 0, 0)),
        ({"a_test.go": GO}, "./... -run M2", (0, 0, 0)),
        ({"a_test.go": GO}, "", (1, 0, 0)),
        ({"a_test.go": GO, "bad/a_test.go": GO_FAILS}, "./... | tail", (1, 1, 0)),
        ({"z/a_test.go": GO, "bad/a_test.go": GO_FAILS}, "./... | tail -2", (1, 1, 0)),
    ],
)
def test_go_in_its_quiet_mode(project, files, options, expected):
    project.write(files)
    report = project.watch(f"go test {options}")
    assert (report.runners, counts(report), report.cut_short) == (("go",), expected, False)


@pytest.mark.parametrize("runner", ["go", "cargo"])
def test_a_runner_that_a_compiled_test_starts_is_not_ours(project, runner):
    go = 'func TestA(t *testing.T) { exec.Command("pytest", "sample.py").Run() }'
    rust = '#[test] fn a() { std::process::Command::new("pytest").arg("sample.py").output().unwrap(); }'
    project.write({"a_test.go": f'package shop\nimport ("os/exec"; "testing")\n{go}', "src/lib.rs": rust})
    project.write({"sample.py": "def test_a(): assert False"})
    report = project.watch(f"{runner} test")
    assert (report.runners, counts(report)) == ((runner,), (1, 0, 0))


def test_cargo_tests_are_named(project):
    project.write({"src/lib.rs": RUST, "tests/api.rs": "#[test] fn fails() { panic!() }"})
    report = project.watch("cargo test --no-fail-fast --color always -- --color always")
    assert outcomes(report) == {
        "shop:src/lib.rs::tests::adds": "passed",
        "shop:src/lib.rs::tests::later": "skipped",
        "api:tests/api.rs::fails": "failed",
        "src/lib.rs::add (doc)": "passed",
    }
    assert counts(project.watch("cargo test -q --no-fail-fast")) == (2, 1, 1)
    assert counts(project.watch("cargo test --no-fail-fast 2>&1 | tail -7")) == (1, 1, 0)


@pytest.mark.parametrize(
    ("source", "expected", "cut_short"),
    [
        ("", (0, 0, 0), False),
        ("#[test] #[ignore] fn a() {}", (0, 0, 1), False),
        ("#[test] fn a() { std::process::exit(0) }", (0, 0, 0), True),
        ("#[test] fn a() { absent() }", (0, 1, 0), False),
    ],
)
def test_cargo_runs_in_which_nothing_passes(project, source, expected, cut_short):
    project.write({"src/lib.rs": source})
    report = project.watch("cargo test")
    assert (report.runners, counts(report), report.cut_short) == (("cargo",), expected, cut_short)
