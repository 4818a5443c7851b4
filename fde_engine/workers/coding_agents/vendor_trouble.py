"""Telling a vendor's limit or outage from a task's failure, by the wording of a coding agent's own error."""

import re
from typing import Literal

Trouble = Literal["quota", "outage"]

# A vendor that sheds load may answer with HTTP 429 too, so this is looked for first.
_SHEDDING_LOAD = re.compile(r"temporarily limiting requests|no capacity available|at capacity", re.I)
_QUOTA = re.compile(
    r"(HTTP|status:?) (402|429)\b|usage.limit|rate.?limit|(?<!disk )quota|resource.exhausted|too many requests"
    r"|(hit|reached) your .{0,30}(limit|cap)\b|spend(ing)?.(cap|limit)|exhausted your capacity"
    r"|credit balance|out of (extra usage|(usage )?credits)|insufficient.(balance|credits|funds)|upgrade to Plus",
    re.I,
)
_OUTAGE = re.compile(
    r"(HTTP|status:?|API Error:) (408|5\d\d)\b|overloaded|high (demand|load)|service.unavailable|\"UNAVAILABLE\""
    r"|internal.server.error|bad gateway|gateway time-?out|request timed out"
    r"|(unable to|cannot|can.t) (connect|reach)|connection (error|failed|lost|closed|dropped|refused|reset)"
    r"|connection was closed|stream disconnected|error sending request|fetch failed|socket hang up"
    r"|provider\.transport|\b(ECONNRESET|ECONNREFUSED|ETIMEDOUT|ENOTFOUND|EAI_AGAIN)\b",
    re.I,
)


def vendor_trouble(error: str) -> Trouble | None:
    """Never give it what the model or a command wrote: the work itself may well be about quotas or outages."""
    if _SHEDDING_LOAD.search(error):
        return "outage"
    if _QUOTA.search(error):
        return "quota"
    return "outage" if _OUTAGE.search(error) else None
