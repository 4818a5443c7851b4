"""The architecture's Tenancy section: whether one account holds everyone's data, and the path away from that."""

import re

from fde_engine.engagement import grammar, values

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


def fault(text: str) -> tuple[str, str] | None:
    """A message and a fix. The `Accounts` and `Path` fields decide. Without them, the wording does."""
    found = (grammar.field(grammar.Line(0, line)) for line in text.split("\n"))
    fields = {field.key: field.value for field in found if field and field.key in ("Accounts", "Path")}
    if "Accounts" in fields:
        try:
            is_single = values.choice(re.sub(r"(?i)[ -]account$", "", fields["Accounts"]), MODELS) == "single"
        except ValueError as cause:
            return (
                f"Accounts in the Tenancy section: {cause}.",
                "Aim for per-user. Use none if nothing is kept in Fulcra.",
            )
    else:
        prose = " ".join(text.split())
        is_single = bool(_SINGLE.search(prose) and not _OWN.search(prose))
    path = fields.get("Path", "").strip(". ")
    if is_single and (path.lower() in ("", "none", "n/a") or grammar.is_placeholder(path)):
        message = (
            "The Tenancy section keeps everyone's data in one account, and gives no path to each user owning theirs."
        )
        other = "'- Accounts: per-user' if they own it already, or '- Accounts: none' if nothing is kept in Fulcra"
        return message, f"Add '- Path: how and when that changes', or {other}."
    return None
