"""An approval is of what was seen, and what comes through a client's link starts nothing."""

import re

import pytest

from fde_engine.engagement import facts as ev
from fde_engine.rules import approvals
from fde_engine.rules.waiting import waiting
from tests import acme
from tests.rules.builder import at


def code_in_report(machine):
    return re.search(r"[Vv]ersion(?: code)?\W+(?:<[^>]+>)*([0-9a-f]{8})\b", machine("report", "acme", "-o", "-").out)[1]


@pytest.mark.slow
def test_a_reply_to_an_older_report_approves_nothing(fde):
    acme.reach(fde, "architecture")
    acme.put(fde, "architecture", acme.ARCHITECTURE)
    fde("sync", "acme", "push")
    old = code_in_report(fde)
    acme.put(fde, "architecture", acme.ARCHITECTURE + "\nIt costs twice as much.\n")
    for code in (old, ""):
        assert fde.error("approve", "acme", "architecture", "--by", "Client", "--seen", code)["code"] == "unseen-change"
    assert acme.codes(fde) == ["unapproved"]

    new = code_in_report(fde)
    assert fde.json("approve", "acme", "architecture", "--by", "Client", "--seen", f" {new.upper()}.")["version"] == new


def test_the_plans_code_covers_the_needs_too():
    planned = at("plan").write("plan")
    before = approvals.version_code(planned.engagement, "plan")
    assert approvals.version_code(planned.append("architecture", "\nMore.\n").engagement, "plan") != before


def test_a_request_from_a_link_waits_for_the_engineer():
    complete = at("retro").finish_phase().record(ev.Requested(number=2, text="Greet", link="abcd"))
    assert complete.step == ("request", "R2")
    assert waiting(complete.engagement) == ("engineer", "decide on the request R2")
