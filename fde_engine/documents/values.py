"""Field values as people type them. Each reader returns the value or raises ValueError with the cause."""

import re
from collections.abc import Sequence
from contextlib import suppress

from fde_engine import limits
from fde_engine.documents.grammar import without_comments
from fde_engine.documents.items import KINDS, Rule, id_order
from fde_engine.documents.typography import INVISIBLE, plain_punctuation, without_invisibles
from fde_engine.text import one_line

_LIST_SEPARATOR = re.compile(r"(?:(?<!\s)\s+)?(?:[,;/&+，、]|\band\b)\s*", re.I)
_ID_OR_RANGE = re.compile(r"\b([A-Z])-?0*(\d{1,6})(?:\s*(?:[-–—]|\.\.|TO)\s*\1?0*(\d{1,6}))?\b")
_LINK = re.compile(r"\[(?P<text>[^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])")
LIST_PUNCTUATION = re.compile(r"[,;，、]|\s(?:and|&)\s")  # For lists whose entries may hold a / or a +.
_QUOTED_OR_BARE = re.compile(r"""(`[^`]+`|["“][^"”]+["”]|'[^']+')|(?<=\s)\([^()]*\)(?![/\w])|([^\s,;，、`]+)""")
_FIELD_TYPES = ("string", "number", "integer", "boolean")
_FIELD_TYPE_WORDS = {"text": "string", "str": "string", "int": "integer", "float": "number", "bool": "boolean"}
_NOTHING = {"", "none", "n/a", "no", "false", "-", "–", "—"}


def read(rule: Rule, value: str, primitives: Sequence[str]) -> str | tuple[str, ...]:
    """A value that reads as it stands is never simplified, because stored results hold a hash of that reading."""
    if rule.form == "command":
        return _command(value)
    value = one_line(without_comments(value))
    try:
        return _read(rule, value, primitives)
    except ValueError:
        with suppress(ValueError):
            return _read(rule, simplified(value), primitives)
        raise


def simplified(value: str) -> str:
    """The value with each link's text in place of the link, and with ASCII punctuation."""
    unlinked = _LINK.sub(_link_text, without_invisibles(value))
    return one_line(plain_punctuation(unlinked))


def is_nothing(value: str) -> bool:
    return _bare(value).lower() in _NOTHING


def ids(value: str, letters: Sequence[str]) -> tuple[str, ...]:
    """Read `G1, G2`, `g1 and g2`, `G1-G3` or `G1 (the main goal)`."""
    text = re.sub(r"\([^)]*\)?", _unless_a_remark, value.upper())
    found: set[str] = set()
    for letter, first, last in _ID_OR_RANGE.findall(text):
        low, high = sorted((int(first), int(last or first)))
        high = min(high, low + limits.ITEMS)  # This many are over the limit already.
        found.update(f"{letter}{number}" for number in range(low, high + 1))
        if len(found) > limits.ITEMS:
            raise ValueError(f"it is over the limit of {limits.ITEMS:,} ids")
    left_over = _LIST_SEPARATOR.sub(" ", _ID_OR_RANGE.sub(" ", text))
    if not found or re.search(r"[^\W_]", left_over):
        raise ValueError(f"'{value}' is not a list of ids")
    for id in sorted(found):
        if id[0] not in letters:
            nouns = " or ".join(f"{KINDS[letter].noun}s ({letter})" for letter in letters)
            raise ValueError(f"{id} cannot go here, only {nouns}")
    return tuple(sorted(found, key=id_order))


def choice(value: str, allowed: Sequence[str]) -> str:
    without_remark = re.sub(r"(?<!\s)\s*\(.*\)|(\(.*)", r"\1", plain_punctuation(value))
    spelled = re.sub(r"[\s_–—‑-]+", "-", _bare(without_remark)).lower()
    for word in allowed:
        if word.lower() == spelled:
            return word
    raise ValueError(f"'{value}' is not one of {', '.join(allowed)}")


def _read(rule: Rule, value: str, primitives: Sequence[str]) -> str | tuple[str, ...]:
    if rule.form == "primitive":  # Here "none" is a choice, and does not mean that the field is empty.
        return choice(value, primitives) if value else ""
    if is_nothing(value):
        return () if rule.form in ("ids", "choices", "words", "fields", "paths", "variables") else ""
    match rule.form:
        case "ids":
            return ids(value, rule.allowed)
        case "choice":
            return choice(value, rule.allowed)
        case "choices":
            return tuple(choice(word, rule.allowed) for word in _LIST_SEPARATOR.split(value) if word)
        case "words":
            return tuple(_bare(word).lower() for word in re.split(r"[,;，、]|\sand\s", value) if _bare(word))
        case "fields":
            return tuple(_data_field(word) for word in _LIST_SEPARATOR.split(value.replace("`", "")) if word)
        case "paths":
            return _paths(value)
        case "variables":
            return _variables(value)
        case "reason":
            is_a_denial = re.match(r"(no|false)\s*[,.;:(–—-]|not deferred|never\b", value, re.I)
            return "" if is_a_denial else value
        case _:  # Text loses the quotes around it.
            return re.sub(r'^[`"“]([^`"“”]*)[`"”]$', r"\1", value)


