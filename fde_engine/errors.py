"""The one error family. A front end words an error, and whatever catches one to carry on reports it as a notice."""

from collections.abc import Iterable

from fde_engine.remedies import Notice, Remedy


class FdeError(Exception):
    """What happened and what to do about it, under a stable `code`. A plain string is advice with no action."""

    exit_code = 1

    def __init__(self, code: str, message: str, remedy: Remedy | str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.remedy = Remedy(remedy) if isinstance(remedy, str) else remedy
        self.details = details

    def as_notice(self, lead: str = "") -> Notice:
        return Notice(f"{lead} {self.message}".strip(), self.remedy)


class UsageError(FdeError):
    exit_code = 2

    def __init__(self, message: str, remedy: Remedy | str) -> None:
        super().__init__("usage", message, remedy)


class Unreachable(FdeError):
    """The store did not answer, which says nothing about what it holds."""

    def __init__(self, message: str, remedy: Remedy | str) -> None:
        super().__init__("unreachable", message, remedy)


class ReadOnly(Unreachable):
    """The store does not let this user write. Reading may well work."""


class Damaged(FdeError):
    """The store answered, and something that the journal names is `missing` or `corrupt`."""


def io_error(failure: OSError) -> FdeError:
    message = f"{failure.strerror or failure}: {failure.filename or 'a file on this machine'}."
    return FdeError("io", message, "Check the path, its permissions and the free space.")


def required(text: str, what: str) -> str:
    """The text without the space around it. An empty one is a usage error."""
    if not text.strip():
        raise UsageError(f"{what} is empty.", "Give it some text.")
    return text.strip()


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to put before other advice, or nothing if no known word is close."""
    from difflib import get_close_matches

    return "".join(f"Did you mean {match}? " for match in get_close_matches(typed.lower(), list(known), 1))
