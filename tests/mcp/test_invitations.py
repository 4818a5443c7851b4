"""Links and requests from a chat. The agent never holds a link."""

import json
import re

import pytest
from mcp.types import ElicitResult

from tests.mcp.chat import connect
from tests.web.served import Served


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_only_the_person_sees_a_link_and_it_works_only_while_they_want_it_to(fde, mode):
    fde("init", "acme", "--idea", "Count the orders.")
    with connect(fde, mode=mode) as chat, Served(fde) as served:

        def offer(reply):
            chat.reply = reply
            result = chat("invite", name="The owner")
            assert "fdelink_" not in json.dumps([result, chat("next_step"), chat("resume")])
            return result["state"], re.search(r"/c/acme/\S+", chat.forms[-1].message)[0]

        def opens(path):
            return served.http.get(f"http://127.0.0.1:{served.port}{path}").status_code == 200

        for refusal in (ElicitResult(action="decline"), ElicitResult(action="accept", content={})):
            state, path = offer(refusal)
            assert state == "discarded" and not opens(path)
        state, path = offer(ElicitResult(action="accept", content={"decision": "open the link"}))
        assert state == "open" and opens(path)

        assert len(chat("revoke_invitation", name="the owner")["revoked"]) == 1
        assert [link["state"] for link in chat("next_step")["invitations"]] == ["revoked"]
        assert not opens(path)


@pytest.mark.slow
def test_a_client_without_forms_gets_the_command_and_can_still_withdraw_a_request(fde):
    fde("init", "acme", "--idea", "Count the orders.")
    with connect(fde, forms=False) as chat:
        assert "fde-engine invite acme --name 'The owner'" in chat.error("invite", name="The owner")["hint"]
        assert chat("next_step")["invitations"] == []
        chat("change", text="Add tips")
        queued = chat("change", text="Add tax")["request"]
        chat("withdraw_request", request=queued, reason="Not this year")
        assert chat("next_step")["rounds"][-1]["status"] == "withdrawn"
