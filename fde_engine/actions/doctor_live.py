"""`doctor --live`: try, in a real Fulcra account, what the engine assumes and no source could tell."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from fde_engine.errors import Unreachable
from fde_engine.fulcra.client import Refused
from fde_engine.fulcra.connections import IN_FLIGHT
from fde_engine.fulcra.probes import files, records, service
from fde_engine.fulcra.probes.scratch import SECONDS, Scratch, Seen
from fde_engine.session.context import Context


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "problem", "unknown"]
    message: str  # What was seen.
    assumption: str


class Probe(NamedTuple):
    subject: str
    run: Callable[[], Seen]
    assumption: str


def probe_account(context: Context) -> list[Finding]:
    scratch, findings = Scratch(context.fulcra, context.settings.record_wait), []
    scratch.files.folder(scratch.folder)  # A login that does not work is an error, not a page of findings.
    context.warn(
        f"Writing about {files.CROWD + 20} small files and one of {files.LARGE // 10**6} MB to {scratch.folder}/ in "
        f"your Fulcra account, and {len(records.SAMPLE)} records to the type '{records.TYPE}', which is created if "
        f"need be and stays. The files and records are then deleted. No probe starts after {SECONDS // 60} minutes."
    )
    try:
        for probe in probes(scratch):
            context.warn(f"Trying: {probe.subject}")
            findings.append(attempt(scratch, probe))
    finally:
        if troubles := scratch.clear():
            left = f"Delete what is left in {scratch.folder}/ and in the type '{records.TYPE}'. {troubles[0]}"
            context.warn(left)  # Here too, as an interruption leaves no findings.
    message = left if troubles else f"Fulcra took the deletion of what was written, in {scratch.folder}/."
    return [*findings, Finding("clean-up", "problem" if troubles else "ok", message, "what it wrote can be deleted")]


def attempt(scratch: Scratch, probe: Probe) -> Finding:
    finding = partial(Finding, probe.subject, assumption=probe.assumption)
    if scratch.is_over:
        return finding("unknown", "Time ran out before it was tried.")
    try:
        holds, text = probe.run()
    except Unreachable as error:
        return finding("problem" if isinstance(error, Refused) else "unknown", error.message)
    return finding("ok" if holds else "problem", text)


def probes(scratch: Scratch) -> list[Probe]:
    sample, soon = records.Sample(scratch), f"within {scratch.patience:g} s"
    in_scratch: list[tuple[str, Callable[[Scratch], Seen], str]] = [
        ("login", service.login, f"a token lasts over {service.SHORT} s, and can be renewed"),
        ("latency", service.latency, f"a request usually takes under {service.SLOW:g} s"),
        ("success codes", files.success_codes, "success is some 2xx"),
        ("look-up by name", files.look_up, "a look-up by name shows a write at once"),
        ("unfinished upload", files.unfinished, "an upload changes nothing until its bytes land"),
        ("racing uploads", files.race, "one of two racing uploads wins, whole"),
        ("download", files.download, "a download gives the bytes, with no token for another host"),
        ("deleted versions", files.deleted, "an old version downloads or is gone, and a deleted name is gone"),
        ("empty file", files.empty_file, "a file may be empty"),
        ("names", files.names, "names are kept as they are given"),
        ("long path", files.long_path, "a path may be long"),
        ("large file", files.large_file, "a file may be large; bundles of code can be larger still"),
        ("listing", files.listing, f"a listing is not cut short, and catches up {soon}"),
        ("rate limit", service.rate_limit, f"{IN_FLIGHT} requests at once are not refused"),
    ]
    return [
        *(Probe(subject, partial(run, scratch), assumption) for subject, run, assumption in in_scratch),
        Probe("record lag", sample.lag, f"a record can be read {soon} (FDE_RECORD_WAIT)"),
        Probe("record repeats", sample.repeats, "a record keeps its id, by which repeats are dropped"),
        Probe("record order", sample.order, "a record keeps its date to the second, in whatever order it comes"),
        Probe("note length", sample.note_length, f"a note may have {records.NEEDED:,} characters"),
    ]
