"""What a pass leaves unproven, in a few words that every view uses alike."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.rules.evidence import Standing


class Caveat(NamedTuple):
    code: str
    words: str  # They read well after an id, and after a count.
    is_doubt: bool = False  # It is a reason to doubt the pass, and does not merely say how that came about.


ON_PROTOTYPE = Caveat("on-prototype", "passed on the prototype")
UNSTEADY = Caveat("unsteady", "unsteady", is_doubt=True)
PROVES_NOTHING = Caveat("proves-nothing", "may prove nothing", is_doubt=True)
KNOWN_FAILURES = Caveat("known-failures", "with tests that failed before the work began", is_doubt=True)
SKIPPED_TESTS = Caveat("skipped-tests", "with skipped tests")
BY_EXIT_CODE = Caveat("by-exit-code", "judged by exit code alone")
BY_SUITE = Caveat("by-suite", "passed through the suite")
IN_PROTOTYPE = Caveat("in-prototype", "built during the prototype")


def caveats(engagement: Engagement, standing: Standing) -> list[Caveat]:
    """Those of a check or milestone that stands as passed, the gravest first."""
    if standing.status != "passed" or standing.result is None:
        return []
    result = standing.result.fact
    tests = result.tests
    applies = {
        UNSTEADY: standing.failures_before,
        PROVES_NOTHING: standing.flagged,
        KNOWN_FAILURES: tests and tests.known_failures,
        ON_PROTOTYPE: standing.only_on_prototype,
        SKIPPED_TESTS: tests and tests.skipped,
        BY_EXIT_CODE: result.by_exit_code,
        BY_SUITE: result.by_suite,
        IN_PROTOTYPE: was_built_in_prototype(engagement, standing),
    }
    return [caveat for caveat, holds in applies.items() if holds]


def was_built_in_prototype(engagement: Engagement, standing: Standing) -> bool:
    """Only the result that accepted the work says so. Those of later runs do not."""
    item_hash = engagement.item_hash(standing.item)
    results = (entry.fact for entry in engagement.state.results.get(standing.item.id, []))
    return any(result.in_prototype and result.landed and result.item_hash == item_hash for result in results)


def failed_before_work(engagement: Engagement, standing: Standing) -> tuple[str, ...]:
    """The names of a suite's tests that failed before the work began."""
    baseline = engagement.state.baselines.get(standing.item.command)
    return baseline.failed if baseline and standing.item.kind == "suite" else ()


def ids_by_caveat(engagement: Engagement, standings: Iterable[Standing]) -> dict[Caveat, list[str]]:
    found: dict[Caveat, list[str]] = {}
    for standing in standings:
        for caveat in caveats(engagement, standing):
            found.setdefault(caveat, []).append(standing.item.id)
    return dict(sorted(found.items(), key=lambda pair: not pair[0].is_doubt))


def caveat_lines(engagement: Engagement, standings: Iterable[Standing]) -> Iterator[str]:
    """One line for each caveat, however many items it holds for."""
    for caveat, ids in ids_by_caveat(engagement, standings).items():
        yield f"{', '.join(ids)}: {caveat.words}"
