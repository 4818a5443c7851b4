"""`change`: taking a request or a bug report, and beginning its round."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fde_engine.actions.init import Beginning, init
from fde_engine.documents import values
from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import PhaseEntered, Requested, RequestWithdrawn, SourceAdded
from fde_engine.errors import FdeError, UsageError, did_you_mean, required
from fde_engine.intake.read_sources import read_sources
from fde_engine.intake.sources import Source, original_of_source, record_sources
from fde_engine.remedies import Action, Remedy, do
from fde_engine.render import scaffolds
from fde_engine.rules import evidence, lifecycle, rounds
from fde_engine.rules.blockers import Blocked
from fde_engine.rules.gates import blockers
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.code import user_repo
from fde_engine.session.code.placement import placement_facts
from fde_engine.session.code.surveying import survey_facts
from fde_engine.session.code.work_branch import take_in_base
from fde_engine.session.context import Context
from fde_engine.session.open import exists, not_found, open_to_edit
from fde_engine.session.session import Session
from fde_engine.store.layout import ENGAGEMENTS, check_slug
from fde_engine.text import one_line


class Request(NamedTuple):
    """What was asked for, as it was given."""

    text: str
    files: Sequence[Path] = ()
    accept: str | None = None
    upkeep: bool = False
    by: str = ""
    encoding: str = ""


class Placement(NamedTuple):
    """Where the work is to be done. Whatever is empty is left as it is."""

    repo: Path | None = None
    branch: str = ""
    workdir: Path | None = None


class Taken(NamedTuple):
    session: Session
    request: Requested
    sources: list[SourceAdded]
    is_new_engagement: bool = False

    @property
    def has_begun(self) -> bool:
        return self.session.state.round == self.request.number


def change(context: Context, slug: str, request: Request, placement: Placement, beginning: Beginning) -> Taken:
    """Record the request. Its round begins at once, unless earlier work has to end first."""
    context.require_person("request a change")
    check_slug(slug)
    requested = _checked(request).model_copy(update={"link": context.link})
    sources = read_sources(context, slug, request.files, None, request.encoding)
    is_new = not exists(Session(context, slug))
    if is_new:
        _start(context, slug, beginning._replace(title=beginning.title or requested.title))
    elif beginning.title or beginning.platform:
        context.warn("The title and the platform are for a new engagement, so this one keeps its own.")
    with open_to_edit(context, slug, push=True, mirror="make") as session:
        _place(session, placement)
        return _take(session, requested, sources)._replace(is_new_engagement=is_new)


def begin_next_round(context: Context, slug: str, placement: Placement) -> Taken:
    """Begin the round of the request that has waited longest."""
    context.require_person("begin a round")
    if not exists(Session(context, slug)):
        raise not_found(context, slug, Action("change", slug))
    with open_to_edit(context, slug, push=True, mirror="make") as session:
        engagement = session.engagement
        if not session.state.queue:
            raise UsageError("No request is waiting.", do("change", slug))
        request = session.state.queue[0]
        if not lifecycle.can_begin_round(engagement):
            hint = Remedy(f"Finish round {session.state.round}, or stop it.", Action("next", slug))
            raise Blocked(f"begin the round for {request.id}", blockers(engagement), hint)
        _place(session, placement)
        _begin_round(session, request)
        return Taken(session, request, [])


def withdraw(context: Context, slug: str, typed: str, reason: str) -> Requested:
    context.require_person("withdraw a request")
    with open_to_edit(context, slug) as session:
        waiting = {request.id: request for request in session.state.queue}
        request = waiting.get(typed.strip().upper())
        if request is None:
            hint = f"Those that wait are: {', '.join(waiting) or 'none'}. To end a round that has begun, stop it."
            raise FdeError("unknown-item", f"No request {typed} is waiting.", hint)
        session.record(RequestWithdrawn(request=request.id, request_key=request.key, reason=reason.strip()))
        return request


def _checked(request: Request) -> Requested:
    """The request as a fact, but for its number and its files."""
    text = required(request.text, "The request")
    accept = "" if request.accept is None else required(request.accept, "The Accept command")
    try:
        values.check_command(accept)
    except ValueError as cause:
        raise UsageError(f"The Accept command cannot be used: {cause}.", "Nothing was recorded.") from None
    return Requested(number=0, text=text, accept=accept, upkeep=request.upkeep, by=one_line(request.by))


def _take(session: Session, requested: Requested, sources: list[Source]) -> Taken:
    added = record_sources(session, sources)
    originals = tuple(original_of_source(session, source) for source in sources)
    requested = requested.model_copy(update={"sources": originals})
    request = _repeated(session, requested)
    if request is None:
        is_first = session.state.phase == "intake" and lifecycle.can_begin_round(session.engagement)
        number = 1 if is_first and not (session.state.requests or requested.link) else session.state.next_request_number
        request = requested.model_copy(update={"number": number, "key": os.urandom(8).hex()})
        session.record(request)
    first = next(iter(session.state.queue), None)
    # A request from a client's link starts nothing. Its round, and so those behind it, wait for the engineer.
    if first and not (first.link or requested.link) and lifecycle.can_begin_round(session.engagement):
        _begin_round(session, first)
    return Taken(session, request, added)


def _repeated(session: Session, requested: Requested) -> Requested | None:
    """The same request, if it is still open, so that running the command again adds nothing.

    The same words with another command are a correction, which must not pass for a second request.
    """
    state = session.state
    still_open = state.queue
    if state.round_start and state.phase != "retro":
        still_open.append(state.requests[f"R{state.round}"].fact)
    same = next((other for other in still_open if other.text == requested.text), None)
    if same is None:
        return None
    if (same.accept, same.upkeep) == (requested.accept, requested.upkeep):
        session.context.warn(f"That request is recorded already, as {same.id}.")
        return same
    remedy = Remedy("Correct its milestone in the plan.", Action("edit", session.slug, AUTHORED["plan"].path))
    if same in state.queue:
        remedy = Remedy("Withdraw that, and then ask again.")
    raise FdeError("exists", f"That request is open already as {same.id}, with another Accept command.", remedy)


def _place(session: Session, placement: Placement) -> None:
    if placement.repo:
        user_repo.find_repo(session, placement.repo)
    session.record(*placement_facts(session, placement.branch, placement.workdir))


def _start(context: Context, slug: str, beginning: Beginning) -> None:
    """A slip in the slug would start a job beside the engagement that was meant, so a near miss is pointed out."""
    if guess := did_you_mean(slug, set(context.store.listing(ENGAGEMENTS).folders) - {slug}):
        context.warn(f"There was no engagement '{slug}', so this starts one. {guess}".strip())
    init(context, slug, beginning)


def _begin_round(session: Session, request: Requested) -> None:
    """The move and the plan's new part are one event. The move comes first, so that it holds the plan as it was."""
    commit, tree = _code_before_round(session)
    session.record(*survey_facts(session))
    engagement = session.engagement
    move = PhaseEntered(
        leaves=(session.state.visit_id,),
        source=engagement.phase,
        phase="plan",
        round=request.number,
        request_key=request.key,
        commit=commit,
        tree=tree,
        left_out=_left_out(engagement),
    )
    plan = scaffolds.plan_with_round(session.context.templates, engagement, request)
    session.record(move, session.revision(AUTHORED["plan"].path, plan.encode(), "engine"))
    write_checkpoint(session)


def _code_before_round(session: Session) -> tuple[str | None, str]:
    """The commit and the tree of the repo at hand, unless the store holds later code."""
    repo, heads = user_repo.find_repo(session), session.state.heads
    if repo:
        take_in_base(session, repo)
    elif not heads:
        remedy = Remedy("Otherwise the work starts from nothing, in a new repo.", Action("name-repo"))
        session.context.warn(f"{session.context.folder} is in no git repo, so there is no code to change.", remedy)
    if repo and not session.is_behind(repo) and (commit := repo.head()):
        return commit, repo.code_tree(commit)
    return (heads[0].commit, heads[0].tree) if heads else (None, "")


def _left_out(engagement: Engagement) -> dict[str, str]:
    """The items that the last round ended without, as they were written then."""
    ended = engagement.with_versions(engagement.state.history[-1].documents, "architecture", "plan")
    standings = evidence.checks(ended) + evidence.milestones(ended)
    unproven = [found.item for found in standings if found.status not in ("passed", "outdated")]
    if ended.state.visit.stopped:  # A stop gives up the work, and not the repo's own tests.
        unproven = [item for item in unproven if item.kind != "suite" or rounds.is_left_out(ended, item)]
    return {item.id: ended.item_hash(item) for item in unproven}
