"""The tools that change nothing. A docstring here is the description that the agent reads."""

from typing import Annotated

from pydantic import Field

from fde_engine.actions import Json
from fde_engine.actions.edit_document import document_names, read_text
from fde_engine.actions.list_engagements import read_cards
from fde_engine.actions.resume import hand_over_text, open_with_bus
from fde_engine.actions.status import describe_status
from fde_engine.errors import FdeError, UsageError
from fde_engine.mcp import step
from fde_engine.mcp.invitation_tools import invitations
from fde_engine.mcp.parameters import Slug
from fde_engine.rules.next_step import next_step as find_next_step
from fde_engine.session.code.surveying import with_due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read

PAGE_CHARACTERS = 20_000


def list_engagements(context: Context) -> Json:
    """List the engagements in the store, with the slug, title and phase of each."""
    cards = read_cards(context)
    return {
        "store": context.store.name,
        "engagements": [card.as_json() for card in cards],
    }


def resume(context: Context, slug: Slug) -> Json:
    """Catch up on an engagement: its goals, answers, decisions, approvals and hand-over notes.

    Call it first when you take one up, so that you ask nothing twice. Then call `next_step`.
    """
    session, bus = open_with_bus(context, slug)
    return {"slug": slug, "phase": session.state.phase, "brief": hand_over_text(session, bus)}


def next_step(context: Context, slug: Slug) -> Json:
    """Say where an engagement stands, what blocks it, and the one next step, with the instructions to do it.

    Call it again after each step. `step.tool` is the tool that does it, or null if it takes a terminal.
    """
    session = with_due_survey(open_to_read(context, slug))
    status = describe_status(session)
    kept = ("slug", "title", "phase", "complete", "outcome", "approvals", "waivers", "failures", "rounds", "questions")
    return {key: status[key] for key in kept} | {
        "step": step.describe(session, find_next_step(session.engagement)),
        "blockers": status["blockers"],
        "warnings": status["warnings"],
        "progress": {item["id"]: item["status"] for item in status["checks"] + status["milestones"]},
        "documents": document_names(session.state),
        "pictures": session.state.pictures(),
        "invitations": invitations(session.state),
    }


def read_document(
    context: Context,
    slug: Slug,
    name: Annotated[
        str,
        Field(
            description="brief, topics, findings, architecture, plan, verification, log, retro, history (who did what "
            "and when), or a path that `next_step` lists, such as a source's text."
        ),
    ],
    offset: Annotated[int, Field(ge=0, description="For a later page: the last page's `next_offset`.")] = 0,
    version: Annotated[str, Field(description="For a later page: the first page's `version`.")] = "",
) -> Json:
    """Read a document or a source's text. One that is not written yet gives its scaffold to fill in.

    A long one comes in pages: go on until `next_offset` is null. Keep `version` for `write_document`.
    """
    found = read_text(open_to_read(context, slug), name)
    if offset and not version:
        raise UsageError("A later page needs `version`.", "Give the one that came with the first page.")
    if version not in ("", found.version):
        raise FdeError("changed", f"{found.path} has changed since that version.", "Read it again from the start.")
    length = len(found.text)
    if offset > length:
        raise UsageError(f"{found.path} has only {length} characters.", "Use the last page's `next_offset`.")
    end = offset + PAGE_CHARACTERS
    page = {"text": found.text[offset:end], "characters": length, "next_offset": end if end < length else None}
    return found._asdict() | page
