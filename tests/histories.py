"""Long journals, made faster than a command at a time could."""

from fde_engine.engagement.events import Decided
from fde_engine.journal.journal import Journal
from fde_engine.stores.folder import FolderStore


def lengthen(store, slug, events):
    journal = Journal(FolderStore(store, durable=False), slug)
    journal.read(journal.listing())
    while len(journal.events) < events:
        journal.append("filler", [Decided(text=f"Decision number {len(journal.events)}, in a sentence.")])
