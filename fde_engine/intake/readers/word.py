"""DOCX: the converter's text, and then what it leaves out."""

import re

from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.converter import joined, section, to_markdown
from fde_engine.intake.readers.package import Element, Package, attribute, comment_line, text_of
from fde_engine.text import counted, one_line

_QUOTED_CHARACTERS = 120


def read_word(name: str, data: bytes, options: ReadOptions) -> Extraction:
    text = to_markdown(name, data, "docx")
    package = Package(name, data)
    main = package.main_part
    body = package.xml(main)
    margin_parts = package.related(main, "header", "footer")
    margins = [f"- {words}" for part in margin_parts if (words := text_of(package.xml(part)))]
    letters = _letters(text)
    boxes = [f"- {words}" for box in body.iter("{*}txbxContent") if _letters(words := text_of(box)) not in letters]
    comments = _comments(package, body)
    pictures = Pictures(name, options)
    parts = [main, *margin_parts, *package.related(main, "footnotes", "endnotes")]
    images = dict.fromkeys(image for part in parts for image in package.related(part, "image"))
    marks = [pictures.add_file("picture", package.zip.read(image)) for image in images]
    whole = joined(
        text,
        section("Text boxes", list(dict.fromkeys(boxes))),
        section("Headers and footers", list(dict.fromkeys(margins))),
        section("Comments", comments),
        section("Deleted in tracked changes", _deletions(body)),
        section("Pictures", marks, "\n\n"),
    )
    summary = counted(len(comments), "comment") if comments else ""
    return pictures.added_to(Extraction(whole, tuple(package.unread_objects(parts)), summary=summary))


def _comments(package: Package, body: Element) -> list[str]:
    paragraphs = {
        attribute(mark, "id"): text_of(paragraph)[:_QUOTED_CHARACTERS]
        for mark in body.iter("{*}commentReference")
        for paragraph in mark.iterancestors("{*}p")
    }
    lines = []
    for part in package.related(package.main_part, "comments"):
        for comment in package.xml(part).iter("{*}comment"):
            about = paragraphs.get(attribute(comment, "id"))
            lines.append(comment_line(attribute(comment, "author"), f'"{about}"' if about else "", text_of(comment)))
    return lines


def _deletions(body: Element) -> list[str]:
    deleted = ("".join(run.text or "" for run in change.iter("{*}delText")) for change in body.iter("{*}del"))
    return [f"- {one_line(words)}" for words in deleted if words.strip()]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
