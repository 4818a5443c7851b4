"""Whose response counts and who is credited, when a ticket is reassigned, unsigned, or answered from outside."""

import pytest

from fde_engine.coord import reviews, tickets
from fde_engine.coord.team import Team
from tests.acme import ARCHITECTURE, prompt, put, reach, worker
from tests.coord.peer import answer_as_operator, block_on_user, edit_ticket
from tests.delegation.test_bus import collect, delegate, review, work


def named(team, agent):
    return Team(team.store, team.name, agent)


def hand_back(team, ticket, outcome="submitted"):
    attempt = tickets.read(team, ticket).fields["fde_attempt"]
    team.store.write(f"fde/handback/{attempt}/architecture.md", ARCHITECTURE.encode())
    tickets.respond(team, ticket, outcome, "")


def credited(fde):
    return [(item["agent"], item["what"]) for item in fde.json("collect", "acme")["collected"]]


@pytest.fixture
def ticket(fde):
    reach(fde, "architecture")
    return delegate(fde)[0]


def test_an_unsigned_response_is_the_assignees(fde, bo, ticket):
    assert f"{ticket} --agent bo --outcome" in tickets.read(bo, ticket).body
    tickets.respond(named(bo, "coord-reconcile:laptop"), ticket, "quota", "")
    assert credited(fde) == [("bo", "quota")]


@pytest.mark.parametrize(("outcome", "what"), [("failed", "failed"), ("submitted", "accepted")])
def test_a_reassigned_ticket_is_the_new_assignees(fde, bo, ticket, outcome, what):
    edit_ticket(bo, ticket, assignee="cy")
    hand_back(named(bo, "cy"), ticket, outcome)
    assert credited(fde) == [("cy", what)]
    assert "cy has taken architecture" in fde("log", "acme").out


def test_the_new_assignee_is_told_and_cannot_review_its_work(fde, other, bo):
    reach(fde, "architecture")
    edit_ticket(bo, delegate(fde, to="cy")[0], assignee="bo")
    assert (collect(fde), work(other), credited(fde)) == ([], ["submitted"], [("bo", "accepted")])
    assert fde.error("review", "acme", "architecture", "--reviewer", "bo")["code"] == "not-independent"


def test_work_is_dropped_if_its_ticket_was_reassigned_meanwhile(other, bo, ticket, store):
    file = store / bo.path(f"task/{ticket}.md")
    script = f"sed 's/^assignee: bo/assignee: cy/' {file} > moved; mv moved {file}; echo text > \"$OUTPUT\""
    assert work(other, architecture=script) == ["ignored"]
    assert not (store / "fde/handback").exists()


def test_what_a_stranger_hands_back_is_not_accepted_and_is_named(fde, bo, ticket):
    hand_back(named(bo, "cy"), ticket)
    done = fde("collect", "acme")
    assert "accepted" not in done.out
    assert "The response of cy to architecture does not count: it is with bo." in done.err
    assert "closed by cy" in fde("tasks", "acme").out


def test_a_failure_counts_though_a_stale_listing_lacks_its_response(fde, bo, ticket, store):
    hand_back(bo, ticket, "failed")
    for file in (store / bo.path(f"_coord/responses/{ticket}")).iterdir():
        file.unlink()
    assert credited(fde) == [("bo", "failed")]


@pytest.mark.parametrize("is_collected_first", [True, False])
def test_an_answer_through_coord_engine_reaches_the_worker(fde, other, bo, ticket, is_collected_first):
    block_on_user(bo, ticket, "Which region?")
    if is_collected_first:
        collect(fde)
    answer_as_operator(bo, ticket, "Europe")
    assert (credited(fde), collect(fde)) == ([("bo", "answered")], [])
    assert fde.json("next", "acme")["kind"] == "collect"
    assert work(other) == ["submitted"]
    assert "Which region?\nEurope" in prompt(other, "architecture:1")


def test_an_agent_that_read_the_answer_for_itself_is_credited(fde, bo, ticket):
    block_on_user(bo, ticket, "Which region?")
    answer_as_operator(bo, ticket, "Europe")
    hand_back(bo, ticket)
    assert credited(fde) == [("bo", "accepted")]
    assert "Europe" in fde("log", "acme").out


def test_a_declined_review_is_told_and_can_be_asked_for_again(fde, other):
    reach(fde, "architecture")
    put(fde, "architecture", ARCHITECTURE)
    fde("review", "acme", "architecture", "--reviewer", "bo")
    other("work", "--once", "--worker", worker(other, architecture="exit 1"))
    assert "bo closed the review of architecture with no verdict (failed)" in fde("collect", "acme").err
    fde("review", "acme", "architecture", "--reviewer", "bo")
    assert review(other, "approve") == ["submitted"]
    fde("review", "acme", "architecture", "--reviewer", "bo")
    assert (review(other, "changes"), credited(fde)) == ([], [("bo", "approved")])


def test_a_reassigned_review_is_the_new_assignees(fde, bo):
    reach(fde, "architecture")
    (asked,) = fde.json("review", "acme", "brief", "--reviewer", "bo")["requested"]
    reviews.give(named(bo, "cy"), "fde-acme-brief", asked["head"], True, "Fine")
    assert collect(fde) == []
    edit_ticket(bo, tickets.owed(bo)[0].slug, assignee="cy")
    assert (credited(fde), fde.json("tasks", "acme")) == ([("cy", "approved")], [])
