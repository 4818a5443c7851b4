"""The `invite` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.actions import invite as action
from fde_engine.cli.output import Output
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def invite_command(
    context: Context,
    name: Annotated[
        str, Option("--name", metavar="NAME", help="Whose link it is. What they do is recorded as theirs.")
    ],
    slug: Annotated[str, Argument(metavar="SLUG", help="The engagement.", show_default=False)] = "",
    url: Annotated[str, Option(metavar="BASE", help="Where they reach the server.")] = action.DEFAULT_URL,
    days: Annotated[float, Option(metavar="N", help="How long the link lasts.")] = action.DEFAULT_DAYS,
    revoke: Annotated[bool, Option("--revoke", help="End this person's links, at once.")] = False,
    overview: Annotated[
        bool, Option("--overview", help="In place of SLUG: the table of every engagement, for the engineer.")
    ] = False,
) -> Output:
    """Give one person a link to an engagement's pages, where they answer, read and approve."""
    if overview == bool(slug):
        raise UsageError("A link is to one engagement, or to the overview.", "Give either a SLUG or --overview.")
    about = {"slug": slug or None, "name": name}
    if revoke:
        ids = action.revoke_overview(context, name) if overview else action.revoke(context, slug, name)
        text = f"revoked {len(ids)} link(s) of {name}" if ids else f"the links of {name} were already revoked"
        return Output(about | {"revoked": ids}, f"{slug or 'overview'}: {text}")
    if overview:
        link, address = action.invite_to_overview(context, name, url, days)
    else:
        link, address = action.invite(context, slug, name, url, days)
    context.warn(
        f"This link is for {link.name} alone, and cannot be shown again. "
        f"It works until {link.expires[:10]}, while `fde-engine serve` runs."
    )
    if link.host in action.LOOPBACK_NAMES:
        context.warn("It opens only on this machine. For a phone, give --url with the address of a tunnel or a host.")
    return Output(about | {"link": link.id, "expires": link.expires, "url": address}, address)
