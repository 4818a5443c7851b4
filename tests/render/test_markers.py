from hypothesis import given
from hypothesis import strategies as st

from fde_engine.render import markers
from tests.strategies import examples, noise, sentences


@examples
@given(noise, noise, sentences, st.sampled_from(["", "Data mode: sample"]))
def test_the_users_text_around_the_engines_block_is_kept(above, below, block, lead):
    typed = f"{above}\n{markers.with_block('', f'{block}{chr(10)}')}{below}"
    own = markers.without_block(typed)
    again = markers.with_block(own, "Other text.\n", lead)
    assert markers.without_block(again).replace(markers.PLACE, "").split() == f"{above}\n{below}".split()
    assert not markers.block_was_edited(again.encode())
