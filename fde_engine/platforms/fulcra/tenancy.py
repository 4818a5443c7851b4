"""The architecture's Tenancy section: whether one account holds everyone's data, and the path away from that."""

import re
from collections.abc import Iterator

from fde_engine.documents import grammar, values
from fde_engine.remedies import Remedy
from fde_engine.rules.platform import Flaw

MODELS = ("per-user", "single", "none")

_SINGLE = re.compile(
    r"\b(one|single|shared|central|same|(operator|company|vendor)['’]s) ([\w'’]+[ -]){0,2}account\b"
    r"|\bsingle[ -](tenant|account)",
    re.I,
)
# Words for users who own their data, now or at the end of a path.
_OWN = re.compile(
    r"\b(their|his|her|its) own\b|\b(each|every) ([\w-]+ ){1,3}(owns?|has|keeps?)\b|\bper[ -]\w+"
    r"|\baccount (for )?each\b|\b\w+-owned|\b(path|migrat\w+|later|only user)\b",
    re.I,
)


def flaws(text: str) -> Iterator[Flaw]:
    """The `Accounts` and `Path` fields decide. A section without them is judged by its wording."""
    if not text:
        remedy = Remedy("Under a '## Tenancy' heading, say whose account holds whose data.")
        yield Flaw("no-tenancy", "architecture.md has no Tenancy section, or it is not filled in.", remedy)
        return
    found = (grammar.field(grammar.Line(0, line)) for line in text.split("\n"))
    fields = {field.key: field.value for field in found if field}
    try:
        is_single = _is_single(fields.get("Accounts"), text)
    except ValueError as cause:
        remedy = Remedy("Aim for per-user. Use none if nothing is kept in Fulcra.")
        yield Flaw("tenancy-path", f"Accounts in the Tenancy section: {cause}.", remedy, case="accounts")
        return
    path = fields.get("Path", "").strip(". ")
    if is_single and (path.lower() in ("", "none", "n/a") or grammar.is_placeholder(path)):
        message = (
            "The Tenancy section keeps everyone's data in one account, and gives no path to each user owning theirs."
        )
        other = "'- Accounts: per-user' if they own it already, or '- Accounts: none' if nothing is kept in Fulcra"
        yield Flaw(
            "tenancy-path", message, Remedy(f"Add '- Path: how and when that changes', or {other}."), case="path"
        )


def _is_single(accounts: str | None, text: str) -> bool:
    if accounts is not None:
        return values.choice(re.sub(r"(?i)[ -]account$", "", accounts), MODELS) == "single"
    prose = " ".join(text.split())
    return bool(_SINGLE.search(prose)) and not _OWN.search(prose)
