"""`copy`: the same journal in a second store. Events only ever add up, so it can be repeated, both ways."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from fde_engine.engagement.event import Event
from fde_engine.engagement.facts import Fact, Revised
from fde_engine.errors import Damaged, FdeError, UsageError, required
from fde_engine.hashing import blob_id
from fde_engine.session import copies, views
from fde_engine.session.context import Context
from fde_engine.session.open import connect, exists, open_to_edit, open_to_fetch
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.ownership import own_part
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal import codec
from fde_engine.store.journal.rewriting import Rewriter


class Copied(NamedTuple):
    to: str
    events: int
    blobs: int


def copy(context: Context, slug: str, to: str) -> Copied:
    settings = context.settings.model_copy(update={"store": required(to, "--to")})
    there = Context(settings, context.progress, context.folder, context.how, context.guard)
    with there.one_batch():
        return _copy(context, there, slug)


def _copy(context: Context, there: Context, slug: str) -> Copied:
    if there.store.identity == context.store.identity:
        raise UsageError(f"'{slug}' is in {there.store.name} already.", "Name the store to copy from with --store.")
    with open_to_fetch(context, slug) as source:
        source.look_everywhere()
        import_outside(source)
    there.warn_of_readers()
    with there.store.lock(slug):
        target = connect(there, slug)
        copied = _copy_journal(source, target)
        copies.note_brought_up_to_date(target, source)
    with open_to_edit(there, slug, mirror="leave") as target:
        target.look_everywhere()
        import_outside(target)
        views.publish(target)
        for remembered in ("repo", "landed", "trusted"):
            if not target.memory.get(remembered):
                target.memory.set(remembered, source.memory.get(remembered))
    return copied


def _copy_journal(source: Session, target: Session) -> Copied:
    if exists(target) and not _operations(source) & _operations(target):
        message = f"{target.store.name} holds a different engagement called '{target.slug}'."
        raise FdeError("exists", message, "Nothing was copied. Choose another store.")
    raw = _new_events(source, target)
    events = [event for name in sorted(raw) if isinstance(event := codec.decode(name, raw[name]), Event)]
    wanted = sorted({blob for event in events for blob in event.all_blobs})
    contents = source.store.each(partial(_content, source), wanted)
    blobs = {blob: data for blob, data in zip(wanted, contents, strict=True) if data is not None}
    facts = [fact for event in events for fact in event.facts]
    target.context.guard.check_facts(facts, lambda blob: blobs.get(blob, b""), target.journal)
    _drop_outdated_views(target, facts)
    target.journal.receive(raw, blobs)
    return Copied(target.store.name, len(raw), len(blobs))


def _new_events(source: Session, target: Session) -> dict[str, bytes]:
    """The events that the target lacks, by name. What was redacted there is removed from them on the way."""
    ours, theirs = source.journal, target.journal
    if not ours.is_rewritten:
        raise FdeError("busy", f"A redaction of '{source.slug}' is unfinished.", "Run `doctor` where you can write.")
    if set(theirs.redactions) - set(ours.redactions):
        message = (
            f"A text was removed from '{source.slug}' in {target.store.name}, and is still in {source.store.name}."
        )
        source.context.warn(f"{message} Copy the other way to remove it there too.")
    new = {name: ours.events[name] for name in set(ours.events).difference(theirs.raw, theirs.successors)}
    rewriter = Rewriter(theirs.erasers, ours.blobs.read)
    raw = rewriter.events(new, theirs.successors)
    for data in rewriter.blobs.values():
        ours.blobs.remember(data)
    raw |= {name: ours.raw[name] for name, event in new.items() if set(theirs.redactions) <= set(event.redactions)}
    return {name: data for name, data in raw.items() if name not in theirs.raw}


def _drop_outdated_views(target: Session, facts: list[Fact]) -> None:
    """Delete the views that arriving outside edits replace, which could be taken for an earlier text put back."""
    paths = {fact.path for fact in facts if isinstance(fact, Revised) and fact.origin == "outside"}
    target.look_at(filter(layout.is_safe, paths))
    for path in sorted(paths & target.views.keys()):
        with suppress(FdeError):
            own = own_part(target.state, path, target.views[path])
            if own is not None and target.state.has_held(path, blob_id(own)):
                target.store.delete(f"{target.root}/{path}")


def _content(source: Session, blob: str) -> bytes | None:
    """History can be copied without an old version that is lost. The present state cannot."""
    try:
        return source.journal.blobs.read(blob)
    except Damaged as error:
        if blob in source.state.blobs().values() or any(head.bundle == blob for head in source.state.saved):
            raise
        source.context.warn(f"{error.message} It is old, and is left out.")
        return None


def _operations(session: Session) -> set[str]:
    return {event.op for event in session.journal.events.values()}
