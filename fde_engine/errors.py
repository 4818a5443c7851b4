"""The one error family. The command line renders it; nothing else catches it to print."""

from collections.abc import Iterable


class FdeError(Exception):
    """What happened (`message`) and what to do about it (`hint`), under a stable `code`."""

    exit_code = 1

    def __init__(self, code: str, message: str, hint: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.details = details


class UsageError(FdeError):
    exit_code = 2

    def __init__(self, message: str, hint: str) -> None:
        super().__init__("usage", message, hint)


class Unreachable(FdeError):
    """The store did not answer, which says nothing about what it holds."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__("unreachable", message, hint)


class Damaged(FdeError):
    """The store answered, and something that the journal names is `missing` or `corrupt`."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """The start of a hint, or nothing."""
    from difflib import get_close_matches

    return "".join(f"Did you mean {match}? " for match in get_close_matches(typed.lower(), list(known), 1))
