import base64
import io

import docx
import openpyxl
import pptx
import pytest
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from fde_engine import limits
from fde_engine.intake import pace
from fde_engine.intake.extract import extract
from fde_engine.intake.extraction import ReadOptions
from fde_engine.progress import StillReading
from tests.intake.files import Slide, blank_png, deck, pdf, saved, screenshot

SHOT = screenshot("Revenue 87,500")


def in_pdf(picture, pages=1):
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(400, 200))
    for _ in range(pages):
        canvas.drawString(20, 170, "The forecast")
        canvas.drawImage(ImageReader(io.BytesIO(picture)), 20, 20, 300, 60)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def in_deck(picture):
    made = pptx.Presentation(io.BytesIO(deck(Slide("Pitch"), Slide("The forecast"))))
    made.slides[1].shapes.add_picture(io.BytesIO(picture), 0, 0)
    return saved(made)


def in_document(picture):
    made = docx.Document()
    made.add_paragraph("The forecast")
    made.add_picture(io.BytesIO(picture))
    return saved(made)


def in_workbook(picture):
    made = openpyxl.Workbook()
    made.active["A1"] = "The forecast"
    made.active.add_image(SheetImage(io.BytesIO(picture)), "B2")
    return saved(made)


def in_page(picture):
    return b'<p>The forecast</p><img src="data:image/png;base64,%s">' % base64.b64encode(picture)


def in_rtf(picture):
    return rb"{\rtf1\ansi The forecast\par{\pict\pngblip %s}}" % picture.hex().encode()


HOLDERS = {
    "a.pdf": (in_pdf, "page-1.png"),
    "a.pptx": (in_deck, "slide-2.png"),
    "a.docx": (in_document, "picture.png"),
    "a.xlsx": (in_workbook, "sheet-1.png"),
    "a.html": (in_page, "picture.png"),
    "a.rtf": (in_rtf, "picture.png"),
}


@pytest.mark.parametrize("name", HOLDERS)
def test_a_picture_is_kept_and_marked_and_the_way_to_read_it_is_named(name, without_tesseract):
    holding, kept_as = HOLDERS[name]
    result = extract(name, holding(SHOT))
    (picture,) = result.pictures
    assert picture.name == kept_as and Image.open(io.BytesIO(picture.data)).width >= 600
    assert result.text.index("The forecast") < result.text.index(f"[Picture: {kept_as}]")
    assert f"{name} holds 1 picture" in str(result.warnings) and "install tesseract" in str(result.warnings)


def test_the_text_of_a_picture_is_marked_as_machine_read_and_the_pages_own_is_not_repeated(with_tesseract):
    result = extract("a.pdf", in_pdf(SHOT))
    assert result.text.endswith("check each figure against it:\n\n> Revenue 87,500\n")
    assert result.text.count("The forecast") == 1 and "machine-read" in result.warnings[0]


def test_a_photo_is_turned_upright_before_it_is_read(with_tesseract):
    out, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 3  # The camera was held upside down.
    Image.open(io.BytesIO(SHOT)).rotate(180).save(out, "JPEG", exif=exif)
    assert "> Revenue 87,500" in extract("IMG_1.JPG", out.getvalue()).text


def test_a_tesseract_that_fails_is_reported(without_tesseract, tmp_path):
    (tmp_path / "tesseract").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "tesseract").chmod(0o755)
    result = extract("shot.png", SHOT)
    assert result.pictures and not result.machine_read
    assert "tesseract failed on picture.png of shot.png" in result.warnings[-1]


@pytest.mark.parametrize(("name", "data"), [("scan.pdf", pdf([None])), ("shot.tiff", screenshot("a", "TIFF"))], ids=len)
def test_a_source_of_pictures_alone_has_no_text(name, data, without_tesseract):
    result = extract(name, data)
    assert result.text is None and result.pictures[0].data.startswith(b"\x89PNG")
    assert result.warnings[0] == f"{name} holds no text of its own."


def test_a_large_picture_is_shrunk_and_a_huge_one_inside_a_document_is_named(without_tesseract):
    (picture,) = extract("a.png", blank_png(4000, 4000)).pictures
    assert Image.open(io.BytesIO(picture.data)).size == (2000, 2000)
    result = extract("a.pptx", in_deck(blank_png(9000, 9000)))
    assert not result.pictures and "on slide 2 that could not be kept (over the limit" in result.warnings[0]


def test_a_photo_that_is_cut_short_says_so():
    result = extract("a.png", SHOT[:200])
    assert not result.pictures and "damaged" in result.warnings[-1]


def test_a_letterhead_is_kept_once(without_tesseract):
    assert [picture.name for picture in extract("a.pdf", in_pdf(SHOT, pages=3)).pictures] == ["page-1.png"]


def test_pictures_past_the_limit_are_named(without_tesseract, monkeypatch):
    monkeypatch.setattr(limits, "PICTURES", 1)
    result = extract("a.pdf", pdf([None, None]))
    assert len(result.pictures) == 1 and "on page 2 that could not be kept (past the limit" in result.warnings[-1]


def test_a_questionnaire_is_read_without_its_logo():
    result = extract("answers.docx", in_document(SHOT), ReadOptions(body_only=True))
    assert result.text == "The forecast\n" and not result.pictures


class Told(list):
    tell = list.append


def test_only_slow_reading_shows_progress(monkeypatch):
    told, data = Told(), pdf(["a", "b"])
    monkeypatch.setattr(pace, "SILENT_SECONDS", 3600)
    extract("a.pdf", data, ReadOptions(progress=told))
    assert told == []
    monkeypatch.setattr(pace, "SILENT_SECONDS", 0)
    extract("a.pdf", data, ReadOptions(progress=told))
    assert told == [StillReading("a.pdf", "page", 1, 2), StillReading("a.pdf", "page", 2, 2)]


def test_pictures_past_the_room_for_them_are_named(without_tesseract, monkeypatch):
    monkeypatch.setattr(limits, "PICTURES_BYTES", 1)
    result = extract("a.pdf", pdf([None, None]))
    assert len(result.pictures) == 1 and "on page 2 that could not be kept (past the limit" in result.warnings[-1]


def test_a_tesseract_that_does_not_end_is_given_up(without_tesseract, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "OCR_SECONDS", 0.1)
    (tmp_path / "tesseract").write_text("#!/bin/sh\nexec /bin/sleep 600\n")
    (tmp_path / "tesseract").chmod(0o755)
    result = extract("shot.png", SHOT)
    assert result.pictures and "tesseract failed on picture.png" in result.warnings[-1]
