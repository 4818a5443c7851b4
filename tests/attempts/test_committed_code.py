"""Code that a person commits is never refused for its tests, but is flagged, and is checked on leaving the build."""

import pytest

from tests import acme
from tests.attempts.cases import commit, start, worker
from tests.attempts.shops import BREAKS_M1, COUNT, M1, M2, TEST_TOTAL, UNITTEST, with_unittest

pytestmark = pytest.mark.slow
WEAKENS_M1 = BREAKS_M1 | {"tests/test_total.py": TEST_TOTAL.replace("== 3", "== 2")}
WEAKENED = "passes only because earlier tests changed"


def warnings(fde):
    return [str(warning) for warning in fde.json("status", "acme")["warnings"]]


def test_a_weakening_passes_with_a_lasting_warning_and_the_diff(fde):
    start(fde, UNITTEST)
    weakening = commit(fde, WEAKENS_M1)
    said = fde("verify", "acme").all
    assert WEAKENED in said
    assert "-        assert shop.total([1, 2]) == 3" in said
    assert WEAKENED not in fde("verify", "acme").all
    commit(fde, {"README": "Later"})
    assert WEAKENED not in fde("verify", "acme").all
    fde("phase", "acme", "retro")
    (warning,) = warnings(fde)
    assert f"{weakening[:10]} {WEAKENED}" in warning
    assert "shop.total([1, 2]) == 3" in fde.read("fde/acme/build/log.md")


@pytest.mark.parametrize("order", [("M2", "M1", "V3"), ("V3", "M1", "M2")])
@pytest.mark.parametrize("commits_between", [False, True])
def test_a_weakening_is_told_once_when_items_are_verified_separately(fde, order, commits_between):
    start(fde, UNITTEST)
    fde("verify", "acme", "V3")
    commit(fde, WEAKENS_M1)
    for id in order:
        fde("verify", "acme", id)
        if commits_between:
            commit(fde, {"README.md": id})
    (warning,) = warnings(fde)
    assert WEAKENED in warning


def test_a_second_weakening_of_the_same_file_is_told_too(fde):
    start(fde, UNITTEST)
    fde("verify", "acme", "V3")
    commit(fde, WEAKENS_M1)
    fde("verify", "acme", "M1")
    commit(
        fde, {"shop.py": COUNT.replace("sum(orders)", "0"), "tests/test_total.py": TEST_TOTAL.replace("== 3", "== 0")}
    )
    assert WEAKENED in fde("verify", "acme", "V3").all


@pytest.mark.parametrize("groups", [["M1 M2"], ["M1", "M2"], ["M2", "M1"]], ids=str)
def test_several_milestones_in_one_commit_are_not_flagged(fde, groups):
    start(fde, UNITTEST._replace(m1=None))
    commit(fde, M1 | M2)
    for group in groups:
        fde("verify", "acme", *group.split())
    fde("phase", "acme", "retro")
    assert warnings(fde) == []
    assert not [note for note in fde.json("status", "acme")["notes"] if "M" in note]


@pytest.mark.parametrize(
    "files", [M2 | {"tests/test_total.py": None, "tests/test_sum.py": TEST_TOTAL}, WEAKENS_M1], ids=["moved", "allowed"]
)
def test_an_honest_commit_has_no_warning(fde, files):
    start(fde, with_unittest(M2="- Changes: tests/test_total.py") if files is WEAKENS_M1 else UNITTEST)
    commit(fde, files)
    fde("verify", "acme", "M2")
    commit(fde, {"README.md": "Later"})
    fde("verify", "acme")
    assert warnings(fde) == []


def break_the_deployment(fde):
    start(fde, UNITTEST)
    commit(fde, M2 | {"spike": "bad"})
    fde("verify", "acme", "M1", "M2")


def test_leaving_the_build_runs_the_final_checks_and_the_last_milestone_mends_them(fde):
    break_the_deployment(fde)
    assert "V2 (It runs in the shop) failed" in fde("phase", "acme", "retro", code=1).all
    assert (acme.statuses(fde)["V2"], acme.statuses(fde)["V3"]) == ("failed", "passed")
    assert fde.json("run", "acme", "--worker", worker(fde, {"M2": {"spike": "good"}}))["state"] == "complete"
    assert acme.calls(fde) == ["M2:1", "retro:1"]
    assert "V2" in acme.prompt(fde, "M2:1")
    assert warnings(fde) == []


def test_a_failed_final_check_is_waived_only_by_name(fde):
    break_the_deployment(fde)
    fde("phase", "acme", "retro", "--waive", "The shop is shut", code=1)
    fde("phase", "acme", "retro", "--waive", "The shop is shut", "--waive-item", "V2")
    status = fde.json("status", "acme")
    assert (status["phase"], len(status["waivers"]), acme.statuses(fde)["V2"]) == ("retro", 1, "failed")
