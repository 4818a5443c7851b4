import io
import zipfile

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from openpyxl.comments import Comment

from fde_engine.intake.extract import extract
from tests.intake.files import Slide, archive, deck, document, saved, workbook


def test_an_untitled_slide_and_a_hidden_one_are_marked():
    made = pptx.Presentation(io.BytesIO(deck(Slide("Now", "$9"), Slide("", "Later"), Slide("Old", "$4"))))
    made.slides[2].element.set("show", "0")
    result = extract("a.pptx", saved(made))
    assert "- $9\n\n# Slide 2\n\n- Later\n\n# Slide 3 (hidden)\n\n## Old\n\n- $4\n" in result.text
    assert result.summary == "3 slides (1 hidden)"


def test_a_figure_on_a_slide_stays_with_its_label():
    made = pptx.Presentation()
    shapes = made.slides.add_slide(made.slide_layouts[6]).shapes
    for column, row, text in (0, 0, "$5"), (1, 0, "$70"), (1, 1, "a league"), (0, 1, "a club"):
        shapes.add_textbox(column * 3_000_000, row * 500_000, 2_000_000, 400_000).text = text
    assert extract("a.pptx", saved(made)).text == "# Slide 1\n\n$5\n\na club\n\n$70\n\na league\n"


def test_a_document_keeps_comments_headers_footers_and_tracked_deletions():
    made = docx.Document()
    paragraph = made.add_paragraph("The fee is $20.")
    made.add_comment(paragraph.runs, "It is $35 now.", author="Treasurer")
    made.sections[0].header.paragraphs[0].text = "Draft"
    made.sections[0].footer.paragraphs[0].text = "Prices exclude tax"
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    made.element.body[0].append(parse_xml(f"<w:del {namespace}><w:r><w:delText>No refunds.</w:delText></w:r></w:del>"))
    assert extract("a.docx", saved(made)).text == (
        "The fee is $20.\n\n## Headers and footers\n\n- Draft\n- Prices exclude tax\n\n"
        '## Comments\n\n- Comment by Treasurer on "The fee is $20.": It is $35 now.\n\n'
        "## Deleted in tracked changes\n\n- No refunds.\n"
    )


def test_a_workbook_keeps_notes_footers_and_each_formula_once():
    rows = [[row, 2, f"=A{row}*B{row}"] for row in (1, 2, 3)] + [["Total", None, "=SUM(C1:C3)"]]
    made = openpyxl.load_workbook(io.BytesIO(workbook({"Sales": rows})))
    made["Sales"]["B1"].comment = Comment("A guess.", "Chair")
    made["Sales"].oddFooter.center.text = "In thousands"
    assert extract("a.xlsx", saved(made)).text.endswith(
        "## Notes on Sales\n\n- Comment by Chair on B1: A guess.\n- Header or footer: In thousands\n\n"
        "## Formulas of Sales\n\n- C1: `=A1*B1`, no saved value; the like in 2 more cells, up to C3\n"
        "- C4: `=SUM(C1:C3)`, no saved value\n"
    )


def test_a_large_sheet_gives_its_shape_a_sample_and_all_its_formulas():
    orders = [[f"order {row}", row] for row in range(1, 2001)] + [["Total", "=SUM(B1:B2000)"]]
    result = extract("a.xlsx", workbook({"Orders": orders, "Prices": [["Plan", "Price"], ["Basic", 9]]}))
    assert "| order 100 | 100 |" in result.text and "order 101" not in result.text
    assert "| Basic | 9 |" in result.text and "B2001: `=SUM(B1:B2000)`" in result.text
    assert "Orders, of 2,001 rows by 2 columns" in result.warnings[0] and "use the original" in result.warnings[0]


def test_a_long_csv_file_gives_its_length_and_a_sample():
    rows = [f"{row},a\n" for row in range(2001)]
    assert extract("a.csv", "".join(rows[:-1]).encode()).text == f"```csv\n{''.join(rows[:-1])}```\n"
    result = extract("a.csv", "".join(rows).encode())
    assert result.text == f"```csv\n{''.join(rows[:100])}```\n\n[A sample. The original has 2,001 lines.]\n"


def test_an_older_format_says_what_it_may_lose_and_samples_a_large_table():
    result = extract("a.rtf", rb"{\rtf1 " + rb"\trowd\cellx900\cellx1800\intbl a\cell b\cell\row " * 2100 + b"}")
    assert result.text.count("| a | b |") <= 100 and "by 2 columns" in result.warnings[0]
    assert "save it as DOCX" in result.warnings[1]


def test_an_embedded_file_is_not_left_out_silently():
    source = zipfile.ZipFile(io.BytesIO(document("Plan")))
    parts = {name: source.read(name) for name in source.namelist()} | {"word/embeddings/a.bin": b"a"}
    reference = b'<Relationship Id="x" Type="http://example.org/oleObject" Target="embeddings/a.bin"/></Relationships>'
    listing = "word/_rels/document.xml.rels"
    parts[listing] = parts[listing].replace(b"</Relationships>", reference)
    assert "1 embedded file that cannot be read" in extract("a.docx", archive(parts)).warnings[0]
