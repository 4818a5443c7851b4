"""The phases, and the one state machine that says which moves exist."""

from collections.abc import Callable
from typing import Literal, get_args

Phase = Literal["intake", "interview", "architecture", "plan", "prototype", "build", "retro"]
PHASES: tuple[Phase, ...] = get_args(Phase)

Move = Literal["advance", "back", "stop"]


def before(phase: Phase, other: Phase) -> bool:
    return PHASES.index(phase) < PHASES.index(other)


def following(phase: Phase) -> Phase:
    return PHASES[min(PHASES.index(phase) + 1, len(PHASES) - 1)]


def can_move(source: Phase, move: Move, target: Phase, gate_open: Callable[[], bool] = lambda: True) -> bool:
    """Ask the machine whether `move` leads from `source` to `target`. Only advancing has a gate."""
    from transitions import Machine  # Reads never move, so they do not pay for this import.

    machine = Machine(states=list(PHASES), initial=source, auto_transitions=False)
    for index, phase in enumerate(PHASES[:-1]):
        machine.add_transition(f"advance:{following(phase)}", phase, following(phase), conditions=gate_open)
        machine.add_transition(f"back:{phase}", list(PHASES[index + 1 :]), phase)
    machine.add_transition("stop:retro", list(PHASES[:-1]), "retro")
    trigger = f"{move}:{target}"
    return trigger in machine.get_triggers(source) and machine.dispatch(trigger)
