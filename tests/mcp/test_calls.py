"""From a call to answers, with the tools alone."""

import pytest

from tests import invented_call
from tests.acme import reach
from tests.invented_call import CLERK, OWNER
from tests.mcp.chat import connect


@pytest.mark.slow
def test_an_agent_proposes_the_person_confirms_and_a_dispute_is_settled(fde):
    reach(fde, "interview")
    proposals = [
        {"topic": "data", "quote": "about 140 orders a week"},
        {"topic": "A1", "verdict": "validated", "quote": "All of my staff carry a phone"},
        {"topic": "A1", "verdict": "killed", "quote": "Two of the nine do not"},
    ]
    with connect(fde) as chat:
        chat("add_source", name="call.vtt", text=invented_call.captions())
        assert "`propose_answers`" in str(chat("next_step"))
        invented = [{"topic": "T1", "quote": "We will pay whatever it costs"}]
        assert chat.error("propose_answers", proposals=invented)["code"] == "bad-proposal"
        proposed = chat("propose_answers", proposals=proposals)["proposed_answers"]
        assert [one["speaker"] for one in proposed] == [CLERK, OWNER, CLERK]
        assert "call the `confirm_answers` tool" in str(chat("next_step"))
        done = chat("confirm_answers", by=OWNER, confirm=[2, 3], correct=[{"number": 1, "text": "About 400."}])
        assert (done["corrected"], done["disputed"]) == ([1], ["A1"])
        assert chat.error("answer", topic="A1", kills=["A1"])["code"] == "disputed"
        assert chat("answer", topic="A1", kills=["A1"], by=OWNER, settle=True)["verdicts"] == {"A1": "killed"}
