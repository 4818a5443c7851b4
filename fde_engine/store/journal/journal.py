"""One engagement's events. Nothing here is ever overwritten, so nothing here needs a lock."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime

from fde_engine.engagement.event import Event
from fde_engine.engagement.facts import AttemptStarted, Fact, PhaseEntered, Redacted, Started
from fde_engine.errors import FdeError
from fde_engine.store import batching
from fde_engine.store.journal import codec, packs
from fde_engine.store.journal.blobs import Blobs
from fde_engine.store.journal.cache import Cache
from fde_engine.store.journal.codec import Fault
from fde_engine.store.journal.eraser import Eraser
from fde_engine.store.layout import JOURNALS
from fde_engine.store.protocol import Listing, Store

# Two of these that are made at once would contest each other.
_EXCLUSIVE = (Started, PhaseEntered, AttemptStarted)

_DELETION = "deleting"  # The file that stands among the events while `delete` is at work.
FRESH_SECONDS = 2.0  # After this long, a writer checks that the journal which it read is still the store's.


class Journal:
    def __init__(self, store: Store, slug: str) -> None:
        self.store = store
        self.slug = slug
        self.root = f"{JOURNALS}/{slug}"
        self.events: dict[str, Event] = {}
        self.raw: dict[str, bytes] = {}  # Every event whose bytes are whole, even one that is too new to read.
        self.faults: dict[str, Fault] = {}  # By the name of the event that could not be read.
        self.successors: dict[str, str] = {}  # The present name of each event that a redaction has rewritten.
        self.deletion_path = f"{self.root}/events/{_DELETION}"
        self.is_being_deleted = False
        self._read_at = time.monotonic()
        self._cache = Cache(store.cache and store.cache / "journals" / slug)
        self._listed: dict[str, str] = {}
        self.blobs = Blobs(store, slug, self._cache, self._require_stored)
        self.is_saved = True  # Otherwise new events stay in memory, for a reader who may not write to the store.

    def copy(self) -> "Journal":
        """A journal with the same events. The blobs that it goes on to read are let go with it."""
        twin = Journal(self.store, self.slug)
        twin.events, twin.raw, twin.faults = dict(self.events), dict(self.raw), dict(self.faults)
        twin._listed, twin.successors, twin._read_at = dict(self._listed), dict(self.successors), self._read_at
        twin.blobs.take_from(self.blobs)
        return twin

    def listing(self) -> Listing:
        return self.store.listing(f"{self.root}/events")

    def event_path(self, name: str) -> str:
        return f"{self.root}/events/{name}.json"

    def read_cache(self) -> None:
        for name in self._cache.names("events"):
            data = self._cache.get("events", name) or b""
            if codec.is_whole(name, data):
                self._take(name, data)
        self._drop_superseded()

    def read(self, listing: Listing, stamped: Collection[str] = ()) -> None:
        """Read the events in the cache, the packs and the listing, and then every event that those refer to."""
        self._listed = dict(listing.files)
        listed = [file.removesuffix(".json") for file in listing.files if file.endswith(".json")]
        named = {name for name in (*listed, *stamped) if codec.NAME.fullmatch(name)}
        # A listing that lags may lack the note of a deletion. The views go first, and with them what is stamped.
        may_be_deleted = _DELETION in listing.files or bool(self.store.cache and named and not stamped)
        self.is_being_deleted = may_be_deleted and self.store.read(self.deletion_path) is not None
        self.read_cache()
        if self._was_deleted(named):
            self.forget()
            self.store.clear_cache()
        if len(named - self.raw.keys()) >= packs.SMALLEST:
            self._read_packs()
            self._drop_superseded()
        while wanted := (named | self._parents()).difference(self.raw, self.faults, self.successors):
            self._read_events(sorted(wanted))
            self._drop_superseded()
        if self.store.cache and (len(firsts := self._firsts()) > 1 or not stamped):
            for first in firsts:
                self._drop_if_deleted(first)
            # Without its heads, it could pass for an engagement that never had a journal, and be begun again.
            if named.intersection(stamped).difference(self.raw, self.faults, self.successors):
                raise self._removed_meanwhile()
        # An event that is listed, is not there, and that nothing refers to has been removed on purpose.
        for name in self.faults.keys() - self._parents() - set(stamped):
            if self.faults[name].kind == "missing":
                del self.faults[name]

    @property
    def heads(self) -> list[str]:
        """The events that no other event has seen."""
        return sorted(self.events.keys() - self._parents())

    @property
    def operations(self) -> list[str]:
        """The events' ids, which neither a copy nor a redaction changes, the earliest first."""
        return [self.events[name].op for name in sorted(self.events)]

    @property
    def all_blobs(self) -> set[str]:
        return {blob for event in self.events.values() for blob in event.all_blobs}

    @property
    def erasers(self) -> list[Eraser]:
        """One for each redaction, in the order in which they were made."""
        return [Eraser(redaction) for redaction in self._redactions_by_id().values()]

    @property
    def redactions(self) -> tuple[str, ...]:
        return tuple(sorted(self._redactions_by_id()))

    @property
    def is_rewritten(self) -> bool:
        """Whether every redaction has been applied to every event."""
        redactions = set(self.redactions)
        return not redactions or all(redactions.issubset(event.redactions) for event in self.events.values())

    @property
    def has_unfinished_redaction(self) -> bool:
        return not self.is_rewritten or any(f"{name}.json" in self._listed for name in self.successors)

    def check_still_stored(self) -> None:
        """A command that has taken a while must not write into the place of a journal that has gone meanwhile."""
        if time.monotonic() - self._read_at >= FRESH_SECONDS:
            self._require_stored()
            self._read_at = time.monotonic()

    def check_not_redacted(self, blob: str) -> None:
        """A redaction that the listing does not show yet may have taken a blob, which is then no damage."""
        if self.is_rewritten and self.store.read(self.blobs.forwarding_path(blob)):
            raise self._removed_meanwhile()

    def clear_cache(self) -> None:
        """The events stay, since a listing that lags may lack them."""
        self._cache.clear()
        for name, data in self.raw.items():
            self._keep(name, data)

    def forget(self) -> None:
        self._cache.clear()
        self.raw, self.events, self.faults, self.successors = {}, {}, {}, {}

    def append(self, actor: str, facts: Iterable[Fact], op: str = "", model: str = "") -> None:
        """Content goes first, so that no event ever names a blob that the store lacks."""
        self.check_still_stored()
        heads = self.heads
        event = Event.holding(
            tuple(facts),
            seq=1 + max((self.events[head].seq for head in heads), default=0),
            op=op or os.urandom(16).hex(),
            parents=tuple(heads),
            at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            actor=actor,
            model=model,
            redactions=self.redactions,
        )
        if any(isinstance(fact, _EXCLUSIVE) for fact in event.facts):
            batching.insist_on(self.store, f"{self.root}/", f"'{self.slug}'")
        name, data = codec.encode(event)
        if not self.is_saved:
            self._take(name, data)
            return
        self.blobs.write_staged(event.all_blobs)
        self.store.write(self.event_path(name), data)
        self._keep(name, data)

    def receive(self, events: Mapping[str, bytes], blobs: Mapping[str, bytes]) -> None:
        """Write events and blobs, by name, that another copy of this journal holds."""
        batching.insist_on(self.store, f"{self.root}/", f"'{self.slug}'")
        self.store.each(lambda blob: self.store.write(self.blobs.path(blob), blobs[blob]), sorted(blobs))
        names = sorted(events)
        # The first event goes alone, so that a copy which is cut short is known by it and can be repeated.
        for batch in (names[:1], names[1:]):
            self.store.each(lambda name: self.store.write(self.event_path(name), events[name]), batch)
        self._keep_received(events)

    def receive_rewritten(self, events: Mapping[str, bytes], blobs: Mapping[str, bytes]) -> None:
        """Each event hides the one that it replaces, so none may be there before its parents. Names sort that way."""
        with batching.batch(self.store):
            self.receive({}, blobs)
            for name in sorted(events):
                self.store.write(self.event_path(name), events[name])
        self._keep_received(events)

    def packs_due(self) -> dict[str, bytes]:
        """The packs that should now be written, by path. Only a remote store has packs, since only it reads slowly."""
        made = packs.due(self.raw, self._listed) if self.store.cache else {}
        self._listed |= dict.fromkeys(made, "")
        return {f"{self.root}/events/{name}": data for name, data in made.items()}

    def _redactions_by_id(self) -> dict[str, Redacted]:
        events = [self.events[name] for name in sorted(self.events) if self.events[name].requires]
        return {fact.id: fact for event in events for fact in event.facts if isinstance(fact, Redacted)}

    def _require_stored(self) -> None:
        if not (self.events and self.is_saved):
            return
        if not any(self.store.read(self.event_path(name)) for name in sorted(self.raw)[:2]):
            raise self._removed_meanwhile()

    def _removed_meanwhile(self) -> FdeError:
        message = f"'{self.slug}' was deleted or redacted while this command ran."
        return FdeError("busy", message, "This step was not recorded. Run the command again.")

    def _was_deleted(self, named: set[str]) -> bool:
        """Whether the cache holds a journal that the store no longer does. The cache must not bring it back."""
        if not self.raw or named & self.raw.keys():
            return False
        return self.store.read(self.event_path(min(self.raw))) is None

    def _firsts(self) -> list[str]:
        """The events that follow none of the others. A whole journal has one."""
        return [name for name, event in self.events.items() if not self._parents_of(event) & self.events.keys()]

    def _drop_if_deleted(self, first: str) -> None:
        """A listing that lags still shows a deleted journal, or pieces of it, perhaps beside a new one of its name."""
        names = {first}
        for name in sorted(self.events):
            if names & self._parents_of(self.events[name]):
                names.add(name)
        if not any(self.store.read(self.event_path(name)) for name in (first, max(names))):
            for name in names:
                del self.raw[name], self.events[name]
            self.clear_cache()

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

    def _read_listed(self, file: str) -> bytes | None:
        return self.store.read(f"{self.root}/events/{file}", self._listed.get(file, ""))

    def _parents(self) -> set[str]:
        return {parent for event in self.events.values() for parent in self._parents_of(event)}

    def _parents_of(self, event: Event) -> set[str]:
        return {self.successors.get(parent, parent) for parent in event.parents}

    def _drop_superseded(self) -> None:
        """Let go of every event that has been rewritten, so that nothing can copy it or put it back."""
        rewritten = sorted((len(event.was), name) for name, event in self.events.items() if event.was)
        self.successors = {old: name for _, name in rewritten for old in self.events[name].was}
        held = self.successors.keys() & self.raw.keys()
        for name in self.successors:
            for found in (self.raw, self.events, self.faults):
                found.pop(name, None)
        if held:
            self.clear_cache()

    def _keep_received(self, events: Mapping[str, bytes]) -> None:
        for name in sorted(events):
            self._keep(name, events[name])
        self._drop_superseded()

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
