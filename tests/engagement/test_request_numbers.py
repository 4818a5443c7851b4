"""Two writers who have not seen each other give their requests one number."""

import pytest

from fde_engine.engagement import facts as ev
from fde_engine.engagement.fold import fold
from tests.engagement.test_fold import append


def after_a_race(fact):
    """The request that waits is applied first, and so takes the number."""
    ours = {}
    append(ours, ev.Started(title="T"))
    theirs = dict(ours)
    append(theirs, ev.Requested(number=2, key="b", text="Waits"))
    append(ours, ev.Decided(text="This takes a place in the order."))
    append(ours, ev.Requested(number=2, key="a", text="Meant"))
    append(ours, fact)
    return fold(ours | theirs)


@pytest.mark.parametrize(
    "fact",
    [
        ev.PhaseEntered(leaves=("start",), source="intake", phase="plan", round=2, request_key="a"),
        ev.RequestWithdrawn(request="R2", request_key="a"),
    ],
    ids=["round", "withdrawal"],
)
def test_a_round_or_a_withdrawal_is_of_the_request_that_its_writer_meant(fact):
    assert [request.text for request in after_a_race(fact).queue] == ["Waits"]
