from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fde_engine.documents import values
from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Vocabulary
from fde_engine.documents.parsing import parse
from tests import acme
from tests.strategies import examples, noise, sentences

numbers = st.sets(st.integers(1, 300), min_size=1, max_size=6).map(sorted)


def plan(text):
    return parse(AUTHORED["plan"], text, Vocabulary())


@examples
@given(noise, st.sampled_from(list(AUTHORED.values())))
def test_any_document_parses_and_each_problem_has_its_line_and_a_fix(text, document):
    for problem in parse(document, text, Vocabulary(("none",))).problems:
        assert 1 <= problem.line <= text.count("\n") + 1 and problem.fix


@examples
@given(st.data(), numbers, sentences, sentences)
@pytest.mark.slow
def test_a_plan_means_the_same_in_any_mix_of_styles(data, needs, title, prose):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    def field(key, value):
        key = one_of("{}:", "**{}**:", "**{}:**", "{} :", "_{}_：").format(one_of(key, key.lower(), key.upper()))
        return one_of("", "\n") + one_of("- ", "* ", "+ ", "• ", "1. ", "– ") + f"{key} {value}" + one_of("\n", "  \n")

    heading = one_of("# ", "### ", "###### ") + one_of("M7: ", "m7 – ", "**M7** ", "M-07. ", "[M7] ", "M7) ")
    listed = one_of(", ", " and ", "; ", " & ", "/").join(one_of("N{}", "n{}", "**N{}**").format(n) for n in needs)
    fields = data.draw(st.permutations([field("Delivers", listed), field("Accept", one_of("`make a`", "make a"))]))
    text = one_of("", "# Plan\n\nWords.\n\n") + f"{heading}{title}\n{''.join(fields)}\n{prose}\n"
    (item,), problems, _ = plan(text)
    assert (item.id, item.title, item.accept, item.prose, problems) == ("M7", title, "make a", prose, [])
    assert item.delivers == tuple(f"N{n}" for n in needs)


@pytest.mark.slow
def test_no_slip_of_one_key_silently_drops_an_item_or_a_field():
    """A slip deletes a character, doubles it, or swaps it with the next."""
    text = acme.PLAN
    for at in range(len(text) - 1):
        for slip in (text[at + 1], text[at] * 2 + text[at + 1], text[at + 1] + text[at]):
            items, problems, _ = plan(typed := text[:at] + slip + text[at + 2 :])
            assert problems or [len(item.written_fields()) for item in items] == [3, 3, 2, 3], typed


@examples
@given(noise)
def test_a_list_of_ids_is_refused_or_holds_every_id_that_was_typed(text):
    with suppress(ValueError):
        found = values.ids(text, "MVTAN")
        assert all(id in found for id in ("M1", "V2", "T1", "A1") if id in text.split())
