"""Limits, outages and old tools, none of which is the task's failure."""

import json

import pytest

from fde_engine.run.roster import REST, Roster
from fde_engine.workers.coding_agents.vendor_trouble import vendor_trouble
from fde_engine.workers.protocol import Delegate
from tests import acme
from tests.workers.coding_agents.outputs import RUNS
from tests.workers.coding_agents.scripted import ended, every_tool, install, play, run

WORDINGS = {
    "quota": [
        "You hit your spend cap set in your workspace. Increase your spend cap to continue.",
        "You hit your spend cap set by the owner of your workspace.",
        "To use Codex with your ChatGPT plan, upgrade to Plus",
        "You're out of extra usage",
        "You're out of usage credits",
        "You've hit your weekly limit",
        "You have reached your specified API usage limits. (HTTP 400)",
        "Your project has exceeded its monthly spending cap.",
    ],
    "outage": [
        "We're currently experiencing high demand, which may cause temporary errors.",
        "stream disconnected before completion: error sending request",
        "API Error: Repeated 529 Overloaded errors",
        "API Error: Connection dropped (ECONNRESET).",
        "Unable to connect to API",
        "Server is temporarily limiting requests (not your usage limit) (HTTP 429)",
        "[API Error: exception TypeError: fetch failed sending request]",
        "provider.transport: ECONNRESET: The socket connection was closed unexpectedly.",
        "APIError: Try again. (HTTP 502)",
    ],
    None: ["Prompt is too long: 503 tokens over (HTTP 400)", "Reached maximum budget ($5)", "Disk quota exceeded"],
}


@pytest.mark.parametrize(("kind", "error"), [(kind, error) for kind in WORDINGS for error in WORDINGS[kind]])
def test_a_limit_is_told_from_an_outage_and_both_from_other_errors(kind, error):
    assert vendor_trouble(error) == kind


def outcomes(fde):
    return [attempt.outcome for attempt in ended(fde)]


def test_each_tool_in_an_outage_gives_way_to_the_next(fde):
    down = [play(fde, tool, "outage")[0] for tool in ("claude", "codex", "gemini", "opencode2")]
    run(fde, *down, acme.worker(fde))
    assert outcomes(fde)[:5] == [*["outage"] * 4, "accepted"]


def recovering(fde):
    """A Codex that meets one outage, and then writes the brief."""
    success = fde.write("success", "".join(f"{json.dumps(event)}\n" for event in RUNS["codex"]["success"].events))
    then = f"test -f $SEEN/back && cp {fde.write('brief', acme.BRIEF)} brief.md && exit; : > $SEEN/back"
    return play(fde, "codex", "outage", then=f"{then}; cp {success} $SEEN/stdout")[0]


def test_a_run_waits_out_a_short_outage_of_its_only_worker(fde):
    run(fde, recovering(fde), FDE_OUTAGE_REST=0.2)
    assert outcomes(fde)[:2] == ["outage", "accepted"]


def test_a_fall_back_that_cannot_start_does_not_end_the_wait(fde):
    run(fde, recovering(fde), "gemini", FDE_OUTAGE_REST=0.5)
    assert [outcome for outcome in outcomes(fde) if outcome != "unstarted"][:2] == ["outage", "accepted"]


@pytest.mark.slow
def test_an_outage_that_lasts_halts_the_run_and_spends_no_attempt(fde):
    program = play(fde, "codex", "outage")[0]
    done = fde.json("run", "acme", "--idea", "Count orders", "--worker", program, FDE_ATTEMPTS=1, FDE_OUTAGE_REST=0.01)
    assert (done["halted"], outcomes(fde)) == ("outage", ["outage"] * 5)
    run(fde, acme.worker(fde))
    assert outcomes(fde)[5] == "accepted"


def test_rests_double_while_an_outage_lasts_and_parallel_tasks_count_once(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("fde_engine.run.roster.time.time", lambda: now[0])
    roster, waits = Roster([Delegate("bo")], outage_rest=30), []
    for outcome in ("outage", "outage", "accepted", "outage", "outage", "outage", "outage", "outage"):
        roster.note("bus:bo", outcome)
        roster.note("bus:bo", outcome)
        waits.append(roster.short_wait)
        now[0] += waits[-1]
    assert (waits, roster.available) == ([30, 60, 0, 30, 60, 120, 240, 0], [])
    now[0] += REST.total_seconds()
    assert roster.available


@every_tool
@pytest.mark.parametrize(("code", "status"), [(0, "submitted"), (1, "failed")])
def test_work_that_mentions_such_words_is_not_vendor_trouble(fde, work, tool, code, status):
    words = "You've hit your usage limit: HTTP 503 overloaded, not logged in"
    events = [json.dumps(event).replace("Done.", words) for event in RUNS[tool]["success"].events]
    events = [event.replace("429 quota.txt", words) for event in events]
    stderr = f"{words}\nerror: unknown option '--x'\n"
    assert work(play(fde, tool, "success", events=events, stderr=stderr, code=code)[0]).status == status


def test_a_connection_that_codex_made_again_is_not_the_cause_of_a_later_crash(fde, work):
    events = [{"type": "error", "message": "stream disconnected"}, *RUNS["codex"]["success"].events[:-1]]
    assert work(play(fde, "codex", "success", events=events, code=1)[0]).status == "failed"


@pytest.mark.parametrize(
    ("program", "version"), [("claude", "2.1.99"), ("codex", "0.99.0"), ("gemini", "0.9.0"), ("opencode", "1.0.200")]
)
def test_a_tool_that_is_too_old_is_found_by_doctor_and_dropped_by_run(fde, program, version):
    seen = install(fde, program, [], version=version)
    assert f"{program} {version} is too old" in fde("doctor", "--json", code=None).out
    assert "@latest" in run(fde, program, acme.worker(fde)).err
    assert outcomes(fde)[:2] == ["unstarted", "accepted"] and not (seen / "prompt").exists()


@pytest.mark.parametrize(
    ("program", "refusal"),
    [
        ("claude", "error: unknown option '--tools'"),
        ("codex", "error: unexpected argument '--ephemeral' found"),
        ("gemini", "Unknown arguments: skip-trust, skipTrust"),
    ],
)
def test_a_tool_that_refuses_a_flag_is_dropped_whatever_its_version(fde, program, refusal):
    install(fde, program, [], stderr=f"{refusal}\n{'Usage: more words' * 200}", code=1)
    assert refusal in run(fde, program, acme.worker(fde)).err
    assert outcomes(fde)[:2] == ["unstarted", "accepted"]


@pytest.mark.slow
def test_an_outage_of_an_agent_on_the_bus_spends_no_attempt(fde, other):
    acme.reach(fde, "architecture")
    fde("delegate", "acme", "--to", "bo")
    other("work", "--once", "--worker", play(other, "codex", "outage")[0])
    assert [item["what"] for item in fde.json("collect", "acme")["collected"]] == ["outage"]


@pytest.mark.slow
def test_work_done_before_an_outage_goes_to_the_next_worker(fde):
    acme.reach(fde, "build")
    down = play(fde, "codex", "outage", then="echo good > begun")[0]
    fde("run", "acme", "--worker", down, "--worker", acme.worker(fde))
    assert "begun" in fde.git("ls-files").split()