def _listed(value: str) -> list[str]:
    """The entries of a list. One in backticks or quotes may hold spaces, and any may have a remark in brackets."""
    entries = []
    for quoted, bare in _QUOTED_OR_BARE.findall(value):
        if quoted:
            entries += quoted[1:-1].strip().split(", ")
        elif "](" in bare:
            raise ValueError("it holds a link")  # It is then read again, with the link's text in its place.
        elif bare.strip("*_") not in ("", "and", "&", "."):
            entries.append(_without_formatting(bare))
    return entries


def _without_formatting(word: str) -> str:
    """A word outside backticks, less its emphasis and its full stop. A formatter turns __init__ into **init**."""
    word = re.sub(r"(?<=[^.])[.。]$", "", word)
    word = re.sub(r"^\*\*([^*/][^*]*)\*\*$", r"\1", word)
    return re.sub(r"\*\*(\w+)\*\*", r"__\1__", word)


def _has_loose_words(value: str, entry: str) -> bool:
    """Whether words that do not match `entry` stand beside others, with no comma between, as in a sentence."""
    without_quoted = _QUOTED_OR_BARE.sub(lambda found: "QUOTED_" if found[1] else found[2] or "", value)
    for part in LIST_PUNCTUATION.split(without_quoted):
        words = part.rstrip(". ").split()
        if len(words) > 1 and not all(re.search(entry, word) for word in words):
            return True
    return False


def _paths(value: str) -> tuple[str, ...]:
    if _has_loose_words(value, r"[/\\*_]|\.\w"):
        raise ValueError(f"'{value}' reads like a sentence, and not like a list of paths")
    return tuple(dict.fromkeys(map(_path, _listed(value))))


def _path(word: str) -> str:
    """A file, a folder or a pattern, inside the repo. A formatter may have escaped its _ and *."""
    path = re.sub(r"\\([_*\[\]])", r"\1", word).replace("\\", "/").removeprefix("./").rstrip("/")
    if not path or re.match(r"[/~]|[A-Za-z]:/", path) or ".." in path.split("/"):
        raise ValueError(f"'{word}' is not a path inside the repo")
    if "::" in path:
        raise ValueError(f"'{word}' names one test, where only a file or a folder can go")
    return path


def _variables(value: str) -> tuple[str, ...]:
    names = [word.replace("\\_", "_").strip("${}") for word in _listed(value)]
    are_names = all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) for name in names)
    if not are_names or _has_loose_words(value, r"^[^a-z]+$"):
        # The value is not shown, since it may hold a secret.
        raise ValueError("it takes only the names of variables, whose values are set on each machine")
    return tuple(dict.fromkeys(names))


def _link_text(link: re.Match[str]) -> str:
    """A link often gives the title after the id, as in `[N1: Loans](...)`. That becomes a remark in brackets."""
    id, colon, title = link["text"].partition(":")
    return f"{id} ({title})" if colon else id


def _unless_a_remark(bracketed: re.Match[str]) -> str:
    is_remark = bracketed[0].endswith(")") and not _ID_OR_RANGE.search(bracketed[0])
    return " " if is_remark else bracketed[0]


def _command(value: str) -> str:
    command = _unwrapped_command(value)
    check_command(command)
    return command


def check_command(command: str) -> None:
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|\s#.*""", "", command)
    has_here_document = "<<" in unquoted
    mark = re.search(r"[“”‘’]|(?<=\s)[–—]", unquoted)
    if mark and not has_here_document:
        raise ValueError(f"{mark[0]} is a word processor's, so type it plainly, or put it inside straight quotes")


def _unwrapped_command(value: str) -> str:
    """A command is bare, in one pair of backticks, or in a fenced block."""
    if fenced := re.fullmatch(r"(```+|~~~++)[^\n`]*\n(.*)\n[^\S\n]*\1\s*", value, re.S):
        return fenced[2].strip()
    joined = " ".join(line.strip() for line in value.split("\n"))
    visible = joined.lstrip(f" {INVISIBLE}")
    if visible.startswith("`"):
        return _inside_backticks(visible)
    if "\n" in value:
        raise ValueError("it has several lines, which belong in a fenced block or joined with &&")
    if "`" in value:
        raise ValueError("it mixes words with a command in backticks")
    return without_comments(joined)


def _inside_backticks(value: str) -> str:
    """Only a full stop or a comment may follow the closing backtick."""
    span = re.match(r"(`+)(?!`)(.*?)(?<!`)\1(?!`)", value)
    if span and plain_punctuation(without_comments(value[span.end() :])).strip() in ("", "."):
        return span[2].strip()
    raise ValueError("it must be one command in one pair of backticks, with nothing after it")


def _data_field(text: str) -> str:
    """Read `days: integer` or `days (integer)`. A field with no type is a string."""
    match = re.fullmatch(r"([A-Za-z]\w*)\s*(?:[:(]\s*(\w+)\s*\)?)?", _bare(text), re.A)
    if not match:
        raise ValueError(f"'{text}' is not a field's name, which has only letters, digits and _")
    typed = (match[2] or "string").lower()
    return f"{match[1]}: {choice(_FIELD_TYPE_WORDS.get(typed, typed), _FIELD_TYPES)}"


def _bare(value: str) -> str:
    return value.strip("`*_\"'“”‘’. ")
