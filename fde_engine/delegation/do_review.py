"""Doing a review that was asked for, from its claim to the verdict."""

import os
import re
from contextlib import ExitStack

from fde_engine.attempts.commands.variables import without_private_values
from fde_engine.attempts.run_worker import run_worker
from fde_engine.attempts.task_folder import task_folder
from fde_engine.attempts.whole_checkout import make_whole
from fde_engine.coord import reviews as bus
from fde_engine.delegation.desk import Desk, Handled, erased_report, erasers_now
from fde_engine.delegation.own_clone import clone_to_work_in
from fde_engine.delegation.review import review_slug
from fde_engine.engagement.facts import ReviewRequested
from fde_engine.engagement.tasks import Task
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import checkout
from fde_engine.rules.next_step import step_for
from fde_engine.secret_patterns import redact
from fde_engine.session.session import Session
from fde_engine.store.journal.eraser import erased_text
from fde_engine.text import decode
from fde_engine.workers.protocol import Report

_VERDICT = re.compile(
    r"\W*(?:verdict\W*)?(?:(?P<approves>approved?|lgtm)|changes|reject(?:ed)?)\b\W*(?P<note>.*)", re.I | re.S
)


def do_review(desk: Desk, session: Session, request: ReviewRequested, ticket: str) -> Handled:
    repo = clone_to_work_in(session) if Task.from_id(request.subject).is_code else None
    with desk.claim(ticket, desk.context.settings.lease):
        report, text = _run_reviewer(desk, session, request, repo)
        desk.require_held(ticket)
        erasers = erasers_now(session)
        report, text = erased_report(erasers, report), erased_text(erasers, text)
        if report.status == "asked":  # A review has no attempt to wait with, so its question is an objection.
            report, text = report._replace(status="submitted"), f"changes: The reviewer asks: {report.cause}"
        if report.status != "submitted":
            return desk.respond(ticket, report)
        verdict = _VERDICT.match(text)
        if not verdict:
            cause = "The review starts with neither approve nor changes."
            return desk.respond(ticket, report._replace(status="failed", cause=cause))
        slug = review_slug(session.slug, request.subject)
        note = redact(without_private_values(session.engagement, verdict["note"].strip()), os.environ)
        role = request.reviewer if request.reviewer in desk.roles else ""
        bus.give(desk.team, slug, request.head, bool(verdict["approves"]), note, desk.model(report), role)
        return desk.respond(ticket, report)


def _run_reviewer(desk: Desk, session: Session, request: ReviewRequested, repo: Repo | None) -> tuple[Report, str]:
    """The worker's report, and the review that it wrote."""
    step = step_for(session.engagement, "review", request.subject)
    with task_folder(session, "review", request.subject) as folder, ExitStack() as stack:
        assert folder.output
        start_in = folder.root
        if repo:
            make_whole(session, stack.enter_context(checkout(repo, folder.code, request.head)))
            start_in = folder.workdir
        for worker in desk.workers_by_headroom():
            report = run_worker(session, step, worker, folder, start_in, repo=repo)
            if not report.is_vendor_trouble:
                break
        written = folder.written(folder.output)
    return report, decode(written) or ""
