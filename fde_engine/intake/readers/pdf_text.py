"""The text of one PDF page, in the order in which a person would read it, and the comments and entries on it."""

import ctypes
import math
import re
import sys
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from fde_engine.intake.readers.layout import Box, Row, arrange, is_figure
from fde_engine.text import one_line

_LIST_MARK = re.compile(r"[^\w\s]|\(?\w{1,2}[.)]")
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")  # PDFium gives U+0002 for a hyphen that ends a line.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MOST_RUNS = 5_000  # A page with more is a map or a drawing, in which position gives no order.


def page_text(page: pypdfium2.PdfPage) -> str:
    text_page = page.get_textpage()
    codes = (raw.FPDFText_GetUnicode(text_page, index) for index in range(text_page.count_chars()))
    text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
    runs = list(_runs(text_page, text))
    # Otherwise the file's own order is the better guess.
    if len(runs) <= _MOST_RUNS and len(_RIGHT_TO_LEFT.findall(text)) * 4 < len(text):
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(_line, arrange(runs))))
    text = text.replace("\r\n", "\n").replace("\0", "")
    text = re.sub("\x02(?=\\S)", "-\n", text).replace("\x02", "-")
    # A character beyond the first plane comes as its two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _runs(text_page: pypdfium2.PdfTextPage, text: str) -> Iterator[Box]:
    """The words that follow each other on a line, with no more between them than a wide space."""
    words = list(_WORD.finditer(text))
    if not words:
        return
    # The page is turned so that most of its text runs from left to right.
    turns = [round(raw.FPDFText_GetCharAngle(text_page, word.start()) / (math.pi / 2)) % 4 for word in words]
    usual = max(range(4), key=turns.count)
    run = None
    for drawn, word in enumerate(words):
        box = _box(text_page, word, drawn, usual)
        is_sideways = drawn > 0 and turns[drawn] == turns[drawn - 1] != usual
        if run and (is_sideways or _continues(run, box)):
            left, right = min(run.left, box.left), max(run.right, box.right)
            run = run._replace(text=f"{run.text} {box.text}", left=left, right=right)
            continue
        if run:
            yield run
        run = box
    if run:
        yield run


def _box(text_page: pypdfium2.PdfTextPage, word: re.Match[str], drawn: int, quarter_turns: int) -> Box:
    corners = []
    for index in (word.start(), word.end() - 1):
        left, bottom, right, top = text_page.get_charbox(index, loose=True)
        corners += [complex(left, -top), complex(right, -bottom)]
    turned = [corner * (-1j) ** quarter_turns for corner in corners]
    across, down = [corner.real for corner in turned], [corner.imag for corner in turned]
    return Box(word[0], min(across), min(down), max(across), max(down), drawn)


def _continues(run: Box, word: Box) -> bool:
    height = max(run.bottom - run.top, word.bottom - word.top)
    overlap = min(run.bottom, word.bottom) - max(run.top, word.top)
    gap = max(word.left - run.right, run.left - word.right)
    if _LIST_MARK.fullmatch(run.text):
        widest = 3.0
    elif is_figure(run.text) and is_figure(word.text):
        widest = 0.5
    else:
        widest = 0.8
    return overlap > height * 0.4 and gap < height * widest


def _line(row: Row) -> str:
    cells = [" ".join(box.text for box in cell) for cell in row]
    return f"| {' | '.join(cells)} |" if len(cells) > 1 else "".join(cells)


def annotations(page: pypdfium2.PdfPage) -> Iterator[str]:
    """Comments, and what has been filled into a form. Neither is part of the page's text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        title, value, contents = (_entry(annotation, key) for key in (b"T", b"V", b"Contents"))
        raw.FPDFPage_CloseAnnot(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and value:
            yield f"Form field {title}: {value}"
        elif contents and kind not in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK):
            yield f"Comment by {title}: {contents}" if title else f"Comment: {contents}"


def _entry(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = ctypes.create_string_buffer(size)
    raw.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", "replace").rstrip("\0"))
