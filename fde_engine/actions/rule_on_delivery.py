"""`approve SLUG delivery` and `reject SLUG delivery`: the client's word on one commit. No gate rests on it."""

from fde_engine.engagement.facts import DeliveryRuled
from fde_engine.errors import FdeError, required
from fde_engine.remedies import Action, Remedy, do
from fde_engine.rules import deliveries
from fde_engine.rules.approvals import CODE_LENGTH, is_code
from fde_engine.rules.deliveries import Delivery
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.text import one_line


def latest_delivery(session: Session) -> Delivery:
    delivery = deliveries.latest(session.state)
    if delivery is None:
        raise FdeError(
            "undelivered", f"Nothing of '{session.slug}' has been delivered yet.", do("deliver", session.slug)
        )
    return delivery


def accept_delivery(context: Context, slug: str, by: str, note: str = "", shown: str = "") -> Delivery:
    """Where the engine showed the person a delivery, `shown` is its commit, or the code that begins it."""
    context.require_person("approve")
    return _rule(context, slug, shown, accepted=True, by=one_line(required(by, "--by")), note=one_line(note))


def reject_delivery(context: Context, slug: str, by: str, reason: str, shown: str = "") -> Delivery:
    context.require_person("reject")
    by = one_line(by) or context.settings.agent
    return _rule(context, slug, shown, accepted=False, by=by, note=required(reason, "The reason"))


def _rule(context: Context, slug: str, shown: str, accepted: bool, by: str, note: str) -> Delivery:
    with open_to_edit(context, slug) as session:
        delivery = latest_delivery(session)
        if shown not in ("", delivery.commit) and not is_code(shown, delivery.commit[:CODE_LENGTH]):
            raise FdeError("unseen-change", "There has been another delivery since you saw that one.", do("reread"))
        ruling = DeliveryRuled(
            commit=delivery.commit, accepted=accepted, by=by, how=context.how, note=note, link=context.link
        )
        session.record(ruling)
        if deliveries.has_undelivered_code(session.state):
            remedy = Remedy("The newer code needs a delivery of its own.", Action("deliver", slug))
            context.warn(f"This holds for commit {delivery.commit[:10]} alone, and the code has changed since.", remedy)
        return deliveries.standing(session.state, delivery.entry)
