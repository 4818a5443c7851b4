"""A worker's questions on the bus. It asks by blocking its ticket, and the answer makes the ticket active again."""

import os

from fde_engine.coord import events, tickets
from fde_engine.coord.tickets import Ticket
from fde_engine.engagement.facts import QuestionAnswered, QuestionAsked
from fde_engine.engagement.state import Attempt
from fde_engine.secret_patterns import redact
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def ask(session: Session, attempt: Attempt, question: str) -> None:
    """A later question is numbered. One that repeated an earlier one would get the same answer, and no person."""
    answers = [answer for (id, _), answer in session.state.questions.items() if id == attempt.id and answer]
    if answers:
        question += f" (question {len(answers) + 1} of this attempt)"
    tickets.block(session.context.team(attempt.started.team), attempt.started.ticket, question)


def take_question(session: Session, attempt: Attempt, ticket: Ticket) -> bool:
    """Record the question of a blocked ticket, and say whether it is new."""
    question = _question(ticket)
    if (attempt.id, question) not in session.state.questions:
        with open_to_edit(session.context, session.slug) as recording:
            recording.record(QuestionAsked(attempt=attempt.id, text=question))
        return True
    # A ticket that is still blocked on an answered question has missed the answer.
    if answer := session.state.questions[attempt.id, question]:
        deliver_answer(session.context, attempt, answer)
    return False


def take_answer(session: Session, attempt: Attempt, ticket: Ticket) -> bool:
    """Record and pass on what a person said through `coord-engine answer`, and say whether it is new."""
    answer, question = redact(ticket.answer, os.environ), _question(ticket)
    waiting = [text for asker, text in session.state.open_questions.values() if asker.id == attempt.id]
    if ticket.status == "blocked":  # The agent has read the answer for itself, and has asked something else.
        answered = [text for text in waiting if text != question]
    elif waiting or session.state.questions.get((attempt.id, question)) == answer:
        answered = waiting
    else:
        answered = [question]  # It was answered before it was collected.
    if answered:
        with open_to_edit(session.context, session.slug) as recording:
            for text in answered:
                reply = QuestionAnswered(attempt=attempt.id, question=text, text=answer)
                if (attempt.id, text) in recording.state.questions:
                    recording.record(reply)
                else:
                    recording.record(QuestionAsked(attempt=attempt.id, text=text), reply)
    if ticket.status == "active":
        deliver_answer(session.context, attempt, answer)
    return bool(answered)


def _question(ticket: Ticket) -> str:
    return redact(ticket.question, os.environ) or "It is blocked, and does not say why."


def deliver_answer(context: Context, attempt: Attempt, answer: str) -> None:
    team, ticket = context.team(attempt.started.team), attempt.started.ticket
    tickets.update(team, ticket, "active", f"answer: {answer}", attempt.agent)
    events.send(team, "directive", attempt.agent, ticket)
