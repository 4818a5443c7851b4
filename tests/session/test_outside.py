"""Engagements and edits that come from the reference tool, or from anyone who writes to the store directly."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.acme import ARCHITECTURE, codes, put, reach
from tests.machine import COMMAND

TITLE = 'Café: the "regulars" #1 — 常連'
HISTORY = ["intake", "interview", "architecture", "plan", "prototype", "plan", "prototype"]


def state_file(phases=HISTORY):
    history = "".join(f"  - {phase} 2026-01-0{n}T10:00:00Z\n" for n, phase in enumerate(phases, 1))
    return (
        f"---\nschema: fulcra.fde.engagement.v1\nslug: acme\ntitle: {TITLE}\nphase: {phases[-1]}\n"
        f"created_at: 2026-01-01T10:00:00Z\nupdated_at: 2026-01-07T10:00:00Z\nphase_history:\n{history}---\n"
        f"\n# Engagement: {TITLE}\n"
    )


def place(store, path, content, slug="acme"):
    file = store / "fde/engagements" / slug / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


@pytest.mark.parametrize(
    "saved",
    [
        state_file().encode(),
        state_file().replace("\n", "\r\n").encode("utf-8-sig"),
        state_file().encode("utf-16"),
        state_file().replace("phase: prototype", 'Phase: "Prototype"  ').encode(),
        state_file().replace("  - ", "- ").encode(),
    ],
    ids=["clean", "windows", "utf-16", "typed", "flush"],
)
def test_an_engagement_of_the_reference_tool_opens_in_place_with_its_history(fde, store, saved):
    file = place(store, "engagement.md", saved)
    assert fde("list").out == f"acme\tprototype\t{TITLE}\n"
    status = fde.json("status", "acme")
    assert (status["title"], status["phase"]) == (TITLE, "prototype")
    assert status["updated_at"] == "2026-01-07T10:00:00Z"
    assert status["phase_history"] == [f"{phase} 2026-01-0{n}T10:00:00Z" for n, phase in enumerate(HISTORY, 1)]
    assert file.read_bytes() == saved
    assert fde.error("init", "acme")["code"] == "exists"


def test_its_documents_stay_whole_and_count_as_no_evidence(fde, store):
    free = {
        "plan.md": "# Plan\n\n- V1 It works. PASS\n",
        "architecture.md": "A table of needs.\n",
        "interview/findings.md": "# Findings\n\n- A1 killed.\n",
        "prototype/verification.md": "Data mode: Fulcra live read\n\n- V1 PASS\n",
        "intake/deep/notes.md": "Notes\r\n",
        "engagement.md": state_file() + "\nCall them on Mondays.\n",
    }
    files = {path: place(store, path, text) for path, text in free.items()}
    fde("decide", "acme", "Carry on")
    fde("sync", "acme", "pull")
    free["engagement.md"] = "Call them on Mondays.\n"
    for path, text in free.items():
        assert text.encode() in files[path].read_bytes()
        assert files[path].read_bytes() == (fde.folder / "fde/acme" / path).read_bytes()
    assert files["prototype/verification.md"].read_text().startswith("Data mode: sample\n")
    blockers = fde.error("phase", "acme", "build", "--waive", "It says PASS")["blockers"]
    assert [blocker["code"] for blocker in blockers] == ["unapproved"] * 3
    assert "no gate checked" in fde("resume", "acme").out


def test_junk_and_a_broken_engagement_do_not_break_list(fde, store):
    place(store, "engagement.md", state_file())
    place(store, "engagement.md", state_file().replace("phase: prototype", "phase: launch"), "broken")
    place(store, "engagement.md", b"\x89PNG\0\xff", "binary")
    place(store, "notes.md", "No state file", "junk")
    place(store, "engagement.md/inside", "A folder", "odd")
    place(store, "build", "A file")
    place(store, "engagement.md", state_file(), "Copy of acme")
    done = fde("list")
    assert done.out == f"acme\tprototype\t{TITLE}\n"
    assert all(f"engagement.md for '{slug}' exists but does not parse" in done.err for slug in ("broken", "binary"))
    assert fde.error("status", "broken")["code"] == "corrupt"
    assert fde.error("init", "broken")["code"] == "exists"


def test_an_outside_edit_is_imported_before_anything_overwrites_it(fde, other, store):
    reach(fde, "plan")
    place(store, "architecture.md", ARCHITECTURE.replace("Take an order", "Take a call"))
    put(fde, "architecture", ARCHITECTURE + "\nFrom the mirror.\n")
    fde("sync", "acme", "push")
    text = (store / "fde/engagements/acme/architecture.md").read_text()
    assert all(part in text for part in ("Take a call", "From the mirror."))
    assert "approval-stale" in codes(other)
    assert other("log", "acme").out.count("imported an outside edit of architecture.md") == 1


def test_an_older_text_is_a_stale_view_and_is_mended(fde, store):
    reach(fde, "architecture")
    for text in (ARCHITECTURE, ARCHITECTURE + "\nNewer.\n"):
        put(fde, "architecture", text)
        fde("sync", "acme", "push")
    view = place(store, "architecture.md", ARCHITECTURE)
    fde("decide", "acme", "Anything")
    assert view.read_text().endswith("Newer.\n")


@pytest.mark.parametrize(
    ("phases", "phase"), [(HISTORY[:4], "plan"), (["intake", "retro", "build", "retro"], "architecture")]
)
def test_an_outside_move_is_imported_as_ungated_only_where_it_extends_the_history(fde, store, phases, phase):
    reach(fde, "architecture")
    place(store, "engagement.md", state_file(phases))
    assert fde.json("status", "acme")["phase"] == fde.json("list")[0]["phase"] == phase
    assert ("made outside, ungated" in fde("log", "acme").out) is (phase == "plan")
    assert "unapproved" in codes(fde)


@pytest.mark.skipif("REFERENCE_FDE" not in os.environ, reason="REFERENCE_FDE does not name the reference fde-engine")
def test_the_reference_tool_and_ours_take_turns_on_one_engagement(fde, account):
    def reference(*arguments):
        env = fde.env | {"FULCRA_CLI_COMMAND": str(Path(COMMAND).with_name("fulcra-api"))}
        command = [*shlex.split(os.environ["REFERENCE_FDE"]), *arguments]
        return subprocess.check_output(command, cwd=fde.root, env=env, text=True)

    reference("init", "acme", "--title", TITLE)
    reach(fde, "architecture")
    # YAML needs quotes around this title, and the reference tool shows them.
    assert reference("list") == f"acme\tarchitecture\t'{TITLE}'\n"
    assert "intake -> interview -> architecture" in reference("resume", "acme")
    reference("sync", "acme", "pull")
    (fde.root / "fde/acme/architecture.md").write_text(ARCHITECTURE)
    reference("sync", "acme", "push")
    reference("phase", "acme", "plan")
    status = fde.json("status", "acme")
    assert (status["phase"], status["title"]) == ("plan", TITLE)
    assert codes(fde) == ["unapproved", "unwritten", "unapproved"]


@pytest.mark.parametrize("path", ["interview/findings.md", "intake/originals/idea.txt"])
def test_an_outside_edit_of_what_only_the_engine_writes_is_set_aside(fde, store, path):
    reach(fde, "architecture")
    file = store / "fde/engagements/acme" / path
    true = file.read_text()
    file.write_text(true.replace("Answer 1", "Edited").replace("orders", "Edited"))
    assert "only the engine writes" in fde("doctor").err
    assert file.read_text() == true
    assert ["Edited" in copy.read_text() for copy in (store / "fde/set-aside").rglob("*.*.*")] == [True]


def test_a_secret_put_beside_the_documents_stays_out_of_the_journal(fde, store):
    fde("init", "acme")
    file = place(store, "prod.env", "KEY=1")
    assert "prod.env" not in fde.json("sync", "acme", "pull")["pulled"]
    assert file.exists()
