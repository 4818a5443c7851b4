"""`deliver`: one folder that the client can keep, and on request a pushed branch with its pull request."""

from pathlib import Path
from typing import NamedTuple

from fde_engine.actions import Json
from fde_engine.attempts.commands.sandbox_choice import remember_sandbox
from fde_engine.delivery import forges
from fde_engine.delivery.archive import write_archive
from fde_engine.delivery.changes import changes_of
from fde_engine.delivery.code import Code, bundle_of, code_to_deliver, head_to_deliver, repo_with_the_code
from fde_engine.delivery.folder import PackFolder, folder_name
from fde_engine.delivery.pack import PULL_REQUEST, Contents, pack_files, title_of
from fde_engine.delivery.prove_runbook import Agrees, Candidate, is_trusted, prove_runbook
from fde_engine.delivery.push import Target, push_commit, push_target
from fde_engine.delivery.runbook_rules import problem_lines, stored_runbook
from fde_engine.documents.catalog import RUNBOOK
from fde_engine.engagement.facts import Delivered, DeliveryPushed
from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import scratch
from fde_engine.remedies import Action, Notice, Remedy, do
from fde_engine.rules import deliveries, evidence, waiting
from fde_engine.rules.deliveries import Delivery
from fde_engine.rules.open_points import OpenPoints, open_points
from fde_engine.rules.round_records import round_of
from fde_engine.session import mirror_sync
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.workers.protocol import Worker


class Order(NamedTuple):
    """What `deliver` is asked to do."""

    output: Path | None = None
    push: bool = False
    repo: Path | None = None
    worker: Worker | None = None  # Writes the runbook, or mends it.
    agrees: Agrees = lambda runbook: False
    may_run: bool = True  # Without this no command is run, neither the plan's nor the runbook's.


class HandedOver(NamedTuple):
    delivery: Delivery
    folder: Path
    files: list[str]
    points: OpenPoints
    runbook_advice: Notice | None  # What would get the runbook tested.

    def as_json(self) -> Json:
        test = self.delivery.runbook_test
        return {
            **self.delivery.as_json(),
            "path": str(self.folder),
            "files": self.files,
            "steps": [step.model_dump() for step in test.fact.steps] if test else [],
            "open": self.points._asdict(),
        }


def deliver(context: Context, slug: str, order: Order) -> HandedOver:
    context.require_person("deliver")
    with open_to_edit(context, slug, push=True) as session:
        head_to_deliver(session)
        if order.may_run:
            remember_sandbox(session)
        if users_repo := user_repo.find_repo(session, order.repo):
            _take_up_reworded_commits(session, users_repo)
        folder = PackFolder(session, _output_folder(session, order))

    with repo_with_the_code(session) as repo, scratch(session.memory.key) as temporary:
        _warn_of_later_work(session, repo)
        target = push_target(session, repo) if order.push else None
        code = code_to_deliver(session, repo, order.may_run)
        archive = temporary / f"{slug}.zip"
        lacking = write_archive(session, repo, code.commit, archive)
        if order.may_run:
            prove_runbook(context, slug, Candidate(repo, code.commit, archive), order.worker, order.agrees)

        with open_to_edit(context, slug) as session:
            if head_to_deliver(session).commit != code.head:
                raise FdeError("unseen-change", "More code was accepted meanwhile.", do("deliver", slug))
            delivery = _record(session, repo, code)
            if delivery.runbook == "missing" and context.has_mirror:
                mirror_sync.pull(session, session.mirror, merging=False)
                mirror_sync.place_scaffold(session, session.mirror, RUNBOOK)
        points = open_points(waiting.shared(session.engagement), delivery, lacking)
        contents = Contents(delivery, changes_of(session, repo, delivery.entry.fact), points, archive.name)
        files = pack_files(session, contents)
        folder.write(files, archive)

        if target:
            title, body = title_of(session.engagement, contents.changes), files[PULL_REQUEST].decode()
            request = forges.Request(target.branch, target.base, title, body)
            delivery = _push(session, repo, delivery, target, request)
    return HandedOver(delivery, folder.root, sorted([archive.name, *files]), points, _runbook_advice(session, delivery))


