"""What an engine does with events that are not of its own format, and what it stamps on those that it writes."""

import json

import pytest

from fde_engine.engagement import facts
from fde_engine.engagement.event import FORMAT, Event
from fde_engine.errors import FdeError
from fde_engine.hashing import blob_id
from fde_engine.store.folder import FolderStore
from fde_engine.store.journal import codec
from fde_engine.store.journal.journal import Journal

DECIDED = {"kind": "decided", "text": "Poll at log-in"}
FROM_LATER = {"kind": "invited", "name": "Bo", "photo": blob_id(b"a photo")}
MOVE = {"leaves": ("start",), "source": "intake", "phase": "interview"}


def stored(*held, **envelope):
    event = {"seq": 2, "op": "later", "parents": [], "at": "2030-01-01T00:00:00Z", "actor": "cy", "facts": held}
    data = json.dumps(event | envelope).encode()
    return f"000002-{blob_id(data)[:16]}", data


def plant(store, *held, **envelope):
    name, data = stored(*held, **envelope)
    (store / f"fde/journals/acme/events/{name}.json").write_bytes(data)


@pytest.mark.parametrize(
    ("held", "envelope", "kinds"),
    [
        ([FROM_LATER, DECIDED], {"format": 2}, [facts.UnknownFact, facts.Decided]),
        ([DECIDED | {"speaker": "Bo"}], {"format": 2, "signature": "x"}, [facts.Decided]),
        ([{"kind": "approved", "gate": "delivery", "by": "Bo", "how": "link"}], {"format": 2}, [facts.UnknownFact]),
        ([DECIDED], {"format": 2, "requires": ["platforms"]}, [facts.Decided]),
    ],
)
def test_facts_are_read_one_by_one(held, envelope, kinds):
    assert [type(fact) for fact in codec.decode(*stored(*held, **envelope)).facts] == kinds


@pytest.mark.parametrize(
    ("held", "envelope", "fault"),
    [
        ([FROM_LATER], {"format": 2, "requires": ["invitations"]}, "newer"),
        ([DECIDED], {"format": FORMAT + 1}, "newer"),
        ([DECIDED], {"format": FORMAT + 1, "parents": "in a new form"}, "newer"),
        ([FROM_LATER], {"format": 1}, "corrupt"),
        ([{"kind": "decided"}], {"format": 1}, "corrupt"),
        ([DECIDED], {"format": 2, "parents": ["../elsewhere"]}, "corrupt"),
        ([], {"format": 2}, "corrupt"),
    ],
)
def test_an_event_that_cannot_be_applied_is_newer_or_corrupt(held, envelope, fault):
    assert codec.decode(*stored(*held, **envelope)).kind == fault


@pytest.mark.parametrize(
    ("fact", "format", "requires"),
    [
        (facts.Decided(text="x"), 1, ()),
        (facts.Started(title="Acme"), 1, ()),
        (facts.PhaseEntered(**MOVE), 1, ()),
        (facts.Retitled(title="Acme"), 2, ()),
        (facts.Started(title="Acme", platform="none"), 2, ("platforms",)),
        (facts.PlatformChosen(platform="fulcra"), 2, ("platforms",)),
        (facts.PhaseEntered(**MOVE, waived={"no-goal/brief//": "No goal."}), 2, ("waiver-keys",)),
    ],
)
def test_an_event_is_stamped_with_the_earliest_format_that_holds_it(fact, format, requires):
    event = Event.holding([fact], seq=1, op="op", parents=(), at="", actor="ada")
    assert (event.format, event.requires, event.is_understood) == (format, requires, True)
    if format == 1:
        assert json.loads(codec.encode(event)[1]).keys() == {
            "format",
            "seq",
            "op",
            "parents",
            "at",
            "actor",
            "model",
            "facts",
        }


def test_a_fact_of_format_1_has_the_fields_that_its_import_ids_were_hashed_from():
    assert facts.Started(title="A").model_dump() == {"kind": "started", "title": "A", "at": "", "updated_at": ""}
    assert list(facts.Revised(path="p", blob=None).model_dump()) == [
        "kind",
        "path",
        "blob",
        "replaces",
        "origin",
        "conflict",
    ]
    assert len(facts.PhaseEntered(**MOVE).model_dump()) == 14


@pytest.mark.parametrize("slip", [{"gate": "nonsense"}, {"by": 3}, {"covers": []}])
def test_an_invalid_event_is_never_written(store, slip):
    approved = facts.Approved(gate="plan", by="Bo", how="relayed", covers={})
    with pytest.raises(FdeError) as refused:
        Journal(FolderStore(store), "acme").append("ada", [approved.model_copy(update=slip)])
    assert refused.value.code == "invalid-event" and not store.exists()


def test_a_fact_from_a_later_release_is_carried_with_its_content(fde, store, tmp_path):
    fde("init", "acme")
    plant(store, FROM_LATER, DECIDED, format=2, blobs=[FROM_LATER["photo"]])
    FolderStore(store).write(f"fde/journals/acme/blobs/{FROM_LATER['photo']}", b"a photo")
    fde("decide", "acme", "Work goes on.")
    fde("copy", "acme", "--to", tmp_path / "copy")
    logged = [entry["fact"] for entry in fde.json("log", "acme", "--store", tmp_path / "copy")]
    assert FROM_LATER in logged and DECIDED in logged
    assert (tmp_path / f"copy/fde/journals/acme/blobs/{FROM_LATER['photo']}").read_bytes() == b"a photo"


@pytest.mark.parametrize(
    ("fact", "requires"),
    [(FROM_LATER, ["invitations"]), ({"kind": "platform-chosen", "platform": "later"}, ["platforms"])],
)
def test_a_fact_that_must_be_understood_stops_the_engine_and_is_no_loss(fde, store, fact, requires):
    fde("init", "acme")
    plant(store, fact, format=2, requires=requires)
    (blocker, *_) = fde.json("status", "acme")["blockers"]
    assert blocker["code"] == "incomplete" and "Upgrade" in blocker["fix"]
    assert "Upgrade" in fde.error("decide", "acme", "x")["hint"]
    said = fde("doctor", "acme", "--accept-loss", code=1).out
    assert "Upgrade" in said and "accept-loss" not in said and "Went on" not in said
