"""Which plans count as running the tests that a survey found."""

import pytest

from fde_engine.engagement.facts import ProposedSuite, Surveyed
from fde_engine.rules.repo_suites import suites_left_out
from tests import acme
from tests.rules.builder import Builder

PYTEST = ProposedSuite(purpose="test", title="Tests", command="python3 -m pytest", signs=("pytest", "make test"))
LINT = ProposedSuite(purpose="lint", title="Lint", command="ruff check .", signs=("ruff",))


def left_out(suites, kind, command):
    plan = f"{acme.PLAN}\n### V3: Tests\n- Kind: {kind}\n- Tests: N1\n- Run: `{command}`\n"
    builder = Builder().reach("prototype", plan=plan).record(Surveyed(files=1, suites=suites))
    return suites_left_out(builder.engagement)


@pytest.mark.parametrize(
    ("kind", "command", "is_run"),
    [
        ("suite", "uv run pytest -q", True),
        ("suite", "make test", True),
        ("suite", "make test-docs", False),
        ("suite", "python3 -m unittest", False),
        ("real-data", "python3 -m pytest", False),
    ],
)
def test_only_a_suite_that_starts_the_repo_s_tests_runs_them(kind, command, is_run):
    assert left_out((PYTEST, LINT), kind, command) == ([] if is_run else [PYTEST])


def test_each_project_inside_the_repo_has_its_own_suite():
    api, jobs = (
        PYTEST.model_copy(update={"command": f"cd {name} && pytest", "folder": name}) for name in ("api", "jobs")
    )
    assert left_out((api, jobs), "suite", "pytest api") == [jobs]
