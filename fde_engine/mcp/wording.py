"""The engine's advice names commands and mirror paths. Here it is put in terms of the tools."""

import re
from typing import cast

from pydantic import ValidationError

from fde_engine.errors import FdeError
from fde_engine.operations.reading import Json

# In order. Each is anchored on the engine's own words, since a brief holds the client's too.
_COMMANDS = {
    r"(?m)Run: fde-engine .*$": "`next_step` says how.",
    r"\bfde/[a-z0-9-]+/(?=\S+(?:, then run `fde-engine sync|\. `next_step`))": "",
    r"`fde-engine sync \S+ push`": "the `write_document` tool",
    r'`fde-engine answer \S+ (\w+)(?: "[^"]*")? --(\w+) (\w+)`': r"the `answer` tool with topic \1 and \2 [\3]",
    r"`fde-engine answer \S+ (\w+)[^`]*`": r"the `answer` tool with topic \1",
    r"`fde-engine approve \S+ (\w+) --by NAME`": r"the `request_approval` tool with gate \1",
    r'`fde-engine phase \S+ PHASE --reason "why"`': "the `advance` tool, giving a reason",
    r"`fde-engine (?:next|status) [^\s`]+`": "the `next_step` tool",
    r"`fde-engine log [^\s`]+`": "the document `history`",
    r"`fde-engine list`": "the `list_engagements` tool",
    r"`fde-engine init [^\s`]+`": "the `start` tool",
    r"(?<=Continue it with )`fde-engine run [^\s`]+`": "the `resume` tool",
    r"\bRun(?= the `\w+` tool)": "Call",
    r"\brun(?= the `\w+` tool)": "call",
    r"`fde-engine [^`]*`": r"\g<0> (for a person at a terminal)",
    r"(park it|park the topic) with --park\b": r"\1 by setting `park` in that call",
    r"\(or --kills, or --parks\)": "(or kills, or parks)",
}
_ADVICE = {
    r"^--(reason|idea) is empty": r"The \1 is empty",
    r"^--next is empty": "A next action is empty",
    r"^--question is empty": "An open question is empty",
    r"add --unsafe-allow-secrets": "a person can store it from a terminal, with --unsafe-allow-secrets",
    r"The mirror is up to date now\. Read it, then approve again\.": "Nothing was recorded. Request approval again.",
    r"with --next, or name the code's repo with --repo": "in `next_actions`",
    r" Name one with --repo\.": "",
}


def commands(text: str) -> str:
    for pattern, replacement in _COMMANDS.items():
        text = re.sub(pattern, replacement, text)
    return text


def advice(text: str) -> str:
    for pattern, replacement in _ADVICE.items():
        text = re.sub(pattern, replacement, text)
    return commands(text)


def blocker(found: Json) -> Json:
    """No tool waives, so how it could be waived is left out."""
    return {key: commands(value) if key == "fix" else value for key, value in found.items() if key != "waiver"}


def error(refused: FdeError) -> Json:
    blockers = [blocker(found) for found in cast(list[Json], refused.details.get("blockers", []))]
    # Approval is where the command line is the advice: these tools have just failed to get it.
    reword = str if refused.code == "no-elicitation" else advice
    described = {"code": refused.code, "message": reword(refused.message), "hint": reword(refused.hint)}
    return described | refused.details | {"blockers": blockers}


def faults(invalid: ValidationError) -> str:
    return " ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in invalid.errors())
