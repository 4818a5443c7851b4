"""PPTX: each slide under a mark, with its comments and pictures.

The converter does not say where a slide begins, so it is given a copy in which each slide opens with a divider.
"""

import re
import uuid

from lxml import etree

from fde_engine.intake.extraction import DAMAGED, Extraction, ReadOptions, unreadable
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.converter import joined, to_markdown
from fde_engine.intake.readers.layout import Box, arrange, is_figure
from fde_engine.intake.readers.package import Element, Package, comment_line, text_of
from fde_engine.text import counted

_DIVIDER = (
    '<p:sp xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    '<p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:spPr/>'
    "<p:txBody><a:bodyPr/><a:p><a:r><a:t>{}</a:t></a:r></a:p></p:txBody></p:sp>"
)


def read_slides(name: str, data: bytes, options: ReadOptions) -> Extraction:
    package = Package(name, data)
    main = package.main_part
    parts = package.target_of(main, package.xml(main).findall("{*}sldIdLst/{*}sldId"))
    divider = uuid.uuid4().hex
    marked, hidden, footers = {}, set(), {}
    for part in parts:
        slide = package.xml(part)
        if slide.get("show") in ("0", "false"):
            hidden.add(part)
        footers[part] = [f"Footer: {words}" for shape in slide.iter("{*}sp") if (words := _footer(shape))]
        for group in list(slide.iter("{*}spTree", "{*}grpSp")):
            _put_figures_by_their_labels(group)
        for shapes in slide.iterfind("{*}cSld/{*}spTree"):
            shapes.insert(0, etree.fromstring(_DIVIDER.format(divider)))
        marked[part] = etree.tostring(slide)
    _, *texts = re.split(rf"(?m)^.*{divider}.*$", to_markdown(name, package.with_parts(marked), "pptx"))
    if len(texts) != len(parts):
        raise unreadable(name, DAMAGED)
    pictures, authors = Pictures(name, options), _authors(package)
    slides = []
    for number, (part, text) in enumerate(zip(parts, texts, strict=True), 1):
        heading = f"# Slide {number} (hidden)" if part in hidden else f"# Slide {number}"
        images = package.related(part, "image")
        marks = [pictures.add_file(f"slide {number}", package.zip.read(image)) for image in images]
        slides.append(joined(heading, text, *footers[part], "\n".join(_comments(package, part, authors)), *marks))
    summary = counted(len(parts), "slide") + (f" ({len(hidden)} hidden)" if hidden else "")
    return pictures.added_to(Extraction(joined(*slides), tuple(package.unread_objects(parts)), summary=summary))


def _footer(shape: Element) -> str:
    return text_of(shape) if shape.find(".//{*}ph[@type='ftr']") is not None else ""


def _put_figures_by_their_labels(group: Element) -> None:
    """Shapes are stored in the order of their making. Where a figure stands alone, position must decide."""
    boxes = [box for index, shape in enumerate(group) if (box := _box(shape, index))]
    if not any(is_figure(box.text) for box in boxes):
        return
    shapes = list(group)
    in_order = [shapes[box.drawn] for row in arrange(boxes) for cell in row for box in cell]
    for box, shape in zip(boxes, in_order, strict=True):
        shapes[box.drawn] = shape
    group[:] = shapes


def _box(shape: Element, index: int) -> Box | None:
    offset, extent = shape.find("{*}spPr/{*}xfrm/{*}off"), shape.find("{*}spPr/{*}xfrm/{*}ext")
    if offset is None or extent is None or not text_of(shape):
        return None
    left, top = float(offset.get("x", 0)), float(offset.get("y", 0))
    width, height = float(extent.get("cx", 0)), float(extent.get("cy", 0))
    margin = width / 20  # Neighbours often touch.
    return Box(text_of(shape), left + margin, top, left + width - margin, top + height, index)


def _authors(package: Package) -> dict[str, str]:
    parts = package.related(package.main_part, "commentAuthors", "authors")
    return {author.get("id", ""): author.get("name", "") for part in parts for author in package.xml(part)}


def _comments(package: Package, slide: str, authors: dict[str, str]) -> list[str]:
    lines = []
    for part in package.related(slide, "comments"):
        for comment in package.xml(part).iter("{*}cm", "{*}reply"):
            text = " ".join(map(text_of, comment.iterchildren("{*}text", "{*}txBody")))
            lines.append(comment_line(authors.get(comment.get("authorId", ""), ""), "", text))
    return lines
