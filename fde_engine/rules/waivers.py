"""Which blockers a waiver passes, and which waivers are still in force."""

import re
from collections.abc import Collection

from fde_engine.engagement.engagement import Engagement
from fde_engine.phases import Phase, before
from fde_engine.rules.blockers import Blocker

# Format 1 keyed a blocker that has no item by its message. These are those messages, with the case that each stands
# for. They are stored data, so they stay as they are when today's messages are reworded. Any other has no case.
_FORMAT_1_CASES = {
    r"This code fence is never closed\.": "open-fence",
    r"This comment is never closed\.": "open-comment",
    r"\S+ is over the limit of .*": "too-large",
    r"(\w+) is already used on line \d+\.": r"repeated-id \1",
    r"(\w+) has no title yet\.": r"untitled \1",
    r"(\w+) has an unknown field, '(.*)'\.": r"unknown-field \1 \2",
    r"(\w+) has ([\w ]+) twice\.": r"repeated-field \1 \2",
    r"([\w ]+) of ([A-Z]\d+) is still TODO\.": r"unwritten-field \2 \1",
    r"([\w ]+) of ([A-Z]\d+): .*": r"bad-value \2 \1",
    r"This line of (\w+) reads like its ([\w ]+) field, .*": r"stray-field \1 \2",
    r"([A-Z]\d+) has no ([\w ]+)\.": r"missing-field \1 \2",
    r"(\w+) needs exactly one of Run and Manual\.": r"run-or-manual \1",
    r"(\w+) reads like .*, but it is not a heading\.": r"stray-item \1",
    r"(\w+) is an item that belongs in another document\.": r"misplaced-item \1",
    r"'(.*)' reads like an item, but its heading does not start with an id\.": r"heading-without-id \1",
    r"No topic covers (\w+)\.": r"\1",
    r"Accounts in the Tenancy section: .*": "accounts",
    r"The Tenancy section keeps everyone's data in one account, .*": "path",
}


def waivable(blockers: list[Blocker], named_items: Collection[str]) -> list[Blocker]:
    """Those that a waiver passes. A check or a milestone is passed only if the waiver names it."""
    return [
        blocker
        for blocker in blockers
        if blocker.waiver == "any" or (blocker.waiver == "named" and blocker.item in named_items)
    ]


def keys_in_force(engagement: Engagement, phase: Phase) -> set[str]:
    """What was waived since the engagement was last in `phase`. Going back to a phase ends its waivers."""
    keys: set[str] = set()
    for visit in reversed(engagement.state.history):
        if not before(phase, visit.fact.phase):
            break
        keys.update(map(current_key, visit.fact.waived))
    return keys


def item_of(stored: str) -> str:
    """The id of the item that a stored key names. For a blocker that has no item, it is no id."""
    parts = current_key(stored).split("/")
    return parts[-2] if len(parts) > 3 else ""


def current_key(stored: str) -> str:
    """A stored key as `Blocker.key` would give it. Those of format 1 have colons between their parts."""
    old = re.fullmatch(r"([\w-]+):([^:]*):(.*):(\w*)", stored, re.S)
    if old is None:
        return stored
    code, subject, item_or_message, item_hash = old.groups()
    is_message = " " in item_or_message
    return "/".join([code, subject, _format_1_case(item_or_message) if is_message else item_or_message, item_hash])


def _format_1_case(message: str) -> str:
    for pattern, case in _FORMAT_1_CASES.items():
        if match := re.fullmatch(pattern, message, re.S):
            return match.expand(case)
    return ""
