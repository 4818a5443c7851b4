"""`work`: the other end of the bus. It does the tasks that a journal knows, and hands the work back."""

import os
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from fde_engine.attempts.commands.variables import require_variables_for, without_private_values
from fde_engine.attempts.do_work import Work
from fde_engine.attempts.ending import is_superseded
from fde_engine.attempts.finished_work import finished_work, keeping, sweep_finished_work
from fde_engine.attempts.run_worker import run_worker
from fde_engine.attempts.task_folder import task_folder
from fde_engine.attempts.unfinished_work import left_by_dead_process, sweep_live_folders
from fde_engine.attempts.whole_checkout import make_whole
from fde_engine.coord import events, presence, tickets
from fde_engine.coord import reviews as bus
from fde_engine.coord.tickets import Ticket
from fde_engine.delegation import usage_line
from fde_engine.delegation.delegate import handback_path
from fde_engine.delegation.own_clone import clone_to_read, clone_to_work_in, own_repo
from fde_engine.delegation.questions import ask
from fde_engine.delegation.review import authors, review_slug
from fde_engine.delegation.roles import holding
from fde_engine.delegation.steered_work import store_unfinished, work_on
from fde_engine.engagement.facts import ReviewRequested
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError, Unreachable
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import checkout
from fde_engine.progress import DirectiveHandled
from fde_engine.rules import reviews
from fde_engine.rules.next_step import step_for
from fde_engine.secret_patterns import redact
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import Eraser, erased, erased_text
from fde_engine.text import decode
from fde_engine.workers.protocol import Report, Worker
from fde_engine.workers.routing import by_headroom

PATIENCE = timedelta(minutes=15)  # How long a ticket is held for a journal that lags behind its directive.
# A ticket that meets one of these is tried again.
_TEMPORARY_ERRORS = ("untrusted", "incomplete", "git", "missing", "missing-variable")
_VERDICT = re.compile(
    r"\W*(?:verdict\W*)?(?:(?P<approves>approved?|lgtm)|changes|reject(?:ed)?)\b\W*(?P<note>.*)", re.I | re.S
)


class Handled(NamedTuple):
    ticket: str
    outcome: str  # The response's outcome; or "asked", "held" for later, or "ignored" for good.
    detail: str = ""


