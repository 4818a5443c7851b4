"""The fields that format 1 lacks. Their keys are everyday words, so only the value tells a field from prose.

"- Changes: the login page" was prose in format 1, and still is. "- Changes: `tests/test_login.py`" is a field.
"""

import re

from fde_engine.documents.grammar import is_placeholder, without_comments
from fde_engine.documents.items import Kind, Rule
from fde_engine.documents.values import LIST_PUNCTUATION, is_nothing

# What no ordinary sentence has, for each form of value.
_SIGNS = {
    "paths": re.compile(r"`|\w[/\\]|\w_\w|[\w*]\.[A-Za-z]{2}|^\.\w"),
    "variables": re.compile(r"[`=$]|\w\\?_\w|^[*_]*[A-Z][A-Z\d]+\b"),
    "reason": re.compile(r"\w"),  # The one key of this form, Upkeep, is rare enough to need no sign.
    "command": re.compile(r"^(`|~~~)|[$|]|&&|\s--?\w|://"),
}
_SENTENCE_WORD = re.compile(r"\b(the|an?|when|once|after|is|are|it)\s", re.I)


def is_prose(rule: Rule, value: str) -> bool:
    """Whether a line that has the key of a later field is a remark all the same."""
    value = without_comments(value)
    if not rule.is_later or is_nothing(value) or is_placeholder(value) or _SIGNS[rule.form].search(value):
        return False
    if rule.form == "paths":  # Names such as "tests" or "Makefile" bear no sign, but stand alone in a list.
        return any(len(entry.split()) > 1 for entry in LIST_PUNCTUATION.split(value))
    if rule.form == "command":
        return _SENTENCE_WORD.search(value) is not None
    return True


def keys_that_fit(kind: Kind, value: str) -> list[str]:
    """The fields that a misspelt or misplaced key with this value may have been meant as."""
    return [key for key, rule in kind.fields.items() if not rule.is_later or _is_plainly(rule, value)]


def _is_plainly(rule: Rule, value: str) -> bool:
    value = without_comments(value)
    if rule.form == "command":
        return value.startswith(("`", "~~~"))
    return _SIGNS[rule.form].search(value) is not None and _SENTENCE_WORD.search(value) is None
