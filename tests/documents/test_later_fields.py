"""The fields that format 1 lacks, as people and formatters type them."""

import pytest

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Vocabulary
from fde_engine.documents.parsing import parse, uses_later_fields

MILESTONE = "### M1: Log in\n- Delivers: N1\n- Accept: `make login`\n"
STEP = "### S1: Install\n- Run: `make`\n"
SERVICE = "### S1: The app\n"


def read(text):
    (item,), problems, _ = parse(AUTHORED["plan"], text + "\n", Vocabulary())
    return item, problems


@pytest.mark.parametrize(
    "typed",
    [
        "- Changes: `tests/test_a.py`, `tests/old`",
        "- Changes: tests/test_a.py, tests/old/",
        "- Changes: tests/test_a.py tests/old",
        "- Changes: `tests/test_a.py` and `tests/old/`.",
        "- Changes: `tests/test_a.py`, and `tests/old/` (both go).",
        "- Changes: tests/test_a.py; ./tests/old/.",
        "- Changes: tests/test\\_a.py, tests/old.",
        "- Changes: `tests/test_a.py, tests/old`",
        "- Changes: “tests/test_a.py”, 'tests/old'",
        "- Changes: **tests/test_a.py**, **`tests/old`**",
        "- Changes: [tests/test_a.py](../tests/test_a.py), [`tests/old`](tests/old)",
        "- Changes: tests\\test_a.py, tests\\old",
        "- Changes: tests/test_a.py (the prices), tests/old, tests/old <!-- for now -->",
        "* **changes:** tests/test_a.py,\n  tests/old",
        "- Changes:\n  - `tests/test_a.py`\n  - tests/old",
        "- Changes:\n\n    1. tests/test_a.py\n    2. tests/old",
        "- Changes: tests/test_a.py, tests/old\n  They hold the old prices.",
        "Changes: tests/test_a.py, tests/old",
    ],
)
def test_the_ways_to_type_a_list_of_paths_mean_the_same(typed):
    item, problems = read(MILESTONE + typed)
    assert (item.changes, problems) == (("tests/test_a.py", "tests/old"), [])


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("Makefile", ("Makefile",)),
        ("Makefile and spec.", ("Makefile", "spec")),
        ("`my checks/the end.sh`", ("my checks/the end.sh",)),
        ("tests/\\*.py, `**/*.snap`, **/golden/**", ("tests/*.py", "**/*.snap", "**/golden/**")),
        ("tests/**init**.py", ("tests/__init__.py",)),
        ("app/[id]/(shop)/page.test.tsx", ("app/[id]/(shop)/page.test.tsx",)),
        (".nvmrc", (".nvmrc",)),
        ("None.", ()),
    ],
)
def test_a_path_is_kept_as_it_was_meant(typed, paths):
    item, problems = read(f"{STEP}- Inputs: {typed}")
    assert (item.inputs, problems) == (paths, [])


@pytest.mark.parametrize(
    "typed",
    [
        " DB_URL, TOKEN",
        " DB_URL TOKEN",
        " `DB_URL` and `TOKEN`.",
        " `DB_URL, TOKEN`",
        " DB\\_URL (the replica), TOKEN.",
        " $DB_URL, `${TOKEN}`",
        " **DB_URL**, **TOKEN**",
        "\n  - DB_URL\n  - TOKEN",
        " DB_URL, TOKEN\n  Ask the owner for both.",
    ],
)
def test_the_ways_to_type_a_list_of_variables_mean_the_same(typed):
    item, problems = read(f"{MILESTONE}- Env:{typed}")
    assert (item.env, problems) == (("DB_URL", "TOKEN"), [])


@pytest.mark.parametrize(
    "typed",
    ["KEY=hunter2", "`KEY=hunter2`", "key = hunter2", "KEY: hunter2", "KEY hunter2", "KEY=hunter2 for the shop"],
)
def test_the_value_of_a_variable_is_refused_and_not_repeated(typed):
    _, (problem,) = read(f"{MILESTONE}- Env: {typed}")
    assert "only the names of variables" in problem.message and "hunter2" not in str(problem)


