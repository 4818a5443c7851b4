"""`verify` and `attest`: evidence for code that is already in the user's repo."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine.engagement import concerns, evidence, reviews
from fde_engine.engagement.events import ResultRecorded
from fde_engine.engagement.hashing import blob_id
from fde_engine.engagement.items import Item
from fde_engine.engagement.lifecycle import Phase
from fde_engine.engagement.snapshot import Engagement
from fde_engine.engagement.validation import validate
from fde_engine.errors import FdeError
from fde_engine.operations import integration, opening, proving
from fde_engine.operations.context import Context, required
from fde_engine.operations.moving import refusal
from fde_engine.operations.proving import Proof
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import task_folder
from fde_engine.views.templates import one_line
from fde_engine.workspace.repo import Repo
from fde_engine.workspace.worktree import checkout


def verify(
    context: Context, slug: str, ids: Sequence[str], named_repo: Path | None = None, unasked: bool = False
) -> list[Proof]:
    """Commands run in a fresh worktree of HEAD, so that only what is committed can make them pass.

    `unasked` is for `run`, which verifies on its own account, whatever the user has left uncommitted.
    """
    with opening.edit(context, slug, push=True) as session:
        items = _to_verify(session.engagement, ids)
        proving.require_trust(session.engagement)
        repo = integration.find_repo(session, named_repo)
        if repo is None:
            hint = "Commit the code to a git repo, and run this there or name it with --repo."
            hint = integration.checkout_hint(session) if session.state.heads else hint
            raise FdeError("no-repo", f"{context.folder} is not in a git repo that holds the code.", hint)
        if not unasked and (paths := uncommitted(session, repo)):
            listed = ", ".join(paths[:10]) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")
            hint = "Evidence is tied to a commit. Commit them, stash them or list them in .gitignore."
            raise FdeError("uncommitted", f"{repo.root} has uncommitted changes: {listed}.", hint)
        commit = integration.save_head(session, repo)

    engagement, proofs = session.engagement, []
    with task_folder(session, "verify", slug) as folder, checkout(repo, folder.code, commit):
        for proof in proving.prove_all(session, repo, folder, commit, items):
            result = proof.result
            early = result.passed and _is_before_work(engagement, result)
            rerun = bool(reviews.head(engagement, result.item)) and not reviews.objections(engagement, result.item)
            rerun |= unasked and result.item[0] == "V" and evidence.has_ever_passed(engagement, result.item)
            with opening.edit(context, slug) as recording:
                proofs.append(proof._replace(result=proof.recorded(recording, before_work=early, rerun=rerun)))
                recording.record(proofs[-1].result)
            if early:
                context.progress.say(f"The Accept command of {result.item} {concerns.VACUOUS}.")
    failures = "\n".join(proof.output for proof in proofs if not proof.result.passed)
    for path in repo.uncommitted() if failures else ():
        if Path(path).name in failures:
            hint = "A command reads a source as $FDE_SOURCES/NAME."
            context.progress.say(f"{path} is not committed, so the commands did not see it. {hint}")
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
    with opening.edit(context, slug, push=True) as session:
        item = _item(session.engagement, id)
        if not item.manual or item.command:
            hint = f"Run `fde-engine verify {slug} {item.id}`."
            raise FdeError("not-manual", f"{item.id} has a command, so only running it can pass it.", hint)
        repo = integration.find_repo(session, named_repo)
        commit = integration.save_head(session, repo) if repo else "".join(h.commit for h in session.state.heads[:1])
        if repo and uncommitted(session, repo):
            context.progress.say(f"This signs off commit {commit[:10]}, without the uncommitted changes in the repo.")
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


def uncommitted(session: Session, repo: Repo) -> list[str]:
    """A store kept inside the repo, or a source file or report left there, is no change to the code."""
    sources = {source.blob for source in session.state.sources.values()}
    names = {Path(path).name for path in session.state.sources}

    def is_code(file: Path) -> bool:
        if any(file.is_relative_to(Path(session.store.name, part)) for part in _STORE_PARTS):
            return False
        if file.name == f"{session.slug}-report.html":
            return False
        return not (file.name in names and file.is_file() and blob_id(file.read_bytes()) in sources)

    return [path for path in repo.uncommitted() if is_code(repo.root / path)]


_STORE_PARTS = (
    "team",
    *(
        f"fde/{part}"
        for part in ("engagements", "journals", "index", "handback", "lessons", "set-aside", ".locks", "playbook.md")
    ),
)


def _to_verify(engagement: Engagement, ids: Sequence[str]) -> list[Item]:
    if unreadable := [blocker for blocker in validate(engagement, "plan") if blocker.code == "grammar"]:
        raise refusal("run the plan's commands", unreadable, "Correct plan.md, then approve it again.")
    items = [_item(engagement, id) for id in dict.fromkeys(id.upper() for id in ids)]
    for item in items:
        if not item.command:
            hint = f"Sign it off with `fde-engine attest {engagement.slug} {item.id} --by NAME`."
            raise FdeError("manual", f"{item.id} is a manual check.", hint)
    if not items:
        _require_phase(engagement, "prototype")
        standings = evidence.milestones(engagement) if engagement.reached("build") else evidence.checks(engagement)
        items = [standing.item for standing in standings if standing.item.command]
    if not items:
        raise FdeError("nothing-to-run", "The plan has no command to run.", f"See `fde-engine next {engagement.slug}`.")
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
        raise FdeError("too-early", message, f"See `fde-engine next {engagement.slug}`.")
