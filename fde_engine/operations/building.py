"""A worker's attempt at code: done in one worktree, and judged in another, merged with the current code."""

import threading
from typing import NamedTuple

from fde_engine.engagement import attempts, concerns, evidence, reviews
from fde_engine.engagement.attempts import PROTOTYPE
from fde_engine.engagement.events import AttemptStarted, AttemptSubmitted, Outcome
from fde_engine.engagement.items import Item
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import task_step
from fde_engine.guard import Secret
from fde_engine.operations import attempting, integration, opening, proving
from fde_engine.operations.context import Context
from fde_engine.operations.proving import Proof
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import TaskFolder, task_folder
from fde_engine.workers.protocol import Report, Worker
from fde_engine.workspace.repo import Repo
from fde_engine.workspace.worktree import MergeConflict, checkout

# Attempts are judged one at a time, since each acceptance changes the code that the next is merged with.
_JUDGING = threading.Lock()


class Code(NamedTuple):
    report: Report
    commit: str
    early: bool = False  # The Accept command passed before the work.


def write_code(session: Session, attempt: AttemptStarted, worker: Worker, repo: Repo) -> Code:
    engagement, task, base = session.engagement, attempt.task, attempt.base
    assert base
    step, branch, milestone = task_step(engagement, task), _branch(session.slug, attempt), engagement.by_id.get(task)
    notes = []
    failure = attempts.last_failure(engagement, task)
    if failure and failure.submitted and repo.has(failure.submitted.commit):
        notes.append(f"That attempt's code is not in this checkout. See it with `git show {failure.submitted.commit}`.")
    with (
        task_folder(session, step.kind, task, attempting.number(session, task)) as folder,
        checkout(repo, folder.code, base, branch) as worktree,
    ):
        if broken := proving.set_up(session, repo, folder, base):
            notes.append(f"Set-up fails on this checkout, and must pass on yours. {broken}")
        if early := not broken and _passes_already(session, repo, folder, attempt):
            notes.append("The Accept command passes already. Build the milestone, with tests that show it.")
        before = worktree.snapshot()
        report = attempting.assign(session, step, worker, folder, folder.code, *notes)
        subject = f"{task}: {milestone.title}" if milestone else "Prototype for the plan's checks"
        commit, left_out = worktree.commit_since(before, subject) if folder.code.is_dir() else (base, [])
    repo.set_branch(branch, commit)
    if left_out:
        session.context.progress.say(f"Left out of the commit, as they look like secrets: {', '.join(left_out)}.")
    return Code(report, commit, early)


def passed_before_work(session: Session, repo: Repo, attempt: AttemptStarted) -> bool:
    """For work done elsewhere, whose own word on this would be no evidence."""
    assert attempt.base
    with task_folder(session, "verify", attempt.task) as folder, checkout(repo, folder.code, attempt.base):
        broken = proving.set_up(session, repo, folder, attempt.base)
        return not broken and _passes_already(session, repo, folder, attempt)


def _passes_already(session: Session, repo: Repo, folder: TaskFolder, attempt: AttemptStarted) -> bool:
    milestone = session.engagement.by_id.get(attempt.task)
    if not milestone or evidence.has_ever_passed(session.engagement, milestone.id):
        return False
    if early := next(proving.prove(session, repo, folder, attempt.base or "", [milestone])).result.passed:
        session.context.progress.say(f"The Accept command of {milestone.id} {concerns.VACUOUS}.")
    return early


