"""A worker's attempt at code: done in one worktree, and judged in another, merged with the current code."""

from fde_engine.engagement import attempts, concerns, evidence
from fde_engine.engagement.attempts import PROTOTYPE
from fde_engine.engagement.events import AttemptStarted, AttemptSubmitted, Outcome
from fde_engine.engagement.items import Item
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.steps import Step
from fde_engine.guard import Secret
from fde_engine.operations import attempting, integration, opening, proving
from fde_engine.operations.context import Context
from fde_engine.operations.proving import Proof
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import task_folder
from fde_engine.workers.protocol import Worker
from fde_engine.workspace.repo import Repo
from fde_engine.workspace.worktree import MergeConflict, checkout


def write_code(session: Session, step: Step, worker: Worker, attempt: AttemptStarted, repo: Repo) -> Outcome:
    context, engagement, task = session.context, session.engagement, step.id
    base, branch = repo.first_commit(), _branch(session.slug, attempt)
    milestone = engagement.by_id.get(task)
    notes = []
    if (failure := attempts.last_failure(engagement, task)) and failure.submitted:
        notes.append(f"That attempt's code is not in this checkout. See it with `git show {failure.submitted.commit}`.")
    with (
        task_folder(session, step.kind, task, attempting.number(session, task)) as folder,
        checkout(repo, folder.code, base, branch) as worktree,
    ):
        early = False
        if broken := proving.set_up(session, repo, folder, base):
            notes.append(f"Set-up fails on this checkout, and must pass on yours. {broken}")
        elif milestone and not evidence.has_ever_passed(engagement, task):
            early = next(proving.prove(session, repo, folder, base, [milestone])).result.passed
        if early:
            context.progress.say(f"The Accept command of {task} {concerns.VACUOUS}.")
            notes.append("The Accept command passes already. Build the milestone, with tests that show it.")
        before = worktree.snapshot()
        report = attempting.assign(session, step, worker, folder, folder.code, *notes)
        subject = f"{task}: {milestone.title}" if milestone else "Prototype for the plan's checks"
        commit, left_out = worktree.commit_since(before, subject) if folder.code.is_dir() else (base, [])
    repo.set_branch(branch, commit)
    if left_out:
        context.progress.say(f"Left out of the commit, as they look like secrets: {', '.join(left_out)}.")

    with opening.edit(context, session.slug) as now:
        if report.status != "submitted":
            return attempting.end(now, attempt, report.status, detail=attempting.cause(report), output=report.output)
        if commit == base and milestone and not evidence.has_ever_passed(engagement, task):
            detail = "The worker changed nothing."
            if early:
                detail += f" The Accept command {concerns.VACUOUS}. If {task} is built, `verify` will count it."
            return attempting.end(now, attempt, "failed", detail=detail, output=report.output)
        try:
            integration.check_for_secrets(now, repo, commit, [base])
        except Secret as error:
            return attempting.end(now, attempt, "failed", detail=error.message, output=report.output)
        output = now.journal.stage(report.output.encode()) if report.output else None
        now.record(AttemptSubmitted(attempt=attempt.attempt, commit=commit, before_work=early, output=output))
    return judge(context, session.slug, attempt, repo)


def judge(context: Context, slug: str, attempt: AttemptStarted, repo: Repo) -> Outcome:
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
            results = [
                p.recorded(now, before_work=submitted.before_work and p.result.item == attempt.task) for p in proofs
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
