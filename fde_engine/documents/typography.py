"""The punctuation of other scripts and the characters that do not show, which people's keyboards put into documents."""

import re
import unicodedata

# Direction marks, zero-width characters and the soft hyphen.
INVISIBLE = (
    "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
)

_FULL_WIDTH_OFFSET = ord("！") - ord("!")
_LIKE_ASCII = {
    " ": INVISIBLE,
    ".": "。｡۔։።।",
    ",": "、､،፣",
    ";": "؛፤",
    "(": "【〔〖［",
    ")": "】〕〗］",
    '"': "「」『』《》«»",
}
_TO_ASCII = {code + _FULL_WIDTH_OFFSET: chr(code) for code in range(ord("!"), ord("~") + 1)}
_TO_ASCII |= {ord(other): plain for plain, others in _LIKE_ASCII.items() for other in others}
_GREEK_WORD = re.compile(r"[\u0386-\u03ce\u1f00-\u1fff]{2}")


def plain_punctuation(text: str) -> str:
    """The text with ASCII in place of what stands for it. Each character keeps its position."""
    return text.translate(_TO_ASCII)


def without_invisibles(text: str) -> str:
    return re.sub(f"[{INVISIBLE}]", "", text)


def is_question_mark(character: str) -> bool:
    name = unicodedata.name(character, "")
    return "QUESTION MARK" in name or "INTERROBANG" in name


def asks_something(text: str) -> bool:
    """Whether the text holds a question mark of any script. Greek keyboards type theirs as a semicolon."""
    if ";" in text and _GREEK_WORD.search(text):
        return True
    return any(map(is_question_mark, set(text)))
