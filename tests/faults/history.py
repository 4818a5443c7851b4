"""A journal, read from the store's raw files. Nothing here imports the engine."""

import hashlib
import json
from functools import cached_property
from typing import NamedTuple


class Fact(NamedTuple):
    event: str
    op: str
    actor: str
    values: dict

    def __getattr__(self, name):
        return self.values[name]

    def get(self, name):
        """A field that is not stored while it is empty."""
        return self.values.get(name)


class History:
    """An event that a redaction has written again is read in its latest form, under the name that it first had."""

    def __init__(self, store):
        self.root = store / "fde/journals/acme"
        stored = {file.stem: json.loads(file.read_bytes()) for file in self.root.glob("events/[0-9]*.json")}
        self._first_names, latest = {}, {}
        for name in sorted(stored, key=lambda name: (len(stored[name].get("was", ())), name)):
            names = [*stored[name].get("was", ()), name]
            self._first_names |= dict.fromkeys(names, names[0])
            latest[names[0]] = stored[name]
        self.events = dict(sorted(latest.items()))

    @cached_property
    def past(self):
        """All that each event's writer had seen."""
        past = {}
        for name, event in self.events.items():
            parents = {self._first_names.get(parent) for parent in event["parents"]}
            assert parents <= past.keys(), f"lost: a parent of {name}"
            past[name] = parents.union(*(past[parent] for parent in parents))
        return past

    def facts(self, *kinds, before=None):
        names = sorted(self.past[before]) if before else self.events
        firsts = {self.events[name]["op"]: name for name in reversed(list(names))}
        events = ((name, self.events[name]) for name in sorted(firsts.values()))
        return [Fact(n, e["op"], e["actor"], f) for n, e in events for f in e["facts"] if f["kind"] in kinds]

    def phase(self):
        return ["intake", *(move.phase for move in self.facts("phase-entered"))][-1]

    def blob(self, name):
        return (self.root / "blobs" / name).read_text() if name else ""

    def text(self, path, before=None):
        revisions = [fact for fact in self.facts("revised", before=before) if fact.path == path]
        # A view that was read ahead of its event is no new text.
        firsts = {r.blob: r for r in reversed(revisions) if r.origin == "outside"}
        written = {r.blob for r in revisions if r.origin != "outside"}
        blobs = [r.blob for r in revisions if r.origin != "outside" or (r.blob not in written and firsts[r.blob] is r)]
        return self.blob(blobs[-1]) if blobs else ""

    def heads(self, before=None):
        """The tree of each integration head, by commit."""
        saved = self.facts("code-saved", before=before)
        return {head.commit: head.tree for head in saved if not any(head.op in other.replaces for other in saved)}

    def attempts(self):
        """Each end of an attempt, with its start."""
        started = {fact.attempt: fact for fact in self.facts("attempt-started")}
        return [(started[end.attempt], end) for end in self.facts("attempt-ended")]

    def acceptances(self):
        """Each acceptance of a milestone, with the start of its attempt."""
        return [(start, end) for start, end in self.attempts() if end.outcome == "accepted" and start.task[0] == "M"]

    def round_start(self, visit):
        """The move that began the round that a visit is in. The first round has none."""
        moves = {_visit(move): move for move in reversed(self.facts("phase-entered"))}
        while visit in moves and not moves[visit].get("round"):
            visit = moves[visit].leaves[0]
        return moves.get(visit)


def _visit(move):
    parts = [move.round] if move.get("round") else [move.phase, move.stopped]
    return hashlib.sha256(json.dumps([sorted(move.leaves), *parts]).encode()).hexdigest()[:12]
