import io
import struct
import sys
import zipfile
from typing import get_args

import anydoc
import openpyxl
import pytest

from fde_engine.errors import FdeError
from fde_engine.intake.extract import extract
from fde_engine.intake.extraction import Extraction
from fde_engine.intake.readers.office import OFFICE_EXTENSIONS
from tests.intake.files import Slide, archive, deck, document, pdf, workbook

PRICES = [["Plan", "Price"], ["Café", "$29"]]
PRICES_TABLE = "| Plan | Price |\n| --- | --- |\n| Café | $29 |\n"


def refusal(name: str, data: bytes, code: str = "unreadable-source") -> str:
    with pytest.raises(FdeError) as caught:
        extract(name, data)
    assert caught.value.code == code
    assert name in caught.value.message
    return caught.value.message


def test_the_office_extensions_cover_every_format_of_the_converter():
    formats = set(map(anydoc.format_from_extension, OFFICE_EXTENSIONS))
    assert formats == set(get_args(anydoc.Format)) - {"pdf", "csv"}


def test_only_an_office_file_loads_the_converter(monkeypatch):
    monkeypatch.delitem(sys.modules, "anydoc")
    for name, data in {"a.md": b"Plan", "a.csv": b"Plan", "a.html": b"<p>Plan", "a.pdf": pdf(["Plan"])}.items():
        assert "Plan" in extract(name, data).text
    assert "anydoc" not in sys.modules


def test_pdf_pages_are_marked_and_the_left_column_comes_first():
    data = pdf(["Café", ("left one\nleft two", "right one\nright two")])
    assert extract("Plan.PDF", data) == Extraction(
        "## Page 1\n\nCafé\n\n## Page 2\n\nleft one\nleft two\n\nright one\nright two\n", summary="2 pages"
    )


def test_a_hyphen_that_ends_a_pdf_line_survives():
    assert extract("a.pdf", pdf(["a well-\nknown risk"])).text == "## Page 1\n\na well-\nknown risk\n"


@pytest.mark.slow
def test_pdf_pages_without_text_are_named():
    result = extract("plan.pdf", pdf([None, "Goals", None]))
    assert "## Page 1\n\n[Picture: page-1.png]\n\n## Page 2\n\nGoals\n\n## Page 3\n" in result.text
    assert result.warnings[0] == "plan.pdf has no text on pages 1, 3."


def test_a_deck_keeps_slide_order_notes_and_tables():
    data = deck(Slide("Pitch", "Sleep", notes="budget 40k"), Slide("Pricing", table=PRICES))
    assert extract("deck.pptx", data) == Extraction(
        f"# Slide 1\n\n## Pitch\n\n- Sleep\n\n> budget 40k\n\n# Slide 2\n\n## Pricing\n\n{PRICES_TABLE}",
        summary="2 slides",
    )


def test_a_document_keeps_headings_and_tables():
    data = document("Plan", "EU only", PRICES)
    assert extract("plan.DOCX", data) == Extraction(f"# Plan\n\nEU only\n\n{PRICES_TABLE}")


def test_a_workbook_keeps_every_sheet():
    text = extract("model.xlsx", workbook({"Model": PRICES, "Costs": [["Hosting", 300]]})).text
    assert text.startswith(f"## Model\n\n{PRICES_TABLE}\n## Costs\n")
    assert "| Hosting | 300 |" in text


@pytest.mark.parametrize("hide", ["sheet", "row", "column"])
def test_hidden_cells_are_not_left_out_silently(hide):
    book = openpyxl.load_workbook(io.BytesIO(workbook({"Model": PRICES, "Costs": PRICES})))
    book["Costs"].sheet_state = "hidden" if hide == "sheet" else "visible"
    book["Costs"].row_dimensions[2].hidden = hide == "row"
    book["Costs"].column_dimensions["B"].hidden = hide == "column"
    out = io.BytesIO()
    book.save(out)
    result = extract("model.xlsx", out.getvalue())
    assert result.text.count("$29") == 1
    (warning,) = result.warnings
    assert warning.startswith("model.xlsx has hidden sheets, rows or columns")


