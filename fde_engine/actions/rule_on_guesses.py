"""`answer` for the engineer's guesses: recording whether the client finds each right."""

import re
from collections.abc import Mapping

from fde_engine.engagement.facts import GuessRuled, Verdict
from fde_engine.errors import FdeError, UsageError
from fde_engine.rules.guesses import DESIGN, guesses
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.text import one_line


def is_a_guess(typed: str) -> bool:
    return re.fullmatch(rf"([A-Z]\d+|{DESIGN})\.\d+", typed.strip(), re.I) is not None


def rule_on_guesses(
    context: Context, slug: str, verdicts: Mapping[str, Verdict], words: str, by: str
) -> dict[str, Verdict]:
    """Record a verdict on each guess that is named, and return those that are new."""
    context.require_person("answer")
    if not verdicts:
        raise UsageError("A guess needs a verdict.", "Say that the client validates it, kills it or parks it.")
    if "killed" in verdicts.values() and not words.strip():
        raise UsageError("A guess that is wrong needs its correction.", "Give the client's words.")
    with open_to_edit(context, slug, push=True) as session:
        known = {guess.id.lower(): guess for guess in guesses(session.engagement)}
        new = {}
        for typed, verdict in verdicts.items():
            guess = known.get(typed.lower())
            if guess is None:
                hint = f"The guesses are: {', '.join(guess.id for guess in known.values()) or 'none'}."
                raise FdeError("unknown-item", f"There is no guess {typed}.", hint)
            ruling = GuessRuled(guess=guess.text, verdict=verdict, words=words.strip(), by=one_line(by))
            if ruling != guess.ruling:
                new[guess.id] = ruling
        session.record(*new.values())
        return {id: ruling.verdict for id, ruling in new.items()}
