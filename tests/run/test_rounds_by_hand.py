"""A round whose code was committed by hand, at any time before `run`."""

import pytest

from tests import acme


@pytest.mark.slow
@pytest.mark.parametrize("is_parked", [False, True])
def test_code_committed_before_the_plan_s_approval_is_verified(fde, is_parked):
    acme.reach(fde, "retro")
    acme.put(fde, "retro", acme.RETRO)
    fde("change", "acme", "Add tips", "--accept", "grep -q good m3")
    fde.commit(m3="good")
    if is_parked:
        fde("park", "acme", "--next", "Get the plan approved")
    fde("approve", "acme", "plan", "--by", "Client")
    assert fde.json("run", "acme", "--worker", "none")["state"] == "complete"
