"""Putting the engineer's guesses to the client, at a terminal."""

from fde_engine.actions.rule_on_guesses import rule_on_guesses
from fde_engine.cli.terminal.prompts import choose, heading, insist, show
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Verdict
from fde_engine.rules import guesses
from fde_engine.session.context import Context

_VERDICTS: dict[str, Verdict] = {"right": "validated", "wrong": "killed", "not known yet": "parked"}


def put_guesses(context: Context, engagement: Engagement) -> bool:
    """Ask about each guess that is unconfirmed, and say whether there was any."""
    unconfirmed = guesses.unconfirmed(engagement)
    if unconfirmed:
        heading("These are guesses, which only the client can confirm")
    for guess in unconfirmed:
        show(f"{guess.id}: {guess.text}")
        verdict = _VERDICTS[choose("Is it right?", *_VERDICTS)]
        words = insist("What is right, in their words?") if verdict == "killed" else ""
        rule_on_guesses(context, engagement.slug, {guess.id: verdict}, words, "")
    return bool(unconfirmed)
