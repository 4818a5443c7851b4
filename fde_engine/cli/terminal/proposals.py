"""Confirming proposed answers at a terminal, all in one prompt."""

from fde_engine.actions.propose import Ruling, rule_on_proposals
from fde_engine.cli.proposal_numbers import parse_numbers
from fde_engine.cli.terminal.prompts import ask, choose, heading, show
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import UsageError
from fde_engine.rules.proposals import OpenProposal, numbers, open_proposals
from fde_engine.session.context import Context


def put_proposals(context: Context, engagement: Engagement) -> bool:
    """Say whether there were any. Nothing is recorded until the person confirms."""
    proposals = open_proposals(engagement)
    if not proposals:
        return False
    heading(f"{len(proposals)} answer(s) were drawn from what you said or sent")
    for proposal in proposals:
        show(proposal.describe(), "yellow" if proposal.figures_to_check else "")
    left_out: set[int] = set()
    corrections: dict[int, str] = {}
    while (choice := _choose(left_out, corrections)) != "yes":
        if choice == "quit":
            raise KeyboardInterrupt
        for proposal in _pick(proposals):
            if choice == "leave some out":
                left_out.add(proposal.number)
                corrections.pop(proposal.number, None)
            elif words := ask(_what_instead(proposal)):
                corrections[proposal.number] = words
                left_out.discard(proposal.number)
    by = ""
    while not by:
        by = ask("Your name")
    every = [proposal.number for proposal in proposals]
    rule_on_proposals(context, engagement.slug, Ruling(by, every, left_out, corrections))
    return True


def _choose(left_out: set[int], corrections: dict[int, str]) -> str:
    for word, changed in (("Left out", left_out), ("Corrected", corrections)):
        if changed:
            show(f"{word}: {', '.join(map(str, sorted(changed)))}", "dim")
    question = "Are the others right?" if left_out or corrections else "Are they all right?"
    return choose(question, "yes", "leave some out", "correct some", "quit")


def _pick(proposals: list[OpenProposal]) -> list[OpenProposal]:
    try:
        picked = parse_numbers([ask("Which numbers?")])
    except UsageError as error:
        show(error.message, "yellow")
        return []
    if picked - {proposal.number for proposal in proposals}:
        show(f"Choose from {numbers(proposals)}.", "yellow")
        return []
    return [proposal for proposal in proposals if proposal.number in picked]


def _what_instead(proposal: OpenProposal) -> str:
    if proposal.fact.verdict:
        return f"For {proposal.number}, type the right verdict (validated, killed or parked), or the right words"
    return f"For {proposal.number}, type the right answer"
