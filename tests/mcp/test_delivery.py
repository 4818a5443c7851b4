"""Delivering from a chat, where no command is run."""

from pathlib import Path

import pytest

from tests.delivery.shop import RUNBOOK, built
from tests.mcp.chat import connect, says


@pytest.mark.slow
def test_a_chat_writes_the_runbook_delivers_and_asks_the_client(fde):
    commit = built(fde)
    with connect(fde) as chat:
        assert chat.error("request_approval", gate="delivery")["code"] == "undelivered"
        blank = chat("read_document", name="runbook")
        assert chat.error("write_document", name="runbook", text=blank["text"], based_on=blank["version"])
        assert "says nothing under Undo" in chat.write("runbook", RUNBOOK.replace("## Undo", ""))["notes"][0]
        chat.write("runbook", RUNBOOK)
        fde("trust", "acme", "--runbook", "--yes")

        done = chat("deliver")
        assert done["runbook"] == "untested" and Path(done["path"], "acme.zip").exists()
        assert chat.ask("delivery", says("request changes", reason="Test it"))["decision"] == "rejected"
        assert commit in chat.forms[-1].message and "The runbook is not tested" in chat.forms[-1].message

        def deliver_other_code_meanwhile():
            fde.commit(more="code")
            fde("verify", "acme")
            fde("deliver", "acme")
            return says()

        assert chat.ask("delivery", deliver_other_code_meanwhile, refused=True)["error"]["code"] == "unseen-change"
        assert chat.ask("delivery", says())["status"] == "accepted"
    assert "Grace Client accepted the delivery" in fde("log", "acme").out
