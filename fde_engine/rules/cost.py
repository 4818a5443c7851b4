"""What the attempts took, added up. An unknown figure is counted as unknown, never as zero."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from fde_engine.engagement.facts import Usage
from fde_engine.engagement.state import Attempt, State

Figure = TypeVar("Figure", int, float)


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
        return [*tokens, self._describe_time(), self.describe_cost()]

    def describe_cost(self) -> str:
        if self.cost is None:
            return "unknown"
        # A few cents keep two significant digits, so that they do not show as $0.00.
        known = f"${self.cost:.2g}" if 0 < self.cost < 0.1 else f"${self.cost:.2f}"
        return f"{known}, plus {self.unpriced} attempt(s) of unknown cost" if self.unpriced else known

    def _describe_time(self) -> str:
        if self.seconds is None:
            return "unknown"
        return f"{self.seconds:.0f} s" if self.seconds < 120 else f"{self.seconds / 60:.0f} min"


def counted(state: State) -> list[Attempt]:
    """The attempts whose worker has finished, less those whose worker was turned away before it used anything."""
    finished = [attempt for attempt in state.attempts.values() if attempt.ended or attempt.submitted]
    return [attempt for attempt in finished if not _was_turned_away(attempt)]


def total(attempts: Iterable[Attempt]) -> Total:
    return total_of([attempt.usage for attempt in attempts])


def total_of(usages: list[Usage]) -> Total:
    return Total(
        attempts=len(usages),
        input_tokens=_sum_of_known([usage.input_tokens for usage in usages]),
        output_tokens=_sum_of_known([usage.output_tokens for usage in usages]),
        cost=_sum_of_known([usage.cost for usage in usages]),
        seconds=_sum_of_known([usage.seconds for usage in usages]),
        unpriced=len([usage for usage in usages if usage.cost is None]),
    )


def by_phase(state: State) -> dict[str, Total]:
    return _grouped(state, lambda attempt: attempt.phase)


def by_round(state: State) -> dict[str, Total]:
    return _grouped(state, lambda attempt: str(attempt.round))


def by_model(state: State) -> dict[str, Total]:
    return _grouped(state, lambda attempt: attempt.usage.model or "unknown")


def budget_left(state: State, budget: float | None) -> float | None:
    """What is left of a budget in US dollars, or None if none is set. An attempt of unknown cost takes nothing."""
    if budget is None:
        return None
    return budget - (total(counted(state)).cost or 0)


def _was_turned_away(attempt: Attempt) -> bool:
    used_anything = attempt.usage.input_tokens or attempt.usage.cost
    return attempt.outcome in ("quota", "outage", "unstarted") and not used_anything


def _sum_of_known(figures: list[Figure | None]) -> Figure | None:
    known = [figure for figure in figures if figure is not None]
    return round(sum(known), 6) if known else None


def _grouped(state: State, group_of: Callable[[Attempt], str]) -> dict[str, Total]:
    groups = defaultdict(list)
    for attempt in counted(state):
        groups[group_of(attempt)].append(attempt)
    return {name: total(attempts) for name, attempts in groups.items()}
