"""The tools for a client's link. Whoever holds a link can approve, so it goes to the person and never to the agent."""

import shlex
from functools import partial
from typing import Annotated, Literal

from mcp.server.mcpserver import Context as Client
from mcp.types import ElicitResult, InputRequiredResult
from pydantic import BaseModel, Field

from fde_engine.actions import Json
from fde_engine.actions import invite as action
from fde_engine.engagement.facts import Invited
from fde_engine.engagement.state import State
from fde_engine.errors import FdeError
from fde_engine.mcp.forms import Form, ask_person
from fde_engine.mcp.parameters import Slug
from fde_engine.mcp.remedies import FOR_A_PERSON
from fde_engine.rules.links import standing
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read

Name = Annotated[str, Field(description="Whose link it is. What they do through it is recorded as theirs.")]


class Consent(BaseModel):
    # No default, so that a form sent back untouched opens nothing.
    decision: Literal["open the link", "discard it"] = Field(title="Your decision")


def invite(
    context: Context,
    slug: Slug,
    name: Name,
    client: Client,
    url: Annotated[str, Field(description="The address of the client pages. Ask the person.")] = action.DEFAULT_URL,
    days: Annotated[float, Field(description="How long the link lasts.")] = action.DEFAULT_DAYS,
) -> Json | InputRequiredResult:
    """Offer the person a link to send to a client, who can then answer, read and approve from a phone.

    The person sees it in a form, and it works only if they agree. You are not given it: never ask for it or open it.
    """

    def make_form() -> Form:
        title = open_to_read(context, slug).state.title or slug
        link, address = action.draft_invitation(context, slug, name, url, days)
        message = context.templates.render("prompts/mcp_invitation.md.j2", title=title, link=link, address=address)
        return Form(message, Consent, link.model_dump_json())

    def cannot_ask(cause: str) -> FdeError:
        options = ["--name", name, "--url", url, "--days", f"{days:g}", "--store", context.store.name]
        command = shlex.join(["fde-engine", "invite", slug, *options])
        hint = f"No link was made. {FOR_A_PERSON} Run `{command}`."
        return FdeError("no-elicitation", f"This client cannot show the person a link: {cause}.", hint)

    return ask_person(client, make_form, partial(_open_if_agreed, context, slug), cannot_ask)


def revoke_invitation(context: Context, slug: Slug, name: Name) -> Json:
    """End every link that one person has to the engagement, at once. `next_step` lists the `invitations`."""
    return {"slug": slug, "name": name, "revoked": action.revoke(context, slug, name)}


def invitations(state: State) -> list[Json]:
    now = action.utc_time()
    return [
        {"name": link.name, "expires": link.expires, "state": standing(link, state.revoked_links, now)}
        for link in state.links.values()
    ]


def _open_if_agreed(context: Context, slug: str, reply: ElicitResult, shown: str) -> Json:
    link = Invited.model_validate_json(shown)
    if reply.action != "accept" or (reply.content or {}).get("decision") != "open the link":
        return {"slug": slug, "name": link.name, "state": "discarded"}
    context.how = "elicited"
    action.open_link(context, slug, link)
    return {"slug": slug, "name": link.name, "state": "open", "link": link.id, "expires": link.expires}
