"""From what the engine saw in Fulcra to a data mode, and to the words for what that proves."""

from fde_engine.engagement.events import DataMode, Observation, ResultRecorded

MODES: tuple[DataMode, ...] = ("sample", "Fulcra live read", "Fulcra live read/write")


def mode(result: ResultRecorded) -> DataMode:
    """Every type must bear the check out. Older records do not make up for a write that never arrived."""
    if not (result.passed and result.observed and all(seen.records for seen in result.observed)):
        return "sample"
    return MODES[1 + any(seen.access == "write" for seen in result.observed)]


def describe(seen: Observation) -> str:
    subject = f"{seen.need}{f' ({seen.data_type})' if seen.data_type else ''}"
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
    if result.attested_by:
        return f"{result.item} is manual, so the engine observed nothing."
    unmet = dict.fromkeys(describe(seen) for seen in result.observed if not seen.records)
    return f"In {result.item}, {' '.join(unmet) or 'Reads and Writes name no need that has a Data type.'}"
