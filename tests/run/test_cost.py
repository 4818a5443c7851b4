"""What attempts took, and the budget."""

import json

import pytest

from tests import acme
from tests.acme import calls, reach, worker


def scripted_claude(machine, cost):
    """It works as `acme.worker` does, and reports as Claude Code does."""
    usage = {"example-1": {"inputTokens": 1000, "outputTokens": 200, "costUSD": cost}}
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": "The key is $SHOP_TOKEN."}]}}
    events = [
        {"type": "system", "subtype": "init", "model": "example-1"},
        said,
        {"type": "result", "subtype": "success", "is_error": False, "total_cost_usd": cost, "modelUsage": usage},
    ]
    lines = "\n".join(map(json.dumps, events))
    script = machine.root / "bin/claude"
    script.write_text(
        '#!/bin/sh\n[ -z "$FDE_TASK" ] && echo \'2.1.259 {"loggedIn": true}\' && exit\n'
        f"{worker(machine).removeprefix('cmd:')}\ncat <<END\n{lines}\nEND\n"
    )
    script.chmod(0o755)


@pytest.mark.slow
def test_usage_is_totalled_by_phase_and_model_and_an_unknown_cost_is_not_zero(fde):
    scripted_claude(fde, cost=0.25)
    reach(fde, "prototype")
    assert "cost: unknown" in fde("run", "acme", "--worker", worker(fde)).out
    fde("approve", "acme", "verification", "--by", "Client")
    assert "cost: $0.75, plus 1 attempt(s) of unknown cost" in fde("run", "acme", "--worker", "claude").out

    cost = fde.json("cost", "acme")
    assert {phase: total["cost"] for phase, total in cost["by_phase"].items()} == {
        "prototype": None,
        "build": 0.5,
        "retro": 0.25,
    }
    assert [(model, total["input_tokens"]) for model, total in cost["by_model"].items()] == [
        ("unknown", None),
        ("example-1", 3000),
    ]
    assert all(attempt["seconds"] is not None for attempt in cost["attempts"])
    assert "phase build\t2\t2,000\t400\t" in fde("cost", "acme").out


def test_the_transcript_is_stored_redacted(fde, other, store):
    scripted_claude(fde, cost=0.25)
    reach(fde, "architecture")
    fde("run", "acme", "--worker", "claude", SHOP_TOKEN="hunter2hunter2")
    attempt = other.json("cost", "acme")["attempts"][0]["attempt"]
    assert "The key is [redacted]." in other("log", "acme", "--attempt", attempt).out
    assert not any(b"hunter2" in file.read_bytes() for file in store.rglob("*") if file.is_file())
    assert other.error("log", "acme", "--attempt", "nope")["code"] == "unknown-item"


@pytest.mark.slow
def test_the_budget_stops_dispatch_and_holds_across_runs(fde):
    scripted_claude(fde, cost=0.25)
    reach(fde, "build")
    for _ in range(2):
        done = fde.json("run", "acme", "--worker", "claude", "--budget", "0.2")
        assert (done["halted"], done["next"]["id"], calls(fde)) == ("budget", "M2", ["M1:1"])
    assert fde.json("run", "acme", "--worker", "claude", "--budget", "1")["state"] == "complete"


@pytest.mark.slow
def test_a_budget_says_what_it_cannot_count(fde):
    reach(fde, "build")
    assert "the budget does not count it" in fde("run", "acme", "--worker", worker(fde), "--budget", "1").err


def test_usage_comes_back_over_the_bus(fde, other):
    scripted_claude(other, cost=0.25)
    reach(fde, "architecture")
    fde("delegate", "acme", "--to", "bo")
    other("work", "--once", "--worker", "claude")
    fde("collect", "acme")
    assert fde.read("fde/acme/architecture.md") == acme.ARCHITECTURE
    total = fde.json("cost", "acme")["by_model"]["example-1"]
    assert (total["cost"], total["output_tokens"]) == (0.25, 200)


def test_doctor_reports_on_each_worker_and_minds_only_the_one_in_use(fde):
    scripted_claude(fde, cost=0)
    found = {f["subject"]: f["status"] for f in fde.json("doctor")["findings"] if f["subject"].startswith("worker")}
    assert found == {"worker claude": "ok"} | dict.fromkeys(
        ("worker codex", "worker gemini", "worker opencode", "worker model:NAME"), "absent"
    )
    assert "problem worker codex" in fde("doctor", code=1, FDE_WORKER="codex").out
