"""Markdown and Mermaid, as the client sees them."""

import pytest

from fde_engine.documents.mermaid import read_flowchart
from fde_engine.render.document_html import markdown_html
from tests.render.test_report import HOSTILE, Page


def tags(text):
    return [tag for tag, _ in Page(markdown_html(text)).tags]


def arrows(text):
    chart = read_flowchart(text)
    return [(chart.boxes[one.start].words, one.words, chart.boxes[one.end].words) for one in chart.arrows]


def test_headings_start_at_the_given_level_and_skip_none():
    assert tags("# A\n### B\n### C\n## D\n### E") == ["h2", "h3", "h3", "h3", "h4"]


@pytest.mark.parametrize("form", ["{}", "Said {}", "# {}", "- {}", "| a |\n|--:|\n| {} |", "```{0}\n{0}\n```"])
def test_markup_stays_text_wherever_it_stands(form):
    shown = Page(markdown_html(form.format(HOSTILE)))
    assert HOSTILE in shown["top"] and not any(given.keys() - {"class"} for _, given in shown.tags)


def test_only_comments_are_left_out():
    text = "<!-- a\n\nb --> One\n\nTwo <!-- c --> `<!-- three -->`\n\n[four]: five\n\n<!-- six"
    assert Page(markdown_html(text))["top"] == "One Two <!-- three --> [four]: five <!-- six"


def test_the_usual_ways_to_write_a_flowchart_are_read():
    text = """graph LR;
      %% A comment.
      a(["Order; (new)"]) --> b{Late?}:::warn
      b-->|no| c[Bake<br/>it #amp; pack] & d[(Book)]; b -- yes, very --> e-1
      e-1 -.-> a
      style a fill:#f00
    """
    assert arrows(text) == [
        ("Order; (new)", "", "Late?"),
        ("Late?", "no", "Bake it & pack"),
        ("Late?", "no", "Book"),
        ("Late?", "yes, very", "e-1"),
        ("e-1", "", "Order; (new)"),
    ]


def test_a_box_in_a_subgraph_names_it():
    chart = read_flowchart('graph TD\nA --> B\nsubgraph s ["The shop"]\ndirection LR\nB[Till]\nend\nB --> C')
    assert [box.caption for box in chart.boxes.values()] == ["A", "Till (The shop)", "C"]


def test_a_flowchart_is_drawn_with_every_box_and_arrow_and_its_words_stay_text():
    drawn = tags('```mermaid\nflowchart TD\nA["<script>"] --> B --> C -->|"<b>"| A\nA --- C\nD\n```')
    assert set(drawn) == {"figure", "svg", "g", "path", "polygon", "rect", "text"}
    assert (drawn.count("path"), drawn.count("polygon"), drawn.count("text")) == (4, 3, 5)


@pytest.mark.parametrize(
    "text",
    ["sequenceDiagram\nA->>B: Hi", "graph TD\nsubgraph Shop\nA\nend\nB-->Shop", "graph TD\nA-->", "graph TD\nA-->A"],
)
def test_a_diagram_that_cannot_be_drawn_is_shown_as_text_and_says_so(text):
    shown = Page(markdown_html(f"```mermaid\n{text}\n```"))
    assert "cannot draw the diagram" in shown["top"] and " ".join(text.split()) in shown["top"]
