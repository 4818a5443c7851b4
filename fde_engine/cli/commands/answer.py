"""The `answer` command."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fde_engine.actions.answer import answer_from_file, blank_questionnaire, parse_verdicts, record_reply
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.engagement.facts import Answered, VerdictGiven
from fde_engine.errors import UsageError
from fde_engine.intake.questionnaire import Reply
from fde_engine.session.context import Context


def answer_command(
    context: Context,
    slug: Slug,
    topic: Annotated[
        str, Argument(metavar="TOPIC", help="Such as T3, tenancy or A1, or a worker's Q1.", show_default=False)
    ] = "",
    text: Annotated[str, Argument(metavar="TEXT", help="The client's own words.", show_default=False)] = "",
    asked: Annotated[str, Option(metavar="TEXT", help="The question as you put it, to keep with the answer.")] = "",
    validates: Annotated[list[str] | None, Option(metavar="A", help="An assumption that this confirms.")] = None,
    kills: Annotated[list[str] | None, Option(metavar="A", help="An assumption that this disproves.")] = None,
    parks: Annotated[list[str] | None, Option(metavar="A", help="An assumption that a check must test.")] = None,
    park: Annotated[bool, Option("--park", help="Park the topic: nobody can answer it yet.")] = False,
    file: Annotated[Path | None, Option(metavar="FILE", help="Take the answers from a questionnaire.")] = None,
    blank: Annotated[bool, Option("--blank", help="Print a questionnaire of the open questions.")] = False,
) -> Output:
    """Record the client's answers, and verdicts on assumptions."""
    verdicts = parse_verdicts({"validated": validates or (), "killed": kills or (), "parked": parks or ()})
    if bool(topic) + bool(file) + blank != 1 or (not topic and (verdicts or park)):
        raise UsageError("Give one of TOPIC TEXT, --file and --blank.", "Verdicts and --park go with TOPIC TEXT.")
    if blank:
        form = blank_questionnaire(context, slug)
        return Output({"slug": slug, "questionnaire": form}, form)
    if re.fullmatch(r"[Qq]\d+", topic):
        from fde_engine.delegation.collect import answer_question

        agent = answer_question(context, slug, topic.upper(), text)
        return Output({"slug": slug, "question": topic.upper(), "to": agent}, f"{slug}: the answer went to {agent}")
    if file:
        facts = answer_from_file(context, slug, file)
    else:
        facts = record_reply(
            context, slug, Reply(topic, {"" if park else " ".join(asked.split()): text}, verdicts, park)
        )
    topics = {fact.topic: "parked" if fact.parked else "answered" for fact in facts if isinstance(fact, Answered)}
    given = {fact.assumption: fact.verdict for fact in facts if isinstance(fact, VerdictGiven)}
    summary = ", ".join(f"{id} {word}" for id, word in [*topics.items(), *given.items()])
    return Output(
        {"slug": slug, "topics": topics, "verdicts": given}, f"{slug}: {summary or 'that is recorded already'}"
    )
