"""The meaning of each fact. The state depends on the set of events, never on how they arrived."""

from collections.abc import Mapping
from typing import TypeVar, assert_never

from fde_engine.documents.catalog import RUNBOOK, authored_at
from fde_engine.engagement import facts as ev
from fde_engine.engagement.event import Event
from fde_engine.engagement.lineage import Lineage
from fde_engine.engagement.request_numbers import add_request, number_for_round, withdraw_request
from fde_engine.engagement.state import FIRST_PLATFORM, FIRST_VISIT, Attempt, Author, Entry, State
from fde_engine.engagement.tasks import Task
from fde_engine.hashing import digest

F = TypeVar("F")

_WORK = (ev.Revised, ev.Answered, ev.VerdictGiven, ev.Approved)


def fold(events: Mapping[str, Event]) -> State:
    """Apply events by sequence, then by name, so that each comes after all that its writer had seen."""
    state = State()
    applied = set()
    for _, event in sorted(events.items(), key=_place):
        if event.op not in applied:
            applied.add(event.op)
            state.updated_at = max(state.updated_at, getattr(event.facts[0], "updated_at", "") or event.at)
            for fact in event.facts:
                _apply(state, event, fact)
    for lineage in state.files.values():
        _drop_echoes(lineage)
    return state


def _place(named: tuple[str, Event]) -> tuple[int, str]:
    """A redaction renames events, and must not reorder them."""
    name, event = named
    return event.seq, event.was[0] if event.was else name


def _drop_echoes(lineage: Lineage[ev.Revised]) -> None:
    """A reader who meets a view before its event imports it as an outside edit. That is the same version."""
    imported = {key: revision for key, revision in lineage.versions.items() if revision.origin == "outside"}
    for key, revision in imported.items():
        twins = (other for other, version in lineage.versions.items() if version.blob == revision.blob)
        if original := next((twin for twin in twins if key not in lineage.ancestry(twin)), None):
            lineage.alias(key, original)


def visit_id(move: ev.PhaseEntered) -> str:
    """Named by where it comes from and leads, so that identical concurrent moves are one visit."""
    if move.round:
        return digest(sorted(move.leaves), move.round)[:12]
    return digest(sorted(move.leaves), move.phase, move.stopped)[:12]


