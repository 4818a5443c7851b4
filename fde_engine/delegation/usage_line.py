"""Usage as words, for the bus, whose responses and verdicts carry only free text."""

import re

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
    known = {name: value for name, value in usage.model_dump(mode="json").items() if value not in (None, "")}
    return "; ".join(f"{_LABELS[name]}: {value}" for name, value in known.items())


def read(text: str) -> Usage:
    """Figures count only on the first line, since a transcript may follow it. The model may be named anywhere."""
    named = re.search(r"\bModel: *([\w./:@-]*\w)", text)
    model = named[1] if named else ""
    first_line = text.partition("\n")[0]
    figures = {}
    for name, label in _LABELS.items():
        if match := re.search(rf"\b{label}: (\d[\d.e-]*)", first_line):
            figures[name] = match[1]
    try:
        return Usage.model_validate(figures | {"model": model})
    except ValidationError:
        return Usage(model=model)


def with_heard(line: str, heard: int) -> str:
    """How many of the task's steerings the work has followed. The lead lands no work that has missed one."""
    return f"{line}; Steerings: {heard}".removeprefix("; ") if heard else line


def read_heard(text: str) -> int:
    match = re.search(r"\bSteerings: (\d{1,9})$", text.partition("\n")[0])
    return int(match[1]) if match else 0
