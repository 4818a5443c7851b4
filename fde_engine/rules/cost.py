"""What the attempts took, added up. An unknown figure is counted as unknown, never as zero."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from fde_engine.engagement.state import Attempt, State


class Total(NamedTuple):
    """Each figure is the sum over the attempts that gave one, or None if none did."""

    attempts: int
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    seconds: float | None
    unpriced: int  # Attempts whose cost is unknown.

    def describe(self) -> list[str]:
        """Tokens in, tokens out, time and cost."""
        tokens = ["unknown" if count is None else f"{count:,}" for count in (self.input_tokens, self.output_tokens)]
        time = "unknown" if (s := self.seconds) is None else f"{s:.0f} s" if s < 120 else f"{s / 60:.0f} min"
        return [*tokens, time, self.describe_cost()]

    def describe_cost(self) -> str:
        if self.cost is None:
            return "unknown"
        known = f"${self.cost:.2f}" if self.cost >= 0.1 or not self.cost else f"${self.cost:.2g}"
        return f"{known}, plus {self.unpriced} attempt(s) of unknown cost" if self.unpriced else known


def counted(state: State) -> list[Attempt]:
    """Those that are over, less those whose worker was turned away before it used anything."""

    def was_turned_away(attempt: Attempt) -> bool:
        used = attempt.usage.input_tokens or attempt.usage.cost
        return bool(attempt.ended and attempt.ended.outcome in ("quota", "unstarted") and not used)

    return [a for a in state.attempts.values() if (a.ended or a.submitted) and not was_turned_away(a)]


def total(attempts: Iterable[Attempt]) -> Total:
    usages = [attempt.usage for attempt in attempts]
    sums = (
        round(sum(known), 6) if (known := [n for usage in usages if (n := getattr(usage, name)) is not None]) else None
        for name in ("input_tokens", "output_tokens", "cost", "seconds")
    )
    return Total._make((len(usages), *sums, sum(usage.cost is None for usage in usages)))


def by_phase(state: State) -> dict[str, Total]:
    return _grouped(state, lambda attempt: attempt.phase)


def by_model(state: State) -> dict[str, Total]:
    return _grouped(state, lambda attempt: attempt.usage.model or "unknown")


def _grouped(state: State, key: Callable[[Attempt], str]) -> dict[str, Total]:
    attempts = counted(state)
    return {name: total(a for a in attempts if key(a) == name) for name in dict.fromkeys(map(key, attempts))}


def budget_left(state: State, budget: float | None) -> float | None:
    """US dollars, or None where no budget is set. An attempt of unknown cost takes nothing from it."""
    return None if budget is None else budget - (total(counted(state)).cost or 0)