@pytest.mark.parametrize("data", [rb"{\rtf1\ansi Caf\'e9}", document(body="Café"), pdf(["Café"])], ids=len)
def test_an_office_file_is_read_as_what_it_is(data):
    assert extract("plan.doc", data).text.endswith("Café\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_csv_keeps_every_cell_as_written(encoding):
    rows = 'Prices, 2026\n\nPlan;Price\nCafé;1,5;extra\n"Two\nlines";007'
    data = f"{rows}\n".replace("\n", "\r\n").encode(encoding)
    result = extract("prices.csv", data)
    assert result.text == f"```csv\n{rows}\n```\n"
    assert bool(result.warnings) == (encoding == "cp1252")


def test_a_cell_cannot_close_the_fence():
    assert extract("a.tsv", b"a\tb\n```\n").text == "````tsv\na\tb\n```\n````\n"


def test_html_keeps_structure_and_drops_code_and_says_that_a_picture_is_lost():
    html = (
        "<style>p {color: red}</style><script>track()</script><h1>Plan</h1>"
        '<p><img alt="Logo" src="data:image/png;base64,AAAA"></p>'
        "<table><tr><td>Plan</td><td>Price</td></tr><tr><td>Caf&eacute;</td><td>$29</td></tr></table>"
    )
    result = extract("page.HTM", html.encode())
    assert result.text == f"# Plan\n\nLogo\n\n{PRICES_TABLE}\n## Pictures\n\n[Picture: not kept]\n"
    assert "1 picture that could not be kept" in result.warnings[0]


def test_html_nested_beyond_the_parser_is_refused():
    assert "nested too deeply" in refusal("page.html", b"<div>" * 3000 + b"text")


@pytest.mark.parametrize("name", ["idea.md", "idea.txt", "idea.yaml", "IDEA"])
def test_text_is_kept_as_written(name):
    assert extract(name, "# Café\r\n\r\n  *a_b*".encode()) == Extraction("# Café\n\n  *a_b*")


WITHOUT_TEXT = {
    "empty.md": b"",
    "blank.txt": b" \r\n\t",
    "blank.csv": b"\r\n",
    "app.html": b"<script>render()</script>",
    "notes.bin": b"notes.txt".ljust(512, b"\0"),
    "blank.docx": document(),
}


@pytest.mark.parametrize("name", WITHOUT_TEXT)
def test_a_file_without_text_says_so(name):
    result = extract(name, WITHOUT_TEXT[name])
    assert result.text is None
    (warning,) = result.warnings
    assert warning.startswith(f"{name} holds no text")
    assert "add a text version" in warning


WHOLE = {
    "plan.pdf": pdf(["Goals"]),
    "deck.pptx": deck(Slide("Pitch"), Slide("Pricing")),
    "plan.docx": document("Plan"),
    "model.xlsx": workbook({"Model": PRICES}),
}


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("name", WHOLE)
def test_a_truncated_file_is_refused(name, kept):
    data = WHOLE[name]
    assert "cut short" in refusal(name, data[: int(len(data) * kept)])


def test_a_deck_with_one_damaged_slide_is_refused():
    data = WHOLE["deck.pptx"]
    start = zipfile.ZipFile(io.BytesIO(data)).getinfo("ppt/slides/slide2.xml").header_offset + 100
    assert "damaged" in refusal("deck.pptx", data[:start] + bytes(20) + data[start + 20 :])


def test_an_encrypted_pdf_is_refused():
    assert "encrypted" in refusal("plan.pdf", pdf(["Goals"], password="secret"))


def test_an_encrypted_office_file_is_refused():
    manifest = (
        b'<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
        b'<m:file-entry m:full-path="content.xml"><m:encryption-data/></m:file-entry></m:manifest>'
    )
    data = archive({"META-INF/manifest.xml": manifest, "content.xml": b"\x8f\x02"})
    assert "encrypted" in refusal("plan.odt", data)


def test_a_pdf_may_have_2000_pages_and_no_more():
    assert extract("book.pdf", pdf(["a"] * 2000)).text.endswith("## Page 2000\n\na\n")
    assert "2,000 pages" in refusal("book.pdf", pdf(["a"] * 2001), "too-large")


def test_an_office_file_is_refused_on_its_declared_size_before_unpacking():
    data = bytearray(WHOLE["plan.docx"])
    unpacked_size_field = data.rindex(b"PK\x01\x02") + 24
    struct.pack_into("<I", data, unpacked_size_field, 500_000_001)
    assert "500,000,000 unpacked" in refusal("plan.docx", bytes(data), "too-large")
