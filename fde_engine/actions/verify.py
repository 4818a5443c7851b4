"""`verify` and `attest`: evidence for code that is already in the user's repo."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine.attempts.run_commands import CommandRun, require_trust, set_up_and_run
from fde_engine.attempts.task_folder import task_folder
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import ResultRecorded
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError, required
from fde_engine.git.worktree import checkout
from fde_engine.phases import Phase
from fde_engine.remedies import Action, Remedy, do
from fde_engine.rules import evidence, reviews
from fde_engine.rules.blockers import Blocked
from fde_engine.rules.document_rules import validate
from fde_engine.rules.warnings import VACUOUS
from fde_engine.session import saved_code
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.saved_code import uncommitted_code
from fde_engine.text import one_line


def verify(
    context: Context, slug: str, ids: Sequence[str], named_repo: Path | None = None, unasked: bool = False
) -> list[CommandRun]:
    """Commands run in a fresh worktree of HEAD, so that only what is committed can make them pass.

    `unasked` is for `run`, which verifies on its own account, whatever the user has left uncommitted.
    """
    with open_to_edit(context, slug, push=True) as session:
        items = _to_verify(session.engagement, ids)
        require_trust(session.engagement)
        repo = saved_code.find_repo(session, named_repo)
        if repo is None:
            remedy = Remedy("Commit the code to a git repo, and run this there.", Action("name-repo"))
            if session.state.heads:
                remedy = saved_code.checkout_remedy(session)
            raise FdeError("no-repo", f"{context.folder} is not in a git repo that holds the code.", remedy)
        if not unasked and (paths := uncommitted_code(session, repo)):
            listed = ", ".join(paths[:10]) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")
            hint = "Evidence is tied to a commit. Commit them, stash them or list them in .gitignore."
            raise FdeError("uncommitted", f"{repo.root} has uncommitted changes: {listed}.", hint)
        commit = saved_code.save_head(session, repo)

    engagement, proofs = session.engagement, []
    with task_folder(session, "verify", slug) as folder, checkout(repo, folder.code, commit):
        for proof in set_up_and_run(session, repo, folder, commit, items):
            result = proof.result
            early = result.passed and _is_before_work(engagement, result)
            rerun = bool(evidence.built_commit(engagement, result.item)) and not reviews.objections(
                engagement, Task.from_id(result.item)
            )
            rerun |= unasked and result.item[0] == "V" and evidence.has_ever_passed(engagement, result.item)
            with open_to_edit(context, slug) as recording:
                proofs.append(proof._replace(result=proof.recorded(recording, before_work=early, rerun=rerun)))
                recording.record(proofs[-1].result)
            if early:
                context.warn(f"The Accept command of {result.item} {VACUOUS}.")
    failures = "\n".join(proof.output for proof in proofs if not proof.result.passed)
    for path in repo.uncommitted() if failures else ():
        if Path(path).name in failures:
            hint = "A command reads a source as $FDE_SOURCES/NAME."
            context.warn(f"{path} is not committed, so the commands did not see it. {hint}")
    return proofs


def _is_before_work(engagement: Engagement, result: ResultRecorded) -> bool:
    """A milestone that was tried in an earlier visit to the build may have been built then."""
    state = engagement.state
    if result.item[0] != "M" or evidence.has_ever_passed(engagement, result.item):
        return False
    first = next((visit.fact for visit in state.history if visit.fact.phase == "build"), state.visit)
    return result.tree == (first if state.results.get(result.item) else state.visit).tree


def attest(
    context: Context, slug: str, id: str, by: str, passed: bool, note: str, named_repo: Path | None = None
) -> ResultRecorded:
    context.require_person("attest")
    by = one_line(required(by, "--by"))
    with open_to_edit(context, slug, push=True) as session:
        item = _item(session.engagement, id)
        if not item.manual or item.command:
            hint = do("verify", slug, item.id)
            raise FdeError("not-manual", f"{item.id} has a command, so only running it can pass it.", hint)
        repo = saved_code.find_repo(session, named_repo)
        commit = saved_code.save_head(session, repo) if repo else "".join(h.commit for h in session.state.heads[:1])
        if repo and uncommitted_code(session, repo):
            context.warn(f"This signs off commit {commit[:10]}, without the uncommitted changes in the repo.")
        result = ResultRecorded(
            item=item.id,
            item_hash=session.engagement.item_hash(item),
            covers=session.engagement.covers(item),
            passed=passed,
            commit=commit,
            tree=session.engagement.tree,
            tail=note.strip(),
            attested_by=by,
            how=context.how,
        )
        session.record(result)
        return result


def _to_verify(engagement: Engagement, ids: Sequence[str]) -> list[Item]:
    if unreadable := [blocker for blocker in validate(engagement, "plan") if blocker.code == "grammar"]:
        raise Blocked("run the plan's commands", unreadable, "Correct plan.md, then approve it again.")
    items = [_item(engagement, id) for id in dict.fromkeys(id.upper() for id in ids)]
    for item in items:
        if not item.command:
            hint = do("attest", engagement.slug, item.id)
            raise FdeError("manual", f"{item.id} is a manual check.", hint)
    if not items:
        _require_phase(engagement, "prototype")
        standings = evidence.milestones(engagement) if engagement.reached("build") else evidence.checks(engagement)
        items = [standing.item for standing in standings if standing.item.command]
    if not items:
        raise FdeError("nothing-to-run", "The plan has no command to run.", do("next", engagement.slug))
    return items


def _item(engagement: Engagement, id: str) -> Item:
    known = {item.id: item for item in engagement.items("VM")}
    if id.upper() not in known:
        hint = f"Its checks and milestones are: {', '.join(known) or 'none yet'}."
        raise FdeError("unknown-item", f"The plan has no check or milestone {id}.", hint)
    _require_phase(engagement, "build" if id[0] in "Mm" else "prototype")
    return known[id.upper()]


def _require_phase(engagement: Engagement, phase: Phase) -> None:
    if not engagement.reached(phase):
        message = f"That belongs to the {phase} phase, and '{engagement.slug}' is in {engagement.phase}."
        raise FdeError("too-early", message, do("next", engagement.slug))
