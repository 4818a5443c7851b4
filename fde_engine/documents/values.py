"""Field values as people type them. Each reader returns the value or raises ValueError with the cause."""

import re
from collections.abc import Sequence

from fde_engine import limits
from fde_engine.documents.grammar import without_comments
from fde_engine.documents.items import KINDS, Rule, id_order

_LIST = re.compile(r"\s*(?:[,;/&+，、]|\band\b)\s*", re.I)
_IDS = re.compile(r"\b([A-Z])-?0*(\d{1,6})(?:\s*(?:[-–—]|\.\.|TO)\s*\1?0*(\d{1,6}))?\b")
_FIELD_WORDS = {"text": "string", "str": "string", "int": "integer", "float": "number", "bool": "boolean"}
_NOTHING = {"", "none", "n/a", "no", "false", "-", "–", "—"}


def read(rule: Rule, value: str, primitives: Sequence[str]) -> str | tuple[str, ...]:
    if rule.form == "command":
        return _as_typed(command(value))
    value = " ".join(without_comments(value).split())
    if rule.form == "primitive":
        return choice(value, primitives) if value else ""
    if _bare(value).lower() in _NOTHING:
        return () if rule.form in ("ids", "choices", "words", "fields") else ""
    match rule.form:
        case "text":
            return re.sub(r'^[`"“]([^`"“”]*)[`"”]$', r"\1", value)
        case "reason":
            return "" if re.match(r"(no|false)\s*[,.;:(–—-]|not deferred|never\b", value, re.I) else value
        case "ids":
            return ids(value, rule.allowed)
        case "choice":
            return choice(value, rule.allowed)
        case "choices":
            return tuple(choice(word, rule.allowed) for word in _LIST.split(value) if word)
        case "words":
            return tuple(_bare(word).lower() for word in re.split(r"[,;，、]|\sand\s", value) if _bare(word))
        case "fields":
            return tuple(_field(word) for word in _LIST.split(value.replace("`", "")) if word)


def ids(value: str, letters: Sequence[str]) -> tuple[str, ...]:
    """Read `G1, G2`, `g1 and g2`, `G1-G3` or `G1 (the main goal)`."""
    text = re.sub(r"\([^)]*\)", lambda note: note[0] if _IDS.search(note[0].upper()) else " ", value).upper()
    found = set()
    for letter, *ends in _IDS.findall(text):
        numbers = sorted(int(end) for end in ends if end)
        found |= {f"{letter}{number}" for number in range(numbers[0], numbers[-1] + 1)[: limits.ITEMS + 1]}
        if len(found) > limits.ITEMS:
            raise ValueError(f"it is over the limit of {limits.ITEMS:,} ids")
    if not found or re.search(r"[^\W_]", _LIST.sub(" ", _IDS.sub(" ", text))):
        raise ValueError(f"'{value}' is not a list of ids")
    for id in sorted(found):
        if id[0] not in letters:
            nouns = " or ".join(f"{KINDS[letter].noun}s ({letter})" for letter in letters)
            raise ValueError(f"{id} cannot go here, only {nouns}")
    return tuple(sorted(found, key=id_order))


def choice(value: str, allowed: Sequence[str]) -> str:
    spelled = re.sub(r"[\s_–—‑-]+", "-", _bare(re.sub(r"\s*\(.*\)", "", value))).lower()
    for word in allowed:
        if word.lower() == spelled:
            return word
    raise ValueError(f"'{value}' is not one of {', '.join(allowed)}")


def command(value: str) -> str:
    """A command is bare, in one pair of backticks, or in a fenced block."""
    if fenced := re.fullmatch(r"(```+|~~~+)[^\n`]*\n(.*)\n\s*\1\s*", value, re.S):
        return fenced[2].strip()
    several_lines = "\n" in value
    value = " ".join(line.strip() for line in value.split("\n"))
    if not value.startswith("`"):
        if several_lines:
            raise ValueError("it has several lines, which belong in a fenced block or joined with &&")
        if "`" in value:
            raise ValueError("it mixes words with a command in backticks")
        return without_comments(value)
    span = re.match(r"(`+)(?!`)(.*?)(?<!`)\1(?!`)", value)
    if not span or without_comments(value[span.end() :]) not in ("", "."):
        raise ValueError("it must be one command in one pair of backticks, with nothing after it")
    return span[2].strip()


def _as_typed(command: str) -> str:
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|\s#.*""", "", command)
    if "<<" not in unquoted and (mark := re.search(r"[“”‘’]|(?<=\s)[–—]", unquoted)):
        raise ValueError(f"{mark[0]} is a word processor's, so type it plainly, or put it inside straight quotes")
    return command


def _field(text: str) -> str:
    """`days: integer` or `days (integer)`. With no type it is a string."""
    match = re.fullmatch(r"([A-Za-z]\w*)\s*(?:[:(]\s*(\w+)\s*\)?)?", _bare(text), re.A)
    if not match:
        raise ValueError(f"'{text}' is not a field's name, which has only letters, digits and _")
    kind = (match[2] or "string").lower()
    return f"{match[1]}: {choice(_FIELD_WORDS.get(kind, kind), ('string', 'number', 'integer', 'boolean'))}"


def _bare(value: str) -> str:
    return value.strip("`*_\"'“”‘’. ")
