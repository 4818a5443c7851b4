"""Markdown as HTML for the client. Nothing in it becomes a tag or a link, and only its comments are left out."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from fde_engine.documents.catalog import AUTHORED, ORIGINALS, PICTURES
from fde_engine.documents.grammar import without_any_comments
from fde_engine.documents.items import KINDS
from fde_engine.documents.mermaid import read_flowchart
from fde_engine.engagement.engagement import Engagement
from fde_engine.render.flowchart import as_svg
from fde_engine.render.screenshots import PictureAddress
from fde_engine.text import printable

_FIELD = re.compile(rf"(?:{'|'.join(sorted({key for kind in KINDS.values() for key in kind.fields}))}):")
_ITEM_HEADING = re.compile(r"([A-Z])\d+:")
_FOR_THE_CLIENT = ("Deferred:", "Workaround:", "Manual:")  # The other fields hold ids and commands.


def document_html(engagement: Engagement, name: str, picture: PictureAddress, top_level: int = 2) -> Markup:
    """The whole of an authored document, such as "plan"."""
    find = picture_finder(engagement, picture, posixpath.dirname(AUTHORED[name].path))
    return markdown_html(engagement.texts.get(name, ""), find, top_level, AUTHORED[name].letters)


def markdown_html(
    text: str, find: Callable[[str], str | None] = lambda path: None, top_level: int = 2, letters: str = ""
) -> Markup:
    """`find` gives the address of the picture at a path, or None. The highest heading is given `top_level`.

    `letters` are those of the items that the text may hold.
    """
    tokens = _PARSER.parse(printable(text))
    _place_headings(tokens, top_level)
    for place, token in enumerate(tokens):
        if token.type in ("th_open", "td_open"):
            token.attrs.pop("style", None)  # A strict content policy refuses it.
        elif token.type == "list_item_open" and place + 2 < len(tokens):
            opening = tokens[place + 2].content
            if _FIELD.match(opening) and not opening.startswith(_FOR_THE_CLIENT):
                token.attrSet("class", "soft")
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {"find": find, "letters": letters}))


def picture_finder(engagement: Engagement, picture: PictureAddress, folder: str = "") -> Callable[[str], str | None]:
    """A path is looked for among the engagement's own files alone: beside the document, then among the sources."""

    def find(path: str) -> str | None:
        for base in (folder, "", ORIGINALS, PICTURES):
            if blob := engagement.state.blob(posixpath.normpath(posixpath.join(base, path))):
                return picture(blob)
        return None

    return find


def _place_headings(tokens: Sequence[Token], top_level: int) -> None:
    """No level is skipped, since a screen reader finds its way by them."""
    above: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            above = [*(tag for tag in above if tag < token.tag), token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, top_level + len(above) - 1)}"


class _Renderer(RendererHTML):
    def heading_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A client cannot tell that A1 is an assumption, so an item's heading says so."""
        item = _ITEM_HEADING.match(tokens[idx + 1].content)
        noun = (
            f'<span class="id">{KINDS[item[1]].noun.capitalize()}</span> ' if item and item[1] in env["letters"] else ""
        )
        return f"<{tokens[idx].tag}>{noun}"

    def html_inline(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return str(escape(without_any_comments(tokens[idx].content)))

    def html_block(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        text = self.html_inline(tokens, idx, options, env).strip()
        return f'<p class="words">{text}</p>\n' if text else ""

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        words, path = tokens[idx].content, unquote(str(tokens[idx].attrs["src"]))
        if address := env["find"](path):
            return str(Markup('<img src="{}" alt="{}">').format(address, words or posixpath.basename(path)))
        return str(escape(f"![{words}]({path})"))

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        token = tokens[idx]
        text = f"<pre>{escape(token.content)}</pre>\n"
        if token.info.strip().lower() != "mermaid":
            return text
        if chart := read_flowchart(token.content):
            return as_svg(chart)
        return f'<p class="soft">This page cannot draw the diagram below, so here is its text.</p>\n{text}'


_PARSER = (
    MarkdownIt("commonmark", {"html": True}, renderer_cls=_Renderer)
    .enable(["table", "strikethrough"])
    .disable(["link", "autolink", "reference"])
)
