"""Lessons, from a retro into the playbook and from there into the next engagement.

Two retros that end together can overwrite each other's playbook on a store without locks. So each first saves its
section in a file that nobody else writes, and whoever finds the playbook without one puts it back.
"""

from fde_engine.engagement.facts import LessonsRecalled
from fde_engine.render import playbook
from fde_engine.rules import lessons
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.text import decode

ROUNDS = 4


def contribute(session: Session) -> None:
    store, section = session.store, playbook.section(session.context.templates, session.engagement)
    saved, book = store.each(store.read, [layout.lessons(session.slug), layout.PLAYBOOK])
    if saved != section.encode():
        store.write(layout.lessons(session.slug), section.encode())
    text = (book or b"").decode(errors="replace")
    if playbook.with_section(text, section) != text:
        _gather(session.context, section)


def _gather(context: Context, section: str) -> None:
    """Put every section in the playbook. Reading it again shows whether that held."""
    store = context.store
    with store.lock("fde.playbook"):
        for _ in range(ROUNDS):
            old, new = _playbook(context, section, by_name=True)
            if old is None or new == old:
                break
            store.unguarded.write(layout.PLAYBOOK, playbook.with_recurring(new).encode())


def recall(session: Session) -> LessonsRecalled:
    known = playbook.lessons(_playbook(session.context, "", by_name=False)[1])
    return LessonsRecalled(lessons=lessons.relevant(known, session.engagement))


def _playbook(context: Context, section: str, by_name: bool) -> tuple[str | None, str]:
    """As it is, and as it should be. A listing may lack a new section, so `by_name` asks for every engagement's."""
    store = context.store
    saved, journals = store.each(store.listing, [layout.LESSONS, layout.JOURNALS])
    old = decode(store.read(layout.PLAYBOOK) or b"")
    if old is None:
        context.warn(f"{layout.PLAYBOOK} is not text, so it is left alone. Lessons are kept in {layout.LESSONS}.")
    new = playbook.with_section(old or "", section)
    slugs = {name.removesuffix(".md") for name in saved.files}.union(journals.folders if by_name else ())
    missing = sorted(filter(layout.is_slug, slugs - playbook.slugs(new)))
    for data in store.each(lambda slug: store.read(layout.lessons(slug)), missing):
        new = playbook.with_section(new, (data or b"").decode(errors="replace"))
    return old, new
