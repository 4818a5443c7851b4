"""The pictures on the client's pages. No other stored file can be had by its hash, so no transcript can."""

from fde_engine.errors import Damaged, Unreachable
from fde_engine.render.screenshots import PictureAddress, media_type_of
from fde_engine.web.client.pages import no_page
from fde_engine.web.visit import Download, Visit


def addresses(visit: Visit) -> PictureAddress:
    return lambda blob: f"{visit.base}/pictures/{blob}" if _picture(visit, blob) else None


def show(visit: Visit) -> Download:
    picture = _picture(visit, visit.path["blob"])
    if picture is None:
        raise no_page()
    return picture


def _picture(visit: Visit, blob: str) -> Download | None:
    state = visit.session.state
    results = (entry.fact for entries in state.results.values() for entry in entries)
    kept = {artifact.blob for result in results for artifact in result.artifacts}
    if blob not in kept and blob not in state.blobs().values():
        return None
    try:
        data = visit.session.journal.blobs.read(blob)
    except (Damaged, Unreachable):
        return None
    media_type = media_type_of(data)
    return Download(f"picture.{media_type.removeprefix('image/')}", data, is_shown=True) if media_type else None
