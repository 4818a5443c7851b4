"""A formatter makes no approval, result, review or verdict stale, and hides no edit."""

import re

import pytest

from tests.acme import ARCHITECTURE, BRIEF, PLAN
from tests.rules.builder import at

TEXTS = {
    "brief": BRIEF.replace("have phones", "have *phones*."),
    "architecture": ARCHITECTURE.replace("none\n", "none\nIt is *quick*:\n* one\n* two\n"),
    "plan": PLAN.replace("`grep -q good m2`", "ls *m2*") + "\nA *long* line of prose.\n",
}


def formatted(text):
    text = re.sub(r"(?m)^(###.*?)\.?$", r"\1\n", text)
    text = re.sub(r"\*(phones|quick|long)\*", r"_\1_", text)
    return text.replace("\n* ", "\n- ").replace("\nIt is", "\n  It is").replace("line of", "line\nof")


@pytest.fixture
def acme():
    """Everything is approved, reviewed and built, and then a formatter runs over the documents."""
    acme = at("build", **TEXTS).finish_phase().require_review()
    for task in ("architecture", "plan", "M1", "M2"):
        acme.review(task)
    assert acme.codes == []
    for name, text in TEXTS.items():
        acme.write(name, formatted(text))
    return acme


def test_everything_still_holds(acme):
    assert acme.codes == []
    assert set(acme.statuses.values()) == {"passed"}
    assert acme.move("interview").codes == []


def test_it_still_holds_after_a_new_result_and_another_formatter(acme):
    assert acme.result("M2", rerun=True).edit("plan", "_long_", "*long*").edit("plan", "\n- ", "\n+ ").codes == []


def test_an_edit_made_along_with_the_formatting_is_seen(acme):
    assert acme.edit("plan", "_long_", "_short_").codes == ["unreviewed", "approval-stale", "stale"]


def test_a_bare_command_that_a_formatter_changed_has_changed(acme):
    assert acme.edit("plan", "*m2*", "_m2_").codes == ["unreviewed", "approval-stale", "stale"]


def test_an_approval_is_stale_if_the_version_that_it_covered_is_lost(acme):
    del acme.blobs[acme.state.rulings["plan"].documents["plan"]]
    assert "approval-stale" in acme.codes
