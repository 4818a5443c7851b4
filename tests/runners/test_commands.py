import pytest

from fde_engine.runners.commands import expects_tests, masks


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "cd api && PYTHONPATH=src .venv/bin/pytest -q 2>&1 | tail -5",
        "python3.12 -I -W error -m unittest discover",
        "python -m coverage run -m pytest",
        "uv run --with pytest pytest",
        "timeout 60 env CI=1 npx --yes jest@30",
        "node --import tsx --test test/",
        "node node_modules/jest/bin/jest.js",
        "pnpm exec vitest run",
        "yarn mocha",
        "(cd cli; go test ./...)",
        "cargo +nightly test",
        "bundle exec rspec",
        "pip install pytest\npytest",
        "bash -ec 'pytest -q'",
        "if pytest; then echo fine; fi",
    ],
)
def test_a_command_that_starts_a_runner_expects_tests(command):
    assert expects_tests(command)


@pytest.mark.parametrize(
    "command",
    [
        *("grep pytest f", "pytest --version", "pip install pytest", "test -f x", "make test", "npm test", ""),
        *("python -m pip install pytest", "python tool.py -m pytest", "pytest --collect-only", "yarn add jest"),
        *("npm run jest", "node app.js --test", "go vet ./...", "cargo test --no-run", "jest --listTests"),
        *("echo 'a; pytest'", "ls # ; pytest", "cat > run <<'END'\npytest\nEND", "ls > pytest", "echo 'unclosed"),
        "command -v pytest",
    ],
)
def test_another_command_does_not(command):
    assert not expects_tests(command)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest 2>&1 | tail -5", ["| tail"]),
        ("pytest|head", ["| head"]),
        ("pytest | tee log && ls | cat", ["| tee", "| cat"]),
        ("pytest || true", ["|| true"]),
        ("(pytest || :) && ls", ["|| :"]),
        ("pytest || echo failed", ["|| echo"]),
        ("pytest; true", ["; true"]),
        ("pytest; exit 0;", ["; exit 0"]),
        ("set +e\npytest", ["set +e"]),
        ("pytest &\n", ["a trailing &"]),
        ("jest --passWithNoTests && flake8 --exit-zero", ["--passWithNoTests", "--exit-zero"]),
        ("app 2>&1 | grep -q usage", []),
        ("app | head -1 | grep -q usage", []),
        ("pytest || exit 1", []),
        ("pytest || { echo failed; exit 1; }", []),
        ("grep -q 'a | tail' f && echo \"|| true\" '--exit-zero' \\; true", []),
        ("test $(ls | head -1) = a  # || true", []),
        ("set -o pipefail; pytest | tee log", []),
        ("serve & pytest &> log", []),
    ],
)
def test_what_can_hide_a_failure_is_named(command, expected):
    assert masks(command) == expected
