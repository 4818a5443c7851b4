"""An attempt from its start to its landing. Work from a local worker and work from the bus take the same way."""

import os
import threading
from collections.abc import Callable
from functools import partial

from fde_engine.attempts.do_work import Work
from fde_engine.attempts.ending import end_attempt, is_superseded
from fde_engine.attempts.finished_work import keeping
from fde_engine.attempts.judging import accept
from fde_engine.attempts.judging.trial import try_merged
from fde_engine.attempts.listener import Listener
from fde_engine.attempts.live_attempt import LiveAttempt, Stopped, live_attempt
from fde_engine.attempts.plan_watch import stop_if_plan_changed
from fde_engine.attempts.unfinished_work import end_stopped, end_without_submission, keep
from fde_engine.engagement.facts import AttemptStarted, Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import PROPOSALS, Task
from fde_engine.errors import FdeError
from fde_engine.rules import retries, steering
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session

# Code is judged one attempt at a time, since each acceptance changes what the next is merged with.
_JUDGING = threading.Lock()


def new_attempt(session: Session, task: Task, worker: str) -> AttemptStarted:
    """The fact that starts an attempt. For code, the repo's HEAD is saved first, so any machine can build on it."""
    base = None
    if task.is_code:
        repo = user_repo.ensure_repo(session)
        if not (repo.work_branch or repo.branch()):
            message = f"{repo.root} is on no branch, so accepted work would have nowhere to land."
            raise FdeError("wrong-branch", message, "Switch to a branch, or make one with `git switch -c NAME`.")
        base = saved_code.save_head(session, repo)
    return AttemptStarted(
        attempt=os.urandom(4).hex(),
        task=task.id,
        task_hash=retries.task_hash(session.engagement, task),
        visit=session.state.visit_id,
        worker=worker,
        base=base,
        steerings=len(session.state.steerings.get(task, [])),
    )


def carry_out(
    at_start: Session, attempt: Attempt, get_work: Callable[[], Work] | None, listener: Listener | None = None
) -> Outcome:
    """Take an attempt that has been started to its end. `get_work` is None if its code is submitted already."""
    with live_attempt(at_start, attempt, listener) as live:
        try:
            return _write_and_judge(at_start, attempt, get_work, live)
        except KeyboardInterrupt:
            if live.state.stage == "trial":
                _cut_short(at_start, attempt, live.heard)
            raise
        except Stopped:
            return _cut_short(at_start, attempt, live.heard)


def _cut_short(at_start: Session, attempt: Attempt, heard: int) -> Outcome:
    """Set-up or the trial was stopped. Code that nobody has objected to stays submitted, for the next run to judge."""
    with open_to_edit(at_start.context, at_start.slug) as session:
        if steering.unheard(session.state, attempt, heard) or not session.state.attempts[attempt.id].submitted:
            return end_stopped(session, attempt)
        keep(session, attempt)  # Another machine cannot judge it, but can start from it.
        return "interrupted"


def _write_and_judge(
    at_start: Session, attempt: Attempt, get_work: Callable[[], Work] | None, live: LiveAttempt
) -> Outcome:
    """Workers and commands are slow, so they run while no lock is held.

    Anything may have changed by the time they end, which is why each decision opens the engagement afresh.
    """
    context, slug = at_start.context, at_start.slug

    # 1. A worker writes the document or the code, or another agent hands it back.
    if get_work:
        work = get_work()
        live.heard = work.heard
        with keeping(at_start, attempt, work), open_to_edit(context, slug, push=not attempt.task.is_code) as session:
            stop_if_plan_changed(at_start, session, attempt, work.report)
            if steering.unheard(session.state, attempt, live.heard):
                return end_stopped(session, attempt, work)
            if work.report.status != "submitted":
                return end_without_submission(session, attempt, work)

            # 2. A document is accepted if it meets its rules. That is the end of its attempt.
            if attempt.task == PROPOSALS:
                return accept.judge_proposals(session, attempt, work)
            if not attempt.task.is_code:
                return accept.judge_document(session, attempt, work)

            # 3. Code is recorded as submitted, so that a crash from here on does not lose it.
            if reason := accept.reason_not_to_submit(session, attempt, work):
                return end_attempt(session, attempt, "failed", detail=reason, report=work.report)
            accept.submit(session, attempt, work)

    live.show(stage="trial", item="")
    with _JUDGING:
        while True:
            # 4. It is merged with the current code in a new worktree, and the plan's commands are run there.
            with open_to_edit(context, slug) as before_trial:
                if is_superseded(before_trial, attempt) or not before_trial.engagement.trusted:
                    return end_attempt(before_trial, attempt, "superseded")
                if steering.unheard(before_trial.state, attempt, live.heard):
                    return end_stopped(before_trial, attempt)
                repo = user_repo.ensure_repo(before_trial)
                current_code = saved_code.save_head(before_trial, repo)
            trial = try_merged(before_trial, attempt, repo, current_code)

            with open_to_edit(context, slug) as session:
                stop_if_plan_changed(before_trial, session, attempt)  # The trial has run the worker's code.
                if is_superseded(session, attempt):
                    return end_attempt(session, attempt, "superseded")
                if steering.unheard(session.state, attempt, live.heard):
                    return end_stopped(session, attempt)
                if not trial.passed:
                    return accept.refuse(session, attempt, trial)

                # 5. If other code was accepted or committed meanwhile, the trial proves nothing and is repeated.
                repo = user_repo.ensure_repo(session)
                if repo.recent_head != current_code or _code_was_saved_since(before_trial, session):
                    continue

                # 6. The acceptance is recorded, and then it lands. If landing is cut short, the next command ends it.
                accept.record_acceptance(session, attempt, repo, trial)
                session.store.once_saved(partial(saved_code.catch_up, session, repo))
            accept.drop_branches(session, attempt.task, repo)
            return "accepted"


def _code_was_saved_since(earlier: Session, now: Session) -> bool:
    return now.state.code.tips.keys() != earlier.state.code.tips.keys()
