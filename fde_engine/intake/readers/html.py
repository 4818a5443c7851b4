"""Web pages."""

import base64
import binascii
import re

from fde_engine import limits
from fde_engine.intake.extraction import SPLIT, unreadable
from fde_engine.intake.pictures import Pictures
from fde_engine.intake.readers.converter import joined, section


def html_to_markdown(name: str, html: str, pictures: Pictures | None = None) -> str:
    from markdownify import ATX, markdownify

    limits.check(name, len(re.findall("<[A-Za-z]", html)), limits.HTML_TAGS, "tags", SPLIT)
    try:
        text = markdownify(html, heading_style=ATX, bullets="-", table_infer_header=True)
    except RecursionError as error:
        raise unreadable(name, "its tags are nested too deeply", "Print it to PDF and add that.") from error
    # An embedded picture is a long data: URL, so only its description stays in its place.
    text = re.sub(r"!\[([^\[\]]*)\]\(data:[^)\]]*\)", r"\1", text).strip()
    marks = [pictures.add_file("picture", data) for data in embedded_pictures(html)] if pictures else []
    return joined(text, section("Pictures", marks, "\n\n"))


def embedded_pictures(html: str) -> list[bytes]:
    found = []
    for encoded in dict.fromkeys(re.findall(r"(?i)\ssrc=[\"']?data:image/[\w+.-]+;base64,([\w+/=\r\n]+)", html)):
        try:
            found.append(base64.b64decode(encoded))
        except (binascii.Error, ValueError):
            found.append(b"")  # It is reported as damaged.
    return found
