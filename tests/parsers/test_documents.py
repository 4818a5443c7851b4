"""Properties of the runbook, flowcharts, turns, quotes and conflict markers."""

from hypothesis import given
from hypothesis import strategies as st

from fde_engine.documents import grammar, quotes
from fde_engine.documents.mermaid import read_flowchart
from fde_engine.documents.runbook import SECTIONS, parse_runbook
from fde_engine.documents.turns import Turn, read_turns, write_turns
from fde_engine.git.merge_file import sides
from tests.strategies import few_examples, made_of, noise, sentences

commands = st.lists(
    st.sampled_from(["make", "./run 'a b'", "cd x && ls # here", "echo `date`"]), min_size=1, max_size=3
)


@few_examples
@given(st.lists(commands, min_size=5, max_size=5), sentences, st.sampled_from(["```", "~~~~"]), st.booleans())
def test_a_runbook_gives_back_each_block_under_its_section(blocks, prose, fence, is_a_session):
    text = "# Runbook\n"
    for section, lines in zip(SECTIONS, blocks, strict=True):
        shown = "".join(f"$ {line}\n{prose}\n" if is_a_session else f"{line}\n" for line in lines)
        text += f"\n## {section}\n\n{prose}\n\n{fence}sh\n{shown}{fence}\n"
    runbook = parse_runbook(text)
    assert runbook.problems == []
    assert {step.section: step.command.split("\n") for step in runbook.steps} == dict(
        zip(SECTIONS, blocks, strict=True)
    )


@few_examples
@given(noise)
def test_any_runbook_parses_and_each_problem_has_a_line_and_a_fix(text):
    problems = parse_runbook(f"## Install\n{text}").problems
    assert problems and all(1 <= one.line <= text.count("\n") + 2 and one.fix for one in problems)


@few_examples
@given(made_of("<!--", "-->", "-", "a", " "))
def test_comments_go_from_each_opening_to_the_next_end(text):
    kept, rest = "", text
    while "-->" in rest.partition("<!--")[2]:
        before, _, inside = rest.partition("<!--")
        kept, rest = kept + before, inside.partition("-->")[2]
    assert grammar.without_any_comments(text) == kept + rest
    assert grammar.without_comments(text) == (kept + rest).strip()


@few_examples
@given(st.lists(sentences, min_size=2, max_size=6), st.sampled_from(["-->", "-.->", "==>"]), st.sampled_from(";\n"))
def test_a_flowchart_gives_back_its_boxes_and_arrows(labels, arrow, separator):
    boxes = [f'b{n}["{label}"]' for n, label in enumerate(labels)]
    arrows = [f'b0 {arrow}|"{labels[n]}"| b{n}' for n in range(1, len(labels))]
    chart = read_flowchart(separator.join(["flowchart LR", *boxes, *arrows]))
    assert [box.words for box in chart.boxes.values()] == labels
    assert [(one.start, one.words) for one in chart.arrows] == [("b0", label) for label in labels[1:]]


@few_examples
@given(made_of("A", "B", " --> ", "&", "[x]", "{", '"', "|", "\n", ";", "subgraph S\n", "end\n", "#9;", "-- a "))
def test_any_flowchart_is_left_alone_or_has_a_box_at_each_end_of_each_arrow(text):
    chart = read_flowchart(f"graph TD\nA --> B\n{text}")
    assert chart is None or {end for arrow in chart.arrows for end in arrow[:2]} <= chart.boxes.keys()


@few_examples
@given(st.lists(st.tuples(sentences, made_of("\n", "> ", "**Kim**", " [00:01]", "a", "\r", "\x0c")), max_size=4))
def test_nothing_that_is_said_can_pass_for_another_turn(said):
    turns = [Turn(speaker, "00:00:01", f"So {words}") for speaker, words in said]
    back = read_turns(write_turns(turns))
    assert [(turn.speaker, turn.words.split()) for turn in back] == [(one.speaker, one.words.split()) for one in turns]


@few_examples
@given(st.lists(sentences, min_size=1, max_size=4), st.data())
def test_a_quote_is_found_in_its_own_turn_whatever_its_case(said, data):
    turns = [Turn("Kim", f"00:00:0{n}", f"Point number {n} is {words[:100]}.") for n, words in enumerate(said)]
    turn = data.draw(st.sampled_from(turns))
    (found,) = quotes.passages(turn.words.upper(), write_turns(turns))
    assert (found.turn, found.words) == (turn, turn.words)


lines = made_of("a\n", "\n", "========\n", "> b\n")


@few_examples
@given(lines, lines, lines, st.sampled_from(["", "||||||| base\nold\n"]))
def test_each_side_of_a_conflict_comes_back(around, ours, theirs, base):
    conflict = f"{around}<<<<<<< one\n{ours}{base}=======\n{theirs}>>>>>>> other\n"
    assert sides(conflict * 2) == ((around + ours) * 2, (around + theirs) * 2)
