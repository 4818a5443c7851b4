"""`sync`."""

from pathlib import Path
from typing import Literal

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
            return mirroring.push(session, mirror)
        session.look_everywhere()
        reconciling.reconcile(session)
        return mirroring.pull(session, mirror, merging=True)
