"""The numbers of proposals, as a person types them."""

import re
from collections.abc import Iterable

from fde_engine.errors import UsageError


def parse_numbers(typed: Iterable[str]) -> set[int]:
    """Such as "1-4, 7"."""
    found: set[int] = set()
    for part in " ".join(typed).replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,4})(?:[-–](\d{1,4}))?", part)
        if match is None or int(match[2] or match[1]) < int(match[1]):
            raise UsageError(f"'{part}' is not the number of a proposal.", "Give numbers such as 3 or 1-4,7.")
        found.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return found


def parse_corrections(typed: Iterable[str]) -> dict[int, str]:
    found: dict[int, str] = {}
    for text in typed:
        match = re.fullmatch(r"\s*(\d{1,4})\s*=(.*)", text, re.S)
        if match is None:
            hint = 'Give a number and the right words or verdict, as in "3=Eighty members" or "7=parked".'
            raise UsageError(f"'{text}' does not say which proposal it corrects.", hint)
        if found.setdefault(int(match[1]), match[2]) != match[2]:
            raise UsageError(f"Proposal {match[1]} is corrected twice.", "Correct it once, and answer for the rest.")
    return found
