"""The `next` command."""

from fde_engine.actions.next import describe_step
from fde_engine.cli.lines import instructions_text
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.rules.next_step import next_step
from fde_engine.session.code.surveying import with_due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read


def next_command(context: Context, slug: Slug) -> Output:
    """Give the one next step, with the instructions and context to do it."""
    session = with_due_survey(open_to_read(context, slug))
    step = describe_step(session, next_step(session.engagement))
    return Output(step, instructions_text(step))
