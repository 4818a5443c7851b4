"""Outside edits that cannot enter the journal yet, such as one that holds a secret. Their views are left alone.

The journal may gain a newer version of the file meanwhile. A note in the store then names the version that the
edit was made on, so that the two are merged once the edit can be imported.
"""

from fde_engine.hashing import digest
from fde_engine.session.session import Session
from fde_engine.store import layout


def withhold(session: Session, path: str, cause: str, advice: str) -> None:
    session.withheld.setdefault(path, session.tips(path))
    session.context.warn_once(f"In the store, {cause} It is left there, outside the engagement. {advice}")


def version_behind(session: Session, path: str) -> tuple[str, ...]:
    """The keys of the version that the file's view was last written from."""
    return _noted(session, path, session.tips(path))


def note_versions(session: Session) -> None:
    """Leave a note for each withheld view whose file has gained a version since it was withheld."""
    for path, earlier in list(session.withheld.items()):
        present = session.tips(path)
        if present != earlier:
            session.store.write(_note_path(session, path, present), " ".join(_noted(session, path, earlier)).encode())
            session.withheld[path] = present


def _noted(session: Session, path: str, tips: tuple[str, ...]) -> tuple[str, ...]:
    note = session.store.read(_note_path(session, path, tips)) if tips else None
    return tips if note is None else tuple(note.decode(errors="replace").split())


def _note_path(session: Session, path: str, tips: tuple[str, ...]) -> str:
    """A note is named after the present version, so it lapses by itself once an import replaces that."""
    return f"{layout.WITHHELD}/{session.slug}/{digest(path, tips)}"
