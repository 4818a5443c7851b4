from fde_engine.web.client.changes import changes


def told(old, new):
    return [(one.under, [(run.kind, run.text.strip()) for run in one.runs]) for one in changes(old, new)]


def test_a_changed_figure_is_shown_in_its_sentence_and_under_its_heading():
    old = "### M1: Take orders\n\nIt costs 400 euros in all.\n"
    runs = [("kept", "It costs"), ("removed", "400"), ("added", "900"), ("kept", "euros in all.")]
    assert told(old, old.replace("400", "900")) == [("Take orders", runs)]


def test_a_section_that_is_gone_is_shown_whole():
    assert told("# Plan\n\n## Training\n\nTwo days.\n", "# Plan\n") == [("", [("removed", "Training\nTwo days.")])]


def test_a_passage_that_was_written_anew_is_not_mixed_with_the_old_one():
    runs = [("removed", "We host the shop."), ("added", "You run the till and pay for it.")]
    assert told("We host the shop.", "You run the till and pay for it.") == [("", runs)]


def test_wrapping_and_comments_are_no_change():
    assert told("One two\nthree.\n", "One\ntwo three.\n\n<!-- Ask about\nthe price. -->\n") == []
