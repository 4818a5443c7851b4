"""Only the person's reply approves."""

import shlex

import pytest
from mcp.types import INTERNAL_ERROR, ElicitResult, ErrorData
from mcp.types.version import KNOWN_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from tests import acme
from tests.actions.test_approving import PERMISSION, PLAN, WARNING
from tests.mcp.chat import connect, says


def newest_first(versions):
    """Each version starts a server of its own, so all but the newest are slow."""
    return [versions[-1], *(pytest.param(version, marks=pytest.mark.slow) for version in versions[:-1])]


@pytest.mark.slow
def test_nothing_but_a_complete_approval_is_recorded(chat):
    chat.reach_first_gate()
    before = chat("read_document", name="history")
    assert chat.ask("architecture", ElicitResult(action="decline"))["decision"] == "declined"
    assert chat.ask("architecture", ElicitResult(action="cancel"))["decision"] == "cancelled"
    for reply in (ElicitResult(action="accept", content={}), says(name=" "), says("request changes")):
        assert chat.ask("architecture", reply, refused=True)["error"]["code"] == "bad-reply"
    chat.forms.clear()
    assert chat.error("request_approval", gate="architecture", by="Grace")["code"] == "usage"
    assert chat.error("request_approval", gate="plan")["code"] == "unwritten"
    assert chat.error("request_approval", gate="verification")["code"] == "unwritten"
    assert chat.error("advance", to="plan")["blockers"][0]["code"] == "unapproved"
    assert chat.forms == [] and chat("read_document", name="history") == before


def test_a_request_for_changes_goes_to_the_author_and_the_next_form_shows_what_changed(chat):
    chat.reach_first_gate()
    assert chat.ask("architecture", says("request changes", reason="Use the till."))["decision"] == "rejected"
    assert "rejected by Grace Client: Use the till." in chat("next_step")["step"]["instructions"]
    chat.write("architecture", acme.ARCHITECTURE.replace("a local file", "the till"))
    chat.ask("architecture", says())
    assert "+- Workaround: the till" in chat.forms[-1].message
    assert chat.approvals() == {"architecture": "current"}


def test_the_form_for_a_plan_shows_its_services_warnings_and_permissions(chat):
    chat.reach_first_gate()
    chat.ask("architecture", says())
    chat("advance", to="plan")
    chat.write("plan", PLAN)
    chat.ask("plan", ElicitResult(action="cancel"))
    for said in (WARNING, PERMISSION, "S1: ./till", "S1: ./ping"):
        assert said in chat.forms[-1].message


@pytest.mark.parametrize("version", newest_first(KNOWN_PROTOCOL_VERSIONS[:2]))
@pytest.mark.slow
def test_a_protocol_from_before_elicitation_is_refused_plainly(chat, host, monkeypatch, version):
    monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    with connect(host, mode="legacy") as old:
        old("start", slug=chat.slug, text="An idea.")
        error = old.error("request_approval", slug=chat.slug, gate="architecture")
    assert error["code"] == "no-elicitation" and version in error["message"]


@pytest.mark.parametrize("version", newest_first(KNOWN_PROTOCOL_VERSIONS[2:]))
@pytest.mark.slow
def test_a_change_meanwhile_is_refused_and_an_approval_is_recorded(chat, host, monkeypatch, version):
    def edit_then_approve():
        chat.write("architecture", f"{acme.ARCHITECTURE}\nAnd the bank's.\n")
        return says()

    chat.reach_first_gate()
    modern = version in MODERN_PROTOCOL_VERSIONS
    if not modern:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    with connect(host, mode=version if modern else "legacy") as second:
        second.slug = chat.slug
        assert second.client.protocol_version == version
        assert second.ask("architecture", edit_then_approve, refused=True)["error"]["code"] == "unseen-change"
        assert second.ask("architecture", ElicitResult(action="decline"))["decision"] == "declined"
        if not modern:
            broken = ErrorData(code=INTERNAL_ERROR, message="No window.")
            assert second.ask("architecture", broken, refused=True)["error"]["code"] == "no-elicitation"
        assert chat.approvals() == {"architecture": "missing"}
        assert second.ask("architecture", says())["by"] == "Grace Client"
    assert chat("advance", to="plan")["phase"] == "plan"


@pytest.mark.slow
def test_a_client_without_forms_is_given_the_command_that_works(fde, account):
    with connect(fde, forms=False, cwd=fde.folder) as chat:
        chat.reach_first_gate()
        error = chat.error("request_approval", gate="architecture")
        assert error["code"] == "no-elicitation" and chat.approvals() == {"architecture": "missing"}
        assert list(fde.folder.iterdir()) == []
        fde(*shlex.split(error["hint"].split("`")[1])[1:], FDE_STORE=fde.store)
        assert chat("advance", to="plan")["phase"] == "plan"
