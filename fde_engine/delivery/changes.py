"""What a delivery changes, against the last one of an earlier round or else the code from before any work."""

from typing import NamedTuple

from fde_engine.delivery.code import code_before_any_work
from fde_engine.documents.formatting import is_same_item
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Delivered, Requested
from fde_engine.engagement.state import Entry
from fde_engine.git import versions
from fde_engine.git.command import git, nul_split
from fde_engine.git.repo import Repo
from fde_engine.rules import evidence, waiting
from fde_engine.session.session import Session
from fde_engine.text import well_formed


class Changes(NamedTuple):
    since: str | None
    follows_a_delivery: bool
    requests: list[Requested]
    milestones: list[Item]
    commits: list[str]  # Each is a short id and a subject.
    files: dict[str, str]  # For each path: added, changed or removed.


def changes_of(session: Session, repo: Repo, delivered: Delivered) -> Changes:
    """A later delivery of the same round takes the place of the earlier in its folder, so it covers the whole round."""
    state, engagement = session.state, waiting.shared(session.engagement)
    earlier = [entry for entry in state.deliveries if entry.round < delivered.round and repo.has(entry.fact.commit)]
    last = earlier[-1] if earlier else None
    since = last.fact.commit if last else code_before_any_work(session, repo, delivered.head)

    first_round = last.round + 1 if last else 1
    start = next((visit.fact.commit for number, visit in state.round_starts.items() if number >= first_round), None)
    if last and not last.fact.unfinished and start and repo.has(start):
        since = start  # What the client committed between the rounds, such as a squash, is none of this delivery's.
    requests = [
        state.requests[f"R{number}"].fact for number in state.round_starts if first_round <= number <= delivered.round
    ]
    built = [one.item for one in evidence.milestones(engagement) if one.status in ("passed", "outdated")]
    if last:
        built = [item for item in built if not _was_in(engagement, item, last)]

    excluded = [f"^{since}"] if since else []
    log = git(
        repo.root,
        "log",
        "-z",
        "--reverse",
        "--no-merges",
        "--format=%h %s",
        "--abbrev=10",
        delivered.head,
        *excluded,
        "--",
    )
    old = versions.files_of(repo, since) if since else {}
    new = versions.files_of(repo, delivered.commit)
    files = {
        well_formed(path): _what_happened(path in old, path in new)
        for path in sorted(versions.differing(old, new).difference(delivered.left_out))
    }
    return Changes(since, last is not None, requests, built, nul_split(well_formed(log)), files)


def _what_happened(was_there: bool, is_there: bool) -> str:
    if not was_there:
        return "added"
    return "changed" if is_there else "removed"


def _was_in(engagement: Engagement, milestone: Item, delivery: Entry[Delivered]) -> bool:
    then = engagement.with_versions(delivery.documents, "plan").by_id.get(milestone.id)
    return then is not None and is_same_item(then, milestone) and milestone.id not in delivery.fact.unfinished
