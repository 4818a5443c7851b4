import json
import os

from fde_engine.coord import checkpoints, events, presence, reviews, stash, tickets
from fde_engine.coord.team import Team
from fde_engine.secret_patterns import check_file
from tests.coord.peer import coord, needs_peer

HEAD = "ab" * 32


@needs_peer
def test_the_real_engine_takes_part_unchanged(remote, env, tmp_path):
    def builder(*arguments):
        done = coord(env, "builder", *arguments)
        assert done.returncode == 0, f"{arguments}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    lead, twin = Team(remote, "demo", "lead"), Team(remote, "demo", "builder")
    slug = tickets.write(lead, "Build: M1", 'Say "hi"\n---\nnow', "builder", "Do it.", {"attempt": "7"})
    dropped = tickets.write(lead, "Build M2", "", "builder", "", {})
    for each in (slug, dropped):
        events.send(lead, "directive", "builder", each)
    tickets.abandon(lead, dropped, "not needed")
    assert slug in builder("queue", "demo")
    owed = builder("owed", "demo")
    assert slug in owed and dropped not in owed

    builder("task", "update", "demo", slug, "--status", "active")
    builder("task", "block", "demo", slug, "--on-user", "Which region?")
    assert tickets.read(lead, slug).blocked_on == "user:Which region?"
    tickets.update(lead, slug, "active", "The nearest.", "builder")
    builder("respond", "demo", slug, "-o", "built", "-e", "12 tests pass")
    assert [response[:3] for response in tickets.responses(lead, slug)] == [("builder", "built", "12 tests pass")]
    assert (tickets.read(lead, slug).status, tickets.read(lead, slug).fields["attempt"]) == ("done", "7")
    assert ("response", "lead", slug, "builder") in [note[:4] for note in events.receive(lead).notes]

    directive = reviews.request(lead, "plan", "plan.md", HEAD, "builder", "Read it.")
    builder("review", "verdict", "demo", "plan", "--head", HEAD, "--verdict", "approve", "--note", "Fine")
    assert reviews.verdicts(lead, "plan", HEAD) == [("builder", True, "Fine", "")]
    assert "APPROVED" in builder("review", "status", "demo", "plan")
    reviews.request(lead, "plan", "plan.md", "cd" * 20, "builder", "Again.")
    assert "PENDING" in builder("review", "status", "demo", "plan")
    reviews.give(twin, "plan", "cd" * 20, False, "No rollback", "a-model")
    assert "CHANGES" in builder("review", "status", "demo", "plan")
    tickets.respond(twin, directive, "reviewed", "")

    checkpoints.save(lead, "acme", "Ship it", ["CSV only"], ["Write docs"], [], [])
    assert json.loads(builder("continuity", "resume", "demo", "lead", "acme", "--json"))["objective"] == "Ship it"
    builder("continuity", "snapshot", "demo", "builder", "acme", "--objective", "Carry on", "--next", "Test")
    theirs = checkpoints.newest(lead, "acme", checkpoints.members(lead))
    assert (theirs.agent, theirs.objective, theirs.next_actions) == ("builder", "Carry on", ["Test"])

    script = tmp_path / "run.sh"
    script.write_bytes("#!/bin/sh\necho é".encode())
    script.chmod(0o755)
    stash.push(twin, [script], check_file)
    builder("stash", "pull", "demo", "--dest", tmp_path / "pulled")
    assert (tmp_path / "pulled/run.sh").read_bytes() == script.read_bytes()
    assert os.access(tmp_path / "pulled/run.sh", os.X_OK)

    presence.beat(lead, "leading")
    assert presence.read(lead, "builder")
    builder("reconcile", "demo")
