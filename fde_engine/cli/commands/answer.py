"""The `answer` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fde_engine.actions.answer import Recorded, Relayed, answer, parse_verdicts
from fde_engine.actions.answer_file import answer_from_file, blank_questionnaire
from fde_engine.actions.propose import Ruling, list_proposals, propose_from_file, rule_on_proposals
from fde_engine.cli.lines import warn_unused
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.cli.proposal_numbers import parse_corrections, parse_numbers
from fde_engine.errors import UsageError
from fde_engine.remedies import Action
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.proposals import OpenProposal, numbers
from fde_engine.rules.replies import Voice
from fde_engine.session.context import Context


def answer_command(
    context: Context,
    slug: Slug,
    topic: Annotated[
        str,
        Argument(
            metavar="TOPIC",
            help="Such as T3, tenancy or A1, a guess such as N2.1, or a worker's Q1.",
            show_default=False,
        ),
    ] = "",
    text: Annotated[str, Argument(metavar="TEXT", help="The client's own words.", show_default=False)] = "",
    by: Annotated[str, Option(metavar="NAME", help="Who said it, or who confirms the proposals.")] = "",
    asked: Annotated[str, Option(metavar="TEXT", help="The question as you put it, to keep with the answer.")] = "",
    validates: Annotated[list[str] | None, Option(metavar="A", help="An assumption that this confirms.")] = None,
    kills: Annotated[list[str] | None, Option(metavar="A", help="An assumption that this disproves.")] = None,
    parks: Annotated[list[str] | None, Option(metavar="A", help="An assumption that a check must test.")] = None,
    park: Annotated[bool, Option("--park", help="Park the topic: nobody can answer it yet.")] = False,
    corrects: Annotated[str, Option(metavar="WORDS", help="Replace the topic's answer that has these words.")] = "",
    settle: Annotated[bool, Option("--settle", help="The verdict ends a dispute. It needs --by.")] = False,
    file: Annotated[
        Path | None, Option(metavar="FILE", help="Take the answers from a questionnaire, or a mail that replies to it.")
    ] = None,
    blank: Annotated[bool, Option("--blank", help="Print a questionnaire of the next eight questions.")] = False,
    every: Annotated[bool, Option("--all", help="With --blank, print every open question.")] = False,
    propose: Annotated[
        Path | None, Option(metavar="FILE", help="Propose answers, each with a quote from a call, a mail or notes.")
    ] = None,
    proposals: Annotated[bool, Option("--proposals", help="List the proposals that are not confirmed.")] = False,
    confirm: Annotated[
        list[str] | None, Option(metavar="NUMBERS", help="Confirm these proposals, such as 1-8, or all.")
    ] = None,
    leave_out: Annotated[list[str] | None, Option(metavar="NUMBERS", help="Proposals that are not to count.")] = None,
    correct: Annotated[
        list[str] | None, Option(metavar="N=TEXT", help="Confirm a proposal with other words, or another verdict.")
    ] = None,
) -> Output:
    """Record the client's answers and verdicts on assumptions, or answer a worker's question."""
    verdicts = parse_verdicts({"validated": validates or (), "killed": kills or (), "parked": parks or ()})
    is_ruling = bool(confirm or leave_out or correct)
    ways = [way for way in (topic, file, blank, propose, proposals, is_ruling) if way]
    if len(ways) != 1 or (not topic and (text or verdicts or park or corrects or settle)):
        message = "Give one of TOPIC TEXT, --file, --blank, --propose, --proposals and --confirm."
        raise UsageError(message, "Verdicts, --park, --corrects and --settle go with TOPIC TEXT.")
    if (is_ruling or settle) and not by.strip():
        raise UsageError("It does not say who decided that.", "Add --by NAME.")
    if asked and not topic:
        warn_unused(context, "--asked", "it goes with TOPIC TEXT")
    if by and (blank or propose or proposals):
        warn_unused(context, "--by", "it goes with an answer or a confirmation")
    if every and not blank:
        warn_unused(context, "--all", "it goes with --blank")
    if blank:
        form = blank_questionnaire(context, slug, every)
        return Output({"slug": slug, "questionnaire": form}, form)
    if propose:
        return _listed(slug, propose_from_file(context, slug, propose))
    if proposals:
        return _listed(slug, list_proposals(context, slug))
    if is_ruling:
        to_confirm = _numbers_or_all(context, slug, confirm or [])
        to_leave_out = _numbers_or_all(context, slug, leave_out or [])
        return _rule(context, slug, Ruling(by, to_confirm, to_leave_out, parse_corrections(correct or [])))
    if file:
        done: Recorded | Relayed = answer_from_file(context, slug, file, by)
    else:
        done = answer(context, slug, topic, text, asked, verdicts, park, Voice(by, corrects, settle))
    return Output({"slug": slug, **done._asdict()}, f"{slug}: {_summary(done)}")


def _numbers_or_all(context: Context, slug: str, typed: list[str]) -> set[int]:
    if [text.lower() for text in typed] == ["all"]:
        return {proposal.number for proposal in list_proposals(context, slug)}
    return parse_numbers(typed)


def _listed(slug: str, proposals: list[OpenProposal]) -> Output:
    data = {"slug": slug, "proposed_answers": [proposal.as_json() for proposal in proposals]}
    if not proposals:
        return Output(data, f"{slug}: no proposal is open")
    advice = COMMAND_LINE.action(Action("confirm-proposals", slug, numbers(proposals)))
    return Output(data, "\n".join([*(proposal.describe() for proposal in proposals), "", advice]))


def _rule(context: Context, slug: str, ruling: Ruling) -> Output:
    ruled = rule_on_proposals(context, slug, ruling)
    lines = [f"{slug}: {_summary(ruled.recorded)}" if ruled.confirmed or ruled.corrected or not ruled.left_out else ""]
    if ruled.left_out:
        lines.append(f"Left out: {numbers(ruled.left_out)}")
    return Output({"slug": slug, **ruled.as_json()}, "\n".join(lines).strip())


def _summary(done: Recorded | Relayed) -> str:
    if isinstance(done, Relayed):
        return (
            f"the answer went to {done.to}"
            if done.to
            else f"{done.question} is answered; `run` gives the task out again"
        )
    news = [f"{id} {word}" for id, word in [*done.topics.items(), *done.verdicts.items()]]
    return ", ".join(news + [f"{id} disputed" for id in done.disputed]) or "that is recorded already"
