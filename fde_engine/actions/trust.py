"""`trust`: allowing the plan's commands to run on this machine."""

from fde_engine.session.context import Context
from fde_engine.session.session import Session


def trust(context: Context, session: Session) -> None:
    """Trust the commands as this session read them, which are those that the person was shown."""
    context.require_person("trust")
    session.memory.set("trusted", session.engagement.commands_hash)
