"""Work and reviews that go to a role."""

import signal
from datetime import timedelta

import pytest

from fde_engine.coord import frontmatter, reviews, roles, tickets, wire
from fde_engine.coord.names import agent_key
from tests.acme import ARCHITECTURE, calls, prompt, reach, worker
from tests.actions.test_verify import wait_until
from tests.coord.peer import coord, edit_ticket, needs_peer
from tests.delegation.test_bus import collect, delegate
from tests.delegation.test_custody import credited, hand_back, named
from tests.machine import Machine

APPROVE = 'echo approve > "$OUTPUT"'
ASK = 'echo "Which region?" > "$QUESTION"; rm "$HERE/architecture.sh"'


def define(team, role, **fields):
    team.store.write(team.path(f"roles/{role}.md"), frontmatter.render({"type": "Role", **fields}, ""))


def lease(team, role, agent, hours_ago=0):
    fields = {"type": "Lease", "agent": agent, "timestamp": wire.iso(wire.now() - timedelta(hours=hours_ago))}
    team.store.write(team.path(f"roles/{role}/leases/{agent_key(agent)}.md"), frontmatter.render(fields, ""))


def work_as(machine, role, **scripts):
    handled = machine.json("work", "--once", "--role", role, "--worker", worker(machine, **scripts))["handled"]
    return [item["outcome"] for item in handled]


@pytest.fixture
def cy(tmp_path, store):
    return Machine(tmp_path, store, "cy")


@pytest.mark.slow
def test_one_holder_does_the_work_and_only_another_can_review_it(fde, other, cy):
    reach(fde, "architecture")
    delegate(fde, to="crew")
    other("work", "--once", "--worker", worker(other))  # Its cursor is now past the directive.
    assert (work_as(other, "crew"), credited(fde)) == (["submitted"], [("bo", "accepted")])
    asked = fde("review", "acme", "architecture", "--reviewer", "crew")
    assert "Only the author of architecture holds the role crew" in asked.err
    assert work_as(other, "crew", architecture=APPROVE) == ["ignored"]
    assert work_as(cy, "crew", architecture=APPROVE) == ["submitted"]
    assert (credited(fde), collect(fde), fde.json("tasks", "acme")) == ([("cy", "approved")], [], [])


def test_only_the_verdict_of_a_holder_who_is_not_the_author_counts(fde, bo):
    reach(fde, "architecture")
    define(bo, "crew")
    for agent in ("bo", "cy", "di"):
        lease(bo, "crew", agent)
    hand_back(bo, delegate(fde, to="crew")[0])
    assert credited(fde) == [("bo", "accepted")]
    (asked,) = fde.json("review", "acme", "architecture", "--reviewer", "crew")["requested"]

    def give(agent, approved, role=""):
        reviews.give(named(bo, agent), "fde-acme-architecture", asked["head"], approved, "A note", role=role)

    for agent, role in [("bo", ""), ("bo", "crew"), ("crew", ""), ("stranger", ""), ("stranger", "crew")]:
        give(agent, True, role)
    assert collect(fde) == []
    give("cy", True)
    assert credited(fde) == [("cy", "approved")]
    give("di", False, "crew")
    assert (credited(fde), collect(fde)) == ([("di", "changes")], [])


def test_unsigned_work_of_a_role_cannot_be_reviewed_by_any_of_its_holders(fde, other, bo):
    reach(fde, "architecture")
    define(bo, "crew")
    lease(bo, "crew", "bo")
    lease(bo, "crew", "cy")
    hand_back(named(bo, "coord-reconcile:laptop"), delegate(fde, to="crew")[0])
    assert credited(fde) == [("crew", "accepted")]
    assert fde.error("review", "acme", "architecture", "--reviewer", "cy")["code"] == "not-independent"
    fde("review", "acme", "architecture", "--reviewer", "critic")
    assert work_as(other, "critic", architecture=APPROVE) == ["ignored"]


@pytest.mark.parametrize(
    ("fields", "leases", "state", "said"),
    [
        ({}, {}, "vacant", "The role crew is vacant."),
        ({"sla_hours": 2}, {"bo": 3}, "lapsed", "is vacant: the lease of bo has lapsed."),
        ({"dormant_until": "2999-01-01"}, {}, "dormant", "dormant until 2999-01-01"),
        ({"policy": "exclusive"}, {"bo": 0, "cy": 1}, "contested", "it is exclusive, and bo and cy hold it."),
        ({"sla_hours": "soon"}, {"bo": 0}, "unknown", "Nobody can hold the role crew"),
    ],
)
def test_trouble_with_a_role_is_said(fde, bo, fields, leases, state, said):
    reach(fde, "architecture")
    define(bo, "crew", **fields)
    for agent, hours_ago in leases.items():
        lease(bo, "crew", agent, hours_ago)
    assert said in fde("delegate", "acme", "--to", "crew").err
    assert f"role crew is {state}" in fde("tasks", "acme").out


def test_an_exclusive_role_is_not_taken_from_its_holder(other, bo):
    define(bo, "crew", policy="exclusive")
    lease(bo, "crew", "cy")
    assert other.error("work", "--once", "--role", "crew", "--worker", worker(other))["code"] == "role-held"
    lease(bo, "crew", "cy", hours_ago=25)
    assert (work_as(other, "crew"), roles.read(bo, "crew").holders()) == ([], ["bo"])


