"""Which moves are legal. Every move that the engine makes is decided by the one table here."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

from transitions import EventData, Machine

from fde_engine.engagement.engagement import Engagement
from fde_engine.phases import PHASES, ROUND_PHASES, Phase, before
from fde_engine.rules import gates
from fde_engine.rules.blockers import Blocker

# A trigger is the name of the phase to enter, "stop" or "round". The conditions are the methods of `_Move`.
TRANSITIONS: list[dict[str, Any]] = [
    # One phase forward, through the gate.
    *(
        {
            "trigger": dest,
            "source": source,
            "dest": dest,
            "conditions": ["is_next", "gate_is_open"],
            "unless": "is_contested",
        }
        for source, dest in dict.fromkeys([*pairwise(PHASES), *pairwise(ROUND_PHASES)])
    ),
    # Back to any earlier phase that the round has been through.
    *(
        {
            "trigger": dest,
            "source": PHASES[n + 1 :],
            "dest": dest,
            "conditions": "was_reached",
            "unless": "is_contested",
        }
        for n, dest in enumerate(PHASES[:-1])
    ),
    # A stop ends the work early.
    {"trigger": "stop", "source": PHASES[:-1], "dest": "retro", "unless": "is_contested"},
    # A request begins a round once the last one is over, or in place of a first one that has not begun.
    {"trigger": "round", "source": "retro", "dest": "plan", "conditions": "round_is_over"},
    {"trigger": "round", "source": "intake", "dest": "plan", "conditions": "is_untouched"},
    # Moves that disagree are settled on a phase of the round that one of them reached, and never further on.
    *(
        {"trigger": dest, "source": "*", "dest": dest, "conditions": ["is_contested", "a_disputed_move_reached"]}
        for dest in PHASES
    ),
]


class _Move:
    """The machine's model for one question about one engagement."""

    def __init__(self, engagement: Engagement, waived: Collection[Blocker]) -> None:
        self.engagement = engagement
        self.waived = waived

    def gate_is_open(self, event: EventData) -> bool:
        return all(blocker in self.waived for blocker in gates.blockers_to_leave(self.engagement))

    def is_next(self, event: EventData) -> bool:
        return _destination(event) == self.engagement.next_phase

    def was_reached(self, event: EventData) -> bool:
        return _destination(event) in self.engagement.phases and self.engagement.reached(_destination(event))

    def round_is_over(self, event: EventData) -> bool:
        return gates.round_is_over(self.engagement)

    def is_untouched(self, event: EventData) -> bool:
        return len(self.engagement.state.history) <= 1 and not any(self.engagement.texts.values())

    def is_contested(self, event: EventData) -> bool:
        return self.engagement.state.contested

    def a_disputed_move_reached(self, event: EventData) -> bool:
        phase = _destination(event)
        return phase in self.engagement.phases and bool(disputed_visits_reaching(self.engagement, phase))


def can_enter(engagement: Engagement, phase: Phase, waived: Collection[Blocker] = ()) -> bool:
    return _fires(engagement, phase, waived)


def can_stop(engagement: Engagement) -> bool:
    return _fires(engagement, "stop", ())


def can_begin_round(engagement: Engagement) -> bool:
    return _fires(engagement, "round", ())


def allowed_phases(engagement: Engagement) -> list[Phase]:
    """Where the engagement could move if nothing blocked it, the way forward first."""
    allowed = [phase for phase in PHASES if can_enter(engagement, phase, gates.blockers_to_leave(engagement))]
    return sorted(allowed, key=lambda phase: before(phase, engagement.phase))


def disputed_visits_reaching(engagement: Engagement, phase: Phase) -> list[str]:
    """The ids of the visits in dispute that are in `phase`, and then of those that went through it."""
    tips = {id: entry.fact for id, entry in engagement.state.visits.tips.items()}
    in_it = [id for id, visit in tips.items() if visit.phase == phase]
    return in_it + [id for id, visit in tips.items() if not before(visit.furthest, phase)]


def _fires(engagement: Engagement, trigger: str, waived: Collection[Blocker]) -> bool:
    machine = Machine(
        _Move(engagement, waived),
        states=list(PHASES),
        initial=engagement.phase,
        transitions=TRANSITIONS,
        auto_transitions=False,
        ignore_invalid_triggers=True,
        send_event=True,
    )
    return machine.dispatch(trigger)


def _destination(event: EventData) -> Phase:
    return next(phase for phase in PHASES if event.transition and phase == event.transition.dest)
