"""One engagement's events and blobs. Nothing here is ever overwritten, so nothing here needs a lock."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime

from fde_engine.engagement.events import Event, Fact
from fde_engine.engagement.hashing import blob_id
from fde_engine.errors import FdeError
from fde_engine.journal import codec
from fde_engine.stores.layout import JOURNALS
from fde_engine.stores.protocol import Listing, Store


class Journal:
    def __init__(self, store: Store, slug: str) -> None:
        self.store = store
        self.root = f"{JOURNALS}/{slug}"
        self.events: dict[str, Event] = {}
        self.faults: dict[str, str] = {}  # By the name of the event that could not be read.
        self._blobs: dict[str, bytes] = {}
        self._staged: set[str] = set()

    def listing(self) -> Listing:
        return self.store.listing(f"{self.root}/events")

    def read(self, listing: Listing) -> None:
        """Read the listed events, then by name each parent that the listing left out."""
        wanted = {
            file[:-5]: version
            for file, version in listing.files.items()
            if file.endswith(".json") and codec.NAME.fullmatch(file[:-5])
        }
        while names := sorted(wanted.keys() - self.events.keys() - self.faults.keys()):
            versions = [(f"{self.root}/events/{name}.json", wanted[name]) for name in names]
            for name, data in zip(names, self.store.each(lambda v: self.store.read(*v), versions), strict=True):
                self._take(name, data)
            wanted = {parent: "" for name in names if name in self.events for parent in self.events[name].parents}

    @property
    def heads(self) -> list[str]:
        """The events that no other event has seen."""
        return sorted(self.events.keys() - {parent for e in self.events.values() for parent in e.parents})

    def stage(self, data: bytes) -> str:
        """Hold content for the next event, and return its name."""
        blob = self.remember(data)
        self._staged.add(blob)
        return blob

    def remember(self, data: bytes) -> str:
        """Note content met elsewhere, to save fetching it."""
        blob = blob_id(data)
        self._blobs[blob] = data
        return blob

    def append(self, actor: str, facts: Iterable[Fact], op: str = "") -> None:
        """Content goes first, so that no event ever names a blob that the store lacks."""
        heads = self.heads
        event = Event(
            seq=1 + max((self.events[head].seq for head in heads), default=0),
            op=op or os.urandom(16).hex(),
            parents=tuple(heads),
            at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            actor=actor,
            facts=tuple(facts),
        )
        name, data = codec.encode(event)
        self.store.each(lambda blob: self.store.write(f"{self.root}/blobs/{blob}", self._blobs[blob]), self._staged)
        self._staged.clear()
        self.store.write(f"{self.root}/events/{name}.json", data)
        self.events[name] = event

    def blob(self, blob: str) -> bytes:
        if blob not in self._blobs:
            path = f"{self.root}/blobs/{blob}"
            data = self.store.read(path)
            if data is None or blob_id(data) != blob:
                state = "missing" if data is None else "corrupt"
                raise FdeError(state, f"{path} is {state}.", "Restore it from a backup of the store.")
            self._blobs[blob] = data
        return self._blobs[blob]

    def fetch(self, blobs: Iterable[str]) -> None:
        """Get several blobs at once, ahead of their use."""
        self.store.each(self.blob, set(blobs) - self._blobs.keys())

    def _take(self, name: str, data: bytes | None) -> None:
        if data is None:
            self.faults[name] = f"The event {name} is missing from {self.root}/events."
        elif not codec.is_whole(name, data):
            self.faults[name] = f"The event {name} is corrupt: its bytes do not match its name."
        else:
            try:
                self.events[name] = codec.decode(name, data)
            except codec.Unreadable as error:
                self.faults[name] = str(error)
