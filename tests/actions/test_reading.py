import json
import re

import pytest

from tests import acme
from tests.acme import BRIEF, PLAN, put, reach


def test_status_keeps_the_reference_tool_s_lines_and_keys(fde):
    fde("init", "acme", "--title", "Café:\n“Zoë”")
    lines = fde("status", "acme", LANG="C", PYTHONIOENCODING="ascii").out.splitlines()
    assert lines[0] == "acme — Café: “Zoë”"
    assert re.fullmatch(r"phase: intake \(updated \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\)", lines[1])
    assert (lines[2], lines[9], lines[10][:6]) == ("  [ ] intake/brief.md", "  [ ] retro.md", "next: ")
    out = fde("status", "acme", "--json").out
    assert out.isascii()
    assert list(json.loads(out))[:10] == [
        *("slug", "title", "phase", "updated_at", "phase_history", "artifacts", "next"),
        *("blockers", "contested", "complete"),
    ]


def test_status_and_next_warn_of_edits_that_are_not_pushed(fde):
    fde("init", "acme")
    assert fde.json("status", "acme")["warnings"] == []
    put(fde, "brief", BRIEF)
    for command in ("status", "next"):
        assert "intake/brief.md that are not pushed" in fde(command, "acme").out


def test_list_is_sorted_and_mends_its_index(fde, store):
    assert fde("list").out == ""
    fde("init", "zebra", "--title", "Z\tZ")
    reach(fde, "interview")
    expected = "acme\tinterview\tAcme Orders\nzebra\tintake\tZ Z\n"
    assert fde("list").out == expected
    (store / "fde/index/acme.json").unlink()
    (store / "fde/index/zebra.json").write_text("{")
    assert fde("list").out == expected
    assert list(fde.json("list")[0])[:3] == ["slug", "title", "phase"]


def test_the_log_says_who_did_what_in_their_words(fde, other):
    reach(fde, "plan")
    other("decide", "acme", "Use one file\nfor the pilot")
    log = fde("log", "acme").out
    assert re.search(r"^\S+Z  bo  decided: Use one file\n    for the pilot$", log, re.M)
    assert 'ada  recorded an answer to T1 (What "working" means): Answer 1.' in log
    assert "ada  recorded that Client approved the architecture (relayed)" in log


def test_the_brief_is_the_same_on_any_machine_and_enough_to_work_from(fde, other):
    reach(fde, "prototype")
    fde("decide", "acme", "One file is enough")
    fde("answer", "acme", "T8", "Ask the owner in May", "--park")
    fde.commit(spike="bad")
    fde("verify", "acme", code=1)
    brief = fde("resume", "acme").out
    assert brief == other("resume", "acme").out.replace(
        "A person must read and trust the plan's commands on this machine. Run: fde-engine trust acme",
        fde.json("status", "acme")["next"],
    )
    for part in (
        "# FDE engagement: Acme Orders (acme)",
        "- history: intake -> interview -> architecture -> plan -> prototype",
        "- G1: Orders are counted",
        "- C1: No budget",
        "- A1 (killed): Staff have phones",
        "One file is enough",
        "- plan (current): approved by Client",
        "## Failures\n- V1 (The real orders fit) failed, exit 1",
        "is parked: Ask the owner in May",
        "## Tail of prototype/verification.md",
    ):
        assert part in brief


@pytest.mark.parametrize("failing", [3, 120])
def test_the_brief_stays_under_8000_characters_and_drops_no_failure_or_blocker(fde, failing):
    goals = "".join(f"\n### C{n}: A long constraint {'x' * 200}\n" for n in range(2, 90))
    check = "\n### V{0}: Check {0}\n- Kind: assumption\n- Tests: A2\n- Run: `exit 1`\n"
    ids = range(3, 3 + failing)
    reach(fde, "prototype", brief=BRIEF + goals, plan=PLAN + "".join(map(check.format, ids)))
    fde("decide", "acme", "word " * 3000)
    fde.commit(spike="good")
    fde("verify", "acme", *(f"V{n}" for n in ids[:4]), code=1)
    brief = fde("resume", "acme").out
    assert len(brief) < 8000
    assert "left out for length" in brief
    assert "G1: Orders are counted" in brief
    blockers, failures = (brief.split(f"## {title}")[1].split("\n## ")[0] for title in ("Blockers", "Failures"))
    assert all(re.search(rf"\bV{n}\b", blockers) for n in ids)
    assert all(re.search(rf"\bV{n}\b", failures) for n in ids[:4])


def test_the_brief_keeps_every_hand_over_note_whole_and_still_gives_the_goals(fde):
    reach(fde, "plan")
    notes = [f"Note {n}: {'word ' * 600}end" for n in range(12)]
    fde("park", "acme", *(word for note in notes for word in ("--next", note)))
    brief = fde("resume", "acme").out
    assert all(note in brief for note in notes)
    assert "G1: Orders are counted" in brief


@pytest.mark.slow
def test_next_alone_is_enough_for_an_agent_to_finish(fde):
    fde("init", "acme", "--idea", "Count orders")
    kinds = []
    while (step := fde.json("next", "acme"))["kind"] != "complete":
        kinds.append(step["kind"])
        assert len(kinds) < 40
        command = step["command"].split()[1:]
        if step["kind"] == "document":
            assert fde.read(step["path"]) == step["text"]
            fde.write(step["path"], acme.TEXTS[step["id"]])
        elif step["kind"] == "interview":
            command = ["answer", "acme", "--file", fde.write("../answers.md", acme.ANSWERS)]
        elif step["kind"] in ("prototype", "milestone"):
            fde.commit(**{"spike" if step["kind"] == "prototype" else step["id"].lower(): "good"})
        fde(*command)
    assert kinds[-6:] == ["advance", "milestone", "milestone", "verify", "advance", "document"]


def test_the_brief_keeps_a_long_hand_over_the_design_and_what_was_asked(fde):
    reach(fde, "interview")
    for topic in ("T7", "T8"):
        fde("answer", "acme", topic, "On a whiteboard.", "--asked", "Where is it written?")
    assert "T7" not in [topic["id"] for topic in fde.json("next", "acme")["topics"]]
    reach(fde, "architecture")
    fde("run", "acme", "--platform", "fulcra")
    acme.put(fde, "architecture", acme.ARCHITECTURE.replace("Affects: N1, N2", "Affects: N1"))
    assert "still to mend: architecture.md:7: Primitive of N2 is none" in fde("sync", "acme", "push").err
    fde("reject", "acme", "architecture", "--by", "Client", "--reason", "Count refunds too.")
    reach(fde, "plan")
    fde("park", "acme", "--next", "Go on. " * 200 + "The end.")
    brief = fde("resume", "acme").out
    for words in (
        "Go on. The end.",
        "- N2 (none): Count the orders",
        "Client rejected the architecture: Count refunds",
    ):
        assert words in brief
    assert "- T7 (Where is it written?), T8 (Where is it written?): On a whiteboard.\n" in brief
