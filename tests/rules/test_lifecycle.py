import pytest

from fde_engine.phases import PHASES
from fde_engine.rules import lifecycle, waivers
from tests.rules.builder import at

# From each phase with its gate open: the way forward, then the ways back.
MOVES = {
    "intake": ["interview"],
    "interview": ["architecture", "intake"],
    "architecture": ["plan", "intake", "interview"],
    "plan": ["prototype", "intake", "interview", "architecture"],
    "prototype": ["build", "intake", "interview", "architecture", "plan"],
    "build": ["retro", "intake", "interview", "architecture", "plan", "prototype"],
    "retro": ["intake", "interview", "architecture", "plan", "prototype", "build"],
}


def legal(acme):
    engagement = acme.engagement
    return [phase for phase in PHASES if lifecycle.can_enter(engagement, phase)]


def up_to(phase):
    return list(PHASES[: PHASES.index(phase) + 1])


def contested(start, ours, theirs):
    """Two machines leave one phase at the same time, each by a move or by a stop."""
    acme = at(start).finish_phase()
    other = acme.fork()
    for machine, move in ((acme, ours), (other, theirs)):
        if move == "stop":
            machine.stop()
        else:
            machine.move(move)
    return acme.hear(other)


@pytest.mark.parametrize("phase", PHASES)
def test_forward_moves_go_one_step_and_moves_back_go_anywhere(phase):
    acme = at(phase).finish_phase()
    assert acme.codes == []
    assert set(legal(acme)) == set(MOVES[phase])
    assert lifecycle.allowed_phases(acme.engagement) == MOVES[phase]


@pytest.mark.parametrize("phase", PHASES)
def test_a_shut_gate_bars_only_the_way_forward(phase):
    acme = at(phase)
    assert legal(acme) == up_to(phase)[:-1]
    assert lifecycle.allowed_phases(acme.engagement) == MOVES[phase]
    assert lifecycle.can_stop(acme.engagement) is (phase != "retro")


def test_a_move_back_gives_no_short_way_forward_again():
    assert legal(at("build").move("architecture")) == ["intake", "interview", "plan"]


def test_a_gate_opens_only_when_every_blocker_is_waived():
    acme = at("interview")
    engagement, waived = acme.engagement, waivers.waivable(acme.blockers, ())
    assert lifecycle.can_enter(engagement, "architecture", waived)
    assert not lifecycle.can_enter(engagement, "architecture", waived[1:])
    assert not lifecycle.can_enter(engagement, "plan", waived)


@pytest.mark.parametrize("phase", PHASES[:-1])
def test_a_stop_opens_no_way_around_the_gates(phase):
    acme = at(phase).stop()
    assert legal(acme) == lifecycle.allowed_phases(acme.engagement) == up_to(phase)
    assert not lifecycle.can_stop(acme.engagement)


@pytest.mark.parametrize(
    ("start", "ours", "theirs", "settled_on"),
    [
        ("plan", "prototype", "interview", up_to("prototype")),
        ("plan", "interview", "prototype", up_to("prototype")),
        ("build", "interview", "architecture", up_to("architecture")),
        ("plan", "stop", "interview", [*up_to("plan"), "retro"]),
        ("plan", "prototype", "stop", [*up_to("prototype"), "retro"]),
        ("build", "retro", "stop", up_to("retro")),
    ],
)
def test_moves_that_disagree_are_settled_on_a_phase_that_one_of_them_reached(start, ours, theirs, settled_on):
    acme = contested(start, ours, theirs)
    assert acme.codes[0] == "contested"
    assert legal(acme) == settled_on
    assert sorted(lifecycle.allowed_phases(acme.engagement)) == sorted(settled_on)
    assert not lifecycle.can_stop(acme.engagement)


def test_settling_carries_on_from_the_visit_that_is_in_the_chosen_phase():
    engagement = contested("plan", "prototype", "interview").engagement
    first = lifecycle.disputed_visits_reaching(engagement, "interview")[0]
    assert engagement.state.visits.tips[first].fact.phase == "interview"


def test_the_same_move_made_twice_at_once_is_no_dispute():
    acme = contested("plan", "prototype", "prototype")
    assert "contested" not in acme.codes
    assert legal(acme) == up_to("plan")
