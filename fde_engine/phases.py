"""The seven phases and their order. Which moves between them are legal is in rules/lifecycle.py."""

from typing import Literal, get_args

Phase = Literal["intake", "interview", "architecture", "plan", "prototype", "build", "retro"]
PHASES: tuple[Phase, ...] = get_args(Phase)


def before(phase: Phase, other: Phase) -> bool:
    return PHASES.index(phase) < PHASES.index(other)


def following(phase: Phase) -> Phase:
    """The next phase. Nothing comes after the retro, so it follows itself."""
    return PHASES[min(PHASES.index(phase) + 1, len(PHASES) - 1)]
