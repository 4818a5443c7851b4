"""`trust`: allowing the plan's commands, or the runbook's, to run on this machine."""

from collections.abc import Callable
from typing import NamedTuple

from fde_engine.documents.catalog import RUNBOOK
from fde_engine.documents.items import Item
from fde_engine.documents.runbook import Runbook
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice, do
from fde_engine.rules.warnings import approval_warnings
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read


class Trust(NamedTuple):
    commands: list[Item]
    warnings: list[Notice]
    granted: bool


def trust(context: Context, slug: str, agrees: Callable[[list[Item], list[Notice]], bool]) -> Trust:
    """`agrees` puts the commands to the person. Only those are trusted, even if the plan changes meanwhile."""
    context.require_person("trust")
    session = open_to_read(context, slug)
    engagement = session.engagement
    if not engagement.commands:
        raise FdeError("nothing-to-run", "The plan has no commands to trust.", do("next", slug))
    warnings = approval_warnings(engagement, "plan")
    granted = engagement.trusted or agrees(engagement.commands, warnings)
    if granted:
        session.memory.set("trusted", engagement.commands_hash)
    return Trust(engagement.commands, warnings, granted)


def trust_runbook(context: Context, slug: str, agrees: Callable[[Runbook], bool]) -> tuple[Runbook, bool]:
    """The runbook, with any edit in the mirror, and whether its commands are now trusted."""
    from fde_engine.delivery.prove_runbook import grant_trust
    from fde_engine.delivery.runbook_rules import stored_runbook

    context.require_person("trust")
    with open_to_edit(context, slug, push=True) as session:
        stored = stored_runbook(session)
    if not (stored and stored[1].runnable):
        raise FdeError(
            "nothing-to-run", "The runbook has no commands to trust.", do("write-runbook", slug, RUNBOOK.path)
        )
    return stored[1], grant_trust(session, stored[1], agrees)
