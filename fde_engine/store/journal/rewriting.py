"""Events and blobs, made again without a redacted text. Every machine makes the same bytes, so any can finish."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from fde_engine.engagement.event import Event, blobs_of, read_fact
from fde_engine.engagement.facts import REDACTIONS, Fact, Redacted
from fde_engine.errors import Damaged
from fde_engine.hashing import blob_id
from fde_engine.store.journal import codec
from fde_engine.store.journal.eraser import Eraser

_HASH = re.compile(r"\b[0-9a-f]{12,64}\b")
# The fields that hold names which the engine made, or which something outside the journal goes by.
_FIXED = frozenset(
    {"at", "updated_at", "expires", "attempt", "visit", "leaves", "replaces", "ticket", "team", "link", "links"}
    | {"token_hash", "commit", "commits", "tree", "root", "base", "branch", "workdir", "platform", "item", "task"}
)


class Rewriter:
    def __init__(self, erasers: Sequence[Eraser], content: Callable[[str], bytes]) -> None:
        self.blobs: dict[str, bytes] = {}  # The new blobs, by name.
        self.replaced: dict[str, str] = {}  # What each blob that held a text became.
        self._erasers = erasers
        self._content = content
        self._seen: dict[tuple[str, str], str] = {}

    def events(self, events: Mapping[str, Event], successors: Mapping[str, str]) -> dict[str, bytes]:
        """The new bytes, by their new names, of those events that a redaction has yet to be applied to."""
        renamed, made = dict(successors), {}
        for name, event in sorted(events.items(), key=lambda named: named[1].seq):
            if due := [eraser for eraser in self._erasers if eraser.redaction.id not in event.redactions]:
                for eraser in due:
                    event = self._event(eraser, event)
                parents = tuple(renamed.get(parent, parent) for parent in event.parents)
                renamed[name], data = codec.serialise(
                    event.model_copy(update={"parents": parents, "was": (*event.was, name)})
                )
                renamed |= dict.fromkeys(event.was, renamed[name])
                made[renamed[name]] = data
        return made

    def facts(self, facts: Iterable[Fact]) -> list[Fact]:
        rewritten = list(facts)
        for eraser in self._erasers:
            rewritten = [self._fact(eraser, fact, self._hashes(eraser, blobs_of(fact))) for fact in rewritten]
        return rewritten

    def _event(self, eraser: Eraser, event: Event) -> Event:
        hashes = self._hashes(eraser, event.all_blobs)
        changes = {
            "format": max(event.format, 2),
            "actor": eraser.erase_text(event.actor),
            "model": eraser.erase_text(event.model),
            "facts": tuple(self._fact(eraser, fact, hashes) for fact in event.facts),
            "requires": tuple(sorted({*event.requires, REDACTIONS})),
            "blobs": tuple(sorted({hashes[blob] for blob in event.all_blobs})),
            "redactions": tuple(sorted({*event.redactions, eraser.redaction.id})),
        }
        return event.model_copy(update=changes)

    def _fact(self, eraser: Eraser, fact: Fact, hashes: Mapping[str, str]) -> Fact:
        if isinstance(fact, Redacted):
            return fact

        def clean(value: Any) -> Any:
            if isinstance(value, dict):
                return {clean(key): part if key in _FIXED else clean(part) for key, part in value.items()}
            if isinstance(value, list):
                return [clean(part) for part in value]
            if not isinstance(value, str):
                return value
            if value in hashes:
                return hashes[value]
            return _HASH.sub(lambda match: hashes.get(match[0], match[0]), eraser.erase_text(value))

        stored = fact.model_dump(mode="json", warnings=False)
        cleaned = clean(stored)
        return fact if cleaned == stored else read_fact(cleaned)

    def _hashes(self, eraser: Eraser, blobs: Iterable[str]) -> dict[str, str]:
        return eraser.redaction.hashes | {blob: self._blob(eraser, blob) for blob in blobs}

    def _blob(self, eraser: Eraser, blob: str) -> str:
        """The redaction names the blobs that its writer knew. Any other is searched, unless it is lost."""
        key = (eraser.redaction.id, blob)
        if key not in self._seen:
            self._seen[key] = eraser.redaction.hashes.get(blob, blob)
            with suppress(Damaged):
                data = eraser.erase(self.blobs[blob] if blob in self.blobs else self._content(blob))
                if blob_id(data) != blob:
                    self._seen[key] = self.replaced[blob] = blob_id(data)
                    self.blobs.pop(blob, None)  # It was made for one redaction, and holds the text of another.
                    self.blobs[blob_id(data)] = data
        return self._seen[key]
