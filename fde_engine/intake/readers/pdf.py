"""PDF files."""

from fde_engine import limits
from fde_engine.intake.extraction import DAMAGED, SPLIT, Extraction, ReadOptions, encrypted, unreadable


def read_pdf(name: str, data: bytes, options: ReadOptions) -> Extraction:
    import pypdfium2

    pages = []
    try:
        with pypdfium2.PdfDocument(data) as document:
            limits.check(name, len(document), limits.PDF_PAGES, "pages", SPLIT)
            for page in document:
                text = page.get_textpage().get_text_range()
                # PDFium writes U+FFFE for a hyphen that ends a line.
                pages.append(text.replace("\r\n", "\n").replace("\ufffe", "-\n").replace("\0", "").strip())
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in {pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY}:
            raise encrypted(name) from error
        raise unreadable(name, DAMAGED) from error
    if not any(pages):
        return Extraction(None)
    numbered = list(enumerate(pages, 1))
    marked = "\n".join(f"## Page {number}\n\n{text}".rstrip() + "\n" for number, text in numbered)
    blank = [str(number) for number, text in numbered if not text]
    if not blank:
        return Extraction(marked)
    where = f"page {blank[0]}" if len(blank) == 1 else f"pages {', '.join(blank)}"
    return Extraction(marked, (f"{name} has no text on {where}, so add a text version of any picture that matters.",))
