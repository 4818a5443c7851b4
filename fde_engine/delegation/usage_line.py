"""Usage as words, for the bus, whose responses and verdicts carry only free text."""

import re
from contextlib import suppress

from pydantic import ValidationError

from fde_engine.engagement.facts import Usage

_LABELS = {
    "model": "Model",
    "input_tokens": "Tokens in",
    "output_tokens": "Tokens out",
    "cost": "Dollars",
    "seconds": "Seconds",
}


def write(usage: Usage) -> str:
    return "; ".join(
        f"{_LABELS[name]}: {value}" for name, value in usage.model_dump(mode="json").items() if value not in (None, "")
    )


def read(text: str) -> Usage:
    """Figures count only on the first line, since a transcript may follow it."""
    named = re.search(r"\bModel: *([\w./:@-]*\w)", text)
    model, first = named[1] if named else "", text.partition("\n")[0]
    figures = {name: m[1] for name, label in _LABELS.items() if (m := re.search(rf"\b{label}: (\d[\d.e-]*)", first))}
    with suppress(ValidationError):
        return Usage.model_validate(figures | {"model": model})
    return Usage(model=model)
