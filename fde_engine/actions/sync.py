"""`sync`: exchanging edits between a mirror and the journal."""

from pathlib import Path
from typing import Literal

from fde_engine.documents.catalog import AUTHORED
from fde_engine.errors import FdeError
from fde_engine.machine.mirror import Mirror
from fde_engine.rules.document_rules import validate
from fde_engine.session import mirror_sync
from fde_engine.session.context import Context
from fde_engine.session.mirror_sync import Transfer
from fde_engine.session.open import open_to_edit, open_to_fetch
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.session import Session


def sync(context: Context, slug: str, direction: Literal["push", "pull"], folder: Path | None) -> Transfer:
    opened = open_to_edit(context, slug, mirror="leave") if direction == "push" else open_to_fetch(context, slug)
    with opened as session:
        mirror = Mirror(folder) if folder else session.mirror
        if direction == "push":
            return _push(session, mirror)
        session.look_everywhere()
        import_outside(session)
        return mirror_sync.pull(session, mirror, merging=True)


def _push(session: Session, mirror: Mirror) -> Transfer:
    if not mirror.exists():
        advice = "Pull first to make it, or name another folder with --dir."
        raise FdeError("no-mirror", f"local dir {mirror.root} does not exist.", advice)
    pushed = mirror_sync.push(session, mirror)
    for name, document in AUTHORED.items():
        if document.path in pushed.moved:
            for blocker in validate(session.engagement, name):
                session.context.warn(f"Pushed, but still to mend: {session.context.wording.blocker(blocker)}")
    return pushed
