"""The meaning of each fact. The state depends on the set of events, never on how they arrived."""

from collections.abc import Mapping
from typing import assert_never

from fde_engine.engagement import events as ev
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.hashing import digest
from fde_engine.engagement.lineage import Lineage
from fde_engine.engagement.state import FIRST_VISIT, Attempt, Author, Entry, State

_WORK = (ev.Revised, ev.Answered, ev.VerdictGiven, ev.Approved)


def fold(events: Mapping[str, ev.Event]) -> State:
    """Apply events by sequence, then by name, so that each comes after all that its writer had seen."""
    state = State()
    applied = set()
    for _, event in sorted(events.items(), key=lambda named: (named[1].seq, named[0])):
        if event.op not in applied:
            applied.add(event.op)
            state.updated_at = max(state.updated_at, getattr(event.facts[0], "updated_at", "") or event.at)
            for fact in event.facts:
                _apply(state, event, fact)
    for lineage in state.files.values():
        _drop_echoes(lineage)
    return state


def _drop_echoes(lineage: Lineage[ev.Revised]) -> None:
    """A reader who meets a view before its event imports it as an outside edit. That is the same version."""
    for key in [key for key, revision in lineage.versions.items() if revision.origin == "outside"]:
        twins = (k for k, other in lineage.versions.items() if k != key and other.blob == lineage.versions[key].blob)
        if original := next((twin for twin in twins if key not in lineage.ancestry(twin)), None):
            lineage.alias(key, original)


def visit_id(move: ev.PhaseEntered) -> str:
    """Named by where it comes from and leads, so that identical concurrent moves are one visit."""
    return digest(sorted(move.leaves), move.phase, move.stopped)[:12]


def _apply(state: State, event: ev.Event, fact: ev.Fact) -> None:
    at, actor = event.at, event.actor
    state.entries.append(Entry(fact, at, actor))
    state.worked_since_move |= isinstance(fact, _WORK)
    match fact:
        case ev.Started():
            state.title = state.title or fact.title
            first = ev.PhaseEntered(leaves=(), source="intake", phase="intake")
            state.visits.add(FIRST_VISIT, Entry(first, fact.at or at, actor), ())
        case ev.SourceAdded():
            state.sources[fact.original] = fact
        case ev.Revised():
            state.files[fact.path].add(event.op, fact, fact.replaces)
            if fact.origin == "author":
                state.authors[fact.path] = Author(actor, event.model)
        case ev.Answered():
            state.answers.append(Entry(fact, at, actor))
        case ev.VerdictGiven():
            state.verdicts[fact.assumption] = Entry(fact, at, actor)
        case ev.Decided():
            state.decisions.append(Entry(fact, at, actor))
        case ev.Approved() | ev.Rejected():
            state.rulings[fact.gate] = Entry(fact, at, actor)
        case ev.PhaseEntered():
            state.visits.add(visit_id(fact), Entry(fact, fact.at or at, actor), fact.leaves)
            state.worked_since_move = False
            if fact.waived:
                state.waivers.append(Entry(fact, at, actor))
        case ev.ResultRecorded():
            state.results[fact.item].append(Entry(fact, at, actor))
            state.worked_since_move |= not fact.rerun
            if fact.passed and not fact.rerun:
                state.authors[fact.item] = Author(actor, event.model)
        case ev.AttemptStarted():
            state.attempts[fact.attempt] = Attempt(Entry(fact, at, actor), state.phase, len(state.answers))
        case ev.AttemptSubmitted():
            if attempt := state.attempts.get(fact.attempt):
                attempt.submitted = fact
        case ev.AttemptEnded():
            state.worked_since_move |= fact.outcome == "accepted"
            if attempt := state.attempts.get(fact.attempt):
                # Of two endings, an acceptance stands: its results and its code are in the journal.
                if not attempt.ended or fact.outcome == "accepted":
                    attempt.ended = fact
                if fact.outcome == "accepted":
                    task = attempt.started.task
                    author = Author(
                        attempt.agent, attempt.usage.model or ("" if attempt.started.ticket else event.model)
                    )
                    state.authors[AUTHORED[task].path if task in AUTHORED else task] = author
        case ev.RetriesGranted():
            for attempt in state.attempts.values():
                attempt.forgiven |= attempt.started.task == fact.task
        case ev.CodeSaved():
            state.code.add(event.op, fact, fact.replaces)
            state.saved.append(fact)
        case ev.RemoteNamed():
            state.remotes.append(fact)
        case ev.Parked():
            state.parked = Entry(fact, at, actor)
        case ev.LossAccepted():
            state.lost.update(fact.events)
            if any(head.bundle in fact.events for head in state.saved):
                state.saved = []
        case ev.DirectiveSent():
            state.sent.add(fact.ticket)
        case ev.QuestionAsked():
            state.questions.setdefault((fact.attempt, fact.text), None)
        case ev.QuestionAnswered():
            state.questions[fact.attempt, fact.question] = fact.text
        case ev.ReviewPolicySet():
            state.review_policy = fact
        case ev.ReviewRequested():
            state.review_requests.append(Entry(fact, at, actor))
        case ev.Reviewed():
            state.reviews[fact.subject, fact.head, fact.reviewer] = fact
        case ev.Discovered():
            state.discovery = Entry(fact, at, actor)
        case ev.Provisioned():
            state.provisioned[fact.key] = fact
        case ev.LessonsRecalled():
            state.lessons = fact.lessons
        case _:
            assert_never(fact)
