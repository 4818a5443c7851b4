"""The links from source to assumption, answer, need, check, milestone and commit, and where they are missing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Answered
from fde_engine.rules import approvals, evidence
from fde_engine.rules.round_records import round_records

ORDER = (
    "source",
    "request",
    "goal",
    "constraint",
    "assumption",
    "answer",
    "need",
    "gap",
    "check",
    "milestone",
    "commit",
)


class Node(NamedTuple):
    id: str
    kind: str
    title: str
    status: str = ""
    detail: str = ""


Link = tuple[str, str]  # The id of what came first, and that of what rests on it.


class Trace:
    def __init__(self, nodes: dict[str, Node], links: list[Link]) -> None:
        self.nodes = nodes
        self.links = links
        self._earlier: dict[str, list[str]] = defaultdict(list)
        self._later: dict[str, list[str]] = defaultdict(list)
        for first, later in links:
            self._earlier[later].append(first)
            self._later[first].append(later)

    def about(self, id: str) -> "Trace":
        """The part of the trace that one node rests on, or that rests on it.

        A check, milestone or commit also brings whatever else rests directly on its needs.
        """
        kept = _reachable(id, self._later) | _reachable(id, self._earlier)
        if self.nodes[id].kind in ("check", "milestone", "commit"):
            kept |= {later for first, later in self.links if first in kept and self.nodes[first].kind == "need"}
        return self.only(kept)

    def only(self, ids: Iterable[str]) -> "Trace":
        kept = set(ids)
        nodes = {id: node for id, node in self.nodes.items() if id in kept}
        return Trace(nodes, [link for link in self.links if kept.issuperset(link)])

    def before(self, id: str, *kinds: str) -> list[Node]:
        return [self.nodes[first] for first in self._earlier[id] if self.nodes[first].kind in kinds]

    def after(self, id: str, *kinds: str) -> list[Node]:
        return [self.nodes[later] for later in self._later[id] if self.nodes[later].kind in kinds]

    def of_kind(self, kind: str) -> list[Node]:
        return [node for node in self.nodes.values() if node.kind == kind]


def trace(engagement: Engagement) -> Trace:
    """The whole trace, with its nodes in the order of their kinds. A link to an id that does not exist is left out."""
    parts = [
        *_sources(engagement),
        *_requests(engagement),
        *_brief_and_design(engagement),
        *_answers(engagement),
        *_evidence(engagement),
    ]
    in_order = sorted((node for node, _ in parts), key=lambda node: ORDER.index(node.kind))
    nodes = {node.id: node for node in in_order}
    position = {id: index for index, id in enumerate(nodes)}
    links = {(first, later) for _, links in parts for first, later in links if first in nodes and later in nodes}
    return Trace(nodes, sorted(links, key=lambda link: (position[link[0]], position[link[1]])))


def loose_ends(engagement: Engagement, whole: Trace) -> Iterator[str]:
    """A sentence for each missing link. A document that is not written yet is not faulted for what it lacks."""
    for node in whole.nodes.values():
        yield from _missing_links(engagement, whole, node)
    for item in engagement.items("NXVM"):
        cited = {*item.serves, *item.affects, *item.tests, *item.needs}
        for id in sorted(id for id in cited if id not in engagement.by_id):
            yield f"{item.id} cites {id}, which does not exist."


def stale(engagement: Engagement, shown: Trace) -> list[str]:
    """A sentence for each result and approval that an edit has made stale."""
    found = [f"{node.id} ({node.title}) {node.detail}." for node in shown.nodes.values() if node.status == "stale"]
    return found + approvals.lapses(engagement)


def _missing_links(engagement: Engagement, whole: Trace, node: Node) -> Iterator[str]:
    named = f"{node.id} ({node.title})"
    if node.status == "no verdict":
        yield f"{named} has no verdict."
    if node.status == "killed":
        for need in whole.after(node.id, "need"):
            yield f"{need.id} serves {named}, which was killed."
    if node.kind == "goal" and _is_written(engagement, "architecture") and not whole.after(node.id, "need"):
        yield f"No need serves {named}."
    is_need_to_build = node.kind == "need" and node.status != "deferred"
    if (is_need_to_build or node.status == "parked") and _is_written(engagement, "plan"):
        if not whole.after(node.id, "check"):
            yield f"No check tests {named}."
        if is_need_to_build and not whole.after(node.id, "milestone"):
            yield f"No milestone delivers {named}."


def _is_written(engagement: Engagement, document: str) -> bool:
    return bool(engagement.texts[document].strip())


def _reachable(start: str, onward: dict[str, list[str]]) -> set[str]:
    reached, pending = {start}, [start]
    while pending:
        new = set(onward[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached


# Each function below gives the nodes of one part of the trace, each with its links.


def _sources(engagement: Engagement) -> Iterator[tuple[Node, list[Link]]]:
    assumptions = engagement.items("A")
    for path in engagement.state.sources:
        file = path.rpartition("/")[2]
        citing = [assumption for assumption in assumptions if _mentions(assumption.source, file)]
        yield Node(file, "source", ""), [(file, assumption.id) for assumption in citing]


def _requests(engagement: Engagement) -> Iterator[tuple[Node, list[Link]]]:
    for record in round_records(engagement):
        if record.request:
            request = record.request.fact
            node = Node(request.id, "request", request.title, record.status, request.text)
            yield node, [(path.rpartition("/")[2], request.id) for path in request.sources]


def _mentions(text: str, file: str) -> bool:
    """Whether the text names the file, with or without its extension, as in "the deck, slide 3"."""
    stem = file.rpartition(".")[0] or file
    return re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", text, re.I) is not None


def _brief_and_design(engagement: Engagement) -> Iterator[tuple[Node, list[Link]]]:
    for item in engagement.items("GCANX"):
        detail = item.deferred or item.workaround or item.primitive or item.source
        node = Node(item.id, item.noun, item.title, _status(engagement, item), detail)
        yield node, [(id, item.id) for id in item.serves + item.affects]


def _status(engagement: Engagement, item: Item) -> str:
    if item.noun == "assumption":
        return "disputed" if engagement.dispute(item.id) else engagement.verdict(item.id) or "no verdict"
    return "deferred" if item.deferred else ""


def _answers(engagement: Engagement) -> Iterator[tuple[Node, list[Link]]]:
    """Each topic that was answered or is cited. It stands between its assumptions and the needs that serve them."""
    needs = engagement.items("N")
    settled_under = {
        id: engagement.topic_id_now(entry.fact.topic, entry.documents)
        for id, entry in engagement.state.verdicts.items()
    }
    cited = {id for item in engagement.items("NV") for id in item.serves + item.tests}
    for topic in engagement.items("T"):
        answers = engagement.answers_to(topic.id)
        if not answers and topic.id not in cited:
            continue
        settled_here = [id for id, under in settled_under.items() if under == topic.id]
        assumptions = {*topic.tests, *settled_here}
        links = [(id, topic.id) for id in assumptions]
        links += [(topic.id, need.id) for need in needs if assumptions.intersection(need.serves)]
        words = " ".join(f"{answer.by}: {answer.text}" if answer.by else answer.text for answer in answers)
        yield Node(topic.id, "answer", topic.title, _answer_status(answers), words), links


def _answer_status(answers: list[Answered]) -> str:
    if not answers:
        return "open"
    return "set aside" if answers[-1].parked else ""


def _evidence(engagement: Engagement) -> Iterator[tuple[Node, list[Link]]]:
    for standing in evidence.checks(engagement) + evidence.milestones(engagement):
        item = standing.item
        node = Node(item.id, item.noun, item.title, standing.status, standing.describe())
        yield node, [(id, item.id) for id in item.tests + item.reads + item.writes + item.delivers]
        if commit := _commit(engagement, standing):
            short = commit[:10]
            yield Node(short, "commit", ""), [(item.id, short)]


def _commit(engagement: Engagement, standing: evidence.Standing) -> str:
    """The commit that built a milestone, or else the accepted one on which the item last ran."""
    if built := evidence.built_commit(engagement, standing.item.id):
        return built
    if standing.result and standing.result.fact.landed:
        return standing.result.fact.commit
    return ""
