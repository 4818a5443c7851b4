"""The one next step. It is whatever clears the first blocker, so it never disagrees with the gates."""

import shlex
from typing import Literal, NamedTuple

from fde_engine.engagement import evidence, gates, reviews
from fde_engine.engagement.attempts import PROTOTYPE, is_exhausted
from fde_engine.engagement.blockers import Blocker, StepKind
from fde_engine.engagement.documents import AUTHORED, authored_in
from fde_engine.engagement.lifecycle import before, following
from fde_engine.engagement.snapshot import Engagement

Actor = Literal["author", "person", "engine", "nobody"]

_ACTORS: dict[StepKind, Actor] = {
    "document": "author",
    "prototype": "author",
    "milestone": "author",
    "verify": "engine",
    "advance": "engine",
    "review": "engine",
    "collect": "engine",
    "complete": "nobody",
}


class Step(NamedTuple):
    kind: StepKind
    id: str
    summary: str
    command: str
    blockers: tuple[Blocker, ...] = ()

    @property
    def actor(self) -> Actor:
        """Who can do it. An author is a worker, the calling agent or a person."""
        return _ACTORS.get(self.kind, "person")

    def __str__(self) -> str:
        return f"{self.summary} Run: {self.command}" if self.command else self.summary


def next_step(engagement: Engagement) -> Step:
    """A worker's question comes first, since the worker is waiting."""
    if question := next(iter(engagement.state.open_questions), None):
        return step_for(engagement, "question", question)
    return gate_step(engagement)


def gate_step(engagement: Engagement) -> Step:
    blockers = gates.blockers(engagement)
    kind, id = _choose(engagement, blockers)
    step = step_for(engagement, kind, id, blockers)
    if kind in ("prototype", "milestone", "verify") and not engagement.trusted:
        return step_for(engagement, "trust", "plan", blockers)
    if step.actor == "author" and id in _delegated(engagement):
        return step_for(engagement, "collect", id, blockers)
    if step.actor == "author" and is_exhausted(engagement, id):
        return step_for(engagement, "stuck", id, blockers)._replace(blockers=step.blockers)
    return step


def step_for(engagement: Engagement, kind: StepKind, id: str, blockers: list[Blocker] | None = None) -> Step:
    found = gates.blockers(engagement) if blockers is None else blockers
    related = [b for b in found if b.step == kind and (b.subject == id or kind not in _PER_SUBJECT)]
    summary, command = _wording(engagement, kind, id)
    return Step(kind, id, summary, f"fde-engine {command}" if command else "", tuple(related))


def task_step(engagement: Engagement, task: str) -> Step:
    kind: StepKind = "document" if task in AUTHORED else "prototype" if task == PROTOTYPE else "milestone"
    return step_for(engagement, kind, task)


def ready_tasks(engagement: Engagement) -> list[str]:
    """What could be given to a worker now, and that none holds."""
    step = gate_step(engagement)
    if step.actor != "author":
        return []
    tasks = ready_milestones(engagement) if step.kind == "milestone" else [step.id]
    held = {attempt.started.task for attempt in engagement.state.open_attempts}
    return [task for task in tasks if task not in held and not is_exhausted(engagement, task)]


def ready_milestones(engagement: Engagement) -> list[str]:
    """Those still to build whose predecessors are all done, in build order."""
    milestones = evidence.milestones(engagement)
    waiting = {m.item.id for m in milestones if m.status != "passed" or reviews.objections(engagement, m.item.id)}
    return [m.item.id for m in milestones if m.item.id in waiting and not waiting & set(m.item.after)]


def _delegated(engagement: Engagement) -> set[str]:
    return {attempt.started.task for attempt in engagement.state.open_attempts if attempt.started.ticket}


_PER_SUBJECT = ("document", "approve", "milestone", "attest", "resolve", "review")


def _choose(engagement: Engagement, blockers: list[Blocker]) -> tuple[StepKind, str]:
    phase, visit = engagement.phase, engagement.state.visit
    if not blockers:
        if phase == "retro":
            return "complete", ""
        # The gate is open, but someone came back here for a reason and nothing has been done about it.
        if before(phase, visit.source) and not engagement.state.worked_since_move:
            if phase == "interview":
                return "interview", ""
            if document := authored_in(phase):
                return "document", document.name
            if phase == "prototype":
                return "prototype", PROTOTYPE
            if visit.reason:  # Every milestone passes, so what is wrong is something that none of them asks for.
                return "document", "plan"
        return "advance", following(phase)
    # A waiver comes with the move, so it waits for everything else.
    first = next((blocker for blocker in blockers if blocker.step != "waive"), blockers[0])
    match first.step:
        case "prototype":
            return "prototype", PROTOTYPE
        case "milestone":
            ready = ready_milestones(engagement) or [first.subject]
            return "milestone", min(ready, key=lambda id: (is_exhausted(engagement, id), id in _delegated(engagement)))
        case "verify" | "waive":
            return first.step, ""
    return first.step, first.subject


def _wording(engagement: Engagement, kind: StepKind, id: str) -> tuple[str, str]:
    slug, onward = engagement.slug, following(engagement.phase)
    named = f"{id} ({engagement.by_id[id].title})" if id in engagement.by_id else id
    match kind:
        case "repair":
            return "The journal cannot be read whole. Mend it before anything else.", f"doctor {slug}"
        case "settle":
            return "Choose the phase that holds.", f'phase {slug} PHASE --reason "why"'
        case "resolve":
            return f"Resolve the conflict in fde/{slug}/{id}.", f"sync {slug} push"
        case "document":
            verb = "Revise" if engagement.texts.get(id, "").strip() else "Write"
            return f"{verb} the {id} in fde/{slug}/{AUTHORED[id].path}.", f"sync {slug} push"
        case "interview":
            about = f" about {named}" if id else " again"
            return f"Interview the client{about}.", f'answer {slug} {id or "TOPIC"} "their words"'
        case "approve":
            return f"A person must review and approve the {id}.", f"approve {slug} {id} --by NAME"
        case "trust":
            return "A person must read and trust the plan's commands on this machine.", f"trust {slug}"
        case "prototype":
            return "Write and commit a prototype that passes the plan's checks.", f"verify {slug}"
        case "milestone":
            return f"Build and commit {named}.", f"verify {slug} {id}"
        case "verify":
            return "Run the plan's commands on the current code.", f"verify {slug}"
        case "attest":
            return f"A person must do the manual check {named}.", f"attest {slug} {id} --by NAME"
        case "waive":
            return (
                f"A person must decide whether to enter {onward} regardless.",
                f'phase {slug} {onward} --waive "why" --by NAME',
            )
        case "stuck":
            summary = f"Every attempt at {named} failed. Allow more (name a --worker again), do it by hand, or go back."
            return summary, f"run {slug} --retry {id}"
        case "question":
            attempt, text = engagement.state.open_questions[id]
            summary = f"{attempt.agent}, at work on {attempt.started.task}, asks: {' '.join(text.split())}"
            return summary, f'answer {slug} {id} "the answer"'
        case "review":
            reviewer = reviews.default_reviewer(engagement, id) or "AGENT"
            return f"Ask another agent to review {named}.", f"review {slug} {id} --reviewer {shlex.quote(reviewer)}"
        case "collect":
            return f"Another agent has {named}. Take in what comes back.", f"collect {slug}"
        case "advance":
            return f"Nothing blocks the move to {onward}.", f"phase {slug} {onward}"
        case "complete":
            return "The engagement is complete.", ""
