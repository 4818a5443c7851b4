import pytest
from hypothesis import given

from fde_engine.documents import formatting
from fde_engine.documents.formatting import is_same_item, reads_the_same
from tests.documents.test_grammar import read
from tests.strategies import examples, noise

TABLE = "| a | b |\n|---|---|\n"
DEEP = "> " * 30


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# A\ntext\n- one\n", "# A\n\ntext\n\n- one\n\n\n"),
        ("* one\n    + two", "- one\n  - two"),
        ("- one\n\n- two", "- one\n- two"),
        ("- one\nlazy", "- one\n  lazy"),
        ("1) one\n1) two\n7) three", "1. one\n2. two\n3. three"),
        ("- [X] done", "- [x] done"),
        ("*a* and __b__", "_a_ and **b**"),
        ("one two\nthree  four", "one\ntwo three four"),
        ("借用の期間は\n二週間です。", "借用の期間は二週間です。"),
        ("> one\ntwo", "> one two"),
        ("one  \ntwo", "one\\\ntwo"),
        ("|a|b|\n|-|:-:|\n|longer|`x \\| y`|", "| a      |    b     |\n| ------ | :------: |\n| longer | `x \\| y` |"),
        ("a|b\n-|-\n1|", f"{TABLE}| 1 | |"),
        ("a_ * C:\\dir &amp; &copy; <3", "a\\_ * C:\\\\dir & © \\<3"),
        ("Plan\n====", "# Plan"),
        ("##  Notes: ##", "## Notes"),
        ("***", "______"),
        ("~~~sh\nmake  a\n~~~", "````sh\nmake  a\n````"),
        ("    make  a", "```\nmake  a\n```"),
        ("* Run:\n    ```\n    make\n    ```", "- Run:\n\n  ```\n  make\n  ```"),
        ('```json\n{"a":[1,\n2]}\n```', '```json\n{ "a": [1, 2] }\n```'),
        ("``make  a``", "`make  a`"),
        ("[a](<a b.md> 'title')", '[a](a%20b.md "title")'),
        ("See http://example.com/a_b or a@example.com", "See <http://example.com/a_b> or <a@example.com>"),
        ("[B]: b.md\n[A]: a.md\n\n[a], [b]", "[a], [b]\n\n[a]: a.md\n[b]: b.md"),
        ("* a\n    <!-- one\n    two -->", "- a\n  <!-- one\n  two -->"),
    ],
)
def test_what_a_formatter_does_reads_the_same(before, after):
    assert reads_the_same(f"{before}\n", f"{after}\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        # Words and figures
        ("We will", "We will not"),
        ("now here", "nowhere"),
        ("polish", "Polish"),
        ("Ten.", "Ten?"),
        ("£1.50", "£1,50"),
        ("-5", "- 5"),
        ("2*3*4", "234"),
        ("2*3*4", "2_3_4"),
        ("~~Free~~", "Free"),
        ("- [ ] paid", "- [x] paid"),
        ("15. March", "16. March"),
        ("2020. Opened\n2021. Closed", "2020. Opened\n2025. Closed"),
        ("# In 2020.", "# In 2021"),
        # Links
        ("[a](a.md)", "[a](b.md)"),
        ("[a](a.md 'one')", "[a](a.md 'two')"),
        ("[a] b\n\n[a]: a.md", "[a] b\n\n[a]: b.md"),
        ("![one](a.png)", "![two](a.png)"),
        ("![one](a.png)", "![one](b.png)"),
        ("<http://a.example>", "<http://b.example>"),
        ("http://a.example/_b_/", "http://a.example/*b*/"),
        ('<a href="a.md">a</a>', '<a href="b.md">a</a>'),
        # Comments
        ("<!-- one -->", "<!-- two -->"),
        ("a <!-- one -->", "a"),
        ("[//]: # (one)", "[//]: # (two)"),
        ("[//]: # (one)\n[//]: # (two)", "[//]: # (one)\n[//]: # (three)"),
        ("a[^1]\n\n[^1]: Monday", "a[^1]\n\n[^1]: Friday"),
        # Order and structure
        ("1. one\n2. two", "2. two\n1. one"),
        ("- one\n- two", "- one\n  - two"),
        ("- one\n- two", "- one two"),
        ("# A\n## B", "# A\n# B"),
        ("> one\n\ntwo", "> one\n> two"),
        (f"{TABLE}| 1 | |", f"{TABLE}| | 1 |"),
        # Commands
        ("`a  b`", "`a b`"),
        ("`*a*`", "`_a_`"),
        ("`a\\_b`", "`a_b`"),
        ("```\na\nb\n```", "```\na b\n```"),
        ("```\na\tb\n```", "```\na b\n```"),
        ("```\na\n  b\n```", "```\na\nb\n```"),
        ("```sh\na\n```", "```python\na\n```"),
        ('```json\n["a  b"]\n```', '```json\n["a b"]\n```'),
        # What markdown-it leaves out
        (f"{TABLE}| 1 | 2 | 3 |", f"{TABLE}| 1 | 2 | 4 |"),
        (f"{DEEP}one", f"{DEEP}two"),
    ],
)
def test_a_change_in_what_is_said_does_not(before, after):
    assert not reads_the_same(f"{before}\n", f"{after}\n")


