"""The `reject` command."""

from fde_engine.actions.approve import reject
from fde_engine.actions.rule_on_delivery import reject_delivery
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import By, GateName, Reason, Slug
from fde_engine.session.context import Context


def reject_command(context: Context, slug: Slug, gate: GateName, reason: Reason, by: By = "") -> Output:
    """Send a document or a delivery back to its author, and withdraw any approval of it."""
    if gate == "delivery":
        reject_delivery(context, slug, by, reason)
    else:
        reject(context, slug, gate, by, reason)
    return Output({"slug": slug, "gate": gate, "reason": reason}, f"{slug}: {gate} rejected")
