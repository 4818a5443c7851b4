"""Probes of the file API."""

import os
from functools import partial

from fde_engine import parallel
from fde_engine.fulcra.client import Refused, parse
from fde_engine.fulcra.connections import IN_FLIGHT, origin
from fde_engine.fulcra.file_api import Upload, Version, content_type, route
from fde_engine.fulcra.probes.scratch_area import Scratch, Seen

REWRITES = 5
CROWD = 120  # Past the page sizes that services most often choose.
LARGE = 5_000_000  # Deleting only hides a file, so the account keeps this for good.


def success_codes(scratch: Scratch) -> Seen:
    client = scratch.client
    versions = scratch.versions("codes")
    begun = scratch.files.begin(scratch.path("codes"), 1)
    upload = parse(begun, Upload)
    versions.append(upload.file.id)
    codes = {
        "starting an upload": begun.status_code,
        "its bytes": client.upload(upload.url, b"x", content_type("codes")),
        "a deletion": client.request("DELETE", route(upload.file.id), retry=True).status_code,
    }
    listed = ", ".join(f"{code} for {step}" for step, code in codes.items())
    return Seen(True, f"{listed}.")  # Any code but a success has raised an error.


def look_up(scratch: Scratch) -> Seen:
    fresh = 0
    for number in range(REWRITES):
        version = scratch.write("rewritten", str(number).encode())
        if scratch.current("rewritten") == version:
            fresh += 1
    return Seen(fresh == REWRITES, f"{fresh} of {REWRITES} writes were found by name at once.")


def listing(scratch: Scratch) -> Seen:
    written = set(parallel.each(lambda number: scratch.write(f"crowd/{number}", b"x"), range(CROWD), IN_FLIGHT))
    counts = []

    def is_whole() -> bool:
        listed = {version.id for version in scratch.files.folder(scratch.path("crowd")).landed()}
        counts.append(len(written & listed))
        return counts[-1] == CROWD

    lag = scratch.until(is_whole)
    if lag is None:
        return Seen(False, f"Only {counts[-1]} of {CROWD} new files were listed when the wait ended.")
    later = f", and all after {lag:.1f} s" if lag else ""
    return Seen(True, f"{counts[0]} of {CROWD} new files were listed at once{later}.")


def unfinished(scratch: Scratch) -> Seen:
    whole = scratch.write("unfinished", b"whole")
    scratch.until(lambda: scratch.current("unfinished") == whole)
    begun = scratch.begin("unfinished", 5).file.id
    try:
        version = parse(scratch.client.request("GET", route(begun), retry=True), Version)
        state = f"is '{version.state}'"
    except Refused as error:
        state = f"answers {error.status}"
    stays = scratch.current("unfinished") == whole
    earlier = "is still read" if stays else "is not read"
    return Seen(stays, f"A version without its bytes {state}, and the one before {earlier}.")


def race(scratch: Scratch) -> Seen:
    first = scratch.begin("raced", 1)
    second = scratch.begin("raced", 1)
    scratch.client.upload(second.url, b"2", content_type("raced"))
    scratch.client.upload(first.url, b"1", content_type("raced"))
    scratch.until(lambda: scratch.current("raced"))
    winner = scratch.current("raced")
    if winner == first.file.id:
        data, which = b"1", "finished last"
    elif winner == second.file.id:
        data, which = b"2", "began last"
    else:
        return Seen(False, "Of two uploads that overlapped, neither is read.")
    is_whole = scratch.files.download(winner) == data
    return Seen(is_whole, f"The upload that {which} won, with {'its own' if is_whole else 'the wrong'} bytes.")


def download(scratch: Scratch) -> Seen:
    version = scratch.write("fetched", b"text")
    path = f"{route(version)}/download"
    response = scratch.client.request("GET", path, retry=True)
    how = "is not redirected" if response.url.path == path else "is redirected within the API"
    if origin(response.url) != origin(scratch.client.base):
        how = f"is redirected to {response.url.host}, which gets no token"
    is_whole = response.content == b"text"
    return Seen(is_whole, f"It {how}, and gives {'the' if is_whole else 'other'} bytes.")


def deleted(scratch: Scratch) -> Seen:
    replaced = scratch.write("deleted", b"old")
    last = scratch.write("deleted", b"new")
    scratch.files.delete(last)
    old, new = _fetch(scratch, replaced, b"old"), _fetch(scratch, last, b"new")
    is_gone = scratch.current("deleted") is None
    name = "is not found" if is_gone else "is still found"
    text = f"A replaced version {old.text}, a deleted one {new.text}, and the name {name}."
    return Seen(old.holds and new.holds and is_gone, text)


def _fetch(scratch: Scratch, version: str, data: bytes) -> Seen:
    try:
        is_whole = scratch.files.download(version) == data
    except Refused as error:
        return Seen(error.is_gone, f"answers {error.status}")
    return Seen(is_whole, "downloads" if is_whole else "gives other bytes")


def _round_trip(what: str, sizes: dict[str, int], scratch: Scratch) -> Seen:
    """Write random bytes of the given size to each name, and read them back."""
    contents = {name: os.urandom(size) for name, size in sizes.items()}
    versions = {name: scratch.write(name, data) for name, data in contents.items()}
    if scratch.until(lambda: all(scratch.current(name) == versions[name] for name in sizes)) is None:
        return Seen(False, f"{what} could be written, and not found by name.")
    is_whole = all(scratch.files.download(versions[name]) == contents[name] for name in sizes)
    return Seen(is_whole, f"{what} came back {'unchanged' if is_whole else 'changed'}.")


_NAMES = ("Café 計画/résumé #1 100%+&?.md", "cafe\u0301.md", "case.md", "Case.md", "a--2026-01-01T00:00:00Z.md")
empty_file = partial(_round_trip, "An empty file", {"empty": 0})
names = partial(_round_trip, "Names with accents, signs and either letter case", dict.fromkeys(_NAMES, 8))
long_path = partial(_round_trip, "A path of three 200-character parts", {"/".join(["x" * 200] * 3): 8})
large_file = partial(_round_trip, f"A file of {LARGE // 10**6} MB", {"large": LARGE})
