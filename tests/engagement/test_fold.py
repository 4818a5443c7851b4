"""Writers who each see only some of the others' events, and readers who get them in any order."""

import random

import pytest

from fde_engine.engagement import facts as ev
from fde_engine.engagement.event import Event
from fde_engine.engagement.fold import fold
from fde_engine.hashing import blob_id
from fde_engine.phases import PHASES
from fde_engine.store.journal import codec


def append(seen, *facts, op=None):
    heads = sorted(seen.keys() - {parent for event in seen.values() for parent in event.parents})
    seq = 1 + max((seen[head].seq for head in heads), default=0)
    at = f"2026-01-01T00:00:{random.randrange(60):02}Z"  # Clocks disagree.
    event = Event(seq=seq, op=op or str(random.random()), parents=tuple(heads), at=at, actor="a", facts=facts)
    name, data = codec.encode(event)
    seen[name] = codec.decode(name, data)
    assert seen[name] == event
    return event


def revise(seen, text, origin="author"):
    tips = tuple(fold(seen).files["notes"].tips)
    return append(seen, ev.Revised(path="notes", blob=blob_id(text.encode()), replaces=tips, origin=origin))


def move(seen, phase):
    state = fold(seen)
    append(seen, ev.PhaseEntered(leaves=tuple(state.visits.tips), source=state.phase, phase=phase))


def summary(state):
    return state.entries, state.history, state.contested, state.verdicts, list(state.files["notes"].tips)


@pytest.mark.parametrize("seed", range(40))
def test_shuffled_repeated_and_delayed_events_end_in_one_state_with_nothing_lost(seed):
    random.seed(seed)
    start = {}
    append(start, ev.Started(title="T"))
    writers, said, revisions = [dict(start) for _ in range(8)], [], []
    for turn in range(80):
        seen = random.choice(writers)
        match random.choice(["hear", "hear", "decide", "repeat", "verdict", "revise", "move"]):
            case "hear":
                seen.update(random.choice(writers))
            case "decide":
                said.append(append(seen, ev.Decided(text=str(turn))))
            case "repeat" if said:
                earlier = random.choice(said)
                append(seen, *earlier.facts, op=earlier.op)
            case "verdict":
                append(seen, ev.VerdictGiven(assumption="A1", title="A", verdict=random.choice(["killed", "parked"])))
            case "revise":
                revisions.append(revise(seen, str(turn)).op)
            case "move":
                move(seen, random.choice(PHASES))
    everything = [pair for seen in writers for pair in seen.items()]
    state = fold(dict(everything))
    for _ in range(5):
        random.shuffle(everything)
        assert summary(fold(dict(everything))) == summary(state)
    assert sorted(entry.fact.text for entry in state.decisions) == sorted(event.facts[0].text for event in said)
    assert state.files["notes"].ancestry(*state.files["notes"].tips) == set(revisions)

    settled = dict(everything)
    move(settled, "plan")
    assert (fold(settled).phase, fold(settled).contested) == ("plan", False)


def test_a_view_imported_before_its_event_arrived_hides_no_other_edit():
    base = {}
    revise(base, "base")
    ada, bo = dict(base), dict(base)
    revise(ada, "ada's")
    revise(bo, "bo's")
    revise(bo, "ada's", origin="outside")
    revise(ada, "ada's second")
    tips = fold(ada | bo).files["notes"].tips.values()
    assert {tip.blob for tip in tips} == {blob_id(b"bo's"), blob_id(b"ada's second")}


def test_going_back_to_an_imported_text_is_a_revision_like_any_other():
    seen = {}
    revise(seen, "first", origin="outside")
    revise(seen, "second")
    revise(seen, "first")
    assert [tip.blob for tip in fold(seen).files["notes"].tips.values()] == [blob_id(b"first")]
