"""Which copy of an engagement is in use. A new terminal without FDE_STORE opens the one that was left behind."""

from fde_engine.machine.memory import all_memories
from fde_engine.remedies import Action, Remedy
from fde_engine.session.session import Session


def note_parked_here(session: Session) -> None:
    """Mark this machine's other copies as left behind. Copies are known by the journal that they share."""
    for memory in all_memories():
        if memory.slug == session.slug and memory.get("journal") in session.journal.operations:
            memory.set("parked-in", "" if memory.key == session.memory.key else session.store.name)


def note_brought_up_to_date(session: Session, source: Session) -> None:
    if session.memory.get("parked-in") == source.store.name:
        session.memory.set("parked-in", "")


def warn_if_left_behind(session: Session) -> None:
    if there := session.memory.get("parked-in"):
        message = f"'{session.slug}' was last parked in {there}, so this copy in {session.store.name} may be behind."
        advice = "To work there, set FDE_STORE or `store` in config.toml."
        session.context.warn_once(message, Remedy(advice, Action("copy-back", session.slug, there, session.store.name)))
