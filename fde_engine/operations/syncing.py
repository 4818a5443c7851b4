"""`sync`."""

from pathlib import Path
from typing import Literal

from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.validation import validate
from fde_engine.errors import FdeError
from fde_engine.operations import mirroring, reconciling
from fde_engine.operations.context import Context
from fde_engine.operations.mirroring import Transfer
from fde_engine.operations.opening import edit
from fde_engine.workspace.mirror import Mirror


def sync(context: Context, slug: str, direction: Literal["push", "pull"], folder: Path | None) -> Transfer:
    with edit(context, slug, mirror="leave") as session:
        mirror = Mirror(folder) if folder else session.mirror
        if direction == "push":
            if not mirror.exists():
                hint = f"Make it with `fde-engine sync {slug} pull`, or name another with --dir."
                raise FdeError("no-mirror", f"local dir {mirror.root} does not exist.", hint)
            pushed = mirroring.push(session, mirror)
            for name in (name for name, document in AUTHORED.items() if document.path in pushed.moved):
                for blocker in validate(session.engagement, name):
                    context.progress.say(f"Pushed, but still to mend: {blocker}")
            return pushed
        session.look_everywhere()
        reconciling.reconcile(session)
        return mirroring.pull(session, mirror, merging=True)
