"""`work`: the other end of the bus. It does the tasks that a journal knows, and hands the work back."""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from fde_engine import guard
from fde_engine.coord import events, presence, tasks
from fde_engine.coord import reviews as bus
from fde_engine.coord.tasks import Task
from fde_engine.engagement import reviews
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.events import AttemptStarted, ReviewRequested
from fde_engine.engagement.steps import step_for
from fde_engine.errors import FdeError, Unreachable
from fde_engine.operations import attempting, authoring, building, delegating, integration, opening, proving, reviewing
from fde_engine.operations.context import Context
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import task_folder
from fde_engine.settings import FOLDERS
from fde_engine.text import decode
from fde_engine.views import usage_line
from fde_engine.workers.protocol import Report, Worker
from fde_engine.workspace import bundles, scratch
from fde_engine.workspace.repo import Repo
from fde_engine.workspace.worktree import checkout

PATIENCE = timedelta(minutes=15)  # For a journal that lags behind its directive.


class Handled(NamedTuple):
    ticket: str
    outcome: str  # The response's outcome; or "held" for later, or "ignored" for good.
    detail: str = ""


class Desk:
    def __init__(self, context: Context, workers: Sequence[Worker]) -> None:
        self.context = context
        self.team = context.team()
        self.workers = workers
        self._said: set[Handled] = set()

    def serve(self, once: bool) -> list[Handled]:
        with self.context.store.lock(f"work.{self.team.name}.{self.team.agent}".replace("/", "-"), wait=False):
            while not once:
                try:
                    self._round()
                except Unreachable as error:
                    self.context.progress.say(f"{error.message} Trying again.")
                time.sleep(self.context.poll_seconds)
            return self._round()

    def _round(self) -> list[Handled]:
        """The cursor moves only after the responses are saved, so a crash repeats a task and never drops one."""
        inbox = events.receive(self.team)
        tickets = dict.fromkeys(note.slug for note in inbox.notes if note.kind == "directive")
        handled = [self._handle(ticket) for ticket in tickets]
        for item in handled:
            if item not in self._said:
                self._said.add(item)
                self.context.progress.say(f"{item.ticket}: {item.outcome}. {item.detail}".strip())
        held = {item.ticket for item in handled if item.outcome == "held"}
        inbox.advance(note for note in inbox.notes if note.slug not in held)
        return handled

    def _handle(self, ticket: str) -> Handled:
        try:
            task = tasks.read(self.team, ticket)
            if task is None or task.status not in ("proposed", "active") or task.assignee != self.team.agent:
                return Handled(ticket, "ignored", "It is no open task of this agent's.")
            return self._do(task)
        except Unreachable:
            raise
        except FdeError as error:
            if error.code == "worker-missing":
                raise
            held = error.code in ("untrusted", "incomplete", "git", "missing")
            return Handled(ticket, "held" if held else "ignored", f"{error.message} {error.hint}")

    def _do(self, task: Task) -> Handled:
        """The task document only says where to look. What is done comes from the journal."""
        named = re.search(r"fde/engagements/([a-z0-9-]+)/", task.body)
        slug = str(task.fields.get("fde_engagement") or (named[1] if named else ""))
        if not slug:
            return Handled(task.slug, "ignored", "It is not fde-engine's.")
        session = opening.read(self.context, slug)
        if session.offline or session.engagement.local.faults:
            return Handled(task.slug, "held", f"The journal of {slug} cannot be read whole.")
        for attempt in session.state.attempts.values():
            if attempt.started.ticket == task.slug and attempt.agent == self.team.agent:
                if attempting.is_superseded(session, attempt.started):
                    return Handled(task.slug, "ignored", "That attempt is over.")
                return self._attempt(session, attempt.started)
        for asked in reviews.current_requests(session.engagement):
            about = (reviewing.review_slug(slug, asked.subject), asked.head, asked.reviewer)
            if about == (task.fields.get("review"), task.fields.get("head"), self.team.agent):
                return self._review(session, asked, task.slug)
        recent = datetime.now(UTC) - task.timestamp < PATIENCE
        return Handled(task.slug, "held" if recent else "ignored", f"The journal of {slug} does not know it.")

    def _attempt(self, session: Session, attempt: AttemptStarted) -> Handled:
        repo = _clone(session) if attempt.base else None
        with self._claim(attempt.ticket, attempt.lease):
            work: bytes | None = None
            for worker in self.workers:
                if repo:
                    report, commit, _ = building.write_code(session, attempt, worker, repo)
                else:
                    report, work = authoring.write_document(session, attempt.task, worker)
                if report.status != "quota":
                    break
            try:
                if report.status == "submitted" and repo and attempt.base:
                    integration.check_for_secrets(session, repo, commit, [attempt.base])
                    work = bundles.create(repo, commit, [attempt.base])
                elif work and not self.context.allow_secrets:
                    guard.check(AUTHORED[attempt.task].path, work, lambda: session.content(AUTHORED[attempt.task].path))
            except FdeError as error:
                report = report._replace(status="failed", cause=error.message)
            if report.status == "submitted" and work is not None:
                session.store.write(delegating.handback(attempt), work)
            return self._respond(attempt.ticket, report)

    def _review(self, session: Session, asked: ReviewRequested, ticket: str) -> Handled:
        repo = None if asked.subject in AUTHORED else _clone(session)
        step = step_for(session.engagement, "review", asked.subject)
        with self._claim(ticket, self.context.settings.lease), task_folder(session, "review", asked.subject) as folder:
            assert folder.output
            with checkout(repo, folder.code, asked.head) if repo else nullcontext():
                for worker in self.workers:
                    report = attempting.assign(session, step, worker, folder, folder.code if repo else folder.root)
                    if report.status != "quota":
                        break
            text = (decode(folder.output.read_bytes()) or "") if folder.output.is_file() else ""
            verdict = re.match(r"\W*(?:verdict\W*)?(approved?|lgtm|changes|reject(?:ed)?)\b\W*(.*)", text, re.I | re.S)
            if report.status == "submitted" and verdict:
                approved, note = verdict[1][0] in "AaLl", guard.redact(verdict[2].strip(), folder.environment)
                slug = reviewing.review_slug(session.slug, asked.subject)
                bus.give(self.team, slug, asked.head, approved, note, self._model(report))
            elif report.status == "submitted":
                report = report._replace(status="failed", cause="The review starts with neither approve nor changes.")
            return self._respond(ticket, report)

    def _respond(self, ticket: str, report: Report) -> Handled:
        usage = usage_line.write(report.usage.replace(model=self._model(report)))
        tasks.respond(self.team, ticket, report.status, f"{usage}\n{report.cause}\n{report.output[-2000:]}".strip())
        return Handled(ticket, report.status, report.cause)

    def _model(self, report: Report) -> str:
        return report.usage.model or self.context.settings.model

    @contextmanager
    def _claim(self, ticket: str, lease: float) -> Iterator[None]:
        """Heartbeats are presence that names the task, so they stay out of the journal and the task's file."""
        over = threading.Event()

        def beat() -> None:
            while not over.wait(min(lease / 5, 300)):
                with suppress(Unreachable):
                    presence.beat(self.team, f"Working on {ticket}", [ticket])

        presence.beat(self.team, f"Working on {ticket}", [ticket])
        tasks.update(self.team, ticket, "active", "claimed")
        events.send(self.team, "claim", "all", ticket)
        heart = threading.Thread(target=beat, daemon=True)
        heart.start()
        try:
            yield
        finally:
            over.set()


def _clone(session: Session) -> Repo:
    """A repo of the worker's own, in the cache. A user's checkout on this machine is left alone."""
    proving.require_trust(session.engagement)
    repo = Repo(FOLDERS.user_cache_path / "clones" / session.memory.key, session.slug)
    if not (repo.root / ".git").exists():
        repo.create()
    scratch.sweep(session.memory.key, repo)
    integration.restore(session, repo)
    return repo
