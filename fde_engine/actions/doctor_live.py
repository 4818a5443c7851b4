"""`doctor --live`: try, in a real Fulcra account, what the engine assumes about Fulcra."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from fde_engine.errors import Unreachable
from fde_engine.fulcra.client import Refused
from fde_engine.fulcra.connections import IN_FLIGHT
from fde_engine.fulcra.probes import file_probes, record_probes, service_probes
from fde_engine.fulcra.probes.scratch_area import SECONDS, Scratch, Seen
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
    scratch = Scratch(context.fulcra, context.settings.record_wait)
    scratch.files.folder(scratch.folder)  # A login that does not work is an error, not a page of findings.
    context.warn(_announcement(scratch))
    findings = []
    try:
        for probe in probes(scratch):
            context.warn(f"Trying: {probe.subject}")
            findings.append(try_probe(scratch, probe))
    finally:
        clean_up = _clean_up(scratch)
        if clean_up.status == "problem":
            context.warn(clean_up.message)  # It is said at once, because an interruption returns no findings.
    return [*findings, clean_up]


def _announcement(scratch: Scratch) -> str:
    return (
        f"Writing about {file_probes.CROWD + 20} small files and one of {file_probes.LARGE // 10**6} MB to "
        f"{scratch.folder}/ in your Fulcra account, and {len(record_probes.SAMPLE)} records to the type "
        f"'{record_probes.TYPE}', which is created if need be and stays. The files and records are then deleted. "
        f"No probe starts after {SECONDS // 60} minutes."
    )


def _clean_up(scratch: Scratch) -> Finding:
    finding = partial(Finding, "clean-up", assumption="what it wrote can be deleted")
    if troubles := scratch.clear():
        places = f"{scratch.folder}/ and in the type '{record_probes.TYPE}'"
        return finding("problem", f"Delete what is left in {places}. {troubles[0]}")
    return finding("ok", f"Fulcra took the deletion of what was written, in {scratch.folder}/.")


def try_probe(scratch: Scratch, probe: Probe) -> Finding:
    finding = partial(Finding, probe.subject, assumption=probe.assumption)
    if scratch.is_over:
        return finding("unknown", "Time ran out before it was tried.")
    try:
        holds, text = probe.run()
    except Refused as error:
        return finding("problem", error.message)
    except Unreachable as error:
        return finding("unknown", error.message)
    return finding("ok" if holds else "problem", text)


def probes(scratch: Scratch) -> list[Probe]:
    sample = record_probes.Sample(scratch)
    soon = f"within {scratch.patience:g} s"
    in_scratch: list[tuple[str, Callable[[Scratch], Seen], str]] = [
        ("login", service_probes.login, f"a token lasts over {service_probes.SHORT} s, and can be renewed"),
        ("latency", service_probes.latency, f"a request usually takes under {service_probes.SLOW:g} s"),
        ("success codes", file_probes.success_codes, "success is some 2xx"),
        ("look-up by name", file_probes.look_up, "a look-up by name shows a write at once"),
        ("unfinished upload", file_probes.unfinished, "an upload changes nothing until its bytes land"),
        ("racing uploads", file_probes.race, "one of two racing uploads wins, whole"),
        ("download", file_probes.download, "a download gives the bytes, with no token for another host"),
        ("deleted versions", file_probes.deleted, "an old version downloads or is gone, and a deleted name is gone"),
        ("empty file", file_probes.empty_file, "a file may be empty"),
        ("names", file_probes.names, "names are kept as they are given"),
        ("long path", file_probes.long_path, "a path may be long"),
        ("large file", file_probes.large_file, "a file may be large; bundles of code can be larger still"),
        ("listing", file_probes.listing, f"a listing is not cut short, and catches up {soon}"),
        ("rate limit", service_probes.rate_limit, f"{IN_FLIGHT} requests at once are not refused"),
    ]
    return [
        *(Probe(subject, partial(run, scratch), assumption) for subject, run, assumption in in_scratch),
        Probe("record lag", sample.lag, f"a record can be read {soon} (FDE_RECORD_WAIT)"),
        Probe("record repeats", sample.repeats, "a record keeps its id, by which repeats are dropped"),
        Probe("record order", sample.order, "a record keeps its date to the second, in whatever order it comes"),
        Probe("note length", sample.note_length, f"a note may have {record_probes.NEEDED:,} characters"),
    ]
