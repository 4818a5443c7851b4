"""Text that was meant as an item or a field, and would otherwise pass as prose."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from fde_engine.documents import grammar
from fde_engine.documents.catalog import AUTHORED, Document
from fde_engine.documents.grammar import BULLET, ID, Line, Problem, Section
from fde_engine.documents.items import KINDS, Kind
from fde_engine.text import printable

# Cyrillic and Greek letters that look like those of ids, and characters that do not show.
_LOOK_ALIKES = str.maketrans(
    "\u0410\u0421\u041c\u0422\u0425\u0391\u039c\u039d\u03a4\u03a7", "ACMTXAMNTX", "\u200b\ufeff"
)
# No character may fit two of its choices, or a row of stars takes exponential time.
_LEAD = rf"(?P<lead>(?:[\s>|\\#*]|(?!\*){BULLET}\s|\[.\]|<h\d>)*?)"
_STRAY = re.compile(rf"{_LEAD}{ID}\s*(?:(?P<separator>[:.)|–—-])|(?P<capital>[A-Z]))?")
_LABEL = r"(?P<label>[^\W\d]+(?: [^\W\d]+){0,2})(?: \(.*?\))?"
_SEPARATOR = r"(?P<separator> ?[:=;|–—]| - )"
_LABELLED = re.compile(_LABEL + _SEPARATOR)
_ONLY_IDS = re.compile(rf"{_LABEL}{_SEPARATOR}? ?(?P<ids>[A-Z]\d+(?:\W|and|[A-Z]\d+)*)")


def stray_id(line: Line, letters: Collection[str], inside_item: bool) -> str | None:
    """The id of a line that reads like an item but is not a heading, such as `- A1 People will pay`."""
    match = None if line.code else _STRAY.match(_plain(line.text))
    if not match or match["letter"].upper() not in letters:
        return None
    names_a_product = inside_item and match["letter"] == "S"  # As in "- S3 holds the files".
    if (
        match["separator"]
        or "#" in match["lead"]
        or ((match["lead"].strip() or match["capital"]) and not names_a_product)
    ):
        return match["letter"].upper() + match["number"]
    return None


def stray_items(document: Document, sections: list[Section], ids: Collection[str]) -> Iterator[Problem]:
    for section in sections:
        if section.id not in ids:
            yield from _heading(document, section, ids)
        for line in section.body:
            id = stray_id(line, document.letters, inside_item=section.id in ids)
            if id and id not in ids:
                message = f"{id} reads like {KINDS[id[0]].one}, but it is not a heading."
                fix = f"Write it as '### {id}: its title', or reword the line if it is prose."
                yield Problem(document.path, line.number, message, fix, f"stray-item {id}")


def stray_fields(prose: list[Line], kind: Kind, absent: list[str]) -> Iterator[tuple[Line, str]]:
    """Lines such as `- After M1`, `- Depends on: M1` or `| Deferred | later |`, each with the field that it meant."""
    for line in prose if absent else ():
        if line.code:
            continue
        text = " ".join(re.sub(r"[*_`\[\]\\]", "", _plain(line.text)).split()).lstrip(">|-+•–— ")
        if (found := _LABELLED.match(text)) and (key := close_key(found[1].capitalize(), absent)):
            yield line, key
        elif found := _ONLY_IDS.fullmatch(text):
            letters = set(re.findall(r"([A-Z])\d", found["ids"]))
            fitting = [key for key in absent if letters <= set(kind.fields[key].allowed)]
            key = close_key(found["label"].capitalize(), fitting)
            if key or (fitting and found["separator"]):
                yield line, key or fitting[0]


def close_key(key: str, keys: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(key, keys, 1, 0.74)), None)


def _heading(document: Document, section: Section, ids: Collection[str]) -> Iterator[Problem]:
    """Headings such as 'Q3 goals' are prose. One with an item's fields, noun or misshapen id was meant as an item."""
    keys = {found.key for line in section.body if (found := grammar.field(line)) and found.bulleted}
    if (kind := KINDS.get(section.id[:1])) and keys & kind.fields.keys():
        home = next(other for other in AUTHORED.values() if section.id[0] in other.letters)
        message = f"{section.id} is an item that belongs in another document."
        yield Problem(
            document.path,
            section.line,
            message,
            f"Move the {kind.noun} to {home.path}.",
            f"misplaced-item {section.id}",
        )
        return
    letter = max(document.letters, key=lambda letter: len(keys & KINDS[letter].fields.keys()))
    held = keys & KINDS[letter].fields.keys()
    title = _plain(section.title)
    named = next((own for own in document.letters if _names_one(title, own, ids)), None)
    if section.title and (named or len(held) > 1 or held & {"Run", "Accept"}):
        message = f"'{section.title}' reads like an item, but its heading does not start with an id."
        free = next(id for number in count(1) if (id := f"{named or letter}{number}") not in ids)
        fix = f"Start it with one Latin letter and a number, as in '### {free}: its title', or reword it."
        yield Problem(document.path, section.line, message, fix, f"heading-without-id {section.title}")


def _names_one(title: str, letter: str, ids: Collection[str]) -> bool:
    if re.match(rf"[\W\d_]*(?:(?i:{KINDS[letter].noun})(?::| #?\d+\b)|{letter}(?:[._]?\d|(?: \d+)?:))", title):
        return True
    # A heading may mention an item that exists.
    mention = re.search(rf"^(?i:{KINDS[letter].noun}) ({letter}\d+)|[(\[]({letter}\d+)[)\]]$", title)
    return mention is not None and (mention[1] or mention[2]) not in ids


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", printable(text)).translate(_LOOK_ALIKES)
