"""Trying a redaction out in memory, and refusing one that would wreck the record."""

import json
from collections.abc import Iterator
from typing import get_args

from pydantic import BaseModel

from fde_engine.coord import frontmatter, wire
from fde_engine.documents.catalog import AUTHORED, DOCUMENT_PATHS
from fde_engine.documents.items import KINDS
from fde_engine.engagement.carried_hashes import carried_hashes
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.event import Event
from fde_engine.engagement.facts import KnownFact, UnknownFact
from fde_engine.engagement.fold import fold
from fde_engine.errors import FdeError
from fde_engine.render.templates import BUNDLED
from fde_engine.rules import approvals, evidence, gates
from fde_engine.session.session import Session
from fde_engine.session.views import Card
from fde_engine.store import layout
from fde_engine.store.journal import codec
from fde_engine.store.journal.eraser import MARK, Eraser
from fde_engine.store.journal.rewriting import Rewriter

SHORTEST = 6


def check_text(slug: str, text: str) -> None:
    """What is redacted stays out of all that is recorded later, so it must not be a word that the engine needs."""
    if len("".join(text.split())) < SHORTEST or len(set(filter(str.isalnum, text))) < 2:
        raise _refusal("it is too short", f"Give at least {SHORTEST} characters, with letters or digits among them.")
    if text in slug:
        raise _refusal("it is part of the engagement's slug", "Only `delete` removes that.")
    if any(text in words for words in _own_words()):
        raise _refusal("the engine's own files and records are written with it")


def try_out(session: Session, eraser: Eraser) -> None:
    """Give the redaction the hashes that it must carry over, and check that nothing but the text would change."""
    draft, rewriter = _rewritten(session, eraser)
    hashes = rewriter.replaced | carried_hashes(session.engagement, draft)
    eraser.redaction = eraser.redaction.model_copy(update={"hashes": hashes})
    after, _ = _rewritten(session, eraser)
    before, now = _standing(session.engagement), _standing(after)
    if changed := [name for name in before if before[name] != now[name]]:
        raise _refusal(f"that would change the {' and the '.join(changed)}")


def check_bus_file(eraser: Eraser, path: str, data: bytes) -> None:
    if eraser.erase_text(path) != path or _frame(eraser.erase(data)) != _frame(data):
        raise _refusal("the bus's documents are built with it")


def _rewritten(session: Session, eraser: Eraser) -> tuple[Engagement, Rewriter]:
    rewriter, old = Rewriter([eraser], session.journal.blobs.read), session.engagement
    events = {}
    for name, data in rewriter.events(session.journal.events, {}).items():
        event = codec.decode(name, data)
        if not isinstance(event, Event) or eraser.forms_in(data) or _unknown(event) > _unknown_before(session, event):
            raise _refusal("it is part of a name, a time or a hash that the record rests on")
        events[name] = event
    state = fold(events)

    def text_of(blob: str) -> str:
        return rewriter.blobs[blob].decode(errors="replace") if blob in rewriter.blobs else old.stored_text(blob)

    blobs = {name: state.blob(document.path) for name, document in AUTHORED.items()}
    texts = {name: text_of(blob) if blob else "" for name, blob in blobs.items()}
    return Engagement(session.slug, state, texts, old.vocabulary, old.local, text_of), rewriter


def _unknown(event: Event) -> int:
    return sum(isinstance(fact, UnknownFact) for fact in event.facts)


def _unknown_before(session: Session, event: Event) -> int:
    return _unknown(session.journal.events[event.was[-1]])


def _standing(engagement: Engagement) -> dict[str, object]:
    state = engagement.state
    fields = {id: [key for key, _ in item.written_fields()] for id, item in engagement.by_id.items()}
    return {
        "phase": (state.phase, state.contested, gates.is_complete(engagement)),
        "files": (len(state.blobs()), len(state.sources)),
        "documents' items": (fields, [len(parsed.problems) for parsed in engagement.parsed.values()]),
        "answers": (len(state.answers), len(engagement.proposed)),
        "approvals": [approval.status for approval in approvals.approvals(engagement)],
        "results": [found.status for found in (*evidence.checks(engagement), *evidence.milestones(engagement))],
    }


def _frame(data: bytes) -> object:
    """What a reader of the bus goes by, as against the prose."""
    document = frontmatter.parse(data)
    fields = document.fields if document else wire.decode(data)
    return list(fields), [fields.get(key) for key in ("type", "schema", "status", "verdict", "outcome", "tags")]


def _own_words() -> Iterator[str]:
    yield from (MARK, *DOCUMENT_PATHS, *(f"{part}/" for part in layout.STORE_PARTS))
    yield from ("<!-- fde-engine:begin (rewritten by the engine: write outside the markers) -->", "phase_history")
    yield from (f"- {key}: {rule.allowed}" for kind in KINDS.values() for key, rule in kind.fields.items())
    models: list[type[BaseModel]] = [Event, Card, *get_args(KnownFact)]
    yield from (json.dumps(model.model_json_schema()) for model in models)
    for folder in ("scaffolds", "records"):
        yield from (file.read_text("utf-8") for file in (BUNDLED / "templates" / folder).glob("*.j2"))


def _refusal(cause: str, advice: str = "Give more of the text, so that it matches only what should go.") -> FdeError:
    return FdeError("unsafe-text", f"That text cannot be removed: {cause}. Nothing was changed.", advice)
