"""What the bus holds of one engagement: its tickets, reviews and checkpoints, and the files that point to them."""

import json
import re
from typing import Any, NamedTuple

from fde_engine.coord import wire
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.protocol import walk


class BusFiles(NamedTuple):
    own: dict[str, bytes]
    pointing: dict[str, bytes]  # Records, cursors and indexes that name one of its own.
    others: dict[str, bytes]  # The rest of the teams in which it has any.
    names: re.Pattern[str]

    def without_pointers(self, path: str) -> bytes | None:
        """A pointing file with the engagement taken out, or None if it was about nothing else."""
        data = self.pointing[path]
        if "/presence/" in path:  # Its agent writes it again with the next sign of life.
            return None
        if not path.endswith(".json"):
            lines = data.decode(errors="replace").splitlines(keepends=True)
            return "".join(line for line in lines if not self.names.search(line)).encode()
        pruned = wire.encode(self._pruned(wire.decode(data)))
        return None if self.names.search(pruned.decode()) else pruned

    def _pruned(self, value: Any) -> Any:
        if isinstance(value, list):
            return [part for part in value if not self.names.search(json.dumps(part))]
        if isinstance(value, dict):
            return {key: self._pruned(part) for key, part in value.items() if not self.names.search(key)}
        return value


def bus_files(session: Session) -> BusFiles:
    store, names = session.store, _names(session)
    paths = {f"{layout.TEAMS}/{path}" for path in walk(store, layout.TEAMS)} | _paths_by_name(session)
    teams = {path.split("/")[1] for path in paths if names.search(path)}
    wanted = sorted(path for path in paths if path.split("/")[1] in teams)
    found = BusFiles({}, {}, {}, names)
    for path, data in zip(wanted, store.each(store.read, wanted), strict=True):
        if data is None:
            continue
        if names.search(path):
            found.own[path] = data
        elif _is_bookkeeping(path) and names.search(data.decode(errors="replace")):
            found.pointing[path] = data
        else:
            found.others[path] = data
    return found


def _names(session: Session) -> re.Pattern[str]:
    """A task's id is one word, which keeps the names of `acme` apart from those of `acme-two`."""
    prefix = layout.ticket_prefix(session.slug)
    slugs = set(session.store.listing(layout.JOURNALS).folders) - {session.slug}
    names = [re.escape(attempt.started.ticket) for attempt in session.state.attempts.values() if attempt.is_delegated]
    if prefix not in map(layout.ticket_prefix, slugs):  # Two long slugs can share a prefix, and so these names.
        task = rf"{prefix}[a-z]+\d*"
        names += [rf"(review-request-)?{task}-[0-9a-f]{{8}}", f"review/{task}", f"continuity/{prefix.rstrip('-')}"]
    return re.compile(rf"(?<![\w-])({'|'.join(names) or '(?!)'})(?![\w-])")


def _paths_by_name(session: Session) -> set[str]:
    """The files that the journal leads to, which a listing that lags may lack."""
    started = [attempt.started for attempt in session.state.attempts.values() if attempt.is_delegated]
    paths = {f"{attempt.team}/task/{attempt.ticket}.md" for attempt in started}
    subject = layout.ticket_prefix(session.slug).rstrip("-")
    for actor in {entry.actor for entry in session.state.entries}:
        folder = f"{session.context.settings.team}/member/{actor}/continuity"
        paths |= {f"{folder}/{subject}/latest.json", f"{folder}/LATEST.json"}
    return {f"{layout.TEAMS}/{path}" for path in paths if layout.is_safe(path)}


def _is_bookkeeping(path: str) -> bool:
    """Whether an engine wrote all of the file. Someone's own ticket or stash is not ours to change."""
    return "/stash/" not in path and ("/presence/" in path or path.endswith((".json", "/index.md", "/log.md")))
