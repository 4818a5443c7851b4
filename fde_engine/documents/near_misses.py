"""Lines that were meant as an item or a field, and would otherwise pass as prose."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from fde_engine.documents.grammar import BULLET, ID, Line
from fde_engine.documents.items import Kind
from fde_engine.text import one_line, printable

# Cyrillic and Greek letters that look like those of ids, and two characters that do not show.
_LOOK_ALIKES = str.maketrans(
    "\u0410\u0421\u041c\u0422\u0425\u0391\u039c\u039d\u03a4\u03a7", "ACMTXAMNTX", "\u200b\ufeff"
)
# The marks that may come before a stray id. No character may fit two of the choices here, or a row of stars takes
# exponential time. The id may start with stars too, so the marks are counted.
_LEAD = rf"(?P<lead>(?:[\s>|\\#*]|(?!\*){BULLET}\s|\[.\]|<h\d>){{0,100}}?)"
_STRAY = re.compile(rf"{_LEAD}{ID}\s*(?:(?P<separator>[:.)|–—-])|(?P<capital>[A-Z]))?")
_LABEL = r"(?P<label>[^\W\d]+(?: [^\W\d]+){0,2})(?: \(.*?\))?"
_SEPARATOR = r"(?P<separator> ?[:=;|–—]| - )"
_LABELLED = re.compile(_LABEL + _SEPARATOR)
_ONLY_IDS = re.compile(rf"{_LABEL}{_SEPARATOR}? ?(?P<ids>[A-Z]\d+(?:\W|and|[A-Z]\d+)*)")


def stray_id(line: Line, letters: Collection[str], inside_item: bool) -> str | None:
    """The id of a line that reads like an item but is not a heading, such as `- A1 People will pay`."""
    if line.code:
        return None
    match = _STRAY.match(as_it_looks(line.text))
    if not match or match["letter"].upper() not in letters:
        return None
    id = match["letter"].upper() + match["number"]
    if match["separator"] or "#" in match["lead"]:
        return id
    if inside_item and match["letter"] == "S":  # As in "- S3 holds the files", where it names a product.
        return None
    return id if match["lead"].strip() or match["capital"] else None


def stray_field(line: Line, kind: Kind, absent: list[str]) -> str | None:
    """The absent field that a line such as `- After M1`, `- Depends on: M1` or `| Deferred | later |` was meant as."""
    if line.code or not absent:
        return None
    without_markup = re.sub(r"[*_`\[\]\\]", "", as_it_looks(line.text))
    text = one_line(without_markup).lstrip(">|-+•–— ")
    labelled = _LABELLED.match(text)
    if labelled and (key := close_key(labelled["label"].capitalize(), absent)):
        return key
    only_ids = _ONLY_IDS.fullmatch(text)
    if not only_ids:
        return None
    letters = set(re.findall(r"([A-Z])\d", only_ids["ids"]))
    fitting = [key for key in absent if letters <= set(kind.fields[key].allowed)]
    if key := close_key(only_ids["label"].capitalize(), fitting):
        return key
    return fitting[0] if fitting and only_ids["separator"] else None


def close_key(key: str, keys: Iterable[str]) -> str | None:
    """The one of `keys` that `key` is a misspelling of, if there is one."""
    from difflib import get_close_matches

    matches = get_close_matches(key, keys, n=1, cutoff=0.74)
    return matches[0] if matches else None


def as_it_looks(text: str) -> str:
    """The text with Latin letters in place of those that look like them."""
    return unicodedata.normalize("NFKC", printable(text)).translate(_LOOK_ALIKES)
