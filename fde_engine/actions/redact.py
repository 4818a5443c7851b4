"""`redact`: removing a text from all that the store and this machine hold of an engagement."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from fde_engine.actions import out_of_reach, redact_check
from fde_engine.actions.out_of_reach import Place
from fde_engine.errors import Damaged, FdeError
from fde_engine.packed_text import packed_parts
from fde_engine.rules import gates
from fde_engine.session.context import Context
from fde_engine.session.open import existing, finish
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.removal.bus_files import bus_files
from fde_engine.session.removal.finish_redaction import files_beside, finish_redaction
from fde_engine.session.session import Session
from fde_engine.store import layout
from fde_engine.store.journal.eraser import Eraser, is_text
from fde_engine.store.journal.rewriting import Rewriter
from fde_engine.store.journal.text_forms import forms_of
from fde_engine.text import listed


class Redaction(NamedTuple):
    """Where the text is, or was. It never holds the text, so it can be printed."""

    events: int
    blobs: int
    files: list[str]
    in_commands: bool
    out_of_reach: list[Place]

    @property
    def is_empty(self) -> bool:
        return not (self.events or self.blobs or self.files)


def redact(context: Context, slug: str, text: str, agrees: Callable[[Redaction], bool] | None) -> Redaction | None:
    """None means that the person said no. They are asked before the lock is taken, if there is anyone to ask."""
    layout.check_slug(slug)
    redact_check.check_text(slug, text)
    forms = forms_of(text)
    if agrees and not agrees(_prepared(_whole(context, slug), forms)[1]):
        return None
    with context.store.lock(slug):
        session = _whole(context, slug)
        if not session.state.history:
            import_outside(session)
        eraser, found = _prepared(session, forms)
        if eraser.redaction.id not in session.journal.redactions:
            _record(session, eraser)
        finish_redaction(session, [eraser])
        session = _whole(context, slug)
        session.look_everywhere()
        import_outside(session)
        finish(session, "update")
    kept = context.store.drop_old_versions()
    context.store.clear_cache()
    return found._replace(out_of_reach=[*found.out_of_reach, *out_of_reach.old_versions(kept)])


def _whole(context: Context, slug: str) -> Session:
    """An event that cannot be read could hold the text."""
    session = existing(context, slug)
    if faults := session.engagement.local.faults:
        message = f"The state of '{slug}' is incomplete. {' '.join(faults)}"
        raise FdeError("incomplete", message, gates.repair_remedy(session.engagement))
    return session


def _prepared(session: Session, forms: set[bytes]) -> tuple[Eraser, Redaction]:
    """A text that was removed before keeps its redaction, so that a repeat records nothing."""
    earlier = next((eraser for eraser in session.journal.erasers if eraser.is_for(forms)), None)
    eraser = Eraser(earlier.redaction, forms) if earlier else Eraser.new(forms)
    with suppress(Damaged):
        session.journal.blobs.fetch(session.journal.all_blobs)
    found = _search(session, eraser)
    if earlier:
        return eraser, found
    if found.is_empty:
        places = [place for place in found.out_of_reach if place.kind in ("binary", "commits", "bus", "lessons")]
        message = f"Nothing that can be changed in '{session.slug}' holds that text."
        advice = ["It must match exactly, in case too.", *(f"{place.what} {place.advice}" for place in places)]
        raise FdeError("text-not-found", message, "\n".join(advice))
    redact_check.try_out(session, eraser)
    return eraser, found


def _record(session: Session, eraser: Eraser) -> None:
    """The new blobs go first. From the event on, the redaction holds, and any machine can finish it."""
    rewriter = Rewriter([eraser], session.journal.blobs.read)
    rewriter.events(session.journal.events, {})
    session.journal.receive({}, rewriter.blobs)
    session.record(eraser.redaction)


def _search(session: Session, eraser: Eraser) -> Redaction:
    journal = session.journal
    blobs = dict(_blobs(session))
    files = files_beside(session) | {layout.PLAYBOOK: session.store.read(layout.PLAYBOOK) or b""}
    holding = [path for path, data in files.items() if eraser.erase(data) != data or eraser.erase_text(path) != path]
    for path in holding:
        if path.startswith(f"{layout.TEAMS}/"):
            redact_check.check_bus_file(eraser, path, files[path])
    commands = [command for item in session.engagement.commands for command in item.all_commands]
    return Redaction(
        events=sum(bool(eraser.forms_in(data)) for data in journal.raw.values()),
        blobs=sum(eraser.erase(data) != data for data in blobs.values()),
        files=sorted(map(eraser.erase_text, holding)),
        in_commands=any(eraser.erase_text(command) != command for command in commands),
        out_of_reach=list(_out_of_reach(session, eraser, blobs, files)),
    )


def _blobs(session: Session) -> Iterator[tuple[str, bytes]]:
    for blob in sorted(session.journal.all_blobs):
        with suppress(Damaged):
            yield blob, session.journal.blobs.read(blob)


def _out_of_reach(
    session: Session, eraser: Eraser, blobs: dict[str, bytes], files: dict[str, bytes]
) -> Iterator[Place]:
    state = session.state
    if binary := sorted(map(eraser.erase_text, _binary_holders(session, eraser, blobs, files))):
        advice = "They stay until the engagement is deleted. To be rid of them, start a new one from cleaned copies."
        yield Place("binary", f"Files that hold it and are not plain text: {', '.join(binary)}.", advice)
    if unread := [eraser.erase_text(path) for path, blob in state.blobs().items() if not is_text(blobs.get(blob, b""))]:
        what = f"What is shown or said in pictures, recordings and other binary files: {listed(unread)}."
        yield Place("pictures", what, "Look through them yourself. They too stay until the engagement is deleted.")
    if state.code.versions:
        what = "Commits, which were not searched: in the repo, in its remotes, and as bundles in the journal."
        advice = (
            "Search with `git log --all -S`. If they hold it, rewrite them with git-filter-repo, "
            "and carry on in a new engagement, since only `delete` removes a bundle."
        )
        yield Place("commits", what, advice)
    if others := [eraser.erase_text(path) for path, data in bus_files(session).others.items() if eraser.forms_in(data)]:
        what = f"Files on the bus that are not this engagement's: {', '.join(others)}."
        yield Place("bus", what, "Edit them, or run `redact` on the engagement that they belong to.")
    yield from out_of_reach.recalled_lessons(
        session, lambda lesson: bool(eraser.forms_in(lesson.model_dump_json().encode()))
    )
    yield from out_of_reach.everywhere(session, "Its mirrors lose the text then too.")


def _binary_holders(session: Session, eraser: Eraser, blobs: dict[str, bytes], files: dict[str, bytes]) -> set[str]:
    """The paths of the files that still hold the text once it has been removed from all that is plain."""

    def still_holds(data: bytes) -> bool:
        clean = eraser.erase(data)
        return bool(eraser.forms_in(clean)) or any(eraser.forms_in(part.data) for part in packed_parts(clean))

    journal, state = session.journal, session.state
    paths = {journal.blobs.path(blob) for blob, data in blobs.items() if still_holds(data)}
    paths |= {path for path, data in files.items() if still_holds(data)}
    for source in state.sources.values():  # A PDF or a picture hides its words, but the text read from it shows them.
        original, text = blobs.get(source.blob, b""), blobs.get(state.blob(source.text or "") or "", b"")
        if eraser.erase(original) == original and eraser.erase(text) != text:
            paths |= {journal.blobs.path(source.blob), f"{session.root}/{source.original}"}
    return paths
