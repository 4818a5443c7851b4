"""Properties of the parsers that we wrote. That of the bus's frontmatter is in tests/coord."""

import json
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from fde_engine.documents import values
from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Vocabulary
from fde_engine.documents.parsing import parse
from fde_engine.engagement import facts as ev
from fde_engine.engagement.engagement import Engagement, Local
from fde_engine.engagement.event import Event
from fde_engine.engagement.fold import fold
from fde_engine.hooks.settings_file import SettingsFile
from fde_engine.intake import questionnaire
from fde_engine.render import markers, playbook, state_file
from fde_engine.store.journal import codec
from tests import acme

examples = settings(deadline=None, derandomize=True, database=None, max_examples=150)

# Text that is thick with everything that some parser gives a meaning to.
PIECES = (
    *(
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "# ",
        "### ",
        "- ",
        "1. ",
        "> ",
        "|",
        ":",
        "-",
        "–",
        "*",
        "`",
        "```",
        "---",
        "===",
    ),
    *(
        "<!--",
        "-->",
        "(",
        ")",
        "M1",
        "V2",
        "T1",
        "A1",
        "N1-N3",
        "After",
        "Run",
        "Kills",
        "phase",
        "TODO",
        "é",
        "計",
        "?",
    ),
)
noise = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
words = st.lists(
    st.sampled_from(["we", "café", "計画", "£15", "“so”", "don’t", "50%", "a/b", "x_y", "3:1"]), min_size=1
)
sentences = words.map(" ".join)
numbers = st.sets(st.integers(1, 300), min_size=1, max_size=6).map(sorted)

TOPICS = "### T1: Success\n- Priority: P1\n\n- What would count?\n\n### T2: Users\n- Priority: P1\n"


def event(*facts):
    return Event(seq=1, op="op", parents=(), at="2030-01-01T00:00:00Z", actor="ada", facts=facts)


def engagement(title="Acme"):
    state = fold({"first": event(ev.Started(title=title))})
    return Engagement("acme", state, {"brief": acme.BRIEF, "topics": TOPICS}, Vocabulary(), Local(), str)


def plan(text):
    return parse(AUTHORED["plan"], text, Vocabulary())


@examples
@given(noise, st.sampled_from(list(AUTHORED.values())))
def test_any_document_parses_and_each_problem_has_its_line_and_a_fix(text, document):
    for problem in parse(document, text, Vocabulary(("none",))).problems:
        assert 1 <= problem.line <= text.count("\n") + 1 and problem.fix


@examples
@given(st.data(), numbers, sentences, sentences)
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


@examples
@given(st.lists(sentences, min_size=1, max_size=4).map("\n\n".join), sentences, st.booleans())
def test_a_questionnaire_gives_back_the_words_under_each_topic(first, second, under_the_question):
    question = "What would count?" * under_the_question
    text = f"### T1: Success\n\n{question}\n{first}\n\n### T2\n{second}\n- Kills: A1\n"
    replies, problems = questionnaire.read("answers.md", text, engagement())
    assert problems == []
    assert replies == [("T1", {question: first}, {}, False), ("T2", {"": second}, {"A1": "killed"}, False)]


@examples
@given(noise)
def test_any_questionnaire_gives_only_topics_that_exist(text):
    replies, _ = questionnaire.read("answers.md", f"### T2\n{text}", engagement())
    assert {reply.topic for reply in replies} <= {"T1", "T2", "A1"}


@examples
@given(noise, noise, sentences, st.sampled_from(["", "Data mode: sample"]))
def test_the_users_text_around_the_engines_block_is_kept(above, below, block, lead):
    typed = f"{above}\n{markers.with_block('', f'{block}{chr(10)}')}{below}"
    own = markers.without_block(typed)
    again = markers.with_block(own, "Other text.\n", lead)
    assert markers.without_block(again).replace(markers.PLACE, "").split() == f"{above}\n{below}".split()
    assert not markers.block_was_edited(again.encode())


@examples
@given(noise.map(lambda text: " ".join(text.split())), sentences, noise)
def test_the_state_file_keeps_any_title_and_the_users_keys_and_prose(title, value, prose):
    typed = state_file.render(engagement(title), [], "").replace("phase:", f"client: {value}\nphase:", 1) + prose
    found = state_file.parse(state_file.render(engagement(title), [], state_file.parse(typed).own))
    assert (found.values["title"], found.values["phase"], found.values["client"]) == (title, "intake", value)
    assert found.own.split()[-len(prose.split()) or len(found.own) :] == prose.split()


@examples
@given(noise, noise)
def test_the_playbook_keeps_the_text_around_a_section_that_is_rewritten(above, below):
    def section(title):
        return f"<!-- fde-engine:lessons acme {title} -->\n### L7: {title}\n<!-- fde-engine:end-lessons acme -->\n"

    text = playbook.with_section(f"{above}\n{section('Old')}{below}", section("New"))
    assert text.startswith(f"{above}\n{section('New')}") and text.endswith(below)
    assert [lesson.title for lesson in playbook.lessons(text) if lesson.seen_in] == ["New"]


@examples
@given(st.text(), st.integers(0, 100))
def test_an_event_holds_any_text_and_a_cut_one_is_known(text, kept):
    name, data = codec.encode(written := event(ev.Decided(text=text)))
    assert codec.is_whole(name, data) and codec.decode(name, data) == written
    assert not codec.is_whole(name, data[:kept])


documents = st.recursive(
    noise | st.integers() | st.none(), lambda inner: st.dictionaries(noise | st.just("hooks"), inner), max_leaves=5
)


@examples
@given(st.dictionaries(noise | st.just('"hooks": {},'), documents, max_size=3), st.sampled_from([None, 2, "\t"]))
def test_adding_and_removing_hooks_leaves_a_settings_file_as_it_was(given, indent):
    before = json.dumps(given | {"model": "mine"}, indent=indent).encode()
    added = SettingsFile(Path("settings.json"), before).with_hooks({"Stop": []}, or_blank=False)
    assert json.loads(added) == json.loads(before) | {"hooks": {"Stop": []}}
    assert SettingsFile(Path("settings.json"), added).with_hooks(None, or_blank=False) == before
