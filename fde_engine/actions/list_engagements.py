"""`list`: the engagements, from the index of cards. A card that is missing or unreadable is made again."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from pydantic import ValidationError

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.errors import FdeError, Unreachable
from fde_engine.machine.live_folder import LiveFolder, is_running
from fde_engine.remedies import do
from fde_engine.rules.gates import repair_remedy
from fde_engine.session import views
from fde_engine.session.context import Context
from fde_engine.session.open import connect, exists
from fde_engine.session.outside.import_outside import outside_summary
from fde_engine.session.removal import local_copies
from fde_engine.session.views import Card
from fde_engine.store import layout
from fde_engine.store.protocol import Listing, Store
from fde_engine.text import printable


def list_store(store: Store) -> tuple[Listing, list[str]]:
    """The index, and every folder that may hold an engagement."""
    index, *places = store.each(store.listing, [layout.INDEX, layout.ENGAGEMENTS, layout.JOURNALS])
    return index, sorted({name for place in places for name in place.folders if layout.is_slug(name)})


def read_cards(context: Context, with_archived: bool = False) -> list[Card]:
    store = context.store
    index, slugs = list_store(store)

    def card_of(slug: str) -> Card | None:
        return _indexed(store, index, slug) or _made(context, slug)

    if note := context.left_behind(lambda slug: slug not in slugs):
        context.progress.tell(note)
    elif not slugs:
        context.warn(f"{store.name} holds no engagement yet.", do("start-run", "acme"))
    cards = [card for card in store.each(card_of, slugs) if card]
    _follow_removals(context, {card.slug: card for card in cards})
    return [card for card in cards if with_archived or not card.archived]


def runs_here(context: Context, cards: list[Card]) -> dict[str, Literal["live", "dead"]]:
    """By slug, the runs of this machine that are going on, or that died with work in hand."""
    attempts = {card.slug: card.attempts for card in cards}
    runs: dict[str, Literal["live", "dead"]] = {}
    for memory in local_copies.memories_of(context.store.identity):
        if is_running(memory):
            runs[memory.slug] = "live"
        elif any(LiveFolder.of(memory, attempt).state() for attempt in attempts.get(memory.slug, ())):
            runs[memory.slug] = "dead"
    return runs


def waits_on(card: Card, runs: Mapping[str, str]) -> str:
    """Who it waits on, as this machine can tell. No run can give what is needed from the client."""
    is_with_a_run = card.slug in runs and card.attempts and card.waiting_on != "client"
    return f"a {runs[card.slug]} run" if is_with_a_run else card.waiting_on


def _follow_removals(context: Context, cards: dict[str, Card]) -> None:
    """Open each engagement that seems to have been deleted or redacted since this machine last saw it."""
    for memory in list(local_copies.memories_of(context.store.identity)):
        card = cards.get(memory.slug)
        if card is None or not set(memory.get("redactions").split()).issuperset(card.redactions):
            with suppress(FdeError):
                connect(context, memory.slug)


def _indexed(store: Store, index: Listing, slug: str) -> Card | None:
    version = index.files.get(f"{slug}.json")
    if version is None:
        return None
    try:
        card = Card.model_validate_json(store.read(layout.card(slug), version) or b"")
    except ValidationError:
        return None
    is_from_first_release = card.waiting_on and not card.waiting_since
    return None if is_from_first_release else card


def _made(context: Context, slug: str) -> Card | None:
    """Make a card and put it in the index. An engagement of the reference tool is not imported for this."""
    try:
        session = connect(context, slug)
        if not exists(session):
            return None
        if session.faults:
            raise FdeError("incomplete", " ".join(session.engagement.local.faults), repair_remedy(session.engagement))
        if session.state.history:
            card = views.card(session)
        else:
            title, phase = outside_summary(slug, session.views[STATE_FILE] or b"")
            card = Card(slug=slug, title=printable(title), phase=phase)
    except Unreachable:
        raise
    except FdeError as error:
        context.progress.tell(error.as_notice(f"'{slug}' is left out."))
        return None
    with suppress(Unreachable):
        context.store.write(layout.card(slug), card.as_file())
    return card
