"""One engagement's events and blobs. Nothing here is ever overwritten, so nothing here needs a lock."""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from fde_engine.engagement.event import Event
from fde_engine.engagement.facts import AttemptStarted, Fact, PhaseEntered, Started
from fde_engine.errors import Damaged, Unreachable
from fde_engine.hashing import blob_id
from fde_engine.remedies import do
from fde_engine.store import batching
from fde_engine.store.journal import codec, packs
from fde_engine.store.journal.cache import Cache
from fde_engine.store.journal.codec import Fault
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Listing, Store

# Two of these that are made at once would contest each other.
_EXCLUSIVE = (Started, PhaseEntered, AttemptStarted)


class Journal:
    def __init__(self, store: Store, slug: str) -> None:
        self.store = store
        self.slug = slug
        self.root = f"{JOURNALS}/{slug}"
        self.events: dict[str, Event] = {}
        self.raw: dict[str, bytes] = {}  # Every event whose bytes are whole, even one that is too new to read.
        self.faults: dict[str, Fault] = {}  # By the name of the event that could not be read.
        self._cache = Cache(store.cache and store.cache / "journals" / slug)
        self._listed: dict[str, str] = {}
        self._blobs: dict[str, bytes] = {}
        self._staged: set[str] = set()
        self.is_saved = True  # Otherwise new events stay in memory, for a reader who may not write to the store.

    def copy(self) -> "Journal":
        """A journal with the same events. The blobs that it goes on to read are let go with it."""
        twin = Journal(self.store, self.slug)
        twin.events, twin.raw, twin.faults = dict(self.events), dict(self.raw), dict(self.faults)
        twin._listed, twin._blobs = dict(self._listed), dict(self._blobs)
        return twin

    def listing(self) -> Listing:
        return self.store.listing(f"{self.root}/events")

    def event_path(self, name: str) -> str:
        return f"{self.root}/events/{name}.json"

    def blob_path(self, blob: str) -> str:
        return f"{self.root}/blobs/{blob}"

    def read_cache(self) -> None:
        for name in self._cache.names("events"):
            data = self._cache.get("events", name) or b""
            if codec.is_whole(name, data):
                self._take(name, data)

    def read(self, listing: Listing, stamped: Iterable[str] = ()) -> None:
        """Read the events in the cache, the packs and the listing, and then every event that those refer to."""
        self._listed = dict(listing.files)
        listed = [file.removesuffix(".json") for file in listing.files if file.endswith(".json")]
        named = {name for name in (*listed, *stamped) if codec.NAME.fullmatch(name)}
        self.read_cache()
        if self._was_deleted(named):
            self._forget()
        if len(named - self.raw.keys()) >= packs.SMALLEST:
            self._read_packs()
        while wanted := sorted((named | self._parents()) - self.raw.keys() - self.faults.keys()):
            self._read_events(wanted)

    @property
    def heads(self) -> list[str]:
        """The events that no other event has seen."""
        return sorted(self.events.keys() - self._parents())

    def append(self, actor: str, facts: Iterable[Fact], op: str = "", model: str = "") -> None:
        """Content goes first, so that no event ever names a blob that the store lacks."""
        heads = self.heads
        event = Event.holding(
            tuple(facts),
            seq=1 + max((self.events[head].seq for head in heads), default=0),
            op=op or os.urandom(16).hex(),
            parents=tuple(heads),
            at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            actor=actor,
            model=model,
        )
        if any(isinstance(fact, _EXCLUSIVE) for fact in event.facts):
            batching.insist_on(self.store, f"{self.root}/", f"'{self.slug}'")
        name, data = codec.encode(event)
        if not self.is_saved:
            self._take(name, data)
            return
        needed = self._staged.intersection(event.all_blobs)
        self.store.each(self._put, needed)
        self._staged -= needed
        self.store.write(self.event_path(name), data)
        self._keep(name, data)

    def receive(self, events: Mapping[str, bytes], blobs: Mapping[str, bytes]) -> None:
        """Write events and blobs, by name, that another copy of this journal holds."""
        batching.insist_on(self.store, f"{self.root}/", f"'{self.slug}'")
        self.store.each(lambda blob: self.store.write(self.blob_path(blob), blobs[blob]), sorted(blobs))
        names = sorted(events)
        # The first event goes alone, so that a copy which is cut short is known by it and can be repeated.
        for batch in (names[:1], names[1:]):
            self.store.each(lambda name: self.store.write(self.event_path(name), events[name]), batch)
        for name in names:
            self._keep(name, events[name])

    def packs_due(self) -> dict[str, bytes]:
        """The packs that should now be written, by path. Only a remote store has packs, since only it reads slowly."""
        made = packs.due(self.raw, self._listed) if self.store.cache else {}
        self._listed |= dict.fromkeys(made, "")
        return {f"{self.root}/events/{name}": data for name, data in made.items()}

    def stage(self, data: bytes) -> str:
        """Hold content for the event that will name it, and return its name."""
        blob = self.remember(data)
        self._staged.add(blob)
        return blob

    def remember(self, data: bytes) -> str:
        """Note content met elsewhere, to save fetching it."""
        blob = blob_id(data)
        self._blobs[blob] = data
        return blob

    def put_and_read_back(self, data: bytes) -> str:
        """Write a blob and check that it reads back, since the store may soon hold its only copy."""
        blob = blob_id(data)
        self.store.write(self.blob_path(blob), data)
        if self.store.read(self.blob_path(blob)) != data:
            message = f"The store took {self.blob_path(blob)}, but does not give the same bytes back."
            raise Unreachable(message, "Nothing counts as saved. Try again.")
        return blob

    def blob(self, blob: str) -> bytes:
        if blob not in self._blobs:
            data = self._cache.get("blobs", blob)
            if data is None or blob_id(data) != blob:
                data = self.store.read(self.blob_path(blob))
            if data is None or blob_id(data) != blob:
                state = "missing" if data is None else "corrupt"
                raise Damaged(state, f"{self.blob_path(blob)} is {state}.", do("doctor", self.slug))
            self._blobs[blob] = data
        self._cache.put("blobs", blob, self._blobs[blob])
        return self._blobs[blob]

    def fetch(self, blobs: Iterable[str]) -> None:
        """Get several blobs at once, ahead of their use."""
        self.store.each(self.blob, set(blobs) - self._blobs.keys())

    def _was_deleted(self, named: set[str]) -> bool:
        """Whether the cache holds a journal that the store no longer does. The cache must not bring it back."""
        if not self.raw or named & self.raw.keys():
            return False
        return self.store.read(self.event_path(min(self.raw))) is None

    def _read_packs(self) -> None:
        for pack in self.store.each(self._read_listed, packs.cover(self._listed, len(self.raw))):
            for name, data in packs.unpack(pack).items():
                if name not in self.raw and codec.is_whole(name, data):
                    self._keep(name, data)

    def _read_events(self, names: list[str]) -> None:
        contents = self.store.each(self._read_listed, [f"{name}.json" for name in names])
        for name, data in zip(names, contents, strict=True):
            if data is None:
                self.faults[name] = Fault("missing", f"The event {name} is missing from {self.root}/events.")
            elif not codec.is_whole(name, data):
                self.faults[name] = Fault("corrupt", f"The event {name} is corrupt: its bytes do not match its name.")
            else:
                self._keep(name, data)

    def _put(self, blob: str) -> None:
        self.store.write(self.blob_path(blob), self.blob(blob))

    def _read_listed(self, file: str) -> bytes | None:
        return self.store.read(f"{self.root}/events/{file}", self._listed.get(file, ""))

    def _parents(self) -> set[str]:
        return {parent for event in self.events.values() for parent in event.parents}

    def _keep(self, name: str, data: bytes) -> None:
        """Take in an event that the store is known to hold."""
        batching.once_saved(self.store, lambda: self._cache.put("events", name, data))
        self._take(name, data)

    def _take(self, name: str, data: bytes) -> None:
        self.raw[name] = data
        decoded = codec.decode(name, data)
        if isinstance(decoded, Fault):
            self.faults[name] = decoded
        else:
            self.events[name] = decoded

    def _forget(self) -> None:
        self._cache.clear()
        self.raw, self.events, self.faults = {}, {}, {}
