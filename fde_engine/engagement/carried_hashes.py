"""What the hashes in approvals, results and attempts become when a text is removed from what they hash."""

from collections.abc import Iterator

from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered, Proposed
from fde_engine.hashing import digest

_Pairs = Iterator[tuple[str, str]]


def carried_hashes(old: Engagement, new: Engagement) -> dict[str, str]:
    """`new` is the same history without the text. Only the hashes that differ are given."""
    entries = list(zip(old.state.entries, new.state.entries, strict=True))
    versions = {digest(was.documents): (was.documents, now.documents) for was, now in entries}
    versions[digest(old.state.documents)] = (old.state.documents, new.state.documents)
    moments = [(old.with_versions(was, *AUTHORED), new.with_versions(now, *AUTHORED)) for was, now in versions.values()]
    hashes = dict(pair for moment in moments for pair in _of_documents(*moment))
    for then, _ in moments:
        hashes |= _of_all_checks(then, hashes)
    for was, now in entries:
        if isinstance(was.fact, Answered | Proposed) and isinstance(now.fact, Answered | Proposed):
            hashes[was.fact.key] = now.fact.key
    for id, attempt in old.state.attempts.items():
        hashes[digest(attempt.sources)] = digest(new.state.attempts[id].sources)
    return {was: now for was, now in hashes.items() if was != now}


def _of_documents(old: Engagement, new: Engagement) -> _Pairs:
    for name in AUTHORED:
        yield old.text_hash(name), new.text_hash(name)
    for item in old.items("SVM"):
        if twin := new.by_id.get(item.id):
            yield old.written_hash(item), new.written_hash(twin)
            covered = new.covers(twin)
            yield from ((was, covered.get(id, was)) for id, was in old.covers(item).items())


def _of_all_checks(old: Engagement, hashes: dict[str, str]) -> dict[str, str]:
    """The verification's approval and the prototype's task each hash the hashes of the checks."""
    found: dict[str, str] = {}
    for hash_of in (old.written_hash, old.item_hash):
        was = {check.id: hash_of(check) for check in old.items("V")}
        now = {id: hashes.get(value, value) for id, value in was.items()}
        found |= {digest(was): digest(now), digest(list(was.values())): digest(list(now.values()))}
    return found
