"""The one next step. It is whatever clears the first blocker, so it never disagrees with the gates."""

from typing import Literal, NamedTuple

from fde_engine.engagement import evidence, gates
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
    blockers = gates.blockers(engagement)
    kind, id = _choose(engagement, blockers)
    related = [b for b in blockers if b.step == kind and (b.subject == id or kind not in _PER_SUBJECT)]
    if kind in ("prototype", "milestone", "verify") and not engagement.trusted:
        kind, id = "trust", "plan"
    elif _ACTORS.get(kind) == "author" and is_exhausted(engagement, id):
        kind = "stuck"
    summary, command = _wording(engagement, kind, id)
    return Step(kind, id, summary, f"fde-engine {command}" if command else "", tuple(related))


def ready_milestones(engagement: Engagement) -> list[str]:
    """Those still to build whose predecessors are all done, in build order."""
    milestones = evidence.milestones(engagement)
    waiting = {milestone.item.id for milestone in milestones if milestone.status != "passed"}
    return [m.item.id for m in milestones if m.item.id in waiting and not waiting & set(m.item.after)]


_PER_SUBJECT = ("document", "approve", "milestone", "attest", "resolve")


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
        return "advance", following(phase)
    # A waiver comes with the move, so it waits for everything else.
    first = next((blocker for blocker in blockers if blocker.step != "waive"), blockers[0])
    match first.step:
        case "prototype":
            return "prototype", PROTOTYPE
        case "milestone":
            ready = ready_milestones(engagement) or [first.subject]
            return "milestone", next((id for id in ready if not is_exhausted(engagement, id)), ready[0])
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
                f'phase {slug} {onward} --waive "why"',
            )
        case "stuck":
            summary = f"Every attempt at {named} failed. Allow more, do it by hand, or go back a phase."
            return summary, f"run {slug} --retry {id}"
        case "advance":
            return f"Nothing blocks the move to {onward}.", f"phase {slug} {onward}"
        case "complete":
            return "The engagement is complete.", ""
