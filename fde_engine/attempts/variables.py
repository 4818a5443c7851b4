"""The variables that the plan names in Env, which must be set and are never stored."""

import os
import re
from collections.abc import Iterable, Mapping

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import FdeError

# A shorter value, such as 1 or dev, turns up in any output, and blanking it would hide nothing.
_SHORTEST_PRIVATE = 4


def require_variables(engagement: Engagement, items: Iterable[Item]) -> None:
    """Name every variable that the set-up or these items need and this machine lacks."""
    missing: dict[str, list[str]] = {}
    for item in [*engagement.items("S"), *items]:
        for name in item.env:
            if not os.environ.get(name):
                missing.setdefault(name, []).append(item.id)
    if missing:
        named = ", ".join(f"{name} (for {', '.join(ids)})" for name, ids in missing.items())
        hint = "Export each in this shell, then run the command again. Nothing was run, and no attempt was spent."
        raise FdeError("missing-variable", f"The plan needs variables that are not set on this machine: {named}.", hint)


def variable_names(engagement: Engagement) -> list[str]:
    return [name for item in engagement.items("SVM") for name in item.env]


def private_values(engagement: Engagement) -> list[str]:
    """The longest comes first, since one may hold another."""
    values = {os.environ.get(name, "") for name in variable_names(engagement)}
    return sorted((value for value in values if len(value) >= _SHORTEST_PRIVATE), key=len, reverse=True)


def without_private_values(engagement: Engagement, text: str) -> str:
    for value in private_values(engagement):
        text = text.replace(value, "[redacted]")
    return text


def unset_variables(command: str, environment: Mapping[str, str]) -> list[str]:
    """Those that the command reads. One is a likely cause of a failure on a machine that took the engagement over."""
    read = set(re.findall(r"\$\{?([A-Z][A-Z0-9_]+)", command))
    assigned = set(re.findall(r"(\w+)=", command))
    return sorted(read - assigned - environment.keys() - {"PWD"})  # The shell sets PWD itself.


def without_model_key(environment: dict[str, str]) -> dict[str, str]:
    """The plan's commands run code that a model wrote, so they do not get the built-in worker's key under any name."""
    key = environment.get("FDE_API_KEY")
    if not key and environment.get("OPENAI_BASE_URL"):
        key = environment.get("OPENAI_API_KEY")
    if not key:
        return environment
    return {name: value for name, value in environment.items() if value != key}
