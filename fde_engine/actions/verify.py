"""`verify`: running the plan's commands on the code that is already in the user's repo."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.attempts.commands.run_commands import require_trust
from fde_engine.attempts.commands.set_up import FRESH, ready_checkout
from fde_engine.attempts.commands.variables import require_variables
from fde_engine.attempts.judging.committed_code import examine
from fde_engine.attempts.judging.suites import with_old_failures_excused
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.git.repo import Repo
from fde_engine.remedies import Action, Remedy, do
from fde_engine.rules import evidence, final_code, reviews
from fde_engine.rules.blockers import Blocked
from fde_engine.rules.document_rules import validate
from fde_engine.rules.tasks import provable_item, require_phase
from fde_engine.rules.warnings import VACUOUS, weakening_warning
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.code.placement import place, warn_if_below_top
from fde_engine.session.code.saved_code import uncommitted_code
from fde_engine.session.code.work_branch import warn_if_checked_out_elsewhere
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def verify(
    context: Context,
    slug: str,
    ids: Sequence[str],
    named_repo: Path | None = None,
    unasked: bool = False,
    branch: str = "",
    workdir: Path | None = None,
) -> list[CommandRun]:
    """Commands run in a fresh worktree of the head, so that only what is committed can make them pass.

    `unasked` is for `run`, which verifies on its own account, whatever the user has left uncommitted.
    """
    with open_to_edit(context, slug, push=True) as session:
        items = _to_verify(session.engagement, ids)
        require_trust(session.engagement)
        require_variables(session.engagement, items)
        repo = _repo_with_the_code(session, named_repo)
        place(session, branch, workdir)
        if not unasked:
            _require_committed(session, repo)
        commit = saved_code.save_head(session, repo)

    engagement = session.engagement
    is_final = final_code.completes_the_build(engagement, [item.id for item in items])
    with ready_checkout(session, repo, commit, FRESH if is_final else commit, slug) as ready:
        runs = {item.id: with_old_failures_excused(session, repo, item, ready.run(item)) for item in items}
    runs, weakened = examine(session, repo, commit, runs)

    # The passes and what is known against them are one event, so no pass stands without its warning.
    with open_to_edit(context, slug) as recording:
        results = [run.recorded(recording, rerun=_is_rerun(engagement, id, unasked)) for id, run in runs.items()]
        weakenings = [found.recorded(recording) for found in weakened]
        recording.record(*results, *weakenings)
    for result in results:
        if result.before_work and result.passed:
            context.warn(f"The Accept command of {result.item} {VACUOUS}.")
    for fact, found in zip(weakenings, weakened, strict=True):
        context.warn(f"{weakening_warning(engagement, fact).message}\n{found.diff[:4000]}".rstrip())
    recorded = [run._replace(result=result) for run, result in zip(runs.values(), results, strict=True)]
    _warn_of_unseen_files(context, repo, recorded)
    if not all(result.passed for result in results):
        warn_if_checked_out_elsewhere(session, repo, "is verified")
        warn_if_below_top(session, repo, named_repo)
    return recorded


def _to_verify(engagement: Engagement, ids: Sequence[str]) -> list[Item]:
    """The items that were named, or else all of the present phase's that have a command."""
    if unreadable := [blocker for blocker in validate(engagement, "plan") if blocker.code == "grammar"]:
        raise Blocked("run the plan's commands", unreadable, "Correct plan.md, then approve it again.")
    items = [provable_item(engagement, id) for id in dict.fromkeys(id.upper() for id in ids)]
    for item in items:
        if not item.command:
            raise FdeError("manual", f"{item.id} is a manual check.", do("attest", engagement.slug, item.id))
    if not items:
        require_phase(engagement, engagement.first_code_phase)
        standings = evidence.checks(engagement)
        if engagement.reached("build"):
            standings = evidence.milestones_in_play(engagement)
        items = [standing.item for standing in standings if standing.item.command]
        if engagement.reached("build"):
            items += final_code.final_checks(engagement)
    if not items:
        raise FdeError("nothing-to-run", "The plan has no command to run.", do("next", engagement.slug))
    return items


def _repo_with_the_code(session: Session, named: Path | None) -> Repo:
    if repo := user_repo.find_repo(session, named):
        return repo
    if session.state.heads:
        remedy = user_repo.checkout_remedy(session)
    else:
        remedy = Remedy("Commit the code to a git repo, and run this there.", Action("name-repo"))
    raise FdeError("no-repo", f"{session.context.folder} is not in a git repo that holds the code.", remedy)


def _require_committed(session: Session, repo: Repo) -> None:
    if paths := uncommitted_code(session, repo):
        listed = ", ".join(paths[:10])
        if len(paths) > 10:
            listed += f" and {len(paths) - 10} more"
        hint = "Evidence is tied to a commit. Commit them, stash them or list them in .gitignore."
        raise FdeError("uncommitted", f"{repo.checkout_of_work()} has uncommitted changes: {listed}.", hint)


def _is_rerun(engagement: Engagement, id: str, unasked: bool) -> bool:
    """Whether the command only confirms earlier work, so that whoever runs it does not become that work's author."""
    if evidence.built_commit(engagement, id) and not reviews.objections(engagement, Task.from_id(id)):
        return True
    is_confirmation = unasked or engagement.reached("build")
    return is_confirmation and id.startswith("V") and evidence.has_ever_passed(engagement, id)


def _warn_of_unseen_files(context: Context, repo: Repo, runs: list[CommandRun]) -> None:
    """A failure that names a file which is not committed was probably caused by its absence."""
    failures = "\n".join(run.output for run in runs if not run.result.passed)
    if not failures:
        return
    for path in repo.uncommitted():
        if Path(path).name in failures:
            hint = "A command reads a source as $FDE_SOURCES/NAME."
            context.warn(f"{path} is not committed, so the commands did not see it. {hint}")
