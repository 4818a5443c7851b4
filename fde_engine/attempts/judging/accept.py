"""When a worker's document, prototype or milestone is accepted. What code must pass first is in trial.py."""

from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.attempts.do_work import Work, branch_of
from fde_engine.attempts.ending import end_attempt, is_superseded
from fde_engine.attempts.judging.trial import Trial
from fde_engine.attempts.whole_checkout import workdir_obstacle
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import AttemptSubmitted, Outcome
from fde_engine.engagement.state import Attempt
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.git import bundles
from fde_engine.git.merge_file import has_markers
from fde_engine.git.repo import Repo
from fde_engine.intake import proposal_form
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.scaffolds import starting_text
from fde_engine.rules import evidence, follow_ups, lessons, reviews
from fde_engine.rules.document_rules import validate
from fde_engine.rules.gates import NEEDS_ARE_DUE
from fde_engine.rules.next_step import task_step
from fde_engine.rules.tasks import own_items
from fde_engine.rules.warnings import VACUOUS
from fde_engine.secret_patterns import Secret
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.ownership import own_part
from fde_engine.session.session import Session

_MEND_THE_CODE = (
    "Earlier tests hold as they were written, so make the code pass them. If one is wrong, ask: "
    "a person can list its file under Changes in the plan."
)


def judge_document(session: Session, attempt: Attempt, work: Work) -> Outcome:
    engagement, task, report = session.engagement, attempt.task, work.report
    path = task.document.path
    given = starting_text(session.context.templates, engagement, task.id)
    try:
        written = own_part(session.state, path, work.document) or b""
        session.context.guard.check_revision(session.journal, path, written)
    except FdeError as error:
        return end_attempt(session, attempt, "failed", detail=COMMAND_LINE.error(error), report=report)
    if is_superseded(session, attempt):
        return end_attempt(session, attempt, "superseded", report=report, draft=written)

    text = written.decode(errors="replace")
    to_clear = [blocker for blocker in task_step(engagement, task).blockers if blocker.code != NEEDS_ARE_DUE]
    needs_a_change = session.state.unanswered_reason or to_clear
    if needs_a_change and text.split() == given.split():
        return end_attempt(session, attempt, "failed", detail=f"The worker left {path} as it was given.", report=report)

    revised = engagement.with_texts({task.id: text})
    faults = [str(COMMAND_LINE.blocker(blocker)) for blocker in validate(revised, task.id)]
    faults += follow_ups.oversteps(engagement, revised)
    if task.id != "retro" and (fault := lessons.quoting_fault(engagement, path, text, given)):
        faults.append(fault)
    if has_markers(written):
        faults.append(f"{path} holds conflict markers. Keep what is right of each side, and remove them.")
    if faults:
        return end_attempt(session, attempt, "failed", detail="\n".join(faults), report=report, draft=written)
    revisions = [session.revision(path, written)] if written != session.content(path) else []
    return end_attempt(session, attempt, "accepted", *revisions, report=report)


def judge_proposals(session: Session, attempt: Attempt, work: Work) -> Outcome:
    """A form with no proposals is accepted, since a source may answer nothing. One false quote refuses them all."""
    path, report, written = attempt.task.document.path, work.report, work.document or b""
    try:
        session.context.guard.check_revision(session.journal, path, written)
    except FdeError as error:
        return end_attempt(session, attempt, "failed", detail=COMMAND_LINE.error(error), report=report)
    if is_superseded(session, attempt):
        return end_attempt(session, attempt, "superseded", report=report, draft=written)
    drafts, faults = proposal_form.read_drafts(path, written.decode("utf-8-sig", errors="replace"))
    proposed, ungrounded = proposal_form.grounded(session.engagement, drafts)
    if detail := "\n".join(faults + ungrounded):
        return end_attempt(session, attempt, "failed", detail=detail, report=report, draft=written)
    return end_attempt(session, attempt, "accepted", *proposed, report=report)


