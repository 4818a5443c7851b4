"""PDF files: each page's text, and the page as an image where it shows more than text."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fde_engine import limits
from fde_engine.hashing import blob_id
from fde_engine.intake.extraction import (
    DAMAGED,
    SPLIT,
    Extraction,
    ReadOptions,
    encrypted,
    listed,
    unreadable,
)
from fde_engine.intake.pace import Pace
from fde_engine.intake.pictures import TOO_LARGE, Pictures, scale_to_keep
from fde_engine.text import counted

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument, PdfPage

_NO_LETTER = re.compile("[\x01-\x08\x0e-\x1f\ufffd]")
_SHAPES_OF_A_DRAWING = 12  # Fewer are rules and frames.
_LARGEST_SCALE = 2.5  # 180 dots to the inch. With more, a small picture turns into blocks, which tesseract misreads.


@dataclass
class _Page:
    number: int
    text: str
    has_new_picture: bool  # A letterhead is new only on the first page.
    has_huge_picture: bool
    shapes: int
    mark: str = ""

    @property
    def has_unread_text(self) -> bool:
        """Without text of its own, a page may have letters that were turned into shapes."""
        return self.has_new_picture or self.is_garbled or (self.shapes > 0 and not self.text)

    @property
    def is_garbled(self) -> bool:
        """A font that does not say which letters it draws gives control codes in their place."""
        return len(_NO_LETTER.findall(self.text)) * 20 > len(self.text)


def read_pdf(name: str, data: bytes, options: ReadOptions) -> Extraction:
    import pypdfium2

    pictures = Pictures(name, options)
    try:
        with pypdfium2.PdfDocument(data) as document:
            limits.check(name, len(document), limits.PDF_PAGES, "pages", SPLIT)
            document.init_forms()
            pages = _pages(document, Pace(name, options), options.body_only)
            _keep_as_images(document, pages, pictures)
            attached = map(document.get_attachment, range(document.count_attachments()))
            attachments = [attachment.get_name() for attachment in attached]
    except pypdfium2.PdfiumError as error:
        if error.err_code in {pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY}:
            raise encrypted(name) from error
        raise unreadable(name, DAMAGED) from error
    warnings = []
    blank = [str(page.number) for page in pages if not page.text]
    if blank and len(blank) < len(pages):
        warnings.append(f"{name} has no text on {'page' if len(blank) == 1 else 'pages'} {listed(blank)}.")
    elif any("Machine-read" in page.mark for page in pages) and blank:
        warnings.append(f"{name} holds no text of its own.")
    if garbled := [f"page {page.number}" for page in pages if page.is_garbled]:
        warnings.append(f"{name} has garbled text on {listed(garbled)}, so go by the picture of the page.")
    if attachments:
        warnings.append(f"{name} has attachments that were not read: {listed(attachments)}. Save and add them.")
    parts = (part for page in pages for part in (f"## Page {page.number}", page.text, page.mark) if part)
    return pictures.added_to(
        Extraction("\n\n".join(parts) + "\n", tuple(warnings), summary=counted(len(pages), "page"))
    )


def _pages(document: "PdfDocument", pace: Pace, body_only: bool) -> list[_Page]:
    from fde_engine.intake.readers.pdf_text import annotations, page_text

    pages = []
    seen: set[str] = set()
    for number, page in enumerate(document, 1):
        pace.reached("page", number, len(document))
        text = "\n\n".join([page_text(page), *([] if body_only else annotations(page))]).strip()
        pixels, shapes = _graphics(page)
        is_huge = any(count > limits.PICTURE_PIXELS for count in pixels.values())
        is_new = bool(pixels.keys() - seen) or bool(pixels and not text)
        pages.append(_Page(number, text, is_new, is_huge, shapes))
        seen.update(pixels)
        page.close()
    return pages


def _graphics(page: "PdfPage") -> tuple[dict[str, int], int]:
    """The pixels of each picture on the page, by its hash, and the number of drawn shapes."""
    from pypdfium2 import PdfImage, raw

    pixels, shapes = {}, 0
    for drawn in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if isinstance(drawn, PdfImage):
            pixels[blob_id(bytes(drawn.get_data()))] = math.prod(drawn.get_px_size())
        else:
            shapes += 1
    return pixels, shapes


def _keep_as_images(document: "PdfDocument", pages: list[_Page], pictures: Pictures) -> None:
    """Pages with pictures go first, so that ruled tables cannot use up the room."""
    shown = [page for page in pages if page.has_unread_text or page.shapes >= _SHAPES_OF_A_DRAWING]
    for page in sorted(shown, key=lambda page: not page.has_unread_text):
        place = f"page {page.number}"
        if page.has_huge_picture:
            page.mark = pictures.lose(place, TOO_LARGE)
        elif pictures.is_full:
            page.mark = pictures.lose(place)
        else:
            drawn = document[page.number - 1]
            image = drawn.render(scale=min(_LARGEST_SCALE, 0.99 * scale_to_keep(*drawn.get_size()))).to_pil()
            page.mark = pictures.add(place, image, page.text, page.has_unread_text)
            drawn.close()
