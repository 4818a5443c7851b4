"""The protocol's names. Whatever becomes part of a path is checked here."""

import hashlib
import re

from fde_engine.errors import UsageError
from fde_engine.remedies import Action, Remedy

EVERYONE = "all"


def is_name(text: str) -> bool:
    return text != EVERYONE and bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,99}", text))


def is_slug(text: str) -> bool:
    """Any other slug under `_coord/responses/` stops coord-engine's `reconcile` for the whole team."""
    return len(text) <= 200 and bool(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", text))


def checked_name(text: str, what: str = "an agent", *actions: Action) -> str:
    if not is_name(text):
        hint = f"Use up to 100 letters, digits and _.:@- and start with a letter or digit. '{EVERYONE}' is reserved."
        raise UsageError(f"{text!r} cannot be the name of {what}.", Remedy(hint, *actions))
    return text


def checked_slug(text: str) -> str:
    if not is_slug(text):
        raise UsageError(f"{text!r} is not a slug.", "Use lowercase letters and digits, joined by single hyphens.")
    return text


def slugify(text: str) -> str:
    hyphenated = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
    return hyphenated[:80].strip("-") or "task"


def agent_key(agent: str) -> str:
    """An agent's name as it stands in a file name. The hash keeps apart names that give the same slug."""
    return f"{slugify(agent)[:48]}-{hashlib.sha1(agent.encode(), usedforsecurity=False).hexdigest()[:6]}"