def reason_not_to_submit(session: Session, attempt: Attempt, work: Work) -> str:
    """Why code is refused without a trial, or nothing if it deserves one."""
    if work.commit == attempt.base and _needs_new_code(session.engagement, attempt.task):
        verify = COMMAND_LINE.reference(Action("verify"))
        return f"The worker changed nothing. If {attempt.task} is built already, {verify} will count it."
    repo = user_repo.ensure_repo(session)
    if obstacle := workdir_obstacle(session, repo, work.commit):
        return obstacle
    try:
        bundles.check_size(repo, work.commit, attempt.base)
        session.context.guard.check_commits(repo, work.commit, [attempt.base])
    except FdeError as error:
        if not isinstance(error, Secret) and error.code != "too-large":
            raise
        return error.message
    return ""


def submit(session: Session, attempt: Attempt, work: Work) -> None:
    report = work.report
    submitted = AttemptSubmitted(
        attempt=attempt.id,
        commit=work.commit,
        usage=report.usage,
        output=session.journal.blobs.stage(report.output.encode()) if report.output else None,
        note=report.cause,
    )
    session.record(submitted)


def refuse(session: Session, attempt: Attempt, trial: Trial) -> Outcome:
    failed = [run for run in trial.runs if not run.result.passed]
    reasons = [trial.conflict, *_why_they_fail(session.engagement, attempt.task, failed)]
    if trial.weakenings:
        reasons += [f"{weakening.reason}\n{weakening.output}".strip() for weakening in trial.weakenings]
        reasons.append(_MEND_THE_CODE)
    results = [run.recorded(session, landed=False) for run in failed]
    return end_attempt(session, attempt, "failed", *results, detail="\n\n".join(filter(None, reasons)))


def _why_they_fail(engagement: Engagement, task: Task, failed: list[CommandRun]) -> list[str]:
    """A set-up step that fails stands under every item that it kept from running, but is told once."""
    set_up = {command for step in engagement.items("S") for command in step.all_commands}
    for run in failed:
        if run.result.command in set_up and run.result.command != engagement.by_id[run.result.item].command:
            return [f"The set-up fails, so nothing could be run. {run}"]
    return [_why_it_fails(engagement, task, run) for run in failed]


def _why_it_fails(engagement: Engagement, task: Task, run: CommandRun) -> str:
    item = engagement.by_id[run.result.item]
    if item in own_items(engagement, task):
        return str(run)
    if item.noun == "milestone":
        return f"It breaks a milestone that was done. {run}"
    if item.kind == "suite":
        return f"It breaks the suite. {run}"
    return f"The code must pass the deployment checks, whichever milestone broke them. {run}"


def record_acceptance(session: Session, attempt: Attempt, repo: Repo, trial: Trial) -> None:
    """The results, the new code and the ending are one event, so none of them can stand without the others."""
    saved = saved_code.saving(session, repo, trial.commit)
    own = {item.id for item in own_items(session.engagement, attempt.task)}
    results = [run.recorded(session, rerun=run.result.item not in own) for run in trial.runs]
    repo.set_branch(branch_of(session, attempt), trial.commit)
    end_attempt(session, attempt, "accepted", *results, *saved)
    if any(result.before_work for result in results):
        session.context.warn(f"The Accept command of {attempt.task} {VACUOUS}.")


def drop_branches(session: Session, task: Task, repo: Repo) -> None:
    """Once a task's code has landed, the branches of its attempts have nothing more to keep."""
    for attempt in session.state.attempts.values():
        if attempt.task == task and attempt.ended:
            repo.drop_branch(branch_of(session, attempt))


def _needs_new_code(engagement: Engagement, task: Task) -> bool:
    """Checks may need no code, and a milestone that was built and then reworded may need no more."""
    if task.kind == "prototype":
        return bool(engagement.state.unanswered_reason)
    return not evidence.has_ever_passed(engagement, task.id) or bool(reviews.objections(engagement, task))