@pytest.mark.parametrize(
    ("text", "key", "said"),
    [
        (MILESTONE + "- Changes: ../other/test_a.py", "bad-value M1 Changes", "not a path inside the repo"),
        (MILESTONE + "- Protects: /etc/hosts", "bad-value M1 Protects", "not a path inside the repo"),
        (MILESTONE + "- Protects: C:\\checks\\a.bat", "bad-value M1 Protects", "not a path inside the repo"),
        (MILESTONE + "- Changes: `tests/a.py::test_b`", "bad-value M1 Changes", "names one test"),
        (MILESTONE + "- Changes: rewrites `tests/a.py`", "bad-value M1 Changes", "reads like a sentence"),
        (MILESTONE + "- Changes: TODO", "unwritten-field M1 Changes", "still TODO"),
        (MILESTONE + "- Change: `tests/a.py`", "unknown-field M1 Change", "Did you mean '- Changes"),
        (MILESTONE + "- Change:\n  - tests/a.py", "unknown-field M1 Change", "Did you mean '- Changes"),
        (MILESTONE + "\nProse.\n\nChanges: tests/a.py", "stray-field M1 Changes", "reads like its Changes"),
        (STEP + "- Input: package.json", "unknown-field S1 Input", "Did you mean '- Inputs"),
        (SERVICE + "- Server: `npm start`\n- Ready: `true`", "unknown-field S1 Server", "Did you mean '- Serve"),
        (SERVICE + "- Serve: `npm start`", "missing-field S1 Ready", "needs both"),
        (SERVICE + "- Serve: `npm start`\n- Ready: when it answers", "missing-field S1 Ready", "needs both"),
        (STEP + "- Ready: `true`", "missing-field S1 Serve", "needs both"),
        (SERVICE + "- Inputs: package.json", "missing-field S1 Run", "has no Run"),
        ("### V1: All\n- Kind: suite\n- Manual: look", "manual-suite V1", "a person cannot run"),
        ("### V1: All\n- Kind: deployment\n- Run: `make`", "missing-field V1 Tests", "has no Tests"),
    ],
)
def test_a_mistake_is_named_once_with_its_fix(text, key, said):
    _, (problem,) = read(text)
    assert problem.key == key and said in f"{problem.message} {problem.fix}"


def test_a_suite_needs_no_tests_and_a_service_no_run():
    suite, problems = read("### V1: All\n- Kind: Suite.\n- Run: `pytest`")
    assert (suite.kind, problems) == ("suite", [])
    service, problems = read(SERVICE + "- Serve: npm start\n- Ready:\n  ```sh\n  curl -fs $URL\n  ```")
    assert (service.all_commands, problems) == (["npm start", "curl -fs $URL"], [])


@pytest.mark.parametrize("bullet", ["- ", "", "\nSome prose.\n\n"])
@pytest.mark.parametrize(
    ("item", "remark"),
    [
        (MILESTONE, "Changes: the login page"),
        (MILESTONE, "Changes: login page, e.g. its title"),
        (MILESTONE, "Changes:\n  - the login page\n  - the footer"),
        (MILESTONE, "Change: …"),
        (MILESTONE, "Change: the form in `login.html`"),
        (MILESTONE, "Protects: customers from fraud"),
        (MILESTONE, "Projects: billing"),
        (MILESTONE, "Env: staging"),
        (STEP, "Server: nginx"),
        (STEP, "Service: Postgres 16"),
        (STEP, "Serves: the whole shop"),
        (STEP, "Input: a CSV"),
        (STEP, "Inputs: a CSV of orders"),
        (STEP, "Ready: when the database is up"),
        (STEP, "Read: the manual"),
    ],
)
def test_a_remark_that_starts_like_a_field_stays_prose_as_in_format_1(item, remark, bullet):
    text = f"{item}{bullet}{remark}\n"
    found, problems = read(text)
    assert problems == [] and remark in found.prose
    assert not uses_later_fields(text, Vocabulary())
