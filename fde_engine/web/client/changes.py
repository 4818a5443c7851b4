"""What differs between two versions of a document, word by word, for someone who has never read a diff."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from fde_engine.documents.grammar import without_any_comments

_HEADING = re.compile(r"#{1,6}[ \t]+(?:[A-Z]\d+:[ \t]*)?(.*)")
_MOST_WORDS = 2_000  # Comparing takes the square of this, so a longer passage is shown as replaced whole.
_LEAST_LIKENESS = 0.5  # Below this, the words that two passages share are chance.


class Run(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    text: str

    @property
    def space(self) -> str:
        """What follows its last word, which is not to be marked."""
        return self.text[len(self.text.rstrip()) :]


class Change(NamedTuple):
    under: str  # The heading above it.
    runs: list[Run]


def changes(old: str, new: str) -> list[Change]:
    """Lines that were only wrapped again are no change."""
    before, after = _lines(old), _lines(new)
    found = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = before[start:end], after[new_start:new_end]
        if kind == "equal" or " ".join(removed).split() == " ".join(added).split():
            continue
        begins_a_section = _HEADING.match((added or removed)[0])
        under = "" if begins_a_section else _last_heading(after[:new_start])
        found.append(Change(under, list(_runs(_as_read(removed), _as_read(added)))))
    return found


def _lines(text: str) -> list[str]:
    """Comments are left out, as they are from the page."""
    return [line.rstrip() for line in without_any_comments(text).split("\n") if line.strip()]


def _last_heading(lines: list[str]) -> str:
    return next((match[1] for line in reversed(lines) if (match := _HEADING.match(line))), "")


def _as_read(lines: list[str]) -> str:
    return "\n".join(match[1] if (match := _HEADING.match(line)) else line for line in lines)


def _runs(old: str, new: str) -> Iterator[Run]:
    before, after = re.findall(r"\S+\s*", old), re.findall(r"\S+\s*", new)
    matcher = SequenceMatcher(None, [word.strip() for word in before], [word.strip() for word in after])
    if len(before) + len(after) > _MOST_WORDS or matcher.ratio() < _LEAST_LIKENESS:
        if old:
            yield Run("removed", f"{old}\n" if new else old)
        if new:
            yield Run("added", new)
        return
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind in ("replace", "delete"):
            yield Run("removed", "".join(before[start:end]))
        if kind != "delete":
            yield Run("kept" if kind == "equal" else "added", "".join(after[new_start:new_end]))
