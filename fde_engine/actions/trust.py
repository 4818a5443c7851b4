"""`trust`: allowing the plan's commands to run on this machine."""

from collections.abc import Callable
from typing import NamedTuple

from fde_engine.documents.items import Item
from fde_engine.errors import FdeError
from fde_engine.remedies import Notice, do
from fde_engine.rules.warnings import approval_warnings
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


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
