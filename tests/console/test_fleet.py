"""The console beside a real `run`."""

import signal
from contextlib import contextmanager

import pytest

from tests.acme import calls, prompt, reach, statuses, worker
from tests.console.driver import watching
from tests.delegation.test_bus import collect, delegate, many, work

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

STEERED = """
if grep -q "in pence" "$HERE/M1:1.prompt"; then grep -q price orders.py && echo good > m1; exit; fi
echo "price = 1.5" > orders.py; echo "Prices are floats for now"; sleep 100
"""
CANCELLED = 'echo "Counting the orders"; sleep 100'
ASKS = """
if grep -q "The front one" "$HERE/M3:1.prompt"; then echo good > m3; exit; fi
echo "Which till?" > "$QUESTION"
"""


@contextmanager
def running(machine, *options, **scripts):
    with machine.spawn("run", "acme", "--worker", worker(machine, **scripts), *options) as run:
        try:
            yield run
        finally:
            run.send_signal(signal.SIGINT)
            try:
                run.communicate(timeout=30)
            finally:
                run.kill()


async def test_one_worker_is_steered_one_is_cancelled_and_the_third_is_answered(fde):
    reach(fde, "build", plan=many(3))
    with running(fde, "--jobs", "3", M1=STEERED, M2=CANCELLED, M3=ASKS) as run:
        async with watching(fde, slug="") as console:
            await console.sees("> acme build client answer Q1")
            await console.press("enter")
            await console.sees("● build", "run going on", "M1 running", "M2 running", "Counting the", "M3 asks Q1")
            await console.select("M1")
            await console.sees("Enter enlarge Prices are floats for now")
            await console.press("right")
            await console.sees("+++ b/orders.py", "+price = 1.5")
            await console.press("s")
            await console.enter("Keep prices\nin pence")
            await console.sees("M1 passed", "M2 running")
            await console.press("right")
            await console.sees("M1 passed (exit 0")

            await console.press("a")
            await console.sees("Q1, about M3", "Which till?")
            await console.enter("The front one")
            await console.sees("M3 passed", "M2 running")

            await console.select("M2")
            await console.press("c", "enter")
            await console.sees("M2 cancelled", "no run here")
            assert run.wait(30) == 0
            await console.press("r", "enter")
            await console.sees("M2 ready", "start `fde-engine run acme`")
    assert "Keep prices in pence" in prompt(fde, "M1:1")
    assert sorted(calls(fde)) == ["M1:1", "M1:1", "M2:1", "M3:1", "M3:1"]  # No attempt was spent.
    assert [statuses(fde)[id] for id in ("M1", "M2", "M3")] == ["passed", "pending", "passed"]


async def test_closing_the_console_stops_nothing(fde):
    reach(fde, "build")
    with running(fde, M1='while [ ! -f "$HERE/go" ]; do sleep 0.1; done; echo good > m1') as run:
        async with watching(fde) as console:
            await console.sees("M1 running")
            await console.press("q")
        (fde.root / "worker/go").touch()
        assert run.wait(30) == 0
    assert fde.json("status", "acme")["complete"]


async def test_a_killed_run_is_not_shown_as_running(fde):
    reach(fde, "build")
    with running(fde, M1='while [ ! -f "$HERE/go" ]; do sleep 0.1; done') as run:
        async with watching(fde) as console:
            await console.sees("M1 running")
            run.kill()
            await console.sees("M1 dead", "no run here")
        (fde.root / "worker/go").touch()


async def test_a_task_that_is_out_of_attempts_shows_why_and_can_be_retried(fde):
    reach(fde, "build")
    fde.env["FDE_ATTEMPTS"] = "1"
    fde("run", "acme", "--worker", worker(fde, M1="echo Guessing; echo bad > m1"))
    async with watching(fde) as console:
        await console.sees("> M1 stuck", "press r to retry", "Guessing", "The attempt ended: failed")
        await console.press("right")
        await console.sees("+bad")
        await console.press("right")
        await console.sees("M1 failed (exit 1)")
        await console.press("r", "enter")
        await console.sees("M1 may be tried again", without=["stuck"])
    assert fde.json("next", "acme")["kind"] == "milestone"


async def test_delegated_work_is_followed_and_answered_through_the_store(fde, other):
    reach(fde, "architecture")
    delegate(fde)
    async with watching(fde) as console:
        await console.sees("architecture delegated bo")
        work(other, architecture='echo "Which till?" > "$QUESTION"')
        await console.sees("architecture blocked bo")
        collect(fde)
        await console.sees("architecture asks Q1")
        await console.press("a")
        await console.enter("The front one")
        await console.sees("The answer went to bo.")
        assert work(other, architecture='cp "$HERE/architecture.md" "$OUTPUT"') == ["submitted"]
        await console.sees("architecture to collect")
        collect(fde)
        await console.sees("architecture to approve")


async def test_a_live_diff_is_redacted_and_leaves_nothing_in_the_repo(fde):
    reach(fde, "build")
    fde.env["SHOP_TOKEN"] = "a-value-that-must-not-show"
    with running(fde, M1='echo "token $SHOP_TOKEN" > "new *.txt"; rm spike; sleep 100'):
        async with watching(fde) as console:
            await console.sees("M1 running")
            await console.press("right")
            await console.sees("+++ b/new *.txt", "+token [redacted", without=["must-not-show"])
            await console.press("end")
            await console.sees("--- a/spike", "-good")
            blob = fde.git("hash-object", fde.write("../same", "token a-value-that-must-not-show\n"))
            assert blob not in fde.git("cat-file", "--batch-all-objects", "--batch-check")


async def test_a_document_is_shown_while_it_is_being_written(fde):
    reach(fde, "architecture")
    with running(fde, architecture='echo "A first line" > "$OUTPUT"; sleep 100'):
        async with watching(fde) as console:
            await console.sees("architecture running")
            await console.press("right")
            await console.sees("+++ architecture.md", "+A first line")


async def test_a_transcript_is_followed_until_the_reader_scrolls_back(fde):
    reach(fde, "build")
    counts = 'i=0; while [ $i -lt 40 ]; do i=$((i+1)); echo "day $i."; done'
    with running(fde, M1=f'{counts}; while true; do cat "$HERE/more" 2>/dev/null && rm "$HERE/more"; sleep 0.1; done'):
        async with watching(fde) as console:
            await console.sees("day 39. day 40. a answer")
            await console.press("r")  # Its message takes a row from the transcript.
            await console.sees("day 40. M1 has not failed")
            fde.write("../worker/new", "day 41.\n").rename(fde.root / "worker/more")
            await console.sees("day 41. M1 has not failed")
            await console.press("home")
            fde.write("../worker/new", "day 42.\n").rename(fde.root / "worker/more")
            await console.sees("/42 Enter enlarge day 1.")
