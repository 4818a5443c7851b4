"""Long journals, made faster than a command at a time could."""

from fde_engine.engagement.engagement import Engagement, Local
from fde_engine.engagement.facts import Answered, Decided, ResultRecorded
from fde_engine.engagement.fold import fold
from fde_engine.rules.platform import vocabulary
from fde_engine.store.folder import FolderStore
from fde_engine.store.journal.journal import Journal
from tests import acme

MILESTONE = "\n### M{0}: Piece {0}\n- Delivers: N2\n- After: M1\n- Accept: `test -f spike`\n\nWhat it must do.\n"


def lengthen(store, slug, events):
    """With decisions, answers and repeats of any results that it holds."""
    journal = Journal(FolderStore(store, durable=False), slug)
    journal.read(journal.listing())
    results = [fact for event in journal.events.values() for fact in event.facts if isinstance(fact, ResultRecorded)]
    while (count := len(journal.events)) < events:
        text = f"Remark number {count}, in a sentence."
        facts = [Decided(text=text), Answered(topic="T7", title="What people do today", text=text)]
        facts += [results[count % len(results)].model_copy(update={"rerun": True})] if results else []
        journal.append("filler", [facts[count % len(facts)]])


def pass_like(store, slug, passed, ids):
    """Record for each of these items the result that one item has, as if their commands had been run."""
    journal = Journal(FolderStore(store, durable=False), slug)
    journal.read(journal.listing())
    state = fold(journal.events)
    texts = {
        name: (store / "fde/engagements" / slug / path).read_text()
        for name, path in acme.PATHS.items()
        if state.documents.get(name)
    }
    engagement = Engagement(slug, state, texts, vocabulary(state.platform), Local(), blob_text=lambda _: "")
    result = state.results[passed][-1].fact
    for id in ids:
        item = engagement.by_id[id]
        own = {"item": id, "item_hash": engagement.item_hash(item), "covers": engagement.covers(item)}
        journal.append("filler", [result.model_copy(update=own)])


def mid_build(fde, events, milestones):
    """With a repo and a mirror. All but two milestones have passed."""
    acme.reach(fde, "build", plan=acme.PLAN + "".join(map(MILESTONE.format, range(3, milestones + 1))))
    fde("verify", "acme", code=1)
    lengthen(fde.store, "acme", events - 1)
    fde("decide", "acme", "The last decision.")
