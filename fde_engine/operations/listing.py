"""`list`, from the index of cards. Those that are missing or unreadable are made again."""

from contextlib import suppress

from pydantic_core import ValidationError

from fde_engine.engagement.documents import STATE_FILE
from fde_engine.errors import FdeError, Unreachable
from fde_engine.operations import opening, publishing, reconciling
from fde_engine.operations.context import Context
from fde_engine.operations.publishing import Card
from fde_engine.operations.session import Session
from fde_engine.stores import layout
from fde_engine.stores.protocol import Listing, Store


def survey(store: Store) -> tuple[Listing, list[str]]:
    """The index, and every folder that may hold an engagement."""
    index, *places = store.each(store.listing, [layout.INDEX, layout.ENGAGEMENTS, layout.JOURNALS])
    return index, sorted({name for place in places for name in place.folders if layout.is_slug(name)})


def list_engagements(context: Context) -> list[Card]:
    store = context.store
    index, slugs = survey(store)

    def indexed(slug: str) -> Card | None:
        version = index.files.get(f"{slug}.json")
        try:
            return None if version is None else Card.from_json(store.read(layout.card(slug), version) or b"")
        except ValidationError:
            return None

    if note := context.left_behind(lambda slug: slug not in slugs):
        context.progress.say(note)
    elif not slugs:
        context.progress.say(f"{store.name} holds no engagement yet. Start one with `fde-engine run acme --from FILE`.")
    return [card for card in store.each(lambda slug: indexed(slug) or _made(context, slug), slugs) if card]


def _made(context: Context, slug: str) -> Card | None:
    """Listing imports nothing: an engagement of the reference tool stays as it is until it is opened."""
    session = Session(context, slug)
    if not opening.exists(session):
        return None
    try:
        if session.faults:
            raise FdeError("incomplete", " ".join(session.faults.values()), f"Run `fde-engine doctor {slug}`.")
        if session.state.history:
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
