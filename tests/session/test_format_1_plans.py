"""A plan that format 1 stored keeps its meaning, although some of its prose now reads like a field."""

from unittest.mock import patch

import pytest

from tests import acme
from tests.acme import put, reach, statuses

LINE = "- Accept: `grep -q good m1`\n"


def standing(machine):
    status = machine.json("status", "acme")
    hashes = [item["result"]["item_hash"] for item in status["checks"] + status["milestones"]]
    return [found["status"] for found in status["approvals"]], statuses(machine), hashes, status["blockers"]


@pytest.fixture
def plan(request, ada):
    """Acme with all of its milestones passed, and a remark in a plan that was stored without the later fields."""
    text = acme.PLAN.replace(LINE, f"{LINE}- Changes: {request.param}\n")
    reach(ada, "plan")
    put(ada, "plan", text)
    with patch("fde_engine.session.session.uses_later_fields", return_value=False):
        ada("approve", "acme", "plan", "--by", "Client")
    reach(ada, "build", plan=text)
    ada.commit(m1="good", m2="good")
    ada("verify", "acme")
    return text


@pytest.mark.parametrize("plan", ["the login page"], indirect=True)
def test_plain_prose_stays_prose_through_later_edits(ada, plan):
    before = standing(ada)
    assert before[0] == ["current"] * 3 and before[3] == []
    put(ada, "plan", plan.replace("# Plan", "# Our plan"))
    assert ada.json("approve", "acme", "plan", "--by", "Client")["changes"] == []
    assert standing(ada) == before


@pytest.mark.parametrize("plan", ["`login.html`"], indirect=True)
@pytest.mark.slow
def test_prose_that_looks_like_a_field_becomes_one_only_with_an_edit_that_needs_approval(ada, plan):
    before = standing(ada)
    assert before[0] == ["current"] * 3 and before[3] == []
    edited = plan.replace("# Plan", "# Our plan")
    for text, holds in [(plan.replace("\n- ", "\n* "), True), (edited, False), (plan, True)]:
        put(ada, "plan", text)
        ada("sync", "acme", "push")
        if holds:
            assert standing(ada) == before
        else:
            assert "approval-stale" in acme.codes(ada)
    put(ada, "plan", edited)
    assert ada.json("approve", "acme", "plan", "--by", "Client")["changes"] == [{"id": "M1", "paths": ["login.html"]}]
