"""Engagements that release af17c77 stored must mean what they meant then. A failure here is mended in the product.

released/__main__.py tells how each came to stand where it does. A waiver of a blocker that has no item is stored under
the blocker's English message, so rewording a message can end a waiver. That shows here as a blocker that is new.
"""

import json
from zipfile import ZipFile

import pytest

from tests.compatibility.released import HERE, unpack
from tests.compatibility.released.worker import hire
from tests.machine import Machine

STATUSES = json.loads((HERE / "statuses.json").read_text("utf-8"))
CLIENT = ("--by", "The client")
# The gates that were shut at the release, and that no work can open.
NEEDS_A_WAIVER = {"fulcra-unwaived": ["sample-data"], "waived-no-items": ["no-milestones"]}
# What other agents did, or had been given, before the upgrade.
COLLECTED = {
    "code-handed-back": [("M1", "accepted")],
    "document-handed-back": [("architecture", "accepted")],
    "reviewed": [("plan", "approved")],
    "still-out": [("M1", "accepted")],
}


def meaning(status):
    """A status, less the sentences that the engine words afresh. Those of a waiver are stored, so they stay."""
    kept = ("title", "phase", "phase_history", "complete", "outcome", "contested", "incomplete", "data_mode")
    kept += ("artifacts", "checks", "milestones", "waivers", "questions", "cost")
    return {key: status[key] for key in kept} | {
        "approvals": {found["gate"]: [found["status"], found["changed"]] for found in status["approvals"]},
        "blockers": sorted(
            " ".join(str(blocker[key]) for key in ("code", "item", "path", "line", "waiver"))
            for blocker in status["blockers"]
        ),
    }


def without_new_keys(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_keys(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_keys, now, then))
    return now


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    """For tests that only read."""
    return unpack("store", tmp_path_factory.mktemp("released"))


@pytest.mark.parametrize("slug", STATUSES)
def test_it_opens_as_the_release_left_it(tmp_path, shared_store, slug):
    now, then = meaning(Machine(tmp_path, shared_store).json("status", slug)), meaning(STATUSES[slug])
    assert now["approvals"] == then["approvals"]
    assert without_new_keys(now, then) == then


def colleague(root, slug, agent):
    """Another agent's machine, as a function that has it do what it was given."""
    machine = Machine(root, root / "store", agent)
    machine("trust", slug, "--yes")
    return lambda: machine("work", "--once", "--worker", hire(machine), FDE_MODEL="beta")


def take(fde, slug, step):
    """Do what `run` left for a person."""
    match step["kind"]:
        case "interview":
            topics = [topic["id"] for topic in fde.json("next", slug)["topics"]]
            answers = "".join(f"### {id}\nAn answer.\n\n" for id in topics) + "- Validates: A1\n"
            fde("answer", slug, "--file", fde.write("../answers.md", answers))
        case "approve":
            fde("approve", slug, step["id"], *CLIENT)
        case "attest":
            fde("attest", slug, step["id"], *CLIENT)
        case "trust":
            fde("trust", slug, "--yes")
        case "milestone" if slug == "waived-items":  # Its milestones wait for each other, so no worker is given one.
            fde.commit(m1="good", m2="good")
            fde("verify", slug)
        case "waive":
            status = fde.json("status", slug)
            assert [blocker["code"] for blocker in status["blockers"]] == NEEDS_A_WAIVER.get(slug)
            onward = {"prototype": "build", "build": "retro"}[status["phase"]]
            fde("phase", slug, onward, "--waive", "The client agrees.", *CLIENT)
        case _:
            pytest.fail(f"It cannot go on: {step}")


def finish(fde, slug, review=None):
    for _ in range(12):
        result = fde.json("run", slug, "--worker", hire(fde))
        if result["state"] == "complete":
            break
        if review and result["next"]["kind"] == "collect":
            review()
        else:
            take(fde, slug, result["next"])


@pytest.mark.parametrize("slug", STATUSES)
@pytest.mark.slow
def test_it_can_be_finished(fde, tmp_path, slug):
    unpack("store", tmp_path)
    then = STATUSES[slug]
    fde.env["FDE_MODEL"] = "alpha"
    fde("resume", slug, "--checkout", ".")
    if slug in COLLECTED and then["phase"] == "build":
        fde("trust", slug, "--yes")
    if slug == "still-out":
        colleague(tmp_path, slug, "cy")()
    if slug in COLLECTED:
        assert [(news["task"], news["what"]) for news in fde.json("collect", slug)["collected"]] == COLLECTED[slug]
    review = colleague(tmp_path, slug, "di") if slug == "reviewed" else None

    finish(fde, slug, review)

    now = fde.json("status", slug)
    assert (now["phase"], now["complete"], now["outcome"]) == ("retro", True, then["outcome"] or "finished")
    assert now["phase_history"][: len(then["phase_history"])] == then["phase_history"]
    assert len(now["waivers"]) == len(then["waivers"]) + (slug in NEEDS_A_WAIVER)
    if then["phase"] != "retro":
        assert {milestone["status"] for milestone in now["milestones"]} <= {"passed"}


def deliver(fde, slug, folder):
    """Deliver into that folder, have the client accept it, and give the names of the delivered files."""
    fde("deliver", slug)
    fde("approve", slug, "delivery", *CLIENT)
    with ZipFile(fde.folder / folder / f"{slug}.zip") as archive:
        return {name.removeprefix(f"{slug}/") for name in archive.namelist()}


@pytest.mark.parametrize("slug", ["at-build", "complete", "fulcra-sample", "waived-grammar"])
@pytest.mark.slow
def test_it_can_be_finished_delivered_and_changed(fde, tmp_path, slug):
    unpack("store", tmp_path)
    fde("resume", slug, "--checkout", ".")
    finish(fde, slug)
    first = deliver(fde, slug, f"{slug}-delivery")
    assert {"m1", "m2"} <= first

    fde("change", slug, "Count the refunds.", "--accept", "grep -q good m3", *CLIENT)
    assert not fde.json("status", slug)["complete"]
    finish(fde, slug)
    assert deliver(fde, slug, f"{slug}-delivery-2") - first == {"m3"}
    assert "Count the refunds" in fde.read(f"{slug}-delivery-2/CHANGES.md")
    now, then = fde.json("status", slug), STATUSES[slug]
    assert now["complete"] and len(now["waivers"]) == len(then["waivers"])
    assert [milestone["status"] for milestone in now["milestones"]] == ["passed"] * 3
