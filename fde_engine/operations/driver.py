"""`run`: take step after step until a person is needed or the engagement is complete.

Each step is chosen afresh from the journal, so a run that was killed simply continues.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from fde_engine.engagement import attempts
from fde_engine.engagement.attempts import PROTOTYPE
from fde_engine.engagement.events import AttemptEnded
from fde_engine.engagement.lifecycle import following
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import Step, next_step
from fde_engine.operations import (
    attempting,
    authoring,
    building,
    intake,
    integration,
    moving,
    opening,
    reconciling,
    verifying,
)
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.stores.layout import check_slug
from fde_engine.workers.protocol import Worker
from fde_engine.workspace import scratch


class Guide(Protocol):
    """A person at a terminal."""

    def take(self, session: Session, step: Step) -> bool:
        """Help them through a step, and say whether to carry on."""

    def interview(self, session: Session) -> bool:
        """Ask whatever is still unasked, once in a run, and say whether there was anything."""


class Start(NamedTuple):
    title: str = ""
    files: Sequence[Path] = ()
    idea: str | None = None
    repo: Path | None = None
    retry: Sequence[str] = ()


class Driver:
    def __init__(self, context: Context, slug: str, workers: Sequence[Worker], guide: Guide | None) -> None:
        self.context = context
        self.slug = slug
        self.guide = guide
        self.hired = bool(workers)
        self.workers = list(workers)  # Those that still have quota.

    def run(self, start: Start) -> tuple[Session, Step]:
        check_slug(self.slug)
        with self.context.store.lock(f"{self.slug}.run", wait=False):
            self._begin(start)
            while True:
                session, step = self._look()
                if not self._take(session, step):
                    return self._look()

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

    def _look(self) -> tuple[Session, Step]:
        with opening.edit(self.context, self.slug, push=True, mirror="make") as session:
            if session.state.phase in ("prototype", "build"):
                repo = integration.ensure_repo(session) if session.state.heads else integration.find_repo(session)
                if repo:
                    integration.catch_up(session, repo)
            return session, self._step(session.engagement)

    def _step(self, engagement: Engagement) -> Step:
        step = next_step(engagement)
        if self.workers and _lacks_prototype(engagement, step):
            return step._replace(kind="prototype", id=PROTOTYPE)
        return step

    def _take(self, session: Session, step: Step) -> bool:
        """Take one step, and say whether to look for another."""
        context, engagement = self.context, session.engagement
        submitted = [a.started for a in session.state.attempts.values() if a.submitted and not a.ended]
        if submitted and session.repo:
            building.judge(context, self.slug, submitted[0], session.repo)
            return True
        interviewing = engagement.phase == "interview" and step.kind in ("interview", "advance")
        if interviewing and self.guide and self.guide.interview(session):
            return True
        if step.kind == "advance":
            moving.move(context, self.slug, following(engagement.phase))
            context.progress.say(f"Entered {following(engagement.phase)}.")
            return True
        if step.kind == "verify":
            return self._verify([blocker.item for blocker in step.blockers])
        if step.actor == "author" and self.hired:
            return self._dispatch(step)
        if ids := _committed_by_hand(engagement, step):
            return self._verify(ids)
        return step.kind != "complete" and self.guide is not None and self.guide.take(session, step)

    def _verify(self, ids: list[str]) -> bool:
        with opening.edit(self.context, self.slug) as session:
            integration.ensure_repo(session)
        for proof in verifying.verify(self.context, self.slug, ids, require_clean=False):
            self.context.progress.say(f"{proof.result.item} passed." if proof.result.passed else str(proof))
        return True

    def _dispatch(self, step: Step) -> bool:
        if not self.workers:
            self.context.progress.say("Every worker is out of quota. Run again later, or name another.")
            return False
        worker = self.workers[0]
        with opening.edit(self.context, self.slug) as session:
            repo = None if step.kind == "document" else integration.ensure_repo(session)
            if repo:
                integration.save_head(session, repo)
            if self._step(session.engagement) != step:
                return True
            attempt = attempting.start(session, step.id, worker)
        if repo:
            outcome = building.write_code(session, step, worker, attempt, repo)
        else:
            outcome = authoring.write_document(session, step, worker, attempt)
        if outcome == "quota":
            self.workers.remove(worker)
        return True


def _interruptions(session: Session) -> list[AttemptEnded]:
    """Attempts that a run left open. One that got as far as a commit is judged instead of repeated."""
    repo = session.repo
    return [
        AttemptEnded(attempt=id, outcome="interrupted")
        for id, attempt in session.state.attempts.items()
        if not attempt.ended and not (attempt.submitted and repo and repo.has(attempt.submitted.commit))
    ]


def _lacks_prototype(engagement: Engagement, step: Step) -> bool:
    """With only manual checks no command asks for a prototype, but the person needs one to look at."""
    if step.kind != "attest" or any(check.command for check in engagement.items("V")) or not engagement.trusted:
        return False
    accepted = any(a.ended and a.ended.outcome == "accepted" for a in attempts.attempts_at(engagement, PROTOTYPE))
    return not accepted and not attempts.is_exhausted(engagement, PROTOTYPE)


def _committed_by_hand(engagement: Engagement, step: Step) -> list[str]:
    """The step's items that have not been run on code committed since the phase began."""
    state = engagement.state
    seen = (None, "", state.visit.tree, *(head.tree for head in state.heads))
    if step.kind not in ("prototype", "milestone", "stuck") or engagement.local.tree in seen:
        return []
    return [item.id for item in attempts.unproven(engagement, step.id)]
