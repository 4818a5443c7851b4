from hypothesis import given
from hypothesis import strategies as st

from fde_engine.engagement import facts as ev
from fde_engine.engagement.event import Event
from fde_engine.store.journal import codec
from tests.strategies import examples


def event(*facts):
    return Event(seq=1, op="op", parents=(), at="2030-01-01T00:00:00Z", actor="ada", facts=facts)


@examples
@given(st.text(), st.integers(0, 100))
def test_an_event_holds_any_text_and_a_cut_one_is_known(text, kept):
    name, data = codec.encode(written := event(ev.Decided(text=text)))
    assert codec.is_whole(name, data) and codec.decode(name, data) == written
    assert not codec.is_whole(name, data[:kept])
