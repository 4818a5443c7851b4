"""`list`, from the index of cards. Those that are missing or unreadable are made again."""

from contextlib import suppress

from pydantic import ValidationError

from fde_engine.engagement.documents import STATE_FILE
from fde_engine.errors import FdeError, Unreachable
from fde_engine.operations import opening, publishing, reconciling
from fde_engine.operations.context import Context
from fde_engine.operations.publishing import Card
from fde_engine.operations.session import Session
from fde_engine.stores import layout


def list_engagements(context: Context) -> list[Card]:
    store = context.store
    index, *places = store.each(store.listing, [layout.INDEX, layout.ENGAGEMENTS, layout.JOURNALS])
    slugs = sorted({name for place in places for name in place.folders if layout.is_slug(name)})

    def indexed(slug: str) -> Card | None:
        version = index.files.get(f"{slug}.json")
        try:
            return None if version is None else Card.model_validate_json(store.read(layout.card(slug), version) or b"")
        except ValidationError:
            return None

    cards = zip(slugs, store.each(indexed, slugs), strict=True)
    return [card for slug, known in cards if (card := known or _made(context, slug))]


def _made(context: Context, slug: str) -> Card | None:
    """Listing imports nothing: an engagement of the reference tool stays as it is until it is opened."""
    session = Session(context, slug)
    if not opening.exists(session):
        return None
    try:
        if session.journal.faults:
            raise FdeError("incomplete", " ".join(session.journal.faults.values()), "")
        if session.journal.events:
            card = publishing.card(session)
        else:
            title, phase = reconciling.outside_summary(slug, session.views[STATE_FILE] or b"")
            card = Card(slug=slug, title=title, phase=phase)
    except Unreachable:
        raise
    except FdeError as error:
        context.progress.say(f"'{slug}' is left out. {error.message} {error.hint}".strip())
        return None
    with suppress(Unreachable):
        context.store.write(layout.card(slug), card.encode())
    return card
