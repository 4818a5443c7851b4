import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fde_engine.render import state_file
from tests.rules.builder import Builder
from tests.strategies import examples, noise, sentences

ORDINARY = ["Acme Orders", 'Bo\'s "best" café', "C# at 10:30, [draft]", "-5 degrees", "3 shops", "Yes please", "常連"]
MISREAD = [
    "[x]",
    "{x}",
    "yes",
    "No",
    "null",
    "~",
    "*a",
    "&a",
    "!a",
    "#1",
    "- a",
    "? a",
    "> a",
    "| a",
    "@a",
    "%a",
    "`a`",
]
MISREAD += ['Acme: "phase 2" #1', "Acme #1", "Acme:", '"Acme"', "2030", "1.5", "1e3", "0x1F", "10:30", "2030-01-01"]


def written(title):
    return state_file.render(Builder(title=title).engagement, [], "")


@pytest.mark.parametrize(
    ("title", "line"),
    [*((title, title) for title in ORDINARY), *((title, f"'{title}'") for title in MISREAD), ("'Tis", "'''Tis'")],
)
def test_a_title_is_quoted_only_where_yaml_would_misread_it(title, line):
    text = written(title)
    assert f"\ntitle: {line}\n" in text
    assert state_file.parse(text).values["title"] == title


@settings(deadline=None, derandomize=True, database=None, max_examples=60)
@given(st.text("a'\":#- \\", min_size=1))
def test_any_title_comes_back_whole(title):
    assert state_file.parse(written(title)).values["title"] == title


@pytest.mark.parametrize("title", ["'Acme'", '"Acme"', "'Tis the season'", "'", "Acme: #1"])
def test_the_quotes_in_a_title_of_the_reference_tool_are_part_of_it(title):
    assert state_file.parse(f"---\ntitle: {title}\n---\n").values["title"] == title


@examples
@given(noise.map(lambda text: " ".join(text.split())), sentences, noise)
def test_the_state_file_keeps_any_title_and_the_users_keys_and_prose(title, value, prose):
    engagement = Builder(title=title).engagement
    typed = state_file.render(engagement, [], "").replace("phase:", f"client: {value}\nphase:", 1) + prose
    found = state_file.parse(state_file.render(engagement, [], state_file.parse(typed).own))
    assert (found.values["title"], found.values["phase"], found.values["client"]) == (title, "intake", value)
    assert found.own.split()[-len(prose.split()) or len(found.own) :] == prose.split()
