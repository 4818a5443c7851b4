import os
from datetime import timedelta

import pytest
from hypothesis import given, strategies

from fde_engine.coord import checkpoints, events, frontmatter, presence, reviews, stash, tickets, wire
from fde_engine.coord.team import Team
from fde_engine.errors import Damaged, FdeError, UsageError
from fde_engine.secret_patterns import Secret, check_file
from tests.coord.peer import block_on_user

HEAD = "a" * 40
PIECES = ["---", "\n", "\r", "\u2028", " ", "\t", "status: done", '"', "[", "]", "|", "#", "- ", "null", "é"]


@given(strategies.lists(strategies.sampled_from(PIECES)).map("".join))
def test_no_text_breaks_frontmatter(text):
    fields, body = frontmatter.parse(frontmatter.render({"a": text, "b": [text], "z": "end"}, "Body"))
    assert (list(fields), fields["z"], body) == (["a", "b", "z"], "end", "Body\n")
    if text.isprintable():
        assert (fields["a"], fields["b"]) == (text, [text])


def test_a_task_from_directive_to_response(lead, builder):
    slug = tickets.write(lead, "Build: M1", "two\nlines", "builder", "Do it.\n\n---\n", {"attempt": "7"})
    block_on_user(builder, slug, "Which region?")
    assert tickets.write(lead, "Build: M1", "two\nlines", "builder", "", {}) == slug
    assert [(ticket.assignee, ticket.blocked_on) for ticket in tickets.owed(lead, "build")] == [
        ("human", "user:Which region?")
    ]
    tickets.update(lead, slug, "active", "The nearest.", "builder")
    tickets.respond(builder, slug, "built", "All pass.")
    tickets.update(lead, slug, "active")
    ticket = tickets.read(lead, slug)
    assert (ticket.status, ticket.blocked_on, ticket.fields["tags"]) == ("done", "", ["kind:directive"])
    assert (ticket.fields["attempt"], ticket.fields["description"]) == ("7", "two\nlines")
    assert "Do it." in ticket.body and "blocked → active (evidence: The nearest.)" in ticket.body
    assert [response[:3] for response in tickets.responses(lead, slug)] == [("builder", "built", "All pass.")]
    assert [note.kind for note in events.receive(lead).notes] == ["response"]
    assert tickets.owed(lead) == []


def test_absent_archived_and_malformed_tasks_differ(lead):
    lead.store.write(lead.path("task/archive/2026-01/old.md"), b"---\ntype: Task\nstatus: done\n---\n")
    lead.store.write(lead.path("task/bad.md"), b"No frontmatter")
    assert (tickets.read(lead, "none"), tickets.read(lead, "old").status, tickets.owed(lead)) == (None, "done", [])
    for slug in ("bad", "../bad"):
        with pytest.raises(FdeError):
            tickets.read(lead, slug)


def test_reviews_go_by_head_and_the_newest_verdict(lead, builder):
    first = reviews.request(lead, "plan", "plan.md", HEAD, "builder", "Read it.")
    assert reviews.request(lead, "plan", "plan.md", HEAD, "builder", "Read it.") == first
    reviews.request(lead, "plan", "plan.md", HEAD, "other", "")
    assert frontmatter.parse(lead.store.read(lead.path("review/plan.md"))).fields["required"] == ["builder", "other"]
    reviews.give(builder, "plan", HEAD, False, "No")
    reviews.give(builder, "plan", HEAD, True, "Yes", "a-model")
    assert reviews.verdicts(lead, "plan", HEAD) == [("builder", True, "Yes", "a-model")]
    assert reviews.request(lead, "plan", "plan.md", "b" * 40, "builder", "") != first
    assert frontmatter.parse(lead.store.read(lead.path("review/plan.md"))).fields["round"] == "2"
    assert reviews.verdicts(lead, "plan", "b" * 40) == []


def test_a_newer_verdict_in_unknown_words_ends_an_approval(lead, builder):
    reviews.give(builder, "plan", HEAD, True, "Yes")
    fields = {"head": HEAD, "verdict": "only if it is mended", "ts": wire.iso(wire.now() + timedelta(seconds=1))}
    lead.store.write(lead.path(f"review/plan/verdicts/{HEAD}--builder.md"), frontmatter.render(fields, ""))
    assert reviews.verdicts(lead, "plan", HEAD) == []


def test_presence_ages(lead, builder):
    assert presence.read(lead, "builder") is None
    presence.beat(builder, "building", ["acme"])
    found = presence.read(lead, "builder")
    assert [found.state(wire.now() + timedelta(hours=hours)) for hours in (0, 2, 25)] == ["live", "idle", "stale"]


def test_the_newest_sound_checkpoint_wins(lead, builder):
    checkpoints.save(lead, "acme", "First", [], [], [], [])
    saved = checkpoints.save(builder, "acme", "Second", ["d"], ["n"], ["q"], ["a"])
    lead.store.write(lead.path("member/other/continuity/acme/latest.json"), b"{")
    assert checkpoints.newest(lead, "acme", checkpoints.members(lead)) == saved


def test_a_failed_moment_does_not_fail_the_checkpoint(remote, standin):
    team, channel = Team(remote, "demo", "lead"), standin.records.define("Timeline")
    config = {"schema": "coord.checkpoints-channel.v1", "data_type": f"MomentAnnotation/{channel}"}
    standin.put(team.path("_coord/bus-v3/checkpoints.json"), wire.encode(config))
    checkpoints.save(team, "acme", "First", [], [], [], [])
    standin.faults.always(403, path="ingest")
    checkpoints.save(team, "acme", "Second", [], [], [], [])
    assert (len(standin.records.rows(channel)), checkpoints.newest(team, "acme", ["lead"]).objective) == (1, "Second")


def test_a_stash_is_restored_whole_or_not_at_all(lead, tmp_path):
    files = [tmp_path / "a.sh", tmp_path / "b.txt"]
    for file, mode in zip(files, (0o755, 0o644), strict=True):
        file.write_text(file.name)
        file.chmod(mode)
        stash.push(lead, [file], check_file)
    assert stash.pull(lead, [], tmp_path / "out") == [entry["name"] for entry in stash.entries(lead)]
    assert [os.access(tmp_path / "out" / file.name, os.X_OK) for file in files] == [True, False]
    lead.store.write(lead.path("_coord/agents/lead/stash/b.txt"), b"changed")
    with pytest.raises(Damaged):
        stash.pull(lead, [], tmp_path / "again")
    assert not (tmp_path / "again").exists()


@pytest.mark.parametrize(
    ("name", "data", "error"),
    [(".env", b"", Secret), ("a", b"\xff", UsageError), ("a", b"\r\n", UsageError), ("manifest.json", b"", UsageError)],
)
def test_one_refused_file_refuses_the_batch(lead, tmp_path, name, data, error):
    (tmp_path / "good").write_text("fine")
    (tmp_path / name).write_bytes(data)
    with pytest.raises(error):
        stash.push(lead, [tmp_path / "good", tmp_path / name], check_file)
    assert not lead.store.listing(lead.path("_coord/agents/lead/stash")).files
