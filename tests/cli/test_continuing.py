"""`--continue`, and the help's first screen."""

import pytest

from fde_engine.cli.app import COMMANDS, NAMES
from tests import acme
from tests.benchmarks.ceremony import follow_the_skill
from tests.machine import COMMAND


def test_it_moves_through_an_open_gate_and_gives_the_step_that_next_gives(fde):
    acme.reach(fde, "architecture")
    acme.put(fde, "architecture", acme.ARCHITECTURE)
    done = fde.json("approve", "acme", "architecture", "--by", "Client", "--continue")
    asked = fde.json("next", "acme")
    assert (done["by"], asked["phase"], asked["command"]) == ("Client", "plan", "fde-engine sync acme push")
    assert done["next"]["command"] == "fde-engine sync acme push --continue"
    assert done["next"]["instructions"].replace(" --continue", "") == asked["instructions"]


def test_it_stops_at_a_shut_gate_and_without_it_nothing_moves(fde):
    acme.reach(fde, "architecture")
    acme.put(fde, "architecture", acme.ARCHITECTURE)
    step = fde.json("sync", "acme", "push", "--continue")["next"]
    assert (step["phase"], step["kind"]) == ("architecture", "approve")
    assert "next" not in fde.json("approve", "acme", "architecture", "--by", "Client")
    assert fde.json("status", "acme")["phase"] == "architecture"


def test_it_does_nothing_after_a_failure(fde):
    acme.reach(fde, "prototype")
    fde.commit(spike="bad")
    assert "next" not in fde.json("verify", "acme", "--continue", code=1)


@pytest.mark.slow
def test_it_does_not_leave_the_build_with_an_earlier_milestone_broken(fde):
    acme.reach(fde, "build")
    fde.commit(m1="good")
    fde("verify", "acme", "M1")
    fde.commit(m1="bad", m2="good")
    step = fde.json("verify", "acme", "M2", "--continue")["next"]
    assert (step["phase"], step["kind"], step["id"]) == ("build", "milestone", "M1")


def test_the_command_s_own_work_stands_if_the_engine_cannot_go_on(fde):
    fde("init", "acme")
    fde.write("fde/acme/notes.md", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEA7" * 4)
    (fde.folder / "elsewhere").mkdir()
    fde("sync", "acme", "pull", "--dir", "elsewhere")
    fde.write("elsewhere/plain.md", "Nothing secret.")
    done = fde.json("sync", "acme", "push", "--dir", "elsewhere", "--continue", code=1)
    assert done["pushed"] == ["plain.md"] and "secret" in done["error"]["code"]
    assert (fde.store / "fde/engagements/acme/plain.md").exists()


@pytest.mark.slow
def test_an_agent_that_follows_the_skill_delivers_and_never_has_to_ask_or_move(fde):
    agent = follow_the_skill(fde, COMMAND, "none")
    assert not {"next", "phase"} & {command.split()[1] for command, _ in agent.transcript}
    status = fde.json("status", "acme")
    assert status["complete"] and not status["waivers"]


def test_the_first_screen_of_the_help_holds_the_everyday_commands(fde):
    lines = fde("--help", COLUMNS=80).out.splitlines()
    listed = [line.split()[0] for line in lines if line[2:13].strip() in NAMES and line[2] != " "]
    assert listed == NAMES and max(map(len, lines)) <= 80
    everyday, second, *_ = COMMANDS
    assert lines.index(f"{everyday}:") < lines.index(f"{second}:") <= 24 < lines.index("Options:")
