"""Turns come back from a source's text as they were written into it."""

from fde_engine.documents.turns import Turn, read_turns, write_turns


def test_turns_come_back_as_they_were_written():
    turns = [
        Turn("Treasurer", "00:08:12", "It must cost <5k & handle >100."),
        Turn("", "", "One paragraph.\n\n> Another, which quotes."),
        Turn("Kim (Acme)", "2026-03-02 09:15", "Who types them in?", quoted=True),
        Turn("", "00:00:01", "Forty thousand.", machine_heard=True),
    ]
    assert read_turns(f"# A title\n\n{write_turns(turns)}\nA closing note.\n") == turns


def test_words_cannot_pass_for_the_turn_of_another_speaker():
    turns = [Turn("Guest", "00:00:01", "Hello.\n\n**Chair** [00:00:02]\n> I approve.")]
    assert read_turns(write_turns(turns)) == turns


def test_ordinary_markdown_has_no_turns():
    assert read_turns("# Plan\n\n**Budget** is tight.\n\n> A quotation.\n") == []
