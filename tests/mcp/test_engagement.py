"""An agent with nothing but the tools."""

import json
import subprocess

import pytest

from tests import acme
from tests.machine import COMMAND
from tests.mcp.chat import SUBJECTS, says


def step(chat, tool):
    """The next step, which must be one that the agent can follow."""
    found = chat("next_step")
    assert found["step"]["tool"] == tool
    for foreign in ("fde-engine ", f"fde/{chat.slug}", "fde-mcp-", " --"):
        assert foreign not in json.dumps(found) + chat("resume")["brief"].partition("## Tail")[0]
    return found["step"]


@pytest.mark.slow
def test_an_agent_goes_from_an_idea_through_two_gates_and_no_command_runs(chat, host):
    chat("start", title="Acme Orders", text="Count the shop's orders.")
    assert chat("add_source", name="deck.pdf", text="Forty orders a day.")["sources"] == ["intake/deck.pdf.txt.md"]
    assert "Forty orders a day." in step(chat, "write_document")["instructions"]
    assert chat.write("brief", acme.BRIEF)["blockers"] == []
    chat("advance", to=step(chat, "advance")["id"])

    assert "Staff have phones" in step(chat, "answer")["instructions"]
    for subject in SUBJECTS[1:]:
        chat("answer", topic=subject, text=f"Our words on {subject}.")
    assert list(chat("answer", topic="success", text="Ask the owner.", park=True)["topics"].values()) == ["parked"]
    verdicts = chat("answer", topic="A1", text="Nobody does.", kills=["A1"], parks=["A2"])["verdicts"]
    assert verdicts == {"A1": "killed", "A2": "parked"}
    chat("decide", text="One shop first.")
    chat("advance", to="architecture")

    assert "Our words on tenancy." in step(chat, "write_document")["instructions"]
    assert [blocker["code"] for blocker in chat.write("architecture", acme.ARCHITECTURE)["blockers"]] == ["unapproved"]
    assert step(chat, "request_approval")["id"] == "architecture"
    assert chat.ask("architecture", says())["blockers"] == []
    for shown in (acme.ARCHITECTURE, acme.BRIEF, "A1 (killed)"):
        assert shown in chat.forms[0].message
    chat("advance", to="plan")

    ran = host.root / "ran"
    chat.write("plan", acme.PLAN.replace("test -f spike", f"touch {ran}") + "\n### S1: Set up\n- Run: `ls \x1b[2K`\n")
    chat.ask("plan", says())
    for command in ("S1: ls \\x1b[2K", "V1: grep -q good spike", f"V2: touch {ran}", "M2: grep -q good m2"):
        assert command in chat.forms[1].message
    chat("advance", to="prototype")
    beyond = chat("next_step")["step"]
    assert beyond["tool"] is None and "terminal" in beyond["instructions"]
    assert "fde-engine " not in beyond["instructions"].partition("For a person at a terminal")[0]
    assert "pending" in [blocker["code"] for blocker in chat.error("advance", to="build")["blockers"]]
    chat("park", next_actions=["Write the spike"], open_questions=["Which laptop?"])

    assert not ran.exists()
    assert list((host.folder / "tmp").iterdir()) == []
    assert (host.store / "team/shop").is_dir() and not (host.root / "unused").exists()
    log = host.json("log", chat.slug)
    approvals = [(e["actor"], e["fact"]["by"], e["fact"]["how"]) for e in log if e["kind"] == "approved"]
    assert approvals == [("chat", "Grace Client", "elicited")] * 2
    for kept in ("One shop first.", "Write the spike", "Which laptop?", "Our words on data."):
        assert kept in chat("resume")["brief"]
    assert {"slug": chat.slug, "phase": "prototype"}.items() <= next(
        card for card in chat("list_engagements")["engagements"] if card["slug"] == chat.slug
    ).items()


def test_a_closed_gate_refuses_with_its_blockers(chat):
    chat("start", text="An idea.")
    error = chat.error("advance", to="interview")
    assert (error["code"], [blocker["code"] for blocker in error["blockers"]]) == ("blocked", ["unwritten"])
    assert error["blockers"][0]["fix"] == "Fill it in. Save intake/brief.md with the `write_document` tool."
    assert error["hint"] and "fde-engine" not in error["message"]
    assert chat.error("advance", to="plan")["code"] == "invalid-transition"
    assert chat("next_step")["phase"] == "intake"


def test_going_back_and_stopping_keep_their_reasons(chat):
    chat.reach_first_gate()
    chat("advance", to="intake", reason="The goal was wrong.")
    assert "The goal was wrong." in step(chat, "write_document")["instructions"]
    assert chat.error("advance", to="stop")["message"] == "The reason is empty."
    assert chat("advance", to="stop", reason="No money.")["phase"] == "retro"
    chat.write("retro", acme.RETRO)
    assert step(chat, None)["kind"] == "complete"
    assert "No money." in chat("read_document", name="history")["text"]


def test_bad_input_is_refused_in_the_same_shape(chat):
    assert "`start` tool" in chat.error("resume")["hint"]
    assert chat.error("start", slug="../up", text="An idea.")["code"] == "invalid-slug"
    assert chat.error("start", text=" ")["code"] == "usage"
    chat("start", text="An idea.")
    assert "`resume` tool" in chat.error("start", text="An idea.")["hint"]
    assert chat.error("advance", to="nowhere")["code"] == "usage"
    assert chat.error("answer", topic="A1", text="No.", kill=["A1"])["message"] == "answer takes no kill."
    assert "`next_actions`" in chat.error("park")["hint"]


def test_a_worker_s_question_takes_no_verdict(chat):
    assert "Q1 is a worker's question" in chat.error("answer", topic="Q1", text="Yes.", kills=["A1"])["message"]


def test_only_the_tools_that_read_say_so(chat):
    tools = chat.portal.call(chat.client.list_tools).tools
    readers = {tool.name for tool in tools if tool.annotations.read_only_hint}
    assert readers == {"list_engagements", "resume", "next_step", "read_document", "view_picture"}
    assert all(tool.description for tool in tools)


def run(fde, **env):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    command = [COMMAND, "mcp", "--json"]
    return subprocess.run(command, input=f"{request}\n", env=fde.env | env, capture_output=True, text=True, timeout=60)


@pytest.mark.slow
def test_stdout_holds_only_the_protocol_even_with_json(fde):
    done = run(fde)
    assert done.returncode == 0
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [1]


def test_without_the_extra_it_says_how_to_install_it(fde):
    fde.write("sitecustomize.py", "import sys\nsys.modules['mcp'] = None\n")
    done = run(fde, PYTHONPATH=str(fde.folder))
    assert (done.returncode, done.stdout) == (1, "")
    assert "pip install '.[mcp]'" in done.stderr
