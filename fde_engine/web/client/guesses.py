"""Confirming or correcting the engineer's guesses."""

from fde_engine.actions.rule_on_guesses import rule_on_guesses
from fde_engine.hashing import digest
from fde_engine.rules.guesses import Guess, guesses, unconfirmed
from fde_engine.web.client.pages import VERDICTS, View, choice, done, engagement_of, not_saved, overtaken, view, words
from fde_engine.web.visit import Redirect, Visit


def show(visit: Visit) -> View:
    return view("guesses", guesses={_key(guess): guess for guess in unconfirmed(engagement_of(visit))})


def post(visit: Visit) -> Redirect:
    known = {_key(guess): guess for guess in guesses(engagement_of(visit))}
    rulings = []
    for key in visit.form.all("key"):
        verdict, text = VERDICTS.get(choice(visit.form, key)), words(visit.form, key)
        if not (verdict or text):
            continue
        if key not in known:
            raise overtaken("We reworded a guess while you were answering. Please check, and send this again.")
        if verdict is None:
            raise not_saved(f"Please choose an answer for “{known[key].text}” too.")
        if verdict == "killed" and not text:
            raise not_saved(f"Please write what is right, in place of “{known[key].text}”.")
        rulings.append(({known[key].id: verdict}, text))
    if not rulings:
        raise not_saved("Please choose an answer for at least one.")
    for verdicts, text in rulings:
        rule_on_guesses(visit.context, visit.slug, verdicts, text, visit.name)
    return done("saved")


def _key(guess: Guess) -> str:
    """Its id is only its place, which another guess may take while the page is open."""
    return digest(guess.text)[:8]