class Desk:
    """One agent's place on the bus, where it takes the tickets that are directed to it or to its roles."""

    def __init__(self, context: Context, workers: Sequence[Worker], roles: Sequence[str] = ()) -> None:
        self.context = context
        self.team = context.team()
        self.workers = workers
        self.roles = roles
        self._ignored: dict[str, datetime] = {}  # By ticket, its time then. It is looked at again once it changes.
        self._reported: set[Handled] = set()

    def serve(self, once: bool) -> list[Handled]:
        """With `once` the roles stay held, until the next scheduled wake or the end of their leases."""
        with (
            self.context.store.lock(f"work.{self.team.name}.{self.team.agent}".replace("/", "-"), wait=False),
            holding(self.context, self.team, self.roles, release=not once),
        ):
            if once:
                return self._round()
            while True:
                try:
                    self._round()
                except Unreachable as error:
                    self.context.warn(f"{error.message} Trying again.")
                time.sleep(self.context.poll_seconds)

    def _round(self) -> list[Handled]:
        """The cursor moves only after the responses are saved, so a crash repeats a task and never drops one."""
        inbox = events.receive(self.team)
        directed = [note.slug for note in inbox.notes if note.kind == "directive"]
        owed = self._owed_by_roles()
        handled = [self._handle(slug) for slug in dict.fromkeys([*directed, *owed])]
        for item in handled:
            if item.outcome == "ignored" and item.ticket in owed:
                self._ignored[item.ticket] = owed[item.ticket]
            if item not in self._reported:
                self._reported.add(item)
                self.context.progress.tell(DirectiveHandled(*item))
        held = {item.ticket for item in handled if item.outcome == "held"}
        inbox.advance(note for note in inbox.notes if note.slug not in held)
        return handled

    def _owed_by_roles(self) -> dict[str, datetime]:
        """The tickets themselves are read, since a role's work may be older than its holder's cursor."""
        if not self.roles:
            return {}
        owed = sorted(tickets.owed(self.team), key=lambda ticket: ticket.timestamp)
        mine = [ticket for ticket in owed if self._is_mine(ticket) and _engagement_named_in(ticket)]
        return {ticket.slug: ticket.timestamp for ticket in mine if self._ignored.get(ticket.slug) != ticket.timestamp}

    def _is_mine(self, ticket: Ticket) -> bool:
        return ticket.status in ("proposed", "active") and ticket.assignee in (self.team.agent, *self.roles)

    def _handle(self, ticket_slug: str) -> Handled:
        try:
            ticket = tickets.read(self.team, ticket_slug)
            if ticket is None or not self._is_mine(ticket):
                return Handled(ticket_slug, "ignored", "It is no open task of this agent's.")
            if ticket.answer:
                return Handled(ticket_slug, "held", "The answer to its question has not been collected.")
            return self._do(ticket)
        except Unreachable:
            raise
        except FdeError as error:
            if error.code == "worker-missing":
                raise
            outcome = "held" if error.code in _TEMPORARY_ERRORS else "ignored"
            return Handled(ticket_slug, outcome, self.context.wording.error(error))

    def _do(self, ticket: Ticket) -> Handled:
        """The ticket only says where to look. What is done comes from the journal."""
        slug = _engagement_named_in(ticket)
        if not slug:
            return Handled(ticket.slug, "ignored", "It is not fde-engine's.")
        session = open_to_read(self.context, slug)
        if session.offline or session.engagement.local.faults:
            return Handled(ticket.slug, "held", f"The journal of {slug} cannot be read whole.")
        for attempt in session.state.attempts.values():
            if attempt.started.ticket == ticket.slug:
                if is_superseded(session, attempt):
                    return Handled(ticket.slug, "ignored", "That attempt is over.")
                return self._attempt(session, attempt)
        wanted_review = (ticket.fields.get("review"), ticket.fields.get("head"))
        for request in reviews.current_requests(session.engagement):
            is_wanted = (review_slug(slug, request.subject), request.head) == wanted_review
            if is_wanted and bus.is_ticket_of(ticket, request.reviewer):
                if self.team.agent.casefold() in authors(session, request, None):
                    return Handled(ticket.slug, "ignored", f"This agent wrote {request.subject}, so cannot review it.")
                if ticket.assignee in self.roles and reviews.verdict(session.engagement, request):
                    return Handled(ticket.slug, "ignored", "Another holder has given a verdict.")
                return self._review(session, request, ticket.slug)
        is_recent = datetime.now(UTC) - ticket.timestamp < PATIENCE
        return Handled(ticket.slug, "held" if is_recent else "ignored", f"The journal of {slug} does not know it.")

    def _attempt(self, session: Session, attempt: Attempt) -> Handled:
        left = left_by_dead_process(session, attempt, own_repo(session))
        repo = clone_to_work_in(session) if attempt.task.is_code else clone_to_read(session)
        require_variables_for(session.engagement, attempt.task)
        sweep_finished_work(session)
        sweep_live_folders(session)
        with self._claim(attempt.started.ticket, attempt.started.lease):
            work = finished_work(session, attempt, repo)
            work = work or work_on(session, attempt, repo, self._workers_by_headroom(), left)
            with keeping(session, attempt, work):
                self._require_held(attempt.started.ticket)
                erasers = _erasers_now(session)
                work = work._replace(document=erased(erasers, work.document))
                report = _erased_report(erasers, work.report)
                if report.is_cut_short:
                    store_unfinished(session, attempt, repo, work)
                if report.status == "asked":
                    ask(session, attempt, report.cause)
                    return Handled(attempt.started.ticket, "asked", report.cause)
                if report.status == "submitted":
                    report = _hand_back(session, attempt, work._replace(report=report), repo)
                return self._respond(attempt.started.ticket, report, work.heard)

    def _workers_by_headroom(self) -> list[Worker]:
        with_room, without = by_headroom(self.context, self.workers)
        return with_room + without

    def _review(self, session: Session, request: ReviewRequested, ticket: str) -> Handled:
        repo = clone_to_work_in(session) if Task.from_id(request.subject).is_code else None
        with self._claim(ticket, self.context.settings.lease):
            report, text = self._run_reviewer(session, request, repo)
            self._require_held(ticket)
            erasers = _erasers_now(session)
            report, text = _erased_report(erasers, report), erased_text(erasers, text)
            if report.status == "asked":  # A review has no attempt to wait with, so its question is an objection.
                report, text = report._replace(status="submitted"), f"changes: The reviewer asks: {report.cause}"
            if report.status != "submitted":
                return self._respond(ticket, report)
            verdict = _VERDICT.match(text)
            if not verdict:
                cause = "The review starts with neither approve nor changes."
                return self._respond(ticket, report._replace(status="failed", cause=cause))
            slug = review_slug(session.slug, request.subject)
            note = redact(without_private_values(session.engagement, verdict["note"].strip()), os.environ)
            role = request.reviewer if request.reviewer in self.roles else ""
            bus.give(self.team, slug, request.head, bool(verdict["approves"]), note, self._model(report), role)
            return self._respond(ticket, report)

    def _run_reviewer(self, session: Session, request: ReviewRequested, repo: Repo | None) -> tuple[Report, str]:
        """The worker's report, and the review that it wrote."""
        step = step_for(session.engagement, "review", request.subject)
        with task_folder(session, "review", request.subject) as folder, ExitStack() as stack:
            assert folder.output
            start_in = folder.root
            if repo:
                make_whole(session, stack.enter_context(checkout(repo, folder.code, request.head)))
                start_in = folder.workdir
            for worker in self._workers_by_headroom():
                report = run_worker(session, step, worker, folder, start_in, repo=repo)
                if not report.is_vendor_trouble:
                    break
            written = folder.written(folder.output)
        return report, decode(written) or ""

    def _respond(self, ticket: str, report: Report, heard: int = 0) -> Handled:
        usage = usage_line.write(report.usage.model_copy(update={"model": self._model(report)}))
        usage = usage_line.with_heard(usage, heard)
        evidence = redact(f"{usage}\n{report.cause}\n{report.output[-2000:]}".strip(), os.environ)
        tickets.respond(self.team, ticket, report.status, evidence)
        return Handled(ticket, report.status, report.cause)

    def _model(self, report: Report) -> str:
        return report.usage.model or self.context.settings.model

    def _require_held(self, ticket: str) -> None:
        """Work on a ticket that has gone to another agent is dropped, or it could be taken for theirs."""
        now = tickets.read(self.team, ticket)
        if now and now.holder not in ("", self.team.agent):
            raise FdeError("taken", f"It has gone to {now.holder}.", "")

    @contextmanager
    def _claim(self, ticket: str, lease: float) -> Iterator[None]:
        """Heartbeats are presence that names the ticket, so they stay out of the journal and the ticket itself."""
        over = threading.Event()

        def beat() -> None:
            while not over.wait(min(lease / 5, 300)):
                with suppress(Unreachable):
                    presence.beat(self.team, f"Working on {ticket}", [ticket])

        # Two holders of a role may reach for it at once. A lock's file stays behind, so it names no engagement.
        with self.context.store.lock(f"tickets.{self.team.name}"):
            now = tickets.read(self.team, ticket)
            if now is None or not self._is_mine(now):
                raise FdeError("taken", "Another agent has taken it.", "")
            tickets.update(self.team, ticket, "active", "claimed", self.team.agent)
        presence.beat(self.team, f"Working on {ticket}", [ticket])
        events.send(self.team, "claim", "all", ticket)
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def _engagement_named_in(ticket: Ticket) -> str:
    if slug := ticket.fields.get("fde_engagement"):
        return str(slug)
    named = re.search(r"fde/engagements/([a-z0-9-]+)/", ticket.body)
    return named[1] if named else ""


def _erasers_now(session: Session) -> list[Eraser]:
    """The work took a while, and the engagement may have been redacted or deleted meanwhile."""
    now = open_to_read(session.context, session.slug).journal
    if session.journal.operations[0] not in now.operations:
        raise FdeError("not-found", f"'{session.slug}' was deleted, and another engagement has its name.", "")
    return now.erasers


def _erased_report(erasers: list[Eraser], report: Report) -> Report:
    return report._replace(cause=erased_text(erasers, report.cause), output=erased_text(erasers, report.output))


def _hand_back(session: Session, attempt: Attempt, work: Work, repo: Repo | None) -> Report:
    """Store the document, or a bundle of any new commits. Work that cannot be stored makes the report a failure."""
    guard = session.context.guard
    try:
        if repo and attempt.task.is_code:
            bundles.check_size(repo, work.commit, attempt.base)
            data = guard.bundle(repo, work.commit, [attempt.base])
        else:
            data = work.document
            guard.check_revision(session.journal, attempt.task.document.path, data)
        if data is not None:
            session.store.write(handback_path(attempt), data)
    except Unreachable:
        raise
    except FdeError as error:
        return work.report._replace(status="failed", cause=error.message)
    return work.report
