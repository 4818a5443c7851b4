"""What each approval covers, and whether it still holds."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Approved, Gate, How, Rejected, Verdict
from fde_engine.engagement.state import Entry
from fde_engine.hashing import digest
from fde_engine.phases import Phase
from fde_engine.rules import evidence, rounds
from fde_engine.rules.platform import data_mode

GATE_PHASES: dict[Gate, Phase] = {"architecture": "architecture", "plan": "plan", "verification": "prototype"}
HOW_WORDS: dict[How, str] = {
    "terminal": "at a terminal",
    "elicited": "asked through an MCP client",
    "relayed": "relayed",
    "link": "through their own link",
}
CODE_LENGTH = 8
_VERDICTS = "verdicts on assumptions"


class Approval(NamedTuple):
    gate: Gate
    status: Literal["current", "stale", "rejected", "missing"]
    ruling: Entry[Approved | Rejected] | None = None
    changed: tuple[str, ...] = ()

    def describe(self) -> str:
        if self.ruling is None:
            return "not approved"
        fact = self.ruling.fact
        if isinstance(fact, Rejected):
            revised = "" if self.status == "rejected" else " (revised since, and not yet approved)"
            return f"rejected by {fact.by}: {fact.reason}{revised}"
        how = f"relayed by {self.ruling.actor}" if fact.how == "relayed" else HOW_WORDS[fact.how]
        text = f"approved by {fact.by} ({how}, {self.ruling.at})"
        if fact.note:
            text += f', noting "{fact.note}"'
        if self.changed:
            text += f", but the {' and the '.join(self.changed)} changed since"
        return text


def covers(engagement: Engagement, gate: Gate) -> dict[str, str]:
    """The hashes that an approval given now would hold, by the name of what they hash.

    These names are stored in every approval, so they must stay as they are, although they also serve in sentences.
    """
    text = engagement.text_hash
    match gate:
        case "architecture":
            return {
                "architecture": text("architecture"),
                "brief": text("brief"),
                _VERDICTS: digest(_verdicts(engagement)),
            }
        case "plan":
            return {"plan": text("plan"), "architecture": text("architecture")}
        case "verification":
            if left := engagement.state.prototype_exit:
                return left.verified
            checks = evidence.checks(engagement)
            return {
                "checks": digest({check.item.id: engagement.item_hash(check.item) for check in checks}),
                "outcomes": digest({check.item.id: check.status for check in checks}),
                "data mode": data_mode(engagement),
            }


def version_code(engagement: Engagement, gate: Gate) -> str:
    """A short name for all that a ruling would now cover, by which a person can say which version they read."""
    return code_of(covers(engagement, gate))


def code_of(hashes: Mapping[str, str]) -> str:
    return digest(dict(hashes))[:CODE_LENGTH]


def is_code(typed: str, code: str) -> bool:
    """Whether someone typed this code, as it may come back in a mail."""
    return re.sub(r"[\W_]", "", typed).lower() == code


def approval(engagement: Engagement, gate: Gate) -> Approval:
    own = _own_approval(engagement, gate)
    if gate == "architecture" and engagement.request and own.status != "current":
        return _own_approval(engagement, "plan")._replace(gate=gate)  # A round's one approval covers the needs too.
    return own


def _own_approval(engagement: Engagement, gate: Gate) -> Approval:
    ruling = engagement.state.rulings.get(gate)
    if ruling is None:
        return Approval(gate, "missing")
    now = covers(engagement, gate)
    differing = [name for name in now if ruling.fact.covers.get(name) != now[name]]
    if _VERDICTS in differing and _kills_the_same(engagement, ruling):
        differing.remove(_VERDICTS)
    changed = tuple(name for name in differing if not _was_only_reformatted(engagement, ruling, name))
    if isinstance(ruling.fact, Rejected):
        return Approval(gate, "missing" if changed else "rejected", ruling)
    return Approval(gate, "stale" if changed else "current", ruling, changed)


def _verdicts(engagement: Engagement) -> dict[str, Verdict]:
    return {id: entry.fact.verdict for id, entry in engagement.state.verdicts.items()}


def _killed(verdicts: Mapping[str, Verdict]) -> set[str]:
    return {id for id, verdict in verdicts.items() if verdict == "killed"}


def _kills_the_same(engagement: Engagement, ruling: Entry[Approved | Rejected]) -> bool:
    """A design rests on which assumptions are dead. Whether a live one is validated or parked is the plan's affair."""
    then = engagement.state.verdicts_at_ruling
    is_what_was_seen = digest(then) == ruling.fact.covers.get(_VERDICTS)
    return is_what_was_seen and _killed(then) == _killed(_verdicts(engagement))


def undone_by(engagement: Engagement, verdicts: Mapping[str, Verdict]) -> list[str]:
    """Those of these new verdicts that would make the architecture's approval stale, by killing or reviving."""
    if _own_approval(engagement, "architecture").status != "current" or engagement.request:
        return []
    now = _verdicts(engagement)
    return sorted(_killed(now) ^ _killed({**now, **verdicts}))


def is_the_clients(engagement: Engagement, gate: str) -> bool:
    """The client signs off what they will get. The engineer signs off commands and test records."""
    if engagement.request:
        needs_then = rounds.at_start(engagement, "architecture").texts["architecture"]
        return gate == "plan" and engagement.texts["architecture"] != needs_then
    return gate == "architecture"


def _was_only_reformatted(engagement: Engagement, ruling: Entry[Approved | Rejected], name: str) -> bool:
    if name not in AUTHORED:
        return False
    then = engagement.with_versions(ruling.documents, name)
    return then.text_hash(name) == ruling.fact.covers.get(name) and engagement.says_the_same(then, name)


def approvals(engagement: Engagement) -> list[Approval]:
    """The approvals of the phases reached so far."""
    return [approval(engagement, gate) for gate, phase in GATE_PHASES.items() if engagement.reached(phase)]


def approves_the_design(engagement: Engagement, gate: str) -> bool:
    """Whether a ruling at this gate is the one that lets the engine act on the architecture."""
    return gate == ("plan" if engagement.request else "architecture")


def allowed_changes(engagement: Engagement) -> dict[str, tuple[str, ...]]:
    """The existing tests that each milestone may alter or remove, once the plan is approved."""
    return {milestone.id: milestone.changes for milestone in engagement.items("M") if milestone.changes}


def lapses(engagement: Engagement) -> list[str]:
    """A sentence for each approval that has gone stale."""
    return [f"The {found.gate} was {found.describe()}." for found in approvals(engagement) if found.status == "stale"]
