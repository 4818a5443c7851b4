"""Saying whether each of the brief's assumptions holds."""

from fde_engine.actions.answer import record_replies
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.hashing import digest
from fde_engine.rules.replies import Reply, Voice
from fde_engine.web.client.pages import VERDICTS, View, choice, done, engagement_of, not_saved, overtaken, view, words
from fde_engine.web.visit import Redirect, Visit


def open_to(engagement: Engagement, name: str) -> list[Item]:
    """Those with no verdict, but for any dispute in which this person has had their say."""
    return [
        assumption
        for assumption in _unsettled(engagement)
        if name.casefold() not in (side.by.casefold() for side in engagement.dispute(assumption.id))
    ]


def show(visit: Visit) -> View:
    engagement = engagement_of(visit)
    shown = {_key(assumption): assumption for assumption in _unsettled(engagement)}
    return view("assumptions", assumptions=shown, engagement=engagement)


def post(visit: Visit) -> Redirect:
    """A link settles no dispute, since it does not show that its holder may decide. They may change their mind."""
    known = {_key(assumption): assumption for assumption in engagement_of(visit).items("A")}
    replies = []
    for key in visit.form.all("key"):
        verdict, text = VERDICTS.get(choice(visit.form, key)), words(visit.form, key)
        if not (verdict or text):
            continue
        if key not in known:
            raise overtaken("We reworded one of these while you were answering. Please check, and send this again.")
        assumption = known[key]
        if verdict is None:
            raise not_saved(f"Please choose an answer for “{assumption.title}” too.")
        replies.append(Reply(assumption.id, {f"Is this true? {assumption.title}": text}, {assumption.id: verdict}))
    if not replies:
        raise not_saved("Please choose an answer for at least one.")
    record_replies(visit.context, visit.slug, replies, Voice(visit.name))
    return done("saved")


def _unsettled(engagement: Engagement) -> list[Item]:
    """Until the interview begins, the brief is a draft."""
    assumptions = engagement.items("A") if engagement.reached("interview") else []
    return [assumption for assumption in assumptions if not engagement.is_settled(assumption)]


def _key(assumption: Item) -> str:
    return digest(assumption.id, assumption.title)[:8]
