"""An action's errors are worded for the engineer, with ids, paths and commands. These are the client's words."""

import re
from collections.abc import Callable
from functools import wraps

from fde_engine.errors import FdeError
from fde_engine.secret_patterns import Secret
from fde_engine.web import refusals
from fde_engine.web.client.pages import not_saved, overtaken
from fde_engine.web.refusals import Refusal
from fde_engine.web.visit import Reply, Visit

_CHANGED = "This changed while you had it open. Please look at it again as it now is, before you decide."
_OVERTAKEN = {
    "unseen-change": _CHANGED,
    "not-manual": _CHANGED,
    "too-early": _CHANGED,
    "unwritten": _CHANGED,
    "unknown-item": "We no longer need an answer to that. What you typed is below.",
    "already-ruled": "Someone else has just answered some of these. Please look at those that are left.",
    "conflict": "We are in the middle of editing this. Please try again later.",
    "exists": "We have that request already.",
}


def in_clients_words(post: Callable[[Visit], Reply]) -> Callable[[Visit], Reply]:
    @wraps(post)
    def worded(visit: Visit) -> Reply:
        try:
            return post(visit)
        except FdeError as error:
            if refusals.is_the_servers(error):
                raise
            if refusal := _refusal(error, visit):
                raise refusal from error
            visit.context.warn(*error.as_notice(f"A post from {visit.name} was refused."))
            raise refusals.unavailable() from error

    return worded


def _refusal(error: FdeError, visit: Visit) -> Refusal | None:
    """None means that the client can do nothing about it."""
    if error.code == "link-revoked":
        return refusals.closed_link("revoked")
    if error.code in _OVERTAKEN:
        return overtaken(_OVERTAKEN[error.code])
    names = [path.name for paths in visit.form.files.values() for path in paths if _names(error, path.name)]
    file = f"The file “{max(names, key=len)}”" if names else ""
    if isinstance(error, Secret):
        what = f"{file or 'What you sent'} seems to hold a password, a key or a private link, and we never store those."
        return not_saved(f"{what} Take that out, and send it again.")
    if error.code == "too-large":
        return not_saved(f"{file or 'What you sent'} is too large. Send a smaller copy, or a part at a time.", 413)
    if file:
        advice = "It may be empty, damaged or locked with a password. Save a new copy, and send that."
        return not_saved(f"{file} could not be read. {advice}")
    return None


def _names(error: FdeError, file: str) -> bool:
    """A source is stored without a leading dot."""
    return re.search(rf"(?:^|[\s/])\.*{re.escape(file.lstrip('.'))}[\s:/]", error.message) is not None
