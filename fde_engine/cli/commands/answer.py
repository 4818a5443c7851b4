"""The `answer` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fde_engine.actions.answer import (
    Recorded,
    Relayed,
    answer,
    answer_from_file,
    blank_questionnaire,
    parse_verdicts,
)
from fde_engine.cli.lines import warn_unused
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.errors import UsageError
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
    """Record the client's answers and verdicts on assumptions, or answer a worker's question."""
    verdicts = parse_verdicts({"validated": validates or (), "killed": kills or (), "parked": parks or ()})
    ways = [way for way in (topic, file, blank) if way]
    if len(ways) != 1 or (not topic and (text or verdicts or park)):
        raise UsageError("Give one of TOPIC TEXT, --file and --blank.", "Verdicts and --park go with TOPIC TEXT.")
    if asked and not topic:
        warn_unused(context, "--asked", "it goes with TOPIC TEXT")
    if blank:
        form = blank_questionnaire(context, slug)
        return Output({"slug": slug, "questionnaire": form}, form)
    done = answer_from_file(context, slug, file) if file else answer(context, slug, topic, text, asked, verdicts, park)
    return Output({"slug": slug, **done._asdict()}, f"{slug}: {_summary(done)}")


def _summary(done: Recorded | Relayed) -> str:
    if isinstance(done, Relayed):
        return (
            f"the answer went to {done.to}"
            if done.to
            else f"{done.question} is answered; `run` gives the task out again"
        )
    news = [f"{id} {word}" for id, word in [*done.topics.items(), *done.verdicts.items()]]
    return ", ".join(news) or "that is recorded already"
