"""`trace`: following one item from its source to its commit, or the whole engagement."""

from collections.abc import Sequence
from typing import NamedTuple

from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import FdeError
from fde_engine.render.round_lines import round_lines
from fde_engine.rules import evidence
from fde_engine.rules.caveats import caveat_lines
from fde_engine.rules.trace import Trace, loose_ends, stale, trace
from fde_engine.rules.warnings import weakening_warning
from fde_engine.session.context import Context
from fde_engine.session.local_warnings import unpushed_warnings
from fde_engine.session.open import open_to_read


class Traced(NamedTuple):
    subject: str  # The id that was followed, or nothing for the whole engagement.
    trace: Trace
    stale: list[str]
    loose_ends: list[str]
    notes: list[str]  # What the passes that are shown leave unproven.
    rounds: Sequence[str] = ()


def follow(context: Context, slug: str, typed: str) -> Traced:
    session = open_to_read(context, slug)
    for warning in unpushed_warnings(session):
        context.progress.tell(warning)
    engagement = session.engagement
    whole = trace(engagement)
    if not typed:
        ends = list(loose_ends(engagement, whole))
        return Traced("", whole, stale(engagement, whole), ends, _notes(engagement, whole), round_lines(engagement))
    subject = _node_named(whole, typed)
    part = whole.about(subject)
    return Traced(subject, part, stale(engagement, part), [], _notes(engagement, part))


def _notes(engagement: Engagement, shown: Trace) -> list[str]:
    """A weakened test belongs to no one item, so it is noted wherever any result is shown."""
    standings = evidence.checks(engagement) + evidence.milestones(engagement)
    standings = [standing for standing in standings if standing.item.id in shown.nodes]
    if not standings:
        return []
    weakened = [weakening_warning(engagement, entry.fact).message for entry in engagement.state.weakenings]
    return [*caveat_lines(engagement, standings), *weakened]


def _node_named(whole: Trace, typed: str) -> str:
    """An id in any case, or a commit by four or more of its digits. A commit's own id has ten."""
    wanted = typed.strip().casefold()
    for node in whole.nodes.values():
        is_the_commit = node.kind == "commit" and len(wanted) >= 4 and node.id.startswith(wanted[:10])
        if node.id.casefold() == wanted or is_the_commit:
            return node.id
    hint = f"Use one of {', '.join(whole.nodes)}."
    raise FdeError("unknown-item", f"There is nothing called '{typed}' to trace.", hint)
