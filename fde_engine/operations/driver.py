"""`run`: take step after step until a person is needed or the engagement is complete.

Each step is chosen afresh from the journal, so a run that was killed simply continues.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from fde_engine.engagement import adapting, attempts, resources, reviews
from fde_engine.engagement.attempts import PROTOTYPE
from fde_engine.engagement.events import AttemptEnded
from fde_engine.engagement.gates import standing_blockers
from fde_engine.engagement.lifecycle import following
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import Step, gate_step, next_step, ready_tasks
from fde_engine.errors import FdeError
from fde_engine.fulcra.login import credentials_path
from fde_engine.operations import (
    attempting,
    collecting,
    continuity,
    intake,
    integration,
    moving,
    notifying,
    opening,
    reconciling,
    reviewing,
    verifying,
)
from fde_engine.operations.context import Context
from fde_engine.operations.crew import Crew
from fde_engine.operations.session import Session
from fde_engine.workspace import scratch

_HALTS = {
    "budget": "The budget is reached, so no more work is handed out. Run again with a larger --budget.",
    "quota": "Every worker is out of quota. Run again later, or name another.",
}


class Guide(Protocol):
    """A person at a terminal."""

    def take(self, session: Session, step: Step) -> bool:
        """Help them through a step, and say whether to carry on."""

    def interview(self, session: Session, adaptive: bool) -> bool:
        """Ask what has not been asked in this run, and say whether there was anything."""


class Start(NamedTuple):
    title: str = ""
    files: Sequence[Path] = ()
    idea: str | None = None
    repo: Path | None = None
    retry: Sequence[str] = ()


class Driver:
    def __init__(self, context: Context, slug: str, crew: Crew, guide: Guide | None, wait: bool) -> None:
        self.context = context
        self.slug = slug
        self.crew = crew
        self.guide = guide
        self.wait = wait
        self.provisioned = False
        self.halted: str | None = None  # Why work that is ready was not handed out.

    def run(self, start: Start) -> tuple[Session, Step]:
        with self.context.store.lock(f"{self.slug}.run", wait=False):
            self._begin(start)
            try:
                while self._take(self._look()):
                    pass
            except FdeError:
                self.crew.drain()  # Work that is under way is paid for, so it is seen through.
                raise
            with opening.edit(self.context, self.slug) as session:
                continuity.checkpoint(session)
            notifying.notify(session)
            return session, next_step(session.engagement)

    def _begin(self, start: Start) -> None:
        context, slug = self.context, self.slug
        given = bool(start.files) or start.idea is not None
        if not opening.exists(Session(context, slug)):
            if not given:
                raise opening.not_found(context, slug, "start it with --from FILE or --idea TEXT")
            intake.init(context, slug, start.title, start.files, start.idea)
            context.progress.say(f"Started {slug} in {context.store.name}.")
        elif given:
            intake.add(context, slug, start.files, start.idea)
        with opening.edit(context, slug) as session:
            session.look_everywhere()  # Mends any view that a killed command did not get to write.
            reconciling.reconcile(session)
            if start.repo:
                integration.find_repo(session, start.repo)
            scratch.sweep(session.memory.key, session.repo)
            session.record(*_interruptions(session))
        if start.retry:
            attempting.allow_retries(context, slug, start.retry)

    def _look(self) -> Session:
        with opening.edit(self.context, self.slug, push=True, mirror="make") as session:
            if session.state.phase in ("prototype", "build"):
                repo = integration.ensure_repo(session) if session.state.heads else integration.find_repo(session)
                if repo:
                    integration.catch_up(session, repo)
            return session

    def _take(self, session: Session) -> bool:
        """Take one step, and say whether to look for another."""
        context, engagement, crew = self.context, session.engagement, self.crew
        if self._provision(engagement) or crew.take_in(session) or crew.hand_out(session, _tasks(engagement, crew)):
            return True
        if crew.is_busy:
            crew.wait(context.poll_seconds if collecting.is_awaited(engagement) else None)
            return True
        step = gate_step(engagement)
        interviewing = engagement.phase == "interview" and step.kind in ("interview", "advance")
        if interviewing and self.guide and self.guide.interview(session, crew.is_at_hand):
            return True
        if step.kind == "advance":
            moving.move(context, self.slug, following(engagement.phase))
            context.progress.say(f"Entered {following(engagement.phase)}.")
            return True
        if step.kind == "verify":
            return self._verify([blocker.item for blocker in step.blockers])
        if step.kind == "review" and (reviewer := reviews.default_reviewer(engagement, step.id)):
            reviewing.request(context, self.slug, step.id, reviewer)
            return True
        step = next_step(engagement)
        delegated = any(attempt.started.ticket for attempt in engagement.state.open_attempts)
        if step.kind == "collect" or (step.actor == "author" and delegated):
            time.sleep(context.poll_seconds if self.wait else 0)
            return self.wait
        if step.actor == "author" and crew.is_hired:
            self.halted = "budget" if attempting.is_over_budget(session) else "quota"
            context.progress.say(_HALTS[self.halted])
            return False
        if ids := _committed_by_hand(engagement, step):
            return self._verify(ids)
        notifying.notify(session)
        return step.kind != "complete" and self.guide is not None and self.guide.take(session, step)

    def _provision(self, engagement: Engagement) -> bool:
        """Once in a run, before code is written. Without it the work goes on, and the data mode stays sample."""
        is_due = engagement.phase in ("prototype", "build") and resources.unprovisioned(engagement)
        if self.provisioned or not is_due or not credentials_path().exists() or standing_blockers(engagement):
            return False
        from fde_engine.operations.provisioning import provision

        self.provisioned = True
        try:
            for resource, status, id in provision(self.context, self.slug):
                self.context.progress.say(f"In Fulcra, {resource.name}: {status}, {id}")
        except FdeError as error:
            self.context.progress.say(f"Not everything was provisioned. {error.message} {error.hint}")
        return True

    def _verify(self, ids: list[str]) -> bool:
        with opening.edit(self.context, self.slug) as session:
            integration.ensure_repo(session)
        for proof in verifying.verify(self.context, self.slug, ids, unasked=True):
            self.context.progress.say(f"{proof.result.item} passed." if proof.result.passed else str(proof))
        return True


def _interruptions(session: Session) -> list[AttemptEnded]:
    """Attempts that a run left open. One that got as far as a commit is judged instead of repeated."""
    repo = session.repo
    return [
        AttemptEnded(attempt=id, outcome="interrupted")
        for id, attempt in session.state.attempts.items()
        if not (attempt.ended or attempt.started.ticket)
        and not (attempt.submitted and repo and repo.has(attempt.submitted.commit))
    ]


def _tasks(engagement: Engagement, crew: Crew) -> list[str]:
    """With only manual checks no command asks for a prototype, but the person needs one to look at."""
    if not crew.is_hired:
        return []
    if crew.is_at_hand and adapting.is_due(engagement):
        return ["topics"]
    manual = not any(check.command for check in engagement.items("V")) and gate_step(engagement).kind == "attest"
    if manual and engagement.trusted and not attempts.is_exhausted(engagement, PROTOTYPE):
        tried = attempts.attempts_at(engagement, PROTOTYPE)
        return [] if any(not a.ended or a.ended.outcome == "accepted" for a in tried) else [PROTOTYPE]
    return ready_tasks(engagement)


def _committed_by_hand(engagement: Engagement, step: Step) -> list[str]:
    """The step's items that have not been run on code committed since the phase began."""
    state = engagement.state
    seen = (None, "", state.visit.tree, *(head.tree for head in state.heads))
    if step.kind not in ("prototype", "milestone", "stuck") or engagement.local.tree in seen:
        return []
    return [item.id for item in attempts.unproven(engagement, step.id)]
