"""The seven phases and their order. Which moves between them are legal is in rules/lifecycle.py."""

from typing import Literal, get_args

Phase = Literal["intake", "interview", "architecture", "plan", "prototype", "build", "retro"]
PHASES: tuple[Phase, ...] = get_args(Phase)
ROUND_PHASES: tuple[Phase, ...] = ("plan", "build", "retro")  # Those of a round that a request began.


def before(phase: Phase, other: Phase) -> bool:
    return PHASES.index(phase) < PHASES.index(other)


def following(phase: Phase, phases: tuple[Phase, ...] = PHASES) -> Phase:
    """The next phase. Nothing comes after the retro, so it follows itself."""
    return next((later for later in phases if before(phase, later)), "retro")
