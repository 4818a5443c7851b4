"""Faults, limits, cost and compaction."""

import pytest

from fde_engine.errors import FdeError
from tests.workers.builtin.server import Refusal, Reply, Server, call, calling, turns

AT_ONCE = (("Retry-After", "0"),)
WRITE = call("write_file", path="a", content="whole")


def endless(request):
    return calling(call("write_file", path="a", content=str(request.turn)))


@pytest.mark.parametrize("ending", ["reset", "silent", "garbled"])
@pytest.mark.slow
def test_a_broken_stream_is_asked_for_again_and_none_of_it_runs(bench, server, ending):
    server.script = turns(calling(WRITE))
    server.faults[2] = calling(call("write_file", path="b", content="lost"), WRITE, ending=ending)
    report = bench.work()
    assert report.status == "submitted", report.cause
    assert server.requests[1].body == server.requests[2].body
    assert [file.name for file in bench.folder.iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("refusal", "status", "requests"),
    [
        (Refusal(429, headers=AT_ONCE), "quota", 5),
        (Refusal(429, headers=(("Retry-After", "3600"),)), "quota", 1),
        (Refusal(429, code="insufficient_quota"), "quota", 1),
        (Refusal(402), "quota", 1),
        (Refusal(503, headers=AT_ONCE), "outage", 5),
        (Refusal(500, headers=AT_ONCE), "outage", 5),
        (Refusal(400, code="context_length_exceeded"), "failed", 1),
    ],
)
def test_a_lasting_refusal_is_quota_an_outage_or_a_failure(bench, server, refusal, status, requests):
    server.script = lambda _: refusal
    report = bench.work()
    assert (report.status, len(server.requests)) == (status, requests)
    assert f"HTTP {refusal.status}, No." in report.cause
    assert (report.usage.input_tokens, report.usage.cost) == (None, None)


@pytest.mark.parametrize(("status", "mend"), [(401, "FDE_API_KEY"), (404, "ollama pull scripted"), (400, "call tools")])
def test_an_endpoint_that_cannot_be_used_says_how_to_mend_it(bench, server, status, mend):
    server.script = lambda _: Refusal(status)
    with pytest.raises(FdeError) as raised:
        bench.work()
    assert raised.value.code == "worker-missing" and mend in raised.value.remedy.advice


def test_a_server_that_goes_away_is_an_outage_once_it_has_answered(bench, server, monkeypatch):
    monkeypatch.setattr("fde_engine.workers.builtin.agent_run.TRIES", 1)
    with Server() as passing:
        worker = bench.worker(endpoint=passing.url)
        bench.worker = lambda **_: worker
        assert bench.work().status == "submitted"
    assert bench.work().status == "outage"


def test_the_plan_s_package_manager_may_install(bench, server):
    (bench.folder / "npm").write_text("#!/bin/sh\necho $1 >> ran")
    (bench.folder / "npm").chmod(0o755)
    server.script = turns(calling(call("shell", command="./npm install x"), call("shell", command="./npm publish")))
    bench.work(commands=("./npm ci",))
    assert (bench.folder / "ran").read_text() == "install\n"


def test_a_redirect_is_not_followed(bench, server):
    with Server() as second:
        server.script = lambda _: Refusal(307, headers=(("Location", f"{second.url}/chat/completions"),))
        with pytest.raises(FdeError, match="HTTP 307"):
            bench.work()
    assert second.requests == []


def test_a_refusal_after_work_was_done_keeps_the_record_of_it(bench, server):
    server.script = turns(calling(WRITE), Refusal(401))
    report = bench.work()
    assert (report.status, report.usage.input_tokens) == ("failed", 100)


@pytest.mark.parametrize("reply", [Reply("Thinking", ending="hang"), calling(call("shell", command="sleep 30"))])
def test_a_hang_ends_at_the_time_limit(bench, server, reply):
    server.script = lambda _: reply
    report = bench.work(timeout=0.5, allow="sleep")
    assert (report.status, report.cause) == ("failed", "The worker timed out after 0.5 s.")


def test_a_model_that_never_finishes_meets_the_request_limit(bench, server, monkeypatch):
    monkeypatch.setattr("fde_engine.workers.builtin.agent_run.REQUESTS", 8)
    server.script = endless
    report = bench.work()
    assert (report.status, report.cause) == ("failed", "The model did not finish in 8 requests.")
    assert len(server.requests) == 8


@pytest.mark.parametrize(
    ("usage", "prices", "expected"),
    [
        ({"prompt_tokens": 100, "completion_tokens": 10}, {}, (200, 20, None)),
        ({"prompt_tokens": 100, "completion_tokens": 10}, {"input_price": 1}, (200, 20, None)),
        ({"prompt_tokens": 100, "completion_tokens": 10}, {"input_price": 1e4, "output_price": 2e5}, (200, 20, 6)),
        ({"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.25}, {}, (200, 20, 0.5)),
        (None, {"input_price": 1, "output_price": 1}, (None, None, None)),
    ],
)
def test_cost_is_reported_only_when_it_is_known(bench, server, usage, prices, expected):
    server.script = turns(calling(WRITE, usage=usage), Reply("Done.", usage=usage))
    spent = bench.work(**prices).usage
    assert (spent.model, spent.input_tokens, spent.output_tokens, spent.cost) == ("scripted", *expected)


def test_no_request_is_made_once_the_budget_is_spent(bench, server):
    server.script = endless
    report = bench.work(budget=2.5, input_price=10_000, output_price=0)
    assert (report.status, report.cause) == ("failed", "The budget is spent: this attempt cost $3.0000.")
    assert len(server.requests) == 3


def test_a_long_history_is_compacted_and_the_task_is_kept(bench, server):
    steps = iter(range(16))

    def script(request):
        if "tools" not in request.body:
            return Reply("Wrote some files.", usage=None)
        if (step := next(steps, None)) is None:
            return Reply("Finished.")
        return calling(call("write_file", path=f"{step}", content="word " * 500), usage=None)

    server.script = script
    report = bench.work(context_window=6000)
    assert report.status == "submitted", report.cause
    assert max(len(str(request.body["messages"])) for request in server.requests) < 6000 * 4
    assert 1 <= sum("tools" not in request.body for request in server.requests) <= 4
    assert "Wrote some files." in str(server.requests[-1].body)
    assert "Do the task." in server.requests[-1].texts("user")
    assert report.output.count("Call write_file") == 16
