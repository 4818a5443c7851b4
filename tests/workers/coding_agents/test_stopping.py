"""A coding agent that is stopped gives no report, so what it showed as it went must serve."""

import pytest

from tests.actions.test_verify import wait_until
from tests.workers.coding_agents.scripted import ended, play


@pytest.mark.slow
def test_an_agent_that_is_cancelled_keeps_its_transcript_and_its_usage(fde):
    program, _ = play(fde, "claude", "success", then="sleep 60")
    fde("init", "acme", "--idea", "Count orders")
    with fde.spawn("run", "acme", "--worker", program) as process:
        try:
            wait_until(lambda: [one for one in fde.json("cost", "acme")["under_way"] if one["cost"] == 0.25])
            fde("steer", "acme", "brief", "--cancel")
            assert process.wait(30) == 0
        finally:
            process.kill()
    (attempt,) = ended(fde)
    assert (attempt.outcome, attempt.usage["cost"]) == ("interrupted", 0.25)
    assert attempt.transcript.endswith("Done.")
