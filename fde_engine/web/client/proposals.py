"""Confirming or correcting the answers that were drawn from a call, a mail or notes."""

from fde_engine.actions.propose import Ruling, rule_on_proposals
from fde_engine.engagement.engagement import Engagement
from fde_engine.rules import client_view
from fde_engine.rules.proposals import OpenProposal
from fde_engine.web.client.pages import VERDICTS, View, choice, done, engagement_of, not_saved, overtaken, view, words
from fde_engine.web.visit import Redirect, Visit


def show(visit: Visit) -> View:
    return view("proposals", proposals=_by_key(engagement_of(visit)), verdicts=VERDICTS)


def post(visit: Visit) -> Redirect:
    known = _by_key(engagement_of(visit))
    confirm, leave_out, correct = [], [], {}
    for key in visit.form.all("key"):
        chosen, text = choice(visit.form, key), words(visit.form, key)
        if not (chosen or text):
            continue
        if key not in known:
            raise overtaken("Someone else has just answered some of these. Please look at those that are left.")
        proposal = known[key]
        if text and chosen in ("right", "leave-out"):
            raise not_saved(f"You wrote a correction of “{proposal.text}”. Choose “Not quite” for it, or clear it.")
        if chosen == "leave-out":
            leave_out.append(proposal.number)
        elif chosen == "right":
            confirm.append(proposal.number)
        elif proposal.fact.verdict and chosen in VERDICTS:
            correct[proposal.number] = str(VERDICTS[chosen])
        elif text:
            correct[proposal.number] = text
        else:
            raise not_saved(f"Please write what is right, in place of “{proposal.text}”.")
    if not (confirm or leave_out or correct):
        raise not_saved("Please choose an answer for at least one.")
    rule_on_proposals(visit.context, visit.slug, Ruling(visit.name, confirm, leave_out, correct))
    return done("saved")


def _by_key(engagement: Engagement) -> dict[str, OpenProposal]:
    return {proposal.fact.key: proposal for proposal in client_view.open_proposals(engagement)}
