"""`log`: who did what and when, and what a worker said."""

from fde_engine.actions import Json
from fde_engine.errors import FdeError
from fde_engine.limits import LIVE_TRANSCRIPT_BYTES
from fde_engine.machine.live_folder import LiveFolder
from fde_engine.remedies import Action, Remedy
from fde_engine.render import log
from fde_engine.session.session import Session


def log_entries(session: Session) -> list[Json]:
    return [
        {
            "at": at,
            "actor": actor,
            "kind": fact.kind,
            "text": log.sentence(session.state, fact),
            "fact": fact.model_dump(mode="json"),
        }
        for fact, at, actor, *_ in session.state.entries
    ]


def attempt_transcript(session: Session, attempt: str) -> str:
    if attempt not in session.state.attempts:
        hint = Remedy("Each attempt is listed with its cost.", Action("cost", session.slug))
        raise FdeError("unknown-item", f"There is no attempt '{attempt}'.", hint)
    if stored := session.blob(session.state.attempts[attempt].transcript):
        return stored.decode(errors="replace")
    return LiveFolder.of(session.memory, attempt).read(limit=LIVE_TRANSCRIPT_BYTES)[0]