def _output_folder(session: Session, order: Order) -> Path:
    """A front end with no mirror has no working folder that lasts, either."""
    context = session.context
    if order.output:
        return context.folder / with_home(order.output)
    return (session.mirror.root.parent.parent if context.has_mirror else session.memory.folder) / folder_name(session)


def _take_up_reworded_commits(session: Session, repo: Repo) -> None:
    """Rewording or squashing is how a hook's refusal is mended. The code is the same, so the evidence holds."""
    head = head_to_deliver(session)
    was_here = head.commit in session.memory.get("landed").split() and repo.has(head.commit)
    if was_here and repo.code_tree() == head.tree and not repo.branches(f"--contains={head.commit}"):
        saved_code.save_head(session, repo)


def _warn_of_later_work(session: Session, repo: Repo) -> None:
    """What is delivered is the code that the store holds, whatever this machine has besides."""
    if repo is not session.repo:
        return
    head = head_to_deliver(session)
    known = {head.tree, *(entry.fact.tree for entry in session.state.deliveries if entry.fact.head == head.commit)}
    is_ahead = repo.code_tree() not in known and not session.is_behind(repo)
    if is_ahead or saved_code.uncommitted_code(session, repo):
        message = f"{repo.root} has changes since commit {head.commit[:10]}, and they are not delivered."
        session.context.warn(
            message, Remedy("To include them, commit and verify them.", Action("verify", session.slug))
        )


def _record(session: Session, repo: Repo, code: Code) -> Delivery:
    """Delivering the same again writes the pack again, and is no new delivery."""
    stored, engagement = stored_runbook(session), waiting.shared(session.engagement)
    round = deliveries.round_to_deliver(session.state)
    milestones = [one for one in evidence.milestones(engagement) if round_of(engagement, one.item) <= round]
    fact = Delivered(
        **code._asdict(),
        tree=repo.code_tree(code.commit),
        round=round,
        runbook=stored[0] if stored else None,
        unfinished=tuple(one.item.id for one in milestones if one.status != "passed"),
    )
    entries = session.state.deliveries
    last = entries[-1] if entries else None
    if not last or last.fact.model_copy(update={"bundle": None}) != fact:
        bundle = bundle_of(session, repo, code)
        session.record(fact.model_copy(update={"bundle": session.journal.blobs.stage(bundle) if bundle else None}))
    return deliveries.standing(session.state, session.state.deliveries[-1])


def _push(at_start: Session, repo: Repo, delivery: Delivery, target: Target, request: forges.Request) -> Delivery:
    """A request that cannot be opened is only warned of, since the push stands."""
    context = at_start.context
    push_commit(at_start, repo, delivery.commit, target)
    try:
        address = forges.open_request(repo.root, target.url, request)
    except FdeError as error:
        address = ""
        context.warn(*error.as_notice())
    pushed = DeliveryPushed(commit=delivery.commit, remote=target.remote, branch=target.branch, request=address)
    with open_to_edit(context, at_start.slug) as session:
        if not (delivery.push and delivery.push.fact == pushed):
            session.record(pushed)
        return deliveries.standing(session.state, delivery.entry)


def _runbook_advice(session: Session, delivery: Delivery) -> Notice | None:
    slug, stored = session.slug, stored_runbook(session)
    edit = Remedy("", Action("write-runbook", slug, RUNBOOK.path))
    if stored is None:
        return Notice("There is no runbook.", edit)
    if problems := problem_lines(stored[1]):
        return Notice("\n".join(["The runbook cannot be followed yet.", *problems, ""]), edit)
    if delivery.runbook == "tested":
        return None
    if delivery.runbook_test:
        return Notice("The runbook is not tested until every step passes.", edit)
    if is_trusted(session, stored[1]):
        return Notice("The runbook has not been followed on this code.", do("follow-runbook", slug))
    remedy = Remedy("", Action("trust-runbook", slug), Action("follow-runbook", slug))
    return Notice("The runbook's commands are not trusted on this machine, so they were not followed.", remedy)
