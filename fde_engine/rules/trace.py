"""The links from source to assumption, answer, need, check, milestone and commit, and where they are missing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.rules import approvals, evidence

ORDER = ("source", "goal", "constraint", "assumption", "answer", "need", "gap", "check", "milestone", "commit")


class Node(NamedTuple):
    id: str
    kind: str
    title: str
    status: str = ""
    detail: str = ""


class Trace(NamedTuple):
    nodes: dict[str, Node]
    links: list[tuple[str, str]]  # From what came first to what rests on it.

    def about(self, id: str) -> "Trace":
        """All that it rests on, and all that rests on it. A check or milestone also brings the others of its needs."""
        kept = self._reach(id, self.links) | self._reach(id, [(later, first) for first, later in self.links])
        if self.nodes[id].kind in ("check", "milestone", "commit"):
            kept |= {later for first, later in self.links if first in kept and self.nodes[first].kind == "need"}
        return self.only(kept)

    def only(self, ids: Iterable[str]) -> "Trace":
        kept = set(ids)
        nodes = {id: node for id, node in self.nodes.items() if id in kept}
        return Trace(nodes, [link for link in self.links if kept.issuperset(link)])

    def before(self, id: str, *kinds: str) -> list[Node]:
        return [self.nodes[first] for first, later in self.links if later == id and self.nodes[first].kind in kinds]

    def after(self, id: str, *kinds: str) -> list[Node]:
        return [self.nodes[later] for first, later in self.links if first == id and self.nodes[later].kind in kinds]

    def of_kind(self, kind: str) -> list[Node]:
        return [node for node in self.nodes.values() if node.kind == kind]

    @staticmethod
    def _reach(start: str, links: list[tuple[str, str]]) -> set[str]:
        onward, reached, edge = defaultdict(set), {start}, {start}
        for first, later in links:
            onward[first].add(later)
        while edge := {later for id in edge for later in onward[id]} - reached:
            reached |= edge
        return reached


def trace(engagement: Engagement) -> Trace:
    state = engagement.state
    nodes = [Node(path.rpartition("/")[2], "source", "") for path in state.sources]
    links = [(n.id, a.id) for n in nodes for a in engagement.items("A") if _names(a.source, n.id)]
    for item in engagement.items("GCANX"):
        status = engagement.verdict(item.id) or "no verdict" if item.id[0] == "A" else item.deferred and "deferred"
        detail = item.deferred or item.workaround or item.primitive or item.source
        nodes.append(Node(item.id, item.noun, item.title, status, detail))
        links += [(id, item.id) for id in item.serves + item.affects]
    for topic, settles, answer in _answers(engagement):
        nodes.append(answer)
        links += [(id, topic.id) for id in settles]
        links += [(topic.id, need.id) for need in engagement.items("N") if settles.intersection(need.serves)]
    for standing in evidence.checks(engagement) + evidence.milestones(engagement):
        item, result = standing.item, standing.result and standing.result.fact
        nodes.append(Node(item.id, item.noun, item.title, standing.status, standing.describe()))
        links += [(id, item.id) for id in item.tests + item.reads + item.writes + item.delivers]
        if commit := evidence.built_commit(engagement, item.id) or (result and result.landed and result.commit):
            nodes.append(Node(commit[:10], "commit", ""))
            links.append((item.id, commit[:10]))
    known = {node.id: node for node in sorted(nodes, key=lambda node: ORDER.index(node.kind))}
    place = {id: position for position, id in enumerate(known)}
    whole = {link for link in links if link[0] in known and link[1] in known}
    return Trace(known, sorted(whole, key=lambda link: (place[link[0]], place[link[1]])))


def loose_ends(engagement: Engagement, whole: Trace) -> Iterator[str]:
    """Only for the documents that are written, since before that everything would be loose."""
    designed, planned = (bool(engagement.texts[name].strip()) for name in ("architecture", "plan"))
    for id, kind, title, status, _ in whole.nodes.values():
        named = f"{id} ({title})"
        if status == "no verdict":
            yield f"{named} has no verdict."
        if designed and kind == "goal" and not whole.after(id, "need"):
            yield f"No need serves {named}."
        if status == "killed":
            yield from (f"{need.id} serves {named}, which was killed." for need in whole.after(id, "need"))
        if planned and (status == "parked" or (kind, status) == ("need", "")) and not whole.after(id, "check"):
            yield f"No check tests {named}."
        if planned and (kind, status) == ("need", "") and not whole.after(id, "milestone"):
            yield f"No milestone delivers {named}."
    for item in engagement.items("NXVM"):
        cited = {*item.serves, *item.affects, *item.tests, *item.needs}
        yield from (f"{item.id} cites {id}, which does not exist." for id in sorted(cited - engagement.by_id.keys()))


def stale(engagement: Engagement, shown: Trace) -> list[str]:
    found = [f"{node.id} ({node.title}) {node.detail}." for node in shown.nodes.values() if node.status == "stale"]
    return found + approvals.lapses(engagement)


def _names(text: str, file: str) -> bool:
    """With or without its extension, as in "the deck, slide 3"."""
    return re.search(rf"(?<![\w-]){re.escape(file.rpartition('.')[0] or file)}(?![\w-])", text, re.I) is not None


def _answers(engagement: Engagement) -> Iterator[tuple[Item, set[str], Node]]:
    """Each topic that was answered or is cited, with the assumptions that it is about."""
    state = engagement.state
    cited = {id for item in engagement.items("NV") for id in item.serves + item.tests}
    for topic in engagement.items("T"):
        said = [entry.fact for entry in state.answers if entry.fact.topic == topic.id]
        if said or topic.id in cited:
            settles = {*topic.tests, *(id for id, entry in state.verdicts.items() if entry.fact.topic == topic.id)}
            status = "open" if not said else "set aside" if said[-1].parked else ""
            yield topic, settles, Node(topic.id, "answer", topic.title, status, " ".join(a.text for a in said))
