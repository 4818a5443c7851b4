from hypothesis import given

from fde_engine.render import state_file
from tests.rules.builder import Builder
from tests.strategies import examples, noise, sentences


@examples
@given(noise.map(lambda text: " ".join(text.split())), sentences, noise)
def test_the_state_file_keeps_any_title_and_the_users_keys_and_prose(title, value, prose):
    engagement = Builder(title=title).engagement
    typed = state_file.render(engagement, [], "").replace("phase:", f"client: {value}\nphase:", 1) + prose
    found = state_file.parse(state_file.render(engagement, [], state_file.parse(typed).own))
    assert (found.values["title"], found.values["phase"], found.values["client"]) == (title, "intake", value)
    assert found.own.split()[-len(prose.split()) or len(found.own) :] == prose.split()
