"""The engine's block in a file that it shares with the user. All around the block is the user's."""

import re

from fde_engine.hashing import digest

PLACE = "<!-- fde-engine:block -->\n"  # Where the block stands in the user's part.
_END = "<!-- fde-engine:end -->\n"
_BLOCK = re.compile(
    r"(?P<lead>^Data mode:[^\n]*\n\s*)?^<!-- fde-engine:begin (?P<sum>\w*+)[^\n]*\n"
    r"(?P<text>(?:(?!<!-- fde-engine:begin )[^\n]*\n)*?)<!-- fde-engine:end -->[ \t]*\n?",
    re.M,
)


def with_block(own: str, text: str, lead: str = "") -> str:
    """The user's part with the engine's text in place, under a `lead` line that must open the file."""
    begin = f"<!-- fde-engine:begin {_sum(lead + text)} (rewritten by the engine: write outside the markers) -->\n"
    block = begin + text + _END
    if PLACE in own:
        above, _, below = own.partition(PLACE)
    else:
        above = ""
        below = f"\n{own}" if own else ""
    if lead:
        return f"{lead}\n\n{block}{above}{below}"
    return above + block + below


def without_block(text: str) -> str:
    """The user's part. It is the same for any text that the engine may have put in the block."""
    match = _BLOCK.search(text)
    if match:
        above, below = text[: match.start()], text[match.end() :]
        text = above + PLACE + below if above.strip() else below.lstrip("\n")
    return text if text.strip() else ""


def block_was_edited(data: bytes) -> bool:
    """Whether the block no longer has the checksum in its opening marker. Changes of spacing do not count."""
    match = _BLOCK.search(data.decode("utf-8-sig", "replace").replace("\r", ""))
    return match is not None and match["sum"] != _sum((match["lead"] or "") + match["text"])


def resealed(old: str, new: str) -> str:
    """`new` is `old` with a change of the engine's own. Its block gets a fitting checksum, if that of `old` had one."""
    match = _BLOCK.search(new)
    if match is None or block_was_edited(old.encode(errors="replace")):
        return new
    return new[: match.start("sum")] + _sum((match["lead"] or "") + match["text"]) + new[match.end("sum") :]


def _sum(text: str) -> str:
    return digest("".join(text.split()))[:8]
