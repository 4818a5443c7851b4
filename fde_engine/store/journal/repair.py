"""Putting back a journal's damaged files from the other copies that there are: the cache, the packs and the views."""

from typing import NamedTuple

from fde_engine.errors import Damaged
from fde_engine.hashing import blob_id
from fde_engine.store.journal.journal import Journal


class Repair(NamedTuple):
    restored: int  # How many files were put back.
    lost_blobs: set[str]


def repair(journal: Journal) -> Repair:
    events = {name: journal.raw[name] for name in _damaged_events(journal)}
    blobs, lost = {}, set()
    for blob in _damaged_blobs(journal):
        try:
            blobs[blob] = journal.blobs.read(blob)
        except Damaged:
            lost.add(blob)
    journal.receive(events, blobs)
    return Repair(len(events) + len(blobs), lost)


def _damaged_events(journal: Journal) -> list[str]:
    versions = journal.listing().files

    def is_whole(name: str) -> bool:
        return journal.store.read(journal.event_path(name), versions.get(f"{name}.json", "")) == journal.raw[name]

    names = sorted(journal.raw)
    return [name for name, whole in zip(names, journal.store.each(is_whole, names), strict=True) if not whole]


def _damaged_blobs(journal: Journal) -> list[str]:
    versions = journal.store.listing(f"{journal.root}/blobs").files

    def is_whole(blob: str) -> bool:
        data = journal.store.read(journal.blobs.path(blob), versions.get(blob, ""))
        return data is not None and blob_id(data) == blob

    blobs = sorted({blob for event in journal.events.values() for blob in event.all_blobs})
    return [blob for blob, whole in zip(blobs, journal.store.each(is_whole, blobs), strict=True) if not whole]
