"""The tool that delivers. Its docstring is the description that the agent reads."""

from fde_engine.actions import Json
from fde_engine.actions import deliver as action
from fde_engine.mcp.parameters import Slug
from fde_engine.session.context import Context


def deliver(context: Context, slug: Slug) -> Json:
    """Write the client's pack on the server's machine: the code, runbook, changes, evidence and report.

    It works after any milestone. Tell the person its `path`, and all that is `open`. Write the document `runbook`
    first, if you can. This runs no commands and pushes nothing, so it does not test the runbook.
    """
    done = action.deliver(context, slug, action.Order(may_run=False))
    if done.runbook_advice:
        context.warn(*done.runbook_advice)
    return {"slug": slug, **done.as_json()}
