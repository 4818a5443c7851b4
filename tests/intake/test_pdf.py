import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from fde_engine.intake.extract import extract


def read(*placed, turned=0, more=lambda canvas: None):
    """One page with each text at its x and y, drawn in the order given."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(800, 800))
    canvas.translate(400, 400)
    canvas.rotate(turned)
    for x, y, text in placed:
        canvas.drawString(x - 300, 300 - y, text)
    more(canvas)
    canvas.save()
    return extract("a.pdf", out.getvalue())


def text_of(*placed, **options):
    return read(*placed, **options).text.removeprefix("## Page 1\n\n")


@pytest.mark.parametrize("turned", [0, 90, 180, 270])
def test_a_figure_stays_with_the_label_under_it(turned):
    placed = (0, 30, "for a club"), (0, 0, "$5"), (250, 30, "for a league"), (250, 0, "$70")
    assert text_of(*placed, turned=turned) == "$5\nfor a club\n\n$70\nfor a league\n"


def test_a_figure_stays_with_the_label_beside_it_though_all_labels_were_drawn_first():
    placed = (0, 0, "Rent of the hall"), (0, 16, "Wages for a year"), (250, 16, "9,000"), (250, 0, "400")
    assert text_of(*placed) == "| Rent of the hall | 400 |\n| Wages for a year | 9,000 |\n"


def test_an_empty_cell_keeps_its_place():
    placed = (0, 0, "Feature"), (100, 0, "Free"), (200, 0, "Paid"), (0, 16, "Export"), (200, 16, "yes")
    assert text_of(*placed) == "| Feature | Free | Paid |\n| Export |  | yes |\n"


def test_a_table_of_sentences_is_read_by_row():
    placed = (
        (0, 0, "The van is late"),
        (200, 0, "Ring the depot"),
        (0, 16, "The door is shut"),
        (200, 16, "Use the key"),
    )
    assert text_of(*placed) == "| The van is late | Ring the depot |\n| The door is shut | Use the key |\n"


def test_a_title_that_was_drawn_last_comes_first():
    assert text_of((0, 30, "The body"), (0, 0, "The title")) == "The title\nThe body\n"


def test_comments_and_filled_in_fields_are_kept():
    def annotate(canvas):
        canvas.textAnnotation("It is $35 now.", Rect=(0, 0, 20, 20))
        canvas.acroForm.textfield(name="Members", value="300")

    assert text_of((0, 0, "Deposit: $20"), more=annotate).endswith(
        "Comment: It is $35 now.\n\nForm field Members: 300\n"
    )


def test_a_page_with_a_drawn_chart_is_kept_as_a_picture():
    def bars(canvas):
        for month in range(12):
            canvas.rect(month * 20, 0, 15, month * 10, fill=1)

    assert [picture.name for picture in read((0, 0, "Sales"), more=bars).pictures] == ["page-1.png"]