def test_a_lapsed_holders_task_moves_on_and_its_late_result_is_refused(fde, cy, bo):
    reach(fde, "architecture")
    define(bo, "crew")
    lease(bo, "crew", "bo")
    (ticket,) = delegate(fde, to="crew")
    edit_ticket(bo, ticket, status="active", assignee="bo")
    assert (work_as(cy, "crew"), collect(fde)) == ([], [])
    lease(bo, "crew", "bo", hours_ago=25)
    fde("run", "acme", "--worker", "bus:crew")
    assert "bo's lease of the role crew lapsed" in fde("log", "acme").out
    hand_back(bo, ticket)
    assert (collect(fde), work_as(cy, "crew"), credited(fde)) == ([], ["submitted"], [("cy", "accepted")])


def test_a_lapsed_holders_review_goes_back_to_the_role(fde, cy, bo):
    reach(fde, "architecture")
    define(bo, "crew")
    lease(bo, "crew", "bo")
    fde("review", "acme", "brief", "--reviewer", "crew")
    edit_ticket(bo, tickets.owed(bo)[0].slug, status="active", assignee="bo")
    assert (collect(fde), work_as(cy, "crew", brief=APPROVE)) == ([], [])
    lease(bo, "crew", "bo", hours_ago=25)
    assert (collect(fde), work_as(cy, "crew", brief=APPROVE)) == ([], ["submitted"])
    assert credited(fde) == [("cy", "approved")]


def test_a_review_that_one_holder_has_given_is_not_done_again(fde, cy, bo):
    reach(fde, "architecture")
    define(bo, "crew")
    lease(bo, "crew", "bo")
    (asked,) = fde.json("review", "acme", "brief", "--reviewer", "crew")["requested"]
    reviews.give(bo, "fde-acme-brief", asked["head"], True, "Fine")  # As coord-engine does, it leaves the ticket open.
    assert (credited(fde), work_as(cy, "crew"), calls(cy)) == ([("bo", "approved")], ["ignored"], [])


def test_the_answer_goes_to_the_holder_who_asked(fde, other, cy):
    reach(fde, "architecture")
    delegate(fde, to="crew")
    assert (work_as(other, "crew", architecture=ASK), credited(fde)) == (["asked"], [("bo", "question")])
    fde("answer", "acme", "Q1", "Europe")
    assert (work_as(cy, "crew"), work_as(other, "crew")) == ([], ["submitted"])
    assert "Europe" in prompt(other, "architecture:1")


def test_a_holder_out_of_quota_rests_the_role(fde, bo):
    reach(fde, "architecture")
    define(bo, "crew")
    lease(bo, "crew", "bo")
    tickets.respond(bo, delegate(fde, to="crew")[0], "quota", "")
    fde("run", "acme", "--worker", "bus:crew", code=None)
    assert ("quota" in fde("log", "acme").out, fde.json("tasks", "acme")) == (True, [])


@pytest.mark.slow
def test_a_lease_stays_fresh_through_a_long_task_and_is_released_at_the_end(fde, other, bo):
    reach(fde, "architecture")
    define(bo, "crew", sla_hours=2 / 3600)
    delegate(fde, to="crew")
    process = other.spawn("work", "--role", "crew", "--worker", worker(other, architecture="sleep 60"))
    try:
        wait_until(lambda: calls(other))
        began = wire.now()
        wait_until(lambda: roles.read(bo, "crew").leases["bo"] > began + timedelta(seconds=1))
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)
    assert roles.read(bo, "crew").state == "vacant"


@pytest.mark.slow
@needs_peer
def test_the_real_coord_engine_holds_a_role_answers_and_sees_ours(fde, other, account):
    def real(agent, *arguments):
        done = coord(account.sign_in(other.home), agent, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    reach(fde, "architecture")
    account.put("team/fde/roles/builder.md", b"---\ntype: Role\npolicy: exclusive\n---\n")
    real("cy", "roles", "claim", "fde", "builder")
    (given,) = fde.json("delegate", "acme", "--to", "builder")["delegated"]
    ticket = given["ticket"]
    assert "role builder is held" in fde("tasks", "acme").out
    real("cy", "reconcile", "fde")
    assert "fde acme: architecture" in real("cy", "inbox", "fde", "--agent", "cy")
    real("cy", "task", "update", "fde", ticket, "--status", "active", "--assignee", "cy")
    assert collect(fde) == []
    real("cy", "task", "block", "fde", ticket, "--on-user", "Which region?")
    real("ada", "answer", "fde", ticket, "--with", "Europe")
    assert credited(fde) == [("cy", "answered")]
    assert all(text in fde("log", "acme").out for text in ("Which region?", "Europe"))
    queue = real("cy", "queue", "fde")
    assert ticket in queue and "writer" not in queue  # It warns of unstamped and of mixed writers.
    account.put(f"fde/handback/{given['attempt']}/architecture.md", ARCHITECTURE.encode())
    real("", "respond", "fde", ticket, "--outcome", "submitted")
    assert credited(fde) == [("cy", "accepted")]

    fde("review", "acme", "architecture", "--reviewer", "critic")
    assert work_as(other, "critic", architecture=APPROVE) == ["submitted"]
    status = real("cy", "roles", "status", "fde", "critic")
    assert "HELD" in status and "bo" in status
    assert "APPROVED" in real("cy", "review", "status", "fde", "fde-acme-architecture")
    assert credited(fde) == [("bo", "approved")]
