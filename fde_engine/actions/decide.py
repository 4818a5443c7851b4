"""`decide`: recording a decision."""

from fde_engine.engagement.facts import Decided
from fde_engine.errors import required
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit


def record_decision(context: Context, slug: str, text: str) -> None:
    fact = Decided(text=required(text, "The decision"))
    with open_to_edit(context, slug) as session:
        session.record(fact)