def submit(context: Context, slug: str, attempt: AttemptStarted, code: Code, repo: Repo) -> Outcome:
    report, commit, early = code
    task = attempt.task
    with opening.edit(context, slug) as now:
        if report.status != "submitted":
            return attempting.end(now, attempt, report.status, detail=attempting.cause(report), report=report)
        done_before = evidence.has_ever_passed(now.engagement, task) and not reviews.objections(now.engagement, task)
        # Checks may need no code, and a milestone that was reworded may need no more.
        needs_work = bool(now.state.unanswered_reason) if task == PROTOTYPE else not done_before
        if commit == attempt.base and needs_work:
            detail = "The worker changed nothing."
            if early:
                detail += f" The Accept command {concerns.VACUOUS}. If {task} is built, `verify` will count it."
            return attempting.end(now, attempt, "failed", detail=detail, report=report)
        try:
            integration.check_for_secrets(now, repo, commit, [attempt.base or ""])
        except Secret as error:
            return attempting.end(now, attempt, "failed", detail=error.message, report=report)
        output = now.journal.stage(report.output.encode()) if report.output else None
        now.record(
            AttemptSubmitted(
                attempt=attempt.attempt,
                commit=commit,
                before_work=early,
                usage=report.usage,
                output=output,
                note=report.cause,
            )
        )
    return judge(context, slug, attempt, repo)


def judge(context: Context, slug: str, attempt: AttemptStarted, repo: Repo) -> Outcome:
    with _JUDGING:
        return _judge(context, slug, attempt, repo)


def _judge(context: Context, slug: str, attempt: AttemptStarted, repo: Repo) -> Outcome:
    """Accept a submitted commit only if it passes when merged. If the code moves meanwhile, judge it again."""
    while True:
        with opening.edit(context, slug) as session:
            if attempting.is_superseded(session, attempt) or not session.engagement.trusted:
                return attempting.end(session, attempt, "superseded")
            base = integration.save_head(session, repo)
        submitted = session.state.attempts[attempt.attempt].submitted
        assert submitted
        items = _acceptance(session.engagement, attempt.task)
        conflict, proofs, merged = "", [], base
        with task_folder(session, "verify", attempt.task) as folder, checkout(repo, folder.code, base) as worktree:
            try:
                merged = worktree.merge(submitted.commit)
                proofs = list(proving.prove_all(session, repo, folder, merged, items))
            except MergeConflict as error:
                conflict = error.message

        with opening.edit(context, slug) as now:
            if attempting.is_superseded(now, attempt):
                return attempting.end(now, attempt, "superseded")
            failed = [proof for proof in proofs if not proof.result.passed]
            if failed or conflict:
                return _refuse(now, attempt, failed, conflict)
            if repo.head() != base or now.state.code.tips.keys() != session.state.code.tips.keys():
                continue
            saved = integration.saving(now, repo, merged)
            own = {"before_work": submitted.before_work}
            is_own = (attempt.task in (PROTOTYPE, proof.result.item) for proof in proofs)
            results = [
                p.recorded(now, **(own if mine else {"rerun": True})) for p, mine in zip(proofs, is_own, strict=True)
            ]
            repo.set_branch(_branch(slug, attempt), merged)
            # The journal comes first. If landing is cut short, the next command finishes it.
            attempting.end(now, attempt, "accepted", *results, *saved)
            integration.catch_up(now, repo)
        for earlier in now.state.attempts.values():
            if earlier.started.task == attempt.task and earlier.ended:
                repo.drop_branch(_branch(slug, earlier.started))
        return "accepted"


def _acceptance(engagement: Engagement, task: str) -> list[Item]:
    """The prototype's checks, or a milestone together with those already done."""
    if task == PROTOTYPE:
        return [check for check in engagement.items("V") if check.command]
    milestones = evidence.milestones(engagement)
    done = [m.item for m in milestones if m.status in ("passed", "outdated") and m.item.id != task]
    return [engagement.by_id[task], *done]


def _refuse(session: Session, attempt: AttemptStarted, failed: list[Proof], conflict: str) -> Outcome:
    own = [proof for proof in failed if attempt.task in (PROTOTYPE, proof.result.item)]
    reasons = [str(proof) if proof in own else f"It breaks a milestone that was done. {proof}" for proof in failed]
    results = [proof.recorded(session, landed=False) for proof in failed]
    return attempting.end(session, attempt, "failed", *results, detail=conflict or "\n\n".join(reasons))


def _branch(slug: str, attempt: AttemptStarted) -> str:
    return f"fde/{slug}/{attempt.task}-{attempt.attempt}"
