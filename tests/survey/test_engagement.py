"""When a repo is surveyed, and where the survey then shows."""

import json

import pytest

from tests import acme
from tests.machine import Machine
from tests.survey.repos import SHOP, commit, crowded, package

SUITE = "python3 -m pytest --continue-on-collection-errors"
START = ("init", "acme", "--idea", "Count the orders.", "--platform", "none")
LOOKS_AT_CODE = """code=$(sed 's/.*"code": "\\([^"]*\\)".*/\\1/' "$FDE_TASK")
cp "$FDE_TASK" "$HERE/task.json"
ls -l "$code/shop.py" > "$HERE/seen" && cat "$code/shop.py" >> "$HERE/seen"
rm -f "$code/shop.py" 2>> "$HERE/seen"
cp "$HERE/architecture.md" "$OUTPUT"
"""


def surveys(fde):
    events = (json.loads(file.read_text()) for file in sorted(fde.store.glob("fde/journals/acme/events/0*.json")))
    return [fact for event in events for fact in event["facts"] if fact["kind"] == "surveyed"]


@pytest.fixture
def shop(fde):
    """A client's repo, away from the working folder."""
    commit(fde.root / "shop", SHOP, "feat: sell things")
    return fde.root / "shop"


@pytest.mark.slow
def test_the_survey_reaches_another_machine_in_prompts_and_scaffolds(fde, shop, tmp_path):
    assert SUITE in fde(*START, "--repo", shop).out
    acme.reach(fde, "architecture")
    other = Machine(tmp_path, fde.store, "bo")
    other("resume", "acme", "--checkout", ".")
    step = other.json("next", "acme")
    for fact in ("Python (2)", "CONTRIBUTING.md", "ruff check .", SUITE, "config-conventional"):
        assert fact in step["instructions"]
    assert "Python (2)" in step["text"]
    acme.reach(fde, "plan")
    assert f"- Kind: suite\n- Run: `{SUITE}`" in fde.read("fde/acme/plan.md")
    assert len(surveys(fde)) == 1


@pytest.mark.slow
def test_the_scaffold_s_suite_runs_as_it_is_and_catches_a_break(fde, shop):
    fde(*START, "--repo", shop)
    acme.reach(fde, "plan")
    suite = fde.read("fde/acme/plan.md").partition("### V4")[2].partition("## Milestones")[0]
    acme.put(fde, "plan", f"{acme.PLAN}\n### V4{suite}")
    assert "test suite" not in fde("approve", "acme", "plan", "--by", "Client").all
    fde("phase", "acme", "prototype")
    assert "Commit subjects: Conventional Commits" in fde.json("next", "acme")["instructions"]
    fde("verify", "acme", "V4")
    commit(shop, {"shop.py": "PRICE = 3\n"})
    assert "test_price" in fde("verify", "acme", "V4", code=1).all


@pytest.mark.slow
def test_approval_warns_of_a_suite_that_the_plan_leaves_out(fde, shop):
    fde(*START, "--repo", shop)
    acme.reach(fde, "plan")
    acme.put(fde, "plan", acme.PLAN)
    assert SUITE in fde("approve", "acme", "plan", "--by", "Client").all


def test_next_renews_the_survey_when_the_repo_has_changed_and_status_does_not(fde, shop):
    fde(*START, "--repo", shop)
    fde("next", "acme")
    commit(shop, {"package.json": package({"test": "node t.js"})})
    fde("status", "acme")
    assert len(surveys(fde)) == 1
    assert "npm test" in fde("next", "acme").out
    assert len(surveys(fde)) == 2


def test_a_repo_that_one_merely_stands_in_is_announced_and_binds_nothing(fde, shop):
    commit(fde.folder, {"notes.go": ""})
    assert f"Surveyed {fde.folder}" in fde(*START).err
    assert fde.json("next", "acme")["repo"] is None
    assert "Go (1)" in fde("next", "acme", cwd=shop).out
    assert "is set aside" in fde("run", "acme", "--repo", fde.root / "new", "--worker", "none", code=None).err
    assert "## The repo" not in fde("next", "acme").out


def test_a_folder_that_only_lies_inside_a_repo_is_not_surveyed(fde):
    commit(fde.root, {"settings": ""})
    assert fde.json(*START)["survey"] is None


def test_the_survey_of_a_crowded_repo_adds_under_3000_characters_and_keeps_the_commands(fde):
    fde(*START)
    without = fde.json("next", "acme")["instructions"]
    commit(fde.folder, crowded())
    with_survey = fde.json("next", "acme")["instructions"]
    assert 2000 < len(with_survey) - len(without) < 2800
    assert "Proposed suite, to test: npm test" in with_survey


def test_a_manifest_that_cannot_be_parsed_is_named(fde):
    commit(fde.folder, {"package.json": '{"scripts": {"test": "jest",}}', ".travis.yml": "a: ["})
    warnings = fde(*START).err
    assert "could not parse package.json" in warnings and "could not parse .travis.yml" in warnings


def test_a_secret_in_a_ci_file_is_blanked(fde):
    token = "ghp_" + "a1B2c3" * 6
    commit(fde.folder, {".travis.yml": f"script: pytest --token {token}\n"})
    fde(*START)
    assert surveys(fde)[0]["written"][0]["command"] == "pytest --token [redacted]"


@pytest.mark.slow
def test_a_document_s_worker_reads_a_checkout_and_cannot_change_the_repo(fde, shop):
    fde(*START, "--repo", shop)
    acme.reach(fde, "architecture")
    fde("run", "acme", "--worker", acme.worker(fde, architecture=LOOKS_AT_CODE), code=None)
    seen = (fde.root / "worker/seen").read_text()
    assert seen.startswith("-r--") and "PRICE = 2" in seen
    assert json.loads((fde.root / "worker/task.json").read_text())["code"] in acme.prompt(fde, "architecture:1")
    assert fde.git("status", "--porcelain", cwd=shop) == ""
    assert len(fde.git("worktree", "list", cwd=shop).splitlines()) == 1


def test_with_no_repo_a_document_s_worker_gets_no_code(fde):
    acme.reach(fde, "architecture")
    fde("run", "acme", "--worker", acme.worker(fde, architecture=LOOKS_AT_CODE), code=None)
    assert json.loads((fde.root / "worker/task.json").read_text())["code"] is None


@pytest.mark.slow
def test_a_document_s_worker_on_the_bus_reads_the_saved_code(fde, shop, tmp_path):
    fde(*START, "--repo", shop)
    acme.reach(fde, "architecture")
    fde("delegate", "acme", "--to", "bo")
    other = Machine(tmp_path, fde.store, "bo")
    other("work", "--once", "--worker", acme.worker(other, architecture=LOOKS_AT_CODE))
    assert "PRICE = 2" in (other.root / "worker/seen").read_text()
    fde("collect", "acme")
    assert "### N2: Count the orders" in fde.read("fde/acme/architecture.md")
