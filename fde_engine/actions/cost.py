"""`cost`: what the attempts took."""

from fde_engine.actions import Json
from fde_engine.engagement.state import State
from fde_engine.rules import cost


def describe_cost(state: State) -> Json:
    attempts = cost.counted(state)
    return {
        "total": cost.total(attempts)._asdict(),
        "by_phase": {phase: total._asdict() for phase, total in cost.by_phase(state).items()},
        "by_model": {model: total._asdict() for model, total in cost.by_model(state).items()},
        "attempts": [
            {"attempt": a.started.attempt, "task": a.started.task, "phase": a.phase, "worker": a.started.worker}
            | {"outcome": a.ended and a.ended.outcome, **a.usage.model_dump(mode="json")}
            for a in attempts
        ],
    }
