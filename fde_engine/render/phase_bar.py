"""How far an engagement has come, as a mark for each phase. The colour only repeats what the mark says."""

from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.phases import Phase


class PhaseMark(NamedTuple):
    phase: Phase
    mark: str
    style: str


def phase_marks(engagement: Engagement, complete: bool) -> list[PhaseMark]:
    marks = []
    for phase in engagement.phases:
        if phase == engagement.phase and not complete:
            marks.append(PhaseMark(phase, "●", "bold cyan"))
        elif engagement.reached(phase):
            marks.append(PhaseMark(phase, "✓", "green"))
        else:
            marks.append(PhaseMark(phase, "○", "dim"))
    return marks
