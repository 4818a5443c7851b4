"""Web pages."""

import re

from fde_engine import limits
from fde_engine.intake.extraction import SPLIT, unreadable


def html_to_markdown(name: str, html: str) -> str:
    from markdownify import ATX, markdownify

    limits.check(name, len(re.findall("<[A-Za-z]", html)), limits.HTML_TAGS, "tags", SPLIT)
    try:
        text = markdownify(html, heading_style=ATX, bullets="-", table_infer_header=True)
    except RecursionError as error:
        raise unreadable(name, "its tags are nested too deeply", "Print it to PDF and add that.") from error
    # An embedded picture is a long data: URL, so only its description is kept.
    return re.sub(r"!\[([^\[\]]*)\]\(data:[^)]*\)", r"\1", text).strip() + "\n"
