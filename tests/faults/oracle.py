"""The guarantees, judged from the store's raw files and from git. Nothing here imports the engine."""

import json
import re
from itertools import pairwise, permutations
from typing import NamedTuple

PHASES = ["intake", "interview", "architecture", "plan", "prototype", "build", "retro"]
APPROVALS = {
    "architecture": ("architecture", ["architecture.md", "intake/brief.md"]),
    "plan": ("plan", ["plan.md", "architecture.md"]),
    "prototype": ("verification", []),
}
ITEMS = {"prototype": ["V1", "V2"], "build": ["M1", "M2"]}


class Fact(NamedTuple):
    event: str
    op: str
    actor: str
    values: dict

    def __getattr__(self, name):
        return self.values[name]


class History:
    def __init__(self, store):
        self.root = store / "fde/journals/acme"
        files = sorted(self.root.glob("events/[0-9]*.json"))
        self.events = {file.stem: json.loads(file.read_bytes()) for file in files}
        self.past = {}  # All that each event's writer had seen.
        for name, event in self.events.items():
            assert set(event["parents"]) <= self.past.keys(), f"lost: a parent of {name}"
            self.past[name] = set(event["parents"]).union(*(self.past[parent] for parent in event["parents"]))

    def facts(self, *kinds, before=None):
        names = sorted(self.past[before]) if before else self.events
        firsts = {self.events[name]["op"]: name for name in reversed(list(names))}
        events = ((name, self.events[name]) for name in sorted(firsts.values()))
        return [Fact(n, e["op"], e["actor"], f) for n, e in events for f in e["facts"] if f["kind"] in kinds]

    def phase(self):
        return ["intake", *(move.phase for move in self.facts("phase-entered"))][-1]

    def text(self, path, before=None):
        revisions = [fact for fact in self.facts("revised", before=before) if fact.path == path]
        # A view that was read ahead of its event is no new text.
        firsts = {r.blob: r for r in reversed(revisions) if r.origin == "outside"}
        written = {r.blob for r in revisions if r.origin != "outside"}
        blobs = [r.blob for r in revisions if r.origin != "outside" or (r.blob not in written and firsts[r.blob] is r)]
        return (self.root / "blobs" / blobs[-1]).read_text() if blobs else ""

    def heads(self, before=None):
        """The tree of each integration head, by commit."""
        saved = self.facts("code-saved", before=before)
        return {head.commit: head.tree for head in saved if not any(head.op in other.replaces for other in saved)}

    def acceptances(self):
        """Each acceptance of a milestone, with the start of its attempt."""
        started = {fact.attempt: fact for fact in self.facts("attempt-started")}
        ends = (end for end in self.facts("attempt-ended") if end.outcome == "accepted")
        return [(started[end.attempt], end) for end in ends if started[end.attempt].task in ITEMS["build"]]


def check_gates(history, file_at):
    """Each move is judged by what its writer had seen. `file_at(commit, name)` asks git."""
    for move in history.facts("phase-entered"):
        source, target = PHASES.index(move.source), PHASES.index(move.phase)
        assert not move.ungated, f"gate: {move.event} was imported, but nobody moved from outside"
        if target <= source or move.stopped:
            continue
        assert target == source + 1, f"gate: {move.event} skips a phase"
        for lack in _lacks(history, move, file_at):
            raise AssertionError(f"gate: {move.event} enters {move.phase} without {lack}")


def _lacks(history, move, file_at):
    def seen(*kinds):
        return history.facts(*kinds, before=move.event)

    if "### G1: Orders are counted" not in history.text("intake/brief.md", move.event):
        yield "a brief"
    if move.source == "interview":
        topics = re.findall(r"# (T\d+):.*\n+- Priority: P1", history.text("interview/plan.md", move.event))
        if not topics or set(topics) - {answer.topic for answer in seen("answered")}:
            yield "an answer to each P1 topic"
        if {verdict.assumption for verdict in seen("verdict-given")} != {"A1", "A2"}:
            yield "a verdict on each assumption"
    for gate, paths in (APPROVALS[p] for p in PHASES[: PHASES.index(move.phase)] if p in APPROVALS):
        rulings = [ruling for ruling in seen("approved", "rejected") if ruling.gate == gate]
        if not rulings or rulings[-1].kind != "approved":
            yield f"an approval of the {gate}"
        for path in paths:
            if history.text(path, rulings[-1].event) != history.text(path, move.event):
                yield f"an approval of {path} as it stands"
        if gate == "architecture" and _verdicts(history, rulings[-1].event) != _verdicts(history, move.event):
            yield "an approval of the verdicts as they stand"
    for item in ITEMS.get(move.source, ()):
        if len(heads := history.heads(move.event)) != 1:
            yield "one integration head"
        [(commit, tree)] = heads.items()
        command = re.search(rf"# {item}:.*?`(.*?)`", history.text("plan.md", move.event), re.S)[1]
        runs = [r for r in seen("result-recorded") if (r.item, r.command, r.tree) == (item, command, tree)]
        if not any(run.passed for run in runs):
            yield f"a pass of {item} on the integrated code"
        if "good" not in file_at(commit, command.split()[-1]):
            yield f"code that passes {item}"


def _verdicts(history, before):
    return {fact.assumption: fact.verdict for fact in history.facts("verdict-given", before=before)}


def check_acceptances(history):
    """Whoever has seen an acceptance gives no second one, unless the milestone failed in between."""
    for (one, first), (other, second) in permutations(history.acceptances(), 2):
        same = all(one.values[key] == other.values[key] for key in ("task", "task_hash", "visit"))
        if same and first.event in history.past[second.event]:
            results = history.facts("result-recorded", before=other.event)
            failures = [r for r in results if r.item == one.task and r.landed and not r.passed]
            reopened = failures and first.event in history.past[other.event]
            assert reopened, f"twice: {one.task} was accepted in {first.event} and again in {second.event}"


def check_divergence(history, status):
    """`status` comes from an agent who has seen every event."""
    passed = [milestone["id"] for milestone in status["milestones"] if milestone["status"] == "passed"]
    assert not (passed and len(history.heads()) > 1), f"twice: {passed} count while the code has diverged"


def check_one_line(history):
    forks = [name for n, name in enumerate(history.events) if len(history.past[name]) != n]
    assert not forks, f"fork: {forks} were written beside other events, in a store that locks"


def check_moves_are_final(history):
    decisions = sorted({fact.event for fact in history.facts("phase-entered", "attempt-started")})
    rivals = [(one, later) for one, later in pairwise(decisions) if one not in history.past[later]]
    assert not rivals, f"fork: the moves or claims {rivals} did not see each other"
