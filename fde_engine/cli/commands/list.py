"""The `list` command."""

import sys
from typing import Annotated

from typer import Option

from fde_engine.actions.list_engagements import read_cards, runs_here, waits_on
from fde_engine.cli.output import Output, Table
from fde_engine.cli.parameters import phase_named
from fde_engine.phases import PHASES
from fde_engine.session.context import Context
from fde_engine.session.views import Card

_ROUNDS_SHOWN = 3


def list_command(
    context: Context,
    phase: Annotated[
        list[str] | None,
        Option("--phase", metavar="PHASE", help="Only those in it. Can be repeated.", autocompletion=lambda: PHASES),
    ] = None,
    archived: Annotated[bool, Option("--archived", help="Show the archived ones too.")] = False,
) -> Output:
    """List the engagements in the store. At a terminal or with --json, it says who each waits on, and how long."""
    phases = [phase_named(word) for typed in phase or () for word in typed.split(",")] or PHASES
    cards = [card for card in read_cards(context, archived) if card.phase in phases]
    runs = runs_here(context, cards)
    data = [_as_json(card) | {"run": runs.get(card.slug)} for card in cards]
    if not sys.stdout.isatty():
        return Output(data, Table([], [[card.slug, card.phase, card.title] for card in cards]))
    if not cards:
        return Output(data, "None is in that phase." if phase else "")
    rows = [[card.slug, card.title, card.stage, waits_on(card, runs), card.waiting_for, card.age] for card in cards]
    rounds = [f"{card.slug}, round {line}" for card in cards for line in card.rounds[-_ROUNDS_SHOWN:]]
    return Output(data, Table(["slug", "title", "phase", "waiting on", "to", "age"], rows, "\n".join(rounds)))


def _as_json(card: Card) -> dict[str, object]:
    since = card.waiting_since if card.waiting_for else None
    return {
        **card.as_json(),
        "archived": card.archived,
        "rounds": card.rounds,
        "setbacks": card.setbacks,
        "waiting_since": since,
        "age": card.age or None,
    }
