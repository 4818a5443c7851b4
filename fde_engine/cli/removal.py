"""What `redact` and `delete` share: asking first, and naming the places that they cannot reach."""

import typer

from fde_engine.actions.out_of_reach import Place
from fde_engine.errors import FdeError
from fde_engine.session.context import Context
from fde_engine.text import printable


def confirmed(context: Context, shown: list[str], question: str, details: dict[str, object]) -> bool:
    text = "\n".join(shown)
    if context.how != "terminal":
        raise FdeError("unconfirmed", text, "Nothing was changed. It cannot be undone. To go on, add --yes.", **details)
    return typer.confirm(f"{printable(text)}\n{question} It cannot be undone.", err=True)


def declined() -> FdeError:
    return FdeError("unconfirmed", "Nothing was changed.", "")


def places_text(places: list[Place]) -> list[str]:
    return ["Out of reach:", *(f"  - {place.what} {place.advice}" for place in places)]


def places_json(places: list[Place]) -> dict[str, object]:
    return {"out_of_reach": [place._asdict() for place in places]}
