"""`run --wait` stays for a client only while they have a link."""

import pytest

from tests import acme


@pytest.mark.slow
def test_a_waiting_run_carries_on_once_the_client_approves_and_stops_at_the_engineers_step(fde, other):
    acme.reach(fde, "architecture")
    run = ("run", "acme", "--wait", "--worker", acme.worker(fde))
    assert fde.json(*run)["next"]["id"] == "architecture"

    fde("invite", "acme", "--name", "The owner")
    with fde.spawn(*run, FDE_POLL="0.1") as waiting:
        assert "Waiting for the client to approve the architecture" in waiting.stdout.readline()
        other("approve", "acme", "architecture", "--by", "The owner")
        assert "review and approve the plan" in waiting.communicate(timeout=60)[0]


@pytest.mark.slow
def test_revoking_the_link_ends_the_wait(fde, other):
    acme.reach(fde, "interview")
    fde("invite", "acme", "--name", "The owner")
    with fde.spawn("run", "acme", "--wait", "--worker", "none", FDE_POLL="0.1") as waiting:
        assert "Waiting for the client to answer the interview" in waiting.stdout.readline()
        other("invite", "acme", "--name", "The owner", "--revoke")
        assert "acme: waiting" in waiting.communicate(timeout=60)[0]
