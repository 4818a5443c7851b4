"""`copy`: the same journal in a second store. Events only ever add up, so it can be repeated, both ways."""

from functools import partial
from typing import NamedTuple

from fde_engine import secrets_guard
from fde_engine.engagement.facts import Revised
from fde_engine.errors import Damaged, FdeError, UsageError, required
from fde_engine.session import views
from fde_engine.session.context import Context
from fde_engine.session.import_outside import import_outside
from fde_engine.session.open import exists, open_to_edit
from fde_engine.session.session import Session


class Copied(NamedTuple):
    to: str
    events: int
    blobs: int


def copy(context: Context, slug: str, to: str) -> Copied:
    there = Context(
        context.settings.model_copy(update={"store": required(to, "--to")}),
        context.progress,
        context.folder,
        context.how,
    )
    if there.store.identity == context.store.identity:
        raise UsageError(f"'{slug}' is in {to} already.", "Name the store to copy from with --store.")
    with open_to_edit(context, slug, mirror="leave") as source:
        source.look_everywhere()
        import_outside(source)
    journal = source.journal
    with there.store.lock(slug):
        target = Session(there, slug)
        if exists(target) and not _operations(source) & _operations(target):
            message = f"{there.store.name} holds a different engagement called '{slug}'."
            raise FdeError("exists", message, "Nothing was copied. Choose another store.")
        names = sorted(journal.events.keys() - target.journal.raw.keys())
        blobs = sorted({blob for name in names for blob in journal.events[name].all_blobs})
        blobs = [
            blob for blob, held in zip(blobs, source.store.each(partial(_holds, source), blobs), strict=True) if held
        ]
        for fact in () if context.allow_secrets else (fact for name in names for fact in journal.events[name].facts):
            if isinstance(fact, Revised) and fact.blob in blobs:
                secrets_guard.check_file(fact.path, journal.blob(fact.blob), lambda: None)
        there.store.each(lambda blob: there.store.write(journal.blob_path(blob), journal.blob(blob)), blobs)
        # The first goes alone: a copy that is cut short is then known by it, and can be repeated.
        for batch in (names[:1], names[1:]):
            there.store.each(lambda name: there.store.write(journal.event_path(name), journal.raw[name]), batch)
        for name in names:
            target.journal.keep(name, journal.raw[name])
    with open_to_edit(there, slug, mirror="leave") as target:
        target.look_everywhere()
        import_outside(target)
        views.publish(target)
        for remembered in ("repo", "landed", "trusted"):
            if not target.memory.get(remembered):
                target.memory.set(remembered, source.memory.get(remembered))
    return Copied(there.store.name, len(names), len(blobs))


def _holds(source: Session, blob: str) -> bool:
    """History can be copied without an old version that is lost. The present state cannot."""
    try:
        return source.journal.blob(blob) is not None
    except Damaged as error:
        if blob in (*source.state.blobs().values(), *(head.bundle for head in source.state.saved)):
            raise
        source.context.warn(f"{error.message} It is old, and is left out.")
        return False


def _operations(session: Session) -> set[str]:
    return {event.op for event in session.journal.events.values()}
