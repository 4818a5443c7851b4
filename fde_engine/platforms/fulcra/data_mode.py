"""From what the engine saw in Fulcra to a data mode, and to the words for what that proves."""

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import DataMode, Observation, ResultRecorded
from fde_engine.rules.evidence import real_data_results

MODES: tuple[DataMode, ...] = ("sample", "Fulcra live read", "Fulcra live read/write")


def result_mode(result: ResultRecorded) -> DataMode:
    """A result is live only if every type that its check cites showed records, and new ones where it writes."""
    if not (result.passed and result.observed and all(seen.records for seen in result.observed)):
        return "sample"
    has_written = any(seen.access == "write" for seen in result.observed)
    return "Fulcra live read/write" if has_written else "Fulcra live read"


def engagement_mode(engagement: Engagement) -> DataMode:
    """The most that the engine itself observed during a real-data check that passed."""
    return max(map(result_mode, real_data_results(engagement)), key=MODES.index, default="sample")


def is_observed(check: Item) -> bool:
    """Whether the engine asks Fulcra what this check did."""
    return check.kind == "real-data" and bool(check.command) and bool(check.reads or check.writes)


def describe_observation(seen: Observation) -> str:
    subject = f"{seen.need} ({seen.data_type})" if seen.data_type else seen.need
    if seen.trouble:
        return f"{subject} was not observed: {seen.trouble}"
    if seen.access == "read":
        return f"{subject} held {seen.records} record(s) dated in the last {seen.days} day(s)."
    text = f"{subject} gained {seen.records} record(s) dated during the run"
    text += "." if seen.records else f", after a wait of {seen.waited:.0f} s."
    if seen.backdated:
        text += f" {seen.backdated} dated earlier also appeared, and are not counted: they may be late, from before."
    return text


def why_sample(result: ResultRecorded) -> str:
    """Why a real-data check that passed still leaves the data mode at sample."""
    if result.attested_by:
        return f"{result.item} is manual, so the engine observed nothing."
    unmet = dict.fromkeys(describe_observation(seen) for seen in result.observed if not seen.records)
    reason = " ".join(unmet) or "Reads and Writes name no need that has a Data type."
    return f"In {result.item}, {reason}"