@examples
@given(noise, noise)
def test_no_word_is_ever_passed_over(above, below):
    assert not reads_the_same(f"{above}yes{below}\n", f"{above}no{below}\n")


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("Staff have *phones*.", "Staff have _phones_", True),
        ("Files like a_ fit", "Files like a\\_ fit", True),
        ("Staff have phones", "Staff have phones?", False),
        ("+ 5% a year", "- 5% a year", False),
        ("1) is enough", "1. is enough", False),
    ],
)
def test_a_title_is_one_line_of_text_and_never_a_list(before, after, is_same):
    assert reads_the_same(before, after) is is_same


def test_equal_texts_are_not_parsed(monkeypatch):
    monkeypatch.delattr(formatting, "_line_reading")
    monkeypatch.delattr(formatting, "_document_reading")
    assert reads_the_same("*A* title", "*A* title") and reads_the_same("# A\n", "# A\n")


@pytest.mark.parametrize("piece", ["a <!--", "![", "*a ", "&a "])
def test_a_paragraph_that_would_take_quadratic_time_is_compared_as_written(piece):
    paragraph = piece * 100_000
    assert reads_the_same(f"# A\n{paragraph}\n", f"# A\n\n{paragraph}\n")
    assert not reads_the_same(f"{paragraph}one\n", f"{paragraph}two\n")


CHECK = """### V1: It *really* fits.
- Kind: real-data
- Tests: A1
- Run: pytest  tests/__init__.py

* one
* two
#### Notes
See [the deck](deck.pdf).
"""
MANUAL = "### V1: It fits\n- Kind: real-data\n- Tests: A1\n- Manual: watch the *owner*\nIt takes an hour.\n"


@pytest.mark.parametrize(
    ("text", "old", "new", "is_same"),
    [
        (CHECK, "### V1: It *really* fits.", "\n\n## V1: It _really_ fits\n", True),
        (CHECK, "* one\n* two\n#### Notes\n", "- one\n- two\n\n#### Notes\n\n", True),
        (CHECK, "pytest  tests/__init__.py", "`pytest  tests/__init__.py`", True),
        (MANUAL, "*owner*", "_owner_", True),
        (MANUAL, "*owner*\n", "_owner_\n  ", True),
        (CHECK, "pytest  ", "pytest ", False),
        (CHECK, "__init__", "**init**", False),
        (CHECK, "__init__", "\\_\\_init\\_\\_", False),
        (CHECK, "V1", "V2", False),
        (CHECK, "fits", "works", False),
        (CHECK, "A1", "A1, A2", False),
        (CHECK, "deck.pdf", "old.pdf", False),
        (MANUAL, "*owner*", "*staff*", False),
        (MANUAL, "Manual", "Run", False),
    ],
)
def test_an_item_is_the_same_only_if_its_words_are_and_its_command_is_untouched(text, old, new, is_same):
    assert old in text
    assert is_same_item(read(text).items[0], read(text.replace(old, new)).items[0]) is is_same
