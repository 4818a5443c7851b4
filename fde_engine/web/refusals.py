"""Why a request is turned down, in words for someone who has no terminal and must learn nothing of the server."""

from pathlib import Path

from fde_engine.errors import Damaged, FdeError, Unreachable
from fde_engine.secret_patterns import Secret


class Refusal(Exception):
    def __init__(self, status: int, title: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.title = title
        self.message = message


def unknown_link() -> Refusal:
    """It is the same whether or not the engagement exists."""
    message = "Check that you have the whole of the link that you were sent, or ask for a new one."
    return Refusal(404, "There is no page here", message)


def closed_link(standing: str) -> Refusal:
    title = "This link has expired" if standing == "expired" else "This link has been withdrawn"
    return Refusal(410, title, "Ask the person who sent it for a new one. What you sent earlier is kept.")


def foreign_host() -> Refusal:
    return Refusal(400, "This address is not served here", "Open the link exactly as it was sent to you.")


def cross_site() -> Refusal:
    return Refusal(
        403, "This was not sent from your page", "Nothing was saved. Open your link, and send it from there."
    )


def too_large(what: str) -> Refusal:
    return Refusal(413, "That is too much at once", f"Nothing was saved. {what}")


def too_fast() -> Refusal:
    return Refusal(429, "That was too fast", "Nothing was saved. Wait a minute, and send it again.")


def unreadable_post() -> Refusal:
    return Refusal(400, "That did not arrive whole", "Nothing was saved. Please send it again.")


def unavailable() -> Refusal:
    message = "Something went wrong on our side. Try again in a minute, and tell us if it happens again."
    return Refusal(503, "This is not available just now", message)


def is_the_servers(error: Exception) -> bool:
    """Whether the fault is for the engineer to mend. Its message may then name the store or this machine's files."""
    if not isinstance(error, FdeError) or isinstance(error, Unreachable | Damaged):
        return True
    return error.code in (
        "busy",
        "incomplete",
        "io",
        "bad-template",
        "bad-setting",
        "invalid-event",
        "worker-forbidden",
    )


def refusal_for(error: Exception, folder: Path) -> Refusal:
    """`folder` is where the visit's uploads are."""
    if isinstance(error, Refusal):
        return error
    if is_the_servers(error) or not isinstance(error, FdeError):
        return unavailable()
    if error.code == "not-found":
        return Refusal(404, "There is no page here", "It may be from an earlier version. Open your link again.")
    if isinstance(error, Secret):
        message = "It holds what looks like a password, a key or a private link. Take that out, and send it again."
        return Refusal(422, "That was not saved", message)
    message = f"{error.message} {error.remedy.advice}".strip()
    for place in folder.glob("uploads/*"):
        message = message.replace(f"{place}/", "")
    return Refusal(413 if error.code == "too-large" else 422, "That was not saved", message)