def _apply(state: State, event: Event, fact: ev.Fact) -> None:
    def entry(recorded: F, at: str = "") -> Entry[F]:
        return Entry(recorded, at or event.at, event.actor, state.documents, state.round)

    state.entries.append(entry(fact))
    state.worked_since_move |= isinstance(fact, _WORK)
    match fact:
        case ev.Started():
            if not state.title:  # Of two who started it at once, the first holds.
                state.title, state.platform = fact.title, fact.platform or FIRST_PLATFORM
            first = ev.PhaseEntered(leaves=(), source="intake", phase="intake")
            state.visits.add(FIRST_VISIT, entry(first, fact.at), ())
        case ev.Retitled():
            state.title = fact.title
        case ev.PlatformChosen():
            state.platform = fact.platform
        case ev.SourceAdded():
            state.sources[fact.original] = fact
        case ev.Revised():
            state.files[fact.path].add(event.op, fact, fact.replaces)
            if fact.later_fields and fact.blob:
                state.later_fields.add(fact.blob)
            if document := authored_at(fact.path):
                state.documents = {**state.documents, document.name: fact.blob}
                if fact.origin == "author":
                    _credit(state, Task.from_id(document.name), Author(event.actor, event.model))
            elif fact.path == RUNBOOK.path:
                _credit(state, Task.from_id(RUNBOOK.name), Author(event.actor, event.model))
        case ev.Answered():
            if fact.corrects:
                state.answers = [answer for answer in state.answers if answer.fact.key != fact.corrects]
            state.answers.append(entry(fact))
            state.answers_given += 1
        case ev.VerdictGiven():
            state.opinions[fact.assumption].add(fact)
            if not state.opinions[fact.assumption].dispute:
                state.verdicts[fact.assumption] = entry(fact)
        case ev.Proposed():
            state.proposals.setdefault(fact.key, entry(fact))
        case ev.ProposalsRuled():
            state.proposal_rulings |= dict.fromkeys(fact.confirmed + fact.corrected + fact.left_out, fact)
        case ev.GuessRuled():
            state.guess_rulings.append(fact)
        case ev.Decided():
            state.decisions.append(entry(fact))
        case ev.Approved() | ev.Rejected():
            state.rulings[fact.gate] = entry(fact)
            if fact.gate == "architecture":
                state.verdicts_at_ruling = {id: given.fact.verdict for id, given in state.verdicts.items()}
        case ev.PhaseEntered():
            _enter_phase(state, entry(fact, fact.at))
        case ev.Requested():
            add_request(state, entry(fact))
        case ev.RequestWithdrawn():
            withdraw_request(state, entry(fact))
        case ev.ResultRecorded():
            state.results[fact.item].append(entry(fact))
            state.worked_since_move |= not fact.rerun
            if fact.passed and not fact.rerun:
                _credit(state, Task.from_id(fact.item), Author(event.actor, event.model))
        case ev.BaselineRecorded():
            state.baselines.setdefault(fact.command, fact)
        case ev.TestsWeakened():
            state.weakenings.append(entry(fact))
        case ev.AttemptStarted():
            state.attempts[fact.attempt] = Attempt(entry(fact), state.phase, state.answers_given, state.source_texts)
        case ev.AttemptSubmitted():
            if attempt := state.attempts.get(fact.attempt):
                attempt.submitted = fact
        case ev.AttemptEnded():
            state.worked_since_move |= fact.outcome == "accepted"
            if attempt := state.attempts.get(fact.attempt):
                _end_attempt(state, attempt, fact, event.model)
        case ev.RetriesGranted():
            for attempt in state.attempts.values():
                attempt.forgiven |= attempt.started.task == fact.task
            state.cancelled.pop(Task.from_id(fact.task), None)
        case ev.TaskSteered():
            _steer(state, entry(fact))
        case ev.WorkKept():
            if attempt := state.attempts.get(fact.attempt):
                state.kept[attempt.task] = fact
        case ev.CodeSaved():
            state.code.add(event.op, fact, fact.replaces)
            state.saved.append(fact)
            state.origin = fact.origin or state.origin
        case ev.RemoteNamed():
            state.remotes.append(fact)
        case ev.BranchChosen():
            state.branch, state.base_branch = fact.branch, fact.base
        case ev.WorkdirChosen():
            state.workdir = fact.workdir
        case ev.Delivered():
            state.deliveries.append(entry(fact)._replace(round=fact.round))
        case ev.Rechecked():
            state.rechecks[fact.tree, fact.item_hash] = entry(fact)
        case ev.RunbookFollowed():
            state.runbook_tests.append(entry(fact))
        case ev.DeliveryPushed():
            state.pushes[fact.commit] = entry(fact)
        case ev.DeliveryRuled():
            state.delivery_rulings[fact.commit] = entry(fact)
        case ev.Surveyed():
            state.survey = fact if fact.files else None
        case ev.Invited():
            state.links[fact.id] = fact
        case ev.LinksRevoked():
            state.revoked_links.update(fact.links)
        case ev.Parked():
            state.parked = entry(fact)
        case ev.LossAccepted():
            state.lost.update(fact.events)
            if any(head.bundle in fact.events for head in state.saved):
                state.saved = []
        case ev.DirectiveSent():
            state.sent.add(fact.ticket)
        case ev.AttemptTaken():
            if attempt := state.attempts.get(fact.attempt):
                attempt.taken_by = fact.agent
        case ev.QuestionAsked():
            state.questions.setdefault((fact.attempt, fact.text), None)
        case ev.QuestionAnswered():
            state.questions[fact.attempt, fact.question] = fact.text
        case ev.ReviewPolicySet():
            state.review_policy = fact
        case ev.ReviewRequested():
            state.review_requests.append(entry(fact))
        case ev.Reviewed():
            state.reviews[fact.subject, fact.head, fact.asked or fact.reviewer] = fact
        case ev.Discovered():
            state.discovery = entry(fact)
        case ev.Provisioned():
            state.provisioned[fact.key] = fact
        case ev.LessonsRecalled():
            state.lessons = fact.lessons
        case ev.Archived():
            state.is_archived = not fact.undone
        case ev.Redacted() | ev.UnknownFact():
            pass
        case _:
            assert_never(fact)


def _enter_phase(state: State, entry: Entry[ev.PhaseEntered]) -> None:
    move = entry.fact
    if move.round:
        number_for_round(state, move)
        entry = entry._replace(round=move.round)
        state.baselines.clear()  # Each round answers only for the tests that passed when it began.
    state.visits.add(visit_id(move), entry, move.leaves)
    state.worked_since_move = False
    if move.round:
        state.cancelled.clear()
        state.kept.clear()
    if move.waived:
        state.waivers.append(entry)
    if state.requests:  # Settling a contest may leave a round's start off the history.
        state.round_starts = {visit.fact.round: visit for visit in state.history if visit.fact.round}


def _steer(state: State, entry: Entry[ev.TaskSteered]) -> None:
    task = Task.from_id(entry.fact.task)
    state.steerings.setdefault(task, []).append(entry)
    if entry.fact.cancels:
        state.cancelled[task] = entry
    else:
        state.cancelled.pop(task, None)


def _end_attempt(state: State, attempt: Attempt, ended: ev.AttemptEnded, recorders_model: str) -> None:
    if ended.outcome == "failed" and (attempt.submitted or ended.draft):
        state.kept.pop(attempt.task, None)
    if ended.outcome != "accepted":
        attempt.ended = attempt.ended or ended
        return
    # An acceptance stands over any other ending, because its results and its code are in the journal.
    attempt.ended = ended
    model = attempt.usage.model
    if not model and not attempt.is_delegated:
        model = recorders_model
    _credit(state, attempt.task, Author(attempt.agent, model))


def _credit(state: State, task: Task, author: Author) -> None:
    """Note who has done a task. A worker's question about it no longer needs an answer."""
    state.authors[task] = author
    state.cancelled.pop(task, None)
    state.kept.pop(task, None)
    for attempt_id, _ in state.questions:
        attempt = state.attempts.get(attempt_id)
        if attempt and attempt.task == task and attempt.outcome == "asked":
            attempt.was_overtaken = True
