"""The tools that record the interview. A docstring here is the description that the agent reads."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from fde_engine.actions import Json
from fde_engine.actions.answer import Recorded, parse_verdicts
from fde_engine.actions.answer import answer as record_answer
from fde_engine.actions.propose import Ruling, propose, rule_on_proposals
from fde_engine.engagement.facts import Verdict
from fde_engine.intake.proposal_form import Draft
from fde_engine.mcp.parameters import Slug
from fde_engine.rules.replies import Voice
from fde_engine.session.context import Context


class Proposal(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic: str = Field(description="Such as T3 or tenancy, or for a verdict an assumption such as A1.")
    quote: str = Field(description="One speaker's words, exactly as a source has them.")
    answer: str = Field("", description="The answer in a sentence, if the quote is not clear alone.")
    verdict: Literal[Verdict, ""] = ""
    question: str = Field("", description="The topic's question, or its number, if it answers only that one.")
    source: str = Field("", description="The source's name, if several have these words.")


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    number: int
    text: str = Field(description="The person's own words, or another verdict: validated, killed or parked.")


def answer(
    context: Context,
    slug: Slug,
    topic: Annotated[str, Field(description="Such as T3, tenancy or A1, a guess such as N2.1, or a worker's Q1.")],
    text: Annotated[str, Field(description="The client's own words, or why the topic must wait.")] = "",
    asked: Annotated[str, Field(description="The question as you put it, to keep with the answer.")] = "",
    validates: Annotated[Sequence[str], Field(description="Assumptions that this confirms, such as A1.")] = (),
    kills: Annotated[Sequence[str], Field(description="Assumptions that this disproves.")] = (),
    parks: Annotated[Sequence[str], Field(description="Assumptions that a check must test.")] = (),
    park: Annotated[bool, Field(description="Park the topic: nobody can answer it yet.")] = False,
    by: Annotated[str, Field(description="Who said it.")] = "",
    corrects: Annotated[str, Field(description="Some words of the topic's earlier answer that this replaces.")] = "",
    settle: Annotated[bool, Field(description="The person in `by` has decided a dispute with this verdict.")] = False,
) -> Json:
    """Record what the client said about one topic, and their verdicts on assumptions. Never answer for them."""
    verdicts = parse_verdicts({"validated": validates, "killed": kills, "parked": parks})
    done = record_answer(context, slug, topic, text, asked, verdicts, park, Voice(by, corrects, settle))
    if isinstance(done, Recorded) and not any(done):
        context.warn("That is recorded already.")
    return done._asdict()


def propose_answers(context: Context, slug: Slug, proposals: Sequence[Proposal]) -> Json:
    """Propose answers and verdicts from a call, a mail or notes among the sources. They settle nothing yet.

    The engine finds each quote, with its speaker and time, and refuses them all if one is in no source. Show the person
    the whole result, with its `figures_to_check`, and record their reply with `confirm_answers`.
    """
    drafts = [Draft(f"Proposal {place}", **one.model_dump()) for place, one in enumerate(proposals, 1)]
    return {"slug": slug, "proposed_answers": [proposal.as_json() for proposal in propose(context, slug, drafts)]}


def confirm_answers(
    context: Context,
    slug: Slug,
    by: Annotated[str, Field(description="The person who went through them.")],
    confirm: Annotated[Sequence[int], Field(description="The numbers of the proposals that they agreed to.")] = (),
    leave_out: Annotated[Sequence[int], Field(description="Those that are not to count.")] = (),
    correct: Sequence[Correction] = (),
) -> Json:
    """Record what the person said of the proposed answers that you showed them. Never confirm for them."""
    ruling = Ruling(by, confirm, leave_out, {correction.number: correction.text for correction in correct})
    return {"slug": slug, **rule_on_proposals(context, slug, ruling).as_json()}
