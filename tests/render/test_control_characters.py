"""What people and commands wrote is stored word for word, but cannot drive the terminal of whoever reads a view."""

import json

import pytest

from fde_engine.documents.catalog import DOCUMENTS
from fde_engine.engagement import facts as ev
from fde_engine.render import markers, playbook, records, report, state_file
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.hand_over_brief import hand_over_brief
from fde_engine.render.templates import Templates, fenced
from tests import acme
from tests.rules.builder import Builder

TYPED = "\x1b[31mred\x1b[0m\x1b[2J\x07\x9b\u202e!"
SHOWN = r"red\x1b[2J\x07\x9b\u202e!"


def is_plain(text):
    return text.replace("\n", "").isprintable()


def record(name):
    return lambda engagement: records.render(Templates(), engagement, DOCUMENTS[name], "")


VIEWS = {
    "engagement.md": lambda engagement: state_file.render(engagement, [], ""),
    **{name: record(name) for name in ("findings", "verification", "log")},
    "playbook": lambda engagement: playbook.section(Templates(), engagement),
    "report": lambda engagement: report.page(Templates(), engagement, lambda blob: b""),
    "hand-over brief": lambda engagement: hand_over_brief(engagement, COMMAND_LINE, TYPED),
}


@pytest.fixture(scope="module")
def engagement():
    built = Builder(title=TYPED, actor=TYPED).reach("retro").write("retro", acme.RETRO + TYPED)
    built.answer("T1", TYPED, question=TYPED).approve("verification", note=TYPED).result("V1", "M1", tail=TYPED)
    return built.record(ev.Decided(text=TYPED)).engagement


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_spells_out_control_characters(engagement, view):
    text = VIEWS[view](engagement)
    assert SHOWN in text and is_plain(text)
    assert not markers.block_was_edited(text.encode())


def test_a_colour_code_cannot_hide_a_fence_or_a_marker():
    assert fenced("``\x1b[m`\n\x1b[m<!-- fde-engine:end -->") == "````text\n```\n <!-- fde-engine:end -->\n````"


def test_nothing_on_the_bus_or_in_the_index_holds_a_control_character(fde, store):
    fde("init", "acme", "--title", TYPED, "--idea", TYPED)
    fde("decide", "acme", TYPED)
    fde("delegate", "acme", "--to", "bo")
    fde("park", "acme", "--next", TYPED, "--question", TYPED)
    (ticket,) = store.glob("team/fde/task/*.md")
    assert SHOWN in ticket.read_text() and is_plain(ticket.read_text())
    (saved,) = store.glob("team/fde/member/ada/continuity/*/latest.json")
    checkpoint = json.loads(saved.read_text())
    assert checkpoint["objective"].startswith(SHOWN)
    assert [checkpoint[key][0] for key in ("decisions", "next_actions", "open_questions")] == [SHOWN] * 3
    assert [card["title"] for card in fde.json("list")] == [SHOWN]
    assert fde.json("status", "acme")["title"] == TYPED
