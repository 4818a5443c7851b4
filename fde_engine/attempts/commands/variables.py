"""The variables that the plan names in Env, which must be set and are never stored."""

import os
import re
from collections.abc import Iterable, Mapping

from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.rules.tasks import items_to_pass
from fde_engine.secret_patterns import redact

# A shorter value, such as 1 or dev, turns up in any output, and blanking it would hide nothing.
_SHORTEST_PRIVATE = 4
# A shorter value, such as test, is often a part of other words, so it counts only where it stands alone.
_SHORTEST_DISTINCT = 8
# A shorter value, such as postgres or eu-west-1, may well stand in honest code.
_SHORTEST_IN_CODE = 16
# These name a mode. They hide nothing, and paths, output and code are full of them.
_MODES = {"true", "false", "test", "testing", "local", "localhost", "debug", "development", "staging", "production"}


def require_variables(engagement: Engagement, items: Iterable[Item]) -> None:
    """Name every variable that the set-up or these items need and this machine lacks."""
    if missing := missing_variables([*engagement.items("S"), *items]):
        message = f"The plan needs variables that are not set on this machine: {missing}."
        hint = "Export each in this shell, then run the command again. No attempt was spent."
        raise FdeError("missing-variable", message, hint)


def require_variables_for(engagement: Engagement, task: Task) -> None:
    if task.is_code:
        require_variables(engagement, items_to_pass(engagement, task))


def missing_variables(items: Iterable[Item]) -> str:
    """Each one that is not set or is empty, with the items that need it."""
    missing: dict[str, list[str]] = {}
    for item in items:
        for name in item.env:
            if not os.environ.get(name):
                missing.setdefault(name, []).append(item.id)
    return ", ".join(f"{name} (for {', '.join(ids)})" for name, ids in missing.items())


def variable_names(engagement: Engagement) -> list[str]:
    return [name for item in engagement.items("SVM") for name in item.env]


def _private_values(engagement: Engagement) -> dict[str, str]:
    values = {name: os.environ.get(name, "").strip() for name in variable_names(engagement)}
    return {name: value for name, value in values.items() if value.lower() not in _MODES}


def without_private_values(engagement: Engagement, text: str) -> str:
    # The longest comes first, since one may hold another.
    for value in sorted(_private_values(engagement).values(), key=len, reverse=True):
        if len(value) >= _SHORTEST_DISTINCT:
            text = text.replace(value, "[redacted]")
        elif len(value) >= _SHORTEST_PRIVATE:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "[redacted]", text)
    return text


def redacted(engagement: Engagement, text: str) -> str:
    return redact(without_private_values(engagement, text), os.environ)


def value_in_code(engagement: Engagement, repo: Repo, commit: str, base: str) -> str:
    """Why new commits cannot be stored, if they add a value that the plan does not itself spell out."""
    values = {
        name: os.fsencode(value)
        for name, value in _private_values(engagement).items()
        if len(value) >= _SHORTEST_IN_CODE and value not in engagement.texts["plan"]
    }
    if not values or commit == base:
        return ""
    for path, data in bundles.contents(repo, commit, [base]):
        for name, value in values.items():
            if value in data and value not in (bundles.earlier(repo, [base], path) or b""):
                return f"{path} holds the value of {name}, which is never stored. Read it from the environment."
    return ""


def variables_read(command: str) -> set[str]:
    return set(re.findall(r"\$\{?([A-Z][A-Z0-9_]+)", command))


def unset_variables(command: str, environment: Mapping[str, str]) -> list[str]:
    """Those that the command reads. One is a likely cause of a failure on a machine that took the engagement over."""
    assigned = set(re.findall(r"\b(\w+)=", command))
    return sorted(variables_read(command) - assigned - environment.keys() - {"PWD"})  # The shell sets PWD itself.


def without_model_key(environment: dict[str, str]) -> dict[str, str]:
    """The plan's commands run code that a model wrote, so they do not get the built-in worker's key under any name."""
    key = environment.get("FDE_API_KEY")
    if not key and environment.get("OPENAI_BASE_URL"):
        key = environment.get("OPENAI_API_KEY")
    if not key:
        return environment
    return {name: value for name, value in environment.items() if value != key}
