"""`archive`: putting an engagement out of the list, and back. Nothing else about it changes."""

from fde_engine.engagement.facts import Archived
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit


def archive(context: Context, slug: str, undo: bool) -> None:
    with open_to_edit(context, slug) as session:
        if session.state.is_archived == undo:
            session.record(Archived(undone=undo))
