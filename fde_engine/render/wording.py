"""Putting steps, blockers, errors and progress into sentences. A front end supplies its own words for each action."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from fde_engine import progress
from fde_engine.documents.catalog import WORKERS_DOCUMENTS
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.remedies import Action, Notice, Remedy, do
from fde_engine.rules import approvals, deliveries, evidence, gates, guesses, links, reviews
from fde_engine.rules.blockers import Blocked, Blocker, StepKind
from fde_engine.rules.interview_gate import UNCONFIRMED
from fde_engine.rules.next_step import Actor, Step
from fde_engine.text import one_line

_HALTS: dict[progress.HaltReason, Notice] = {
    "budget": Notice("The budget is reached, so no more work is handed out.", do("raise-budget")),
    "quota": Notice("Every worker is out of quota.", Remedy("Run again later, or name another.")),
    "outage": Notice(
        "A vendor's outage has lasted, and no worker is left.", Remedy("Run again later, or name another.")
    ),
}


class WordedBlocker(NamedTuple):
    code: str
    message: str
    located: str
    fix: str
    waiver: str
    item: str
    path: str
    line: int

    def as_json(self) -> dict[str, object]:
        place = {"item": self.item or None, "path": self.path or None, "line": self.line or None}
        return {"code": self.code, "message": self.message, "fix": self.fix, "waiver": self.waiver, **place}

    def __str__(self) -> str:
        return f"{self.located} {self.fix}"


class WordedStep(NamedTuple):
    kind: StepKind
    id: str
    actor: Actor
    summary: str
    command: str  # Empty where the front end has no commands, or nothing is left to do.
    blockers: tuple[WordedBlocker, ...]

    def __str__(self) -> str:
        return f"{self.summary} Run: {self.command}" if self.command else self.summary


class Wording(ABC):
    @abstractmethod
    def action(self, action: Action) -> str:
        """A sentence that tells this front end's reader how to do it."""

    @abstractmethod
    def command(self, action: Action) -> str:
        """What to type to do it, or nothing where this front end's reader types no commands."""

    @abstractmethod
    def reference(self, action: Action) -> str:
        """The name of the command or tool that does it, to stand within a sentence."""

    @abstractmethod
    def file(self, slug: str, path: str) -> str:
        """Where this front end's reader finds one of the engagement's files."""

    def remedy(self, remedy: Remedy) -> str:
        return " ".join([remedy.advice, *map(self.action, remedy.actions)]).strip()

    def notice(self, notice: Notice) -> str:
        return f"{notice.message} {self.remedy(notice.remedy)}".strip()

    def blocker(self, found: Blocker) -> WordedBlocker:
        fix = self.remedy(found.remedy)
        return WordedBlocker(
            found.code, found.message, found.located, fix, found.waiver, found.item, found.path, found.line
        )

    def blocker_json(self, blocker: Blocker) -> dict[str, object]:
        return self.blocker(blocker).as_json()

    def error(self, error: FdeError) -> str:
        """The error and its remedy as one text, for a record or a line of a list."""
        described = self.error_json(error)
        return f"{described['message']} {described['hint']}".strip()

    def error_json(self, error: FdeError) -> dict[str, Any]:
        described = {"code": error.code, "message": error.message, "hint": self.remedy(error.remedy), **error.details}
        if isinstance(error, Blocked):
            lines = "".join(f"\n  - {self.blocker(blocker)}" for blocker in error.blockers)
            described["message"] = error.message + lines
            described["blockers"] = [self.blocker_json(blocker) for blocker in error.blockers]
        return described

    def step(self, engagement: Engagement, step: Step) -> WordedStep:
        summary, action = self._summary_and_action(engagement, step)
        command = self.command(action) if action else ""
        return WordedStep(step.kind, step.id, step.actor, summary, command, tuple(map(self.blocker, step.blockers)))

    def event(self, event: progress.ProgressEvent) -> str:
        match event:
            case Notice():
                return self.notice(event)
            case progress.EngagementStarted():
                return f"Started {event.slug} in {event.store}."
            case progress.PhaseChanged():
                return f"Entered {event.phase}."
            case progress.RoundBegun():
                return f"Began the round for {event.request}: {event.title}"
            case progress.WorkerSaid():
                return f"{event.task}: {event.line}"
            case progress.AttemptOver():
                outcomes = {
                    "quota": f"{event.worker} is out of quota",
                    "outage": f"{event.worker} met an outage, so it rests a while",
                    "failed": "the attempt failed",
                    "asked": "the worker has a question",
                }
                return f"{event.task}: {outcomes.get(event.outcome, event.outcome)}. {event.detail}".strip()
            case progress.CommandOver():
                return f"{event.item} passed." if event.passed else event.account
            case progress.TaskDelegated():
                return f"{event.task}: delegated to {event.agent}, as {event.ticket}."
            case progress.ReviewAsked():
                return f"{event.task}: {event.reviewer} is asked to review {event.version[:10]}."
            case progress.DirectiveHandled():
                return f"{event.ticket}: {event.outcome}. {event.detail}".strip()
            case progress.StillReading():
                total = f" of {event.total:,}" if event.total else ""
                return f"Reading {event.name}: {event.unit} {event.number:,}{total}"
            case progress.RunHalted():
                return self.notice(_HALTS[event.reason])

    def activity(self, activity: progress.Activity) -> str:
        match activity:
            case progress.WorkerRunning():
                return f"{activity.worker} is on {activity.task}, attempt {activity.number}"
            case progress.CommandRunning():
                return f"Running {activity.item}: {activity.command}"
            case progress.Transcribing():
                return f"Transcribing {activity.recording} with {activity.by}"
            case progress.Awaiting():
                return f"Waiting up to {activity.seconds:g} s for {activity.what}"

    def _summary_and_action(self, engagement: Engagement, step: Step) -> tuple[str, Action | None]:
        slug, id, onward = engagement.slug, step.id, engagement.next_phase
        named = f"{id} ({engagement.by_id[id].title})" if id in engagement.by_id else id
        match step.kind:
            case "repair":
                (repair,) = gates.repair_remedy(engagement).actions
                if repair.kind == "upgrade":
                    return f"The journal cannot be read whole. {self.action(repair)}", None
                return "The journal cannot be read whole. Mend it before anything else.", repair
            case "settle":
                return "Two moves disagree. Choose which phase the engagement is in.", Action("settle", slug)
            case "resolve":
                return f"Resolve the conflict in {self.file(slug, id)}.", Action("push", slug)
            case "document" if any(blocker.code == gates.NEEDS_ARE_DUE for blocker in step.blockers):
                needs, plan = self.file(slug, "architecture.md"), self.file(slug, "plan.md")
                return f"Amend {needs} if the request changes a need, and finish {plan}.", Action("push", slug)
            case "document":
                verb = "Revise" if engagement.texts.get(id, "").strip() else "Write"
                return f"{verb} the {id} in {self.file(slug, WORKERS_DOCUMENTS[id].path)}.", Action("push", slug)
            case "interview" if step.blockers and step.blockers[0].code == UNCONFIRMED:
                return "Have the client confirm the proposed answers.", Action("see-proposals", slug)
            case "interview" if engagement.dispute(id):
                return f"Have the dispute over {named} settled.", Action("settle-dispute", slug, id)
            case "interview":
                about = f"about {named}" if id else "again"
                return f"Interview the client {about}.", Action("answer", slug, id or "TOPIC")
            case "approve":
                is_theirs = approvals.is_the_clients(engagement, id)
                who = f"the client.{_through_their_link(engagement)}" if is_theirs else "the engineer."
                return f"A person must review and approve the {id}. That falls to {who}", Action("approve", slug, id)
            case "trust":
                return "A person must read and trust the plan's commands on this machine.", Action("trust", slug)
            case "prototype":
                return "Write and commit a prototype that passes the plan's checks.", Action("verify", slug)
            case "milestone":
                return f"Build and commit {named}.", Action("verify", slug, id)
            case "verify":
                return "Run the plan's commands on the current code.", Action("verify", slug)
            case "attest":
                if evidence.failed_on_this_code(engagement, engagement.by_id[id]):
                    summary = f"The manual check {named} failed. Mend what it found, and then have it done again."
                    return summary, Action("attest", slug, id)
                return f"A person must do the manual check {named}.", Action("attest", slug, id)
            case "waive":
                return f"A person must decide whether to enter {onward} regardless.", Action("waive", slug, onward)
            case "stuck":
                summary = (
                    f"Every attempt at {named} failed. Allow more (name a worker again), do it by hand, or go back."
                )
                return summary, Action("retry", slug, id)
            case "cancelled":
                return f"{named} was cancelled. Resume it, with a note or without, or do it by hand.", Action(
                    "retry", slug, id
                )
            case "question":
                attempt, text = engagement.state.open_questions[id]
                asker = attempt.agent if attempt.is_delegated else "A worker"
                summary = f"{asker}, at work on {attempt.task}, asks: {one_line(text)}"
                return summary, Action("answer-worker", slug, id)
            case "guess":
                text = next(guess.text for guess in guesses.guesses(engagement) if guess.id == id)
                return f'Ask the client whether the guess {id} is right: "{text}"', Action("rule-on-guess", slug, id)
            case "review":
                reviewer = reviews.default_reviewer(engagement, Task.from_id(id)) or ""
                return f"Ask another agent to review {named}.", Action("review", slug, id, reviewer)
            case "collect":
                return f"Another agent has {named}. Take in what comes back.", Action("collect", slug)
            case "advance":
                return f"Nothing blocks the move to {onward}.", Action("advance", slug, onward)
            case "round":
                return f"Begin the round for {named}.", Action("begin-round", slug)
            case "request":
                summary = f"The client has asked for {named}. The engineer must decide to begin it, or withdraw it."
                return summary, Action("begin-round", slug)
            case "complete":
                if rejection := deliveries.open_rejection(engagement.state):
                    summary = f"The engagement is complete, but {rejection.by} rejected the delivery"
                    return f"{summary}: {one_line(rejection.note)}", Action("change", slug)
                if deliveries.awaits_acceptance(engagement.state):
                    summary = "The engagement is complete. The client has yet to accept the delivery."
                    how = _through_their_link(engagement) or " Record it only once they have."
                    return summary + how, Action("approve", slug, "delivery")
                return "The engagement is complete.", None


def _through_their_link(engagement: Engagement) -> str:
    state = engagement.state
    if any(links.standing(link, state.revoked_links, state.updated_at) == "open" for link in state.links.values()):
        return " They can do it through their link, or tell you, for you to record."
    return ""
