"""Makers of source files, each returning the file's bytes."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import docx
import openpyxl
import pptx
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Slide:
    title: str
    body: str = ""
    notes: str = ""
    table: Rows = ()


def png() -> bytes:
    out = io.BytesIO()
    Image.new("RGB", (40, 40), "teal").save(out, "PNG")
    return out.getvalue()


def screenshot(text: str, format: str = "PNG") -> bytes:
    image = Image.new("RGB", (600, 120), "white")
    ImageDraw.Draw(image).text((20, 30), text, "black", font_size=40)
    out = io.BytesIO()
    image.save(out, format)
    return out.getvalue()


def blank_png(width: int, height: int) -> bytes:
    """A whole picture of any size, made without holding its pixels."""
    packer, row = zlib.compressobj(1), bytes(1 + width // 8)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0),
        b"IDAT" + b"".join(packer.compress(row) for _ in range(height)) + packer.flush(),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def archive(parts: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return out.getvalue()


def pdf(pages: Sequence[str | tuple[str, str] | None], password: str | None = None) -> bytes:
    """A page is its text, a pair of columns, or None for a picture without text."""
    out = io.BytesIO()
    canvas = Canvas(out, encrypt=password, invariant=True)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(io.BytesIO(png())), 72, 600)
        else:
            for index, column in enumerate([page] if isinstance(page, str) else page):
                text = canvas.beginText(72 + 250 * index, 750)
                text.textLines(column)
                canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def deck(*slides: Slide) -> bytes:
    presentation = pptx.Presentation()
    for slide in slides:
        made = presentation.slides.add_slide(presentation.slide_layouts[1])
        made.shapes.title.text = slide.title
        made.placeholders[1].text = slide.body
        if slide.notes:
            made.notes_slide.notes_text_frame.text = slide.notes
        if slide.table:
            shape = made.shapes.add_table(len(slide.table), len(slide.table[0]), 0, 4000000, 6000000, 900000)
            _fill(shape.table, slide.table)
    return saved(presentation)


def document(heading: str = "", body: str = "", table: Rows = ()) -> bytes:
    made = docx.Document()
    made.add_heading(heading, 1)
    made.add_paragraph(body)
    if table:
        _fill(made.add_table(len(table), len(table[0])), table)
    return saved(made)


def workbook(sheets: Mapping[str, Rows]) -> bytes:
    made = openpyxl.Workbook()
    made.remove(made.active)
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    return saved(made)


def _fill(table, rows: Rows) -> None:
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            table.cell(row, column).text = str(value)


def saved(made) -> bytes:
    out = io.BytesIO()
    made.save(out)
    return out.getvalue()
