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
    store = session.store
    section = playbook.section(session.context.templates, session.engagement)
    saved, book = store.each(store.read, [layout.lessons(session.slug), layout.PLAYBOOK])
    if saved != section.encode():
        store.write(layout.lessons(session.slug), section.encode())
    text = (book or b"").decode(errors="replace")
    if playbook.with_section(text, section) != text:
        _gather(session.context, section)


def recall(session: Session) -> LessonsRecalled:
    _, whole = _playbook(session.context, "", ask_every_engagement=False)
    return LessonsRecalled(lessons=lessons.relevant(playbook.lessons(whole), session.engagement))


def _gather(context: Context, section: str) -> None:
    """Put every section in the playbook, and read it again to see whether another writer undid that."""
    with context.store.lock("fde.playbook"):
        for _ in range(ROUNDS):
            stored, whole = _playbook(context, section, ask_every_engagement=True)
            if stored is None or stored == whole:
                break
            # All of it is in the store already, so one engagement's false alarm must not stop another's lessons.
            context.store.unguarded.write(layout.PLAYBOOK, playbook.with_recurring(whole).encode())


def _playbook(context: Context, section: str, ask_every_engagement: bool) -> tuple[str | None, str]:
    """The playbook as it is stored, and with every saved section in it.

    A listing may lack a new section, which `ask_every_engagement` makes up for by reading each by name.
    """
    store = context.store
    saved, journals = store.each(store.listing, [layout.LESSONS, layout.JOURNALS])
    stored = decode(store.read(layout.PLAYBOOK) or b"")
    if stored is None:
        context.warn(f"{layout.PLAYBOOK} is not text, so it is left alone. Lessons are kept in {layout.LESSONS}.")
    whole = playbook.with_section(stored or "", section)
    slugs = {name.removesuffix(".md") for name in saved.files}
    if ask_every_engagement:
        slugs.update(journals.folders)
    missing = sorted(filter(layout.is_slug, slugs - playbook.slugs(whole)))
    for data in store.each(lambda slug: store.read(layout.lessons(slug)), missing):
        whole = playbook.with_section(whole, (data or b"").decode(errors="replace"))
    return stored, whole
