"""The set-up and suites that are proposed for each kind of repo."""

import pytest

from tests.survey.repos import PYTEST_FILE, UNITTEST_FILE, commands, package, surveyed

PYTEST = "-m pytest --continue-on-collection-errors"
PIP = "python3 -m venv .venv && .venv/bin/pip install --quiet"
IN_VENV = f".venv/bin/python {PYTEST}"
TESTS = {"tests/test_a.py": PYTEST_FILE}
PROJECT = '[project]\nname = "shop"\ndependencies = ["flask>=3"]\n'
BUILT = '[build-system]\nrequires = ["hatchling"]\n'
JEST = package({"test": "jest"}, devDependencies={"jest": "29"})

CASES = {
    "plain pytest": (TESTS, [f"python3 {PYTEST}"]),
    "only pytest is needed": (TESTS | {"requirements-dev.txt": "pytest>=8\n"}, [f"python3 {PYTEST}"]),
    "src layout": (
        TESTS | {"src/shop/__init__.py": "", "pyproject.toml": '[project]\nname = "shop"\n' + BUILT},
        [f'PYTHONPATH="$PWD/src:$PYTHONPATH" python3 {PYTEST}'],
    ),
    "examples have tests too": (TESTS | {"examples/a/test_b.py": PYTEST_FILE}, [f"python3 {PYTEST} tests"]),
    "CI leaves some out": (
        TESTS | {".gitlab-ci.yml": "unit:\n  script:\n    - pytest -m 'not db'\n"},
        [f"python3 {PYTEST} -m 'not db'"],
    ),
    "unittest in a folder": ({"tests/test_a.py": UNITTEST_FILE}, ["python3 -m unittest discover -s tests"]),
    "unittest in a package": (
        {"tests/test_a.py": UNITTEST_FILE, "tests/__init__.py": ""},
        ["python3 -m unittest discover"],
    ),
    "django": (
        {"manage.py": "", "shop/tests.py": UNITTEST_FILE, "requirements.txt": "django\n"},
        [f"{PIP} -r requirements.txt", ".venv/bin/python manage.py test --noinput"],
    ),
    "requirements": (TESTS | {"requirements.txt": "flask\n"}, [f"{PIP} -r requirements.txt pytest", IN_VENV]),
    "package with an extra": (
        TESTS | {"pyproject.toml": PROJECT + '[project.optional-dependencies]\ntest = ["pytest"]\n' + BUILT},
        [f"{PIP} -e '.[test]'", IN_VENV],
    ),
    "application with a group": (
        TESTS | {"pyproject.toml": PROJECT + '[dependency-groups]\ndev = ["pytest"]\n'},
        [f"{PIP} pytest 'flask>=3'", IN_VENV],
    ),
    "uv": (
        TESTS | {"pyproject.toml": PROJECT + '[dependency-groups]\ntests = ["pytest"]\n', "uv.lock": ""},
        ["uv sync --frozen --group tests", IN_VENV],
    ),
    "poetry": (
        TESTS
        | {"pyproject.toml": '[tool.poetry.dependencies]\nflask = "3"\npytest = "8"\n' + BUILT, "poetry.lock": ""},
        ['python3 -m venv .venv && VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction', IN_VENV],
    ),
    "npm with a lock": ({"package.json": JEST, "package-lock.json": ""}, ["npm ci", "npm test"]),
    "npm with none": ({"package.json": JEST}, ["npm install --no-package-lock", "npm test"]),
    "pnpm": ({"package.json": JEST, "pnpm-lock.yaml": ""}, ["pnpm install --frozen-lockfile", "pnpm test"]),
    "yarn": ({"package.json": JEST, "yarn.lock": ""}, ["yarn install --frozen-lockfile", "yarn test"]),
    "no dependencies": ({"package.json": package({"test": "node --test"})}, ["npm test"]),
    "no package": ({"test/a.js": "require('node:test')"}, ["node --test"]),
    "npm's placeholder": ({"package.json": package({"test": 'echo "Error: no test specified" && exit 1'})}, []),
    "husky": (
        {"package.json": package({"prepare": "husky"}, devDependencies={"husky": "9"}), "package-lock.json": ""},
        ["HUSKY=0 npm ci"],
    ),
    "the test script also lints": (
        {"package.json": package({"pretest": "eslint .", "test": "npm run unit", "unit": "tape t.js"})},
        ["npm run unit"],
    ),
    "vitest watches by default": ({"package.json": package({"test": "vitest"})}, ["CI=true npm test"]),
    "another script does not watch": (
        {"package.json": package({"test": "jest --watchAll", "test:ci": "jest"})},
        ["npm run test:ci"],
    ),
    "the only script watches": (
        {"package.json": package({"test": "jest --watch src"})},
        ['CI=true PATH="$PWD/node_modules/.bin:$PATH" jest src'],
    ),
    "it watches through another": ({"package.json": package({"test": "npm run go", "go": "nodemon t.js"})}, []),
    "go": ({"go.mod": "", "go.sum": "", "a_test.go": ""}, ["go mod download", "go test ./..."]),
    "cargo": ({"Cargo.toml": "", "Cargo.lock": "", "src/lib.rs": "#[test]"}, ["cargo test --no-fail-fast --locked"]),
    "make": ({"Makefile": "test: all\n\t./check\n\nall:\n\tcc a.c\n"}, ["make test"]),
    "make that installs": ({"Makefile": "test: deps\n\t./check\n\ndeps:\n\tpip install x\n"}, []),
    "a script": ({"scripts/test.sh": "./check\n"}, ["sh scripts/test.sh"]),
    "two projects": (
        {"api/pyproject.toml": "", "api/test_a.py": PYTEST_FILE, "web/package.json": package({"test": "node t.js"})},
        [f"cd api && python3 {PYTEST}", "cd web && npm test"],
    ),
    "a name that a shell would read": ({"a;b/package.json": JEST}, []),
    "broken manifests": (
        TESTS | {"pyproject.toml": "[", "package.json": "[1", "tox.ini": "x", ".travis.yml": "a: ["},
        [f"python3 {PYTEST}"],
    ),
    "manifests of the wrong shape": (
        {"pyproject.toml": "project = 1\ntool = [2]\n", "package.json": '{"scripts": {"test": 3}, "workspaces": 0}'},
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_proposed(tmp_path, case):
    files, expected = CASES[case]
    assert commands(surveyed(tmp_path, files)) == expected


def test_a_tool_that_is_not_installed_is_fetched_into_the_checkout(tmp_path):
    files = CASES["uv"][0] | CASES["pnpm"][0]
    python, node, *_ = commands(surveyed(tmp_path, files, tools=()))
    assert python.endswith(".cache/uv/bin/pip install --quiet uv && .cache/uv/bin/uv sync --frozen --group tests")
    assert node == "npx --yes pnpm install --frozen-lockfile"


def test_pytest_is_installed_in_the_checkout_where_python_lacks_it(tmp_path):
    assert commands(surveyed(tmp_path, TESTS, tools=())) == [f"{PIP} pytest", IN_VENV]


def test_a_member_of_a_workspace_is_installed_from_the_workspace_s_lock(tmp_path):
    top = {"package.json": package({"test": "turbo test"}, workspaces=["apps/*"]), "package-lock.json": ""}
    found = surveyed(tmp_path, top | TESTS | {"apps/web/package.json": JEST}, workdir="apps/web")
    assert commands(found) == ["cd ../.. && npm ci", "npm test"]
    assert "package-lock.json" in found.set_up[0].inputs


def test_an_install_that_compiles_the_source_is_never_reused(tmp_path):
    (step,) = surveyed(tmp_path, TESTS | {"setup.py": "setup(ext_modules=[fast])"}).set_up
    assert (step.command, step.inputs) == (f"{PIP} -e . pytest", ())
