"""The tools that record something. A docstring here is the description that the agent reads."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from fde_engine.actions import Json, fact_json
from fde_engine.actions import change as changes
from fde_engine.actions import steer as steering
from fde_engine.actions.decide import record_decision
from fde_engine.actions.edit_document import write_text
from fde_engine.actions.init import Beginning, add, init
from fde_engine.actions.park import park_engagement
from fde_engine.actions.phase import move, stop
from fde_engine.engagement.facts import SourceAdded
from fde_engine.errors import UsageError, required
from fde_engine.mcp.parameters import Slug
from fde_engine.mcp.remedies import TOOL_WORDING
from fde_engine.phases import Phase
from fde_engine.session.context import Context

Material = Annotated[str, Field(description="An idea, or the text of a plan, deck or notes, word for word.")]
Label = Annotated[str, Field(description="What to call it, such as deck.md or orders.csv. No file is opened.")]


def start(
    context: Context,
    slug: Slug,
    text: Material,
    name: Label = "idea.txt",
    title: Annotated[str, Field(description="The engagement's name for people.")] = "",
    platform: Annotated[str, Field(description="What it is built on: fulcra or none. Leave it out if unsure.")] = "",
) -> Json:
    """Start an engagement from an idea or a source's text. Add more with `add_source`, then call `next_step`."""
    added = init(context, slug, Beginning(title, [_as_file(context, name, text)], platform=platform))
    return {"slug": slug, "phase": "intake", "sources": _sources(added)}


def add_source(context: Context, slug: Slug, text: Material, name: Label = "notes.txt") -> Json:
    """Add source material from the client. Text that the engagement already holds is not added again."""
    return {"slug": slug, "sources": _sources(add(context, slug, [_as_file(context, name, text)], None))}


def change(
    context: Context,
    slug: Slug,
    text: Annotated[str, Field(description="The request or bug report, word for word. Empty begins the next.")] = "",
    by: Annotated[str, Field(description="The person who asked for it.")] = "",
    attached: Annotated[str, Field(description="The text of a log or file that came with it.")] = "",
    name: Label = "attachment.txt",
) -> Json:
    """Take a request for a change or a bug report, as the next round of an engagement or as a new small job.

    While a round is under way, it waits in a queue. Call `next_step` afterwards.
    """
    if text.strip():
        files = [_as_file(context, name, attached)] if attached.strip() else []
        taken = changes.change(context, slug, changes.Request(text, files, by=by), changes.Placement(), Beginning())
    else:
        taken = changes.begin_next_round(context, slug, changes.Placement())
    return {"slug": slug, "request": taken.request.id, "state": "begun" if taken.has_begun else "queued"}


def withdraw_request(
    context: Context,
    slug: Slug,
    request: Annotated[str, Field(description="A request that waits, such as R3. `next_step` lists the `rounds`.")],
    reason: Annotated[str, Field(description="Why, in the person's words.")],
) -> Json:
    """Withdraw a request whose round has not begun. Use it only when the person has decided that."""
    return {"slug": slug, "request": changes.withdraw(context, slug, request, reason).id, "state": "withdrawn"}


def write_document(
    context: Context,
    slug: Slug,
    name: Annotated[
        str, Field(description="brief, topics, architecture, plan, retro or runbook; or a path in conflict.")
    ],
    text: Annotated[str, Field(description="The whole document, in Markdown.")],
    based_on: Annotated[str, Field(description="The `version` of the text that you edited.")],
) -> Json:
    """Save a document, and get the blockers that remain. Call `read_document` first.

    Edits that others made meanwhile are merged in. The result's `version` is then null: read it again before you edit
    further. With `conflict`, the edits overlap and both stand between markers. An edit makes its approval stale.
    """
    written = write_text(context, slug, name, text, based_on)
    blockers = [TOOL_WORDING.blocker_json(blocker) for blocker in written.blockers]
    return written._asdict() | {"merged": written.version is None, "blockers": blockers}


def decide(context: Context, slug: Slug, text: Annotated[str, Field(description="What was decided, and why.")]) -> Json:
    """Record a decision, so that whoever continues knows it. It approves nothing."""
    record_decision(context, slug, text)
    return {"slug": slug, "decision": text}


def steer(
    context: Context,
    slug: Slug,
    task: Annotated[str, Field(description="A milestone's id, prototype, or a document's name.")],
    note: Annotated[str, Field(description="What its worker should know. It resumes a cancelled task.")] = "",
    cancel: Annotated[bool, Field(description="Stop the task instead.")] = False,
) -> Json:
    """Give a task's worker a note, which restarts it on its work so far, or cancel the task. No attempt is spent."""
    if cancel and note:
        raise UsageError("A note and `cancel` cannot be given together.", "Give one of them.")
    steered = steering.cancel(context, slug, task) if cancel else steering.steer(context, slug, task, note)
    return steering.describe(steered)


def advance(
    context: Context,
    slug: Slug,
    to: Annotated[Literal[Phase, "stop"], Field(description="The next phase, an earlier one, or stop.")],
    reason: Annotated[str, Field(description="Why. Give it when you go back, stop or settle a dispute.")] = "",
) -> Json:
    """Move one phase forward, through its gate, or back to any earlier phase. A refusal lists every blocker.

    `stop` ends the work early and goes to the retro: use it only when the client has decided that.
    """
    moved = stop(context, slug, reason) if to == "stop" else move(context, slug, to, reason)
    return {"slug": slug, "from": moved.source, "phase": moved.phase, "stopped": moved.stopped}


def park(
    context: Context,
    slug: Slug,
    next_actions: Annotated[Sequence[str], Field(description="What to do next, most urgent first.")] = (),
    open_questions: Annotated[Sequence[str], Field(description="What is still to be found out.")] = (),
) -> Json:
    """Leave notes for whoever continues, in place of any earlier ones. Call it before you stop."""
    parked, _, commit = park_engagement(context, slug, next_actions, open_questions, None, "")
    return {"slug": slug, **fact_json(parked), "commit": commit}


def _as_file(context: Context, name: str, text: str) -> Path:
    """Write the text to a file with a safe name. Text that was taken from deck.pdf is no PDF, so it gains .txt."""
    required(text, "The text")
    last_part = re.split(r"[/\\]", name)[-1]
    safe = re.sub(r"[^\w .-]", "_", last_part)[-60:].strip(". ") or "source"
    if not safe.lower().endswith((".md", ".txt", ".csv", ".tsv", ".htm", ".html", ".vtt", ".srt", ".eml")):
        safe += ".txt"
    file = context.folder / safe
    file.write_bytes(text.encode())
    return file


def _sources(added: list[SourceAdded]) -> list[str]:
    return [source.text or source.original for source in added]
