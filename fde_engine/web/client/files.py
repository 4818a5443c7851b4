"""Sending files and photos. They become sources, and only their names are shown again."""

from pathlib import PurePosixPath

from fde_engine.actions.init import add
from fde_engine.engagement.facts import SourceAdded
from fde_engine.web.client.pages import View, done, not_saved, view, words
from fde_engine.web.visit import Redirect, Visit


def show(visit: Visit) -> View:
    own = [entry for entry in visit.session.state.entries if entry.actor == visit.name]
    sent = {PurePosixPath(entry.fact.original).name: entry for entry in own if isinstance(entry.fact, SourceAdded)}
    return view("files", sent=sent)


def post(visit: Visit) -> Redirect:
    files, note = list(visit.form.uploads("files")), words(visit.form, "note")
    if not (files or note):
        raise not_saved("Please choose a file, or write a note.")
    if note:
        about = f", about {', '.join(file.name for file in files)}" if files else ""
        written = visit.context.folder / "note.txt"
        written.write_text(f"A note from {visit.name}{about}:\n\n{note}\n", encoding="utf-8")
        files.append(written)
    add(visit.context, visit.slug, files, None)
    return done("sent", "/files")
