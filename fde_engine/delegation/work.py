"""`work`: the other end of the bus. It does the tasks that a journal knows, and hands the work back."""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from fde_engine import secrets_guard
from fde_engine.attempts.ending import is_superseded
from fde_engine.attempts.run_commands import require_trust
from fde_engine.attempts.run_worker import run_worker
from fde_engine.attempts.task_folder import task_folder
from fde_engine.attempts.work import Work, do_work
from fde_engine.coord import events, presence, tickets
from fde_engine.coord import reviews as bus
from fde_engine.coord.tickets import Ticket
from fde_engine.delegation import usage_line
from fde_engine.delegation.delegate import handback_path
from fde_engine.delegation.review import review_slug
from fde_engine.engagement.facts import ReviewRequested
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git import bundles, scratch
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import checkout
from fde_engine.progress import DirectiveHandled
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules import reviews
from fde_engine.rules.next_step import step_for
from fde_engine.session import saved_code
from fde_engine.session.context import Context
from fde_engine.session.guard import check_for_secrets
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.settings import FOLDERS
from fde_engine.text import decode
from fde_engine.workers.protocol import Report, Worker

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
                    self.context.warn(f"{error.message} Trying again.")
                time.sleep(self.context.poll_seconds)
            return self._round()

    def _round(self) -> list[Handled]:
        """The cursor moves only after the responses are saved, so a crash repeats a task and never drops one."""
        inbox = events.receive(self.team)
        slugs = dict.fromkeys(note.slug for note in inbox.notes if note.kind == "directive")
        handled = [self._handle(ticket) for ticket in slugs]
        for item in handled:
            if item not in self._said:
                self._said.add(item)
                self.context.progress.tell(DirectiveHandled(*item))
        held = {item.ticket for item in handled if item.outcome == "held"}
        inbox.advance(note for note in inbox.notes if note.slug not in held)
        return handled

    def _handle(self, ticket: str) -> Handled:
        try:
            task = tickets.read(self.team, ticket)
            if task is None or task.status not in ("proposed", "active") or task.assignee != self.team.agent:
                return Handled(ticket, "ignored", "It is no open task of this agent's.")
            return self._do(task)
        except Unreachable:
            raise
        except FdeError as error:
            if error.code == "worker-missing":
                raise
            held = error.code in ("untrusted", "incomplete", "git", "missing")
            return Handled(ticket, "held" if held else "ignored", COMMAND_LINE.error(error))

    def _do(self, task: Ticket) -> Handled:
        """The task document only says where to look. What is done comes from the journal."""
        named = re.search(r"fde/engagements/([a-z0-9-]+)/", task.body)
        slug = str(task.fields.get("fde_engagement") or (named[1] if named else ""))
        if not slug:
            return Handled(task.slug, "ignored", "It is not fde-engine's.")
        session = open_to_read(self.context, slug)
        if session.offline or session.engagement.local.faults:
            return Handled(task.slug, "held", f"The journal of {slug} cannot be read whole.")
        for attempt in session.state.attempts.values():
            if attempt.started.ticket == task.slug and attempt.agent == self.team.agent:
                if is_superseded(session, attempt):
                    return Handled(task.slug, "ignored", "That attempt is over.")
                return self._attempt(session, attempt)
        for asked in reviews.current_requests(session.engagement):
            about = (review_slug(slug, asked.subject), asked.head, asked.reviewer)
            if about == (task.fields.get("review"), task.fields.get("head"), self.team.agent):
                return self._review(session, asked, task.slug)
        recent = datetime.now(UTC) - task.timestamp < PATIENCE
        return Handled(task.slug, "held" if recent else "ignored", f"The journal of {slug} does not know it.")

    def _attempt(self, session: Session, attempt: Attempt) -> Handled:
        repo = _clone(session) if attempt.task.is_code else None
        with self._claim(attempt.started.ticket, attempt.started.lease):
            for worker in self.workers:
                work = do_work(session, attempt, worker, repo)
                if work.report.status != "quota":
                    break
            report = work.report
            if report.status == "submitted":
                try:
                    data = self._packed(session, attempt, work, repo)
                except FdeError as error:
                    return self._respond(attempt.started.ticket, report._replace(status="failed", cause=error.message))
                if data is not None:
                    session.store.write(handback_path(attempt), data)
            return self._respond(attempt.started.ticket, report)

    def _packed(self, session: Session, attempt: Attempt, work: Work, repo: Repo | None) -> bytes | None:
        """The file to hand back: the document, or a bundle of the new commits if there are any."""
        if repo:
            check_for_secrets(session, repo, work.commit, [attempt.base])
            return bundles.create(repo, work.commit, [attempt.base])
        path = attempt.task.document.path
        if not self.context.allow_secrets:
            secrets_guard.check(path, work.document, lambda: session.content(path))
        return work.document

    def _review(self, session: Session, asked: ReviewRequested, ticket: str) -> Handled:
        repo = _clone(session) if Task.from_id(asked.subject).is_code else None
        step = step_for(session.engagement, "review", asked.subject)
        with self._claim(ticket, self.context.settings.lease), task_folder(session, "review", asked.subject) as folder:
            assert folder.output
            with checkout(repo, folder.code, asked.head) if repo else nullcontext():
                for worker in self.workers:
                    report = run_worker(session, step, worker, folder, folder.code if repo else folder.root)
                    if report.status != "quota":
                        break
            text = (decode(folder.output.read_bytes()) or "") if folder.output.is_file() else ""
            verdict = re.match(r"\W*(?:verdict\W*)?(approved?|lgtm|changes|reject(?:ed)?)\b\W*(.*)", text, re.I | re.S)
            if report.status == "submitted" and verdict:
                approved, note = verdict[1][0] in "AaLl", secrets_guard.redact(verdict[2].strip(), folder.environment)
                slug = review_slug(session.slug, asked.subject)
                bus.give(self.team, slug, asked.head, approved, note, self._model(report))
            elif report.status == "submitted":
                report = report._replace(status="failed", cause="The review starts with neither approve nor changes.")
            return self._respond(ticket, report)

    def _respond(self, ticket: str, report: Report) -> Handled:
        usage = usage_line.write(report.usage.model_copy(update={"model": self._model(report)}))
        tickets.respond(self.team, ticket, report.status, f"{usage}\n{report.cause}\n{report.output[-2000:]}".strip())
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
        tickets.update(self.team, ticket, "active", "claimed")
        events.send(self.team, "claim", "all", ticket)
        heart = threading.Thread(target=beat, daemon=True)
        heart.start()
        try:
            yield
        finally:
            over.set()


def _clone(session: Session) -> Repo:
    """A repo of the worker's own, in the cache. A user's checkout on this machine is left alone."""
    require_trust(session.engagement)
    repo = Repo(FOLDERS.user_cache_path / "clones" / session.memory.key, session.slug)
    if not (repo.root / ".git").exists():
        repo.create(saved_code.saved_hash_kind(session))
    scratch.sweep(session.memory.key, repo)
    saved_code.restore(session, repo)
    return repo
