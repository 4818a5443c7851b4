"""`cost`: what the attempts took, and the headroom that is left."""

from fde_engine.actions import Json
from fde_engine.coord.ledger import Headroom
from fde_engine.engagement.state import Attempt, State
from fde_engine.rules import cost


def describe_cost(state: State, headroom: list[Headroom] | None) -> Json:
    attempts = cost.counted(state)
    return {
        "total": cost.total(attempts)._asdict(),
        "by_phase": {phase: total._asdict() for phase, total in cost.by_phase(state).items()},
        "by_model": {model: total._asdict() for model, total in cost.by_model(state).items()},
        "by_round": {round: total._asdict() for round, total in cost.by_round(state).items()},
        "attempts": [_attempt(attempt) for attempt in attempts],
        "headroom": None if headroom is None else [window._asdict() for window in headroom],
    }


def _attempt(attempt: Attempt) -> Json:
    return {
        "attempt": attempt.id,
        "task": attempt.task.id,
        "phase": attempt.phase,
        "round": attempt.round,
        "worker": attempt.started.worker,
        "outcome": attempt.outcome,
        **attempt.usage.model_dump(mode="json"),
    }
