"""The places that `redact` and `delete` cannot reach, each with what to do about it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from fde_engine.engagement.facts import Lesson, LessonsRecalled
from fde_engine.session.session import Session
from fde_engine.store import layout


class Place(NamedTuple):
    kind: str
    what: str
    advice: str


def everywhere(session: Session, mirrors: str) -> Iterator[Place]:
    """`mirrors` says what becomes of them on another machine."""
    yield Place(
        "machines",
        "Other machines' caches and mirrors.",
        f"Each cache is cleared when its machine next opens '{session.slug}' or runs `list`. {mirrors} On a machine "
        f"that never connects again, remove fde-engine's cache and data folders, and each fde/{session.slug} folder.",
    )
    yield Place(
        "exports",
        "What has left the store: copies in other stores, backups, reports, delivered packs, and workers' own logs.",
        "Repeat this command on each other store, and remove the rest by hand.",
    )
    if session.store.client:
        what = "The bus's records in Fulcra, which hold the names of tickets, and the title in a checkpoint's."
        yield Place("records", what, "Delete them in the Fulcra account.")


def old_versions(kept: str) -> list[Place]:
    return [Place("old-versions", "The host's own old versions.", kept)] if kept else []


def recalled_lessons(session: Session, is_concerned: Callable[[Lesson], bool]) -> Iterator[Place]:
    """Other engagements record the lessons that they were shown, and their records are not this one's to change."""
    store = session.store
    if store.read(layout.lessons(session.slug)) is None:
        return
    for slug in sorted(filter(layout.is_slug, set(store.listing(layout.JOURNALS).folders) - {session.slug})):
        facts = [entry.fact for entry in Session(session.context, slug).state.entries]
        lessons = [lesson for fact in facts if isinstance(fact, LessonsRecalled) for lesson in fact.lessons]
        if any(map(is_concerned, lessons)):
            what = f"The lessons that '{slug}' recalled from the playbook."
            yield Place("lessons", what, f"Run `redact` on '{slug}' with their words.")
