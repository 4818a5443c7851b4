"""Each action in terms of the tools, for an agent that has no shell."""

from fde_engine.remedies import Action, ActionKind
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.wording import Wording
from fde_engine.rules.blockers import Blocker

# A command or a flag is named only after these words, so that the agent does not look for a tool of that name.
FOR_A_PERSON = "For a person at a terminal:"

_VERDICT_PARAMETERS = {"validated": "validates", "killed": "kills", "parked": "parks"}

# No tool does the actions that are missing here.
_SENTENCES: dict[ActionKind, str] = {
    "edit": "Save {subject} with the `write_document` tool.",
    "reread": "Nothing was recorded. Request approval again.",
    "answer": "Call the `answer` tool with topic {subject}.",
    "answer-or-park": "Call the `answer` tool with topic {subject}, or park it by setting `park` in that call.",
    "give-verdict": "Call the `answer` tool with topic {subject} and validates [{subject}] (or kills, or parks).",
    "confirm-verdict": "If the client agrees, call the `answer` tool with topic {subject} and {verdict} [{subject}].",
    "settle-dispute": "Call the `answer` tool with topic {subject}, their verdict, their name in `by`, and `settle`.",
    "correct-answer": "To replace an answer, give some of its words in `corrects`.",
    "propose": "Propose them with the `propose_answers` tool.",
    "see-proposals": "The `next_step` tool lists them, and the `confirm_answers` tool records the client's reply.",
    "confirm-proposals": "Once the client agrees, call the `confirm_answers` tool with their numbers ({subject}).",
    "answer-worker": "Call the `answer` tool with topic {subject}.",
    "rule-on-guess": "Call the `answer` tool with topic {subject} and validates [{subject}] (or kills, or parks).",
    "approve": "Call the `request_approval` tool with gate {subject}.",
    "advance": "Call the `advance` tool with {subject}.",
    "settle": "Settle it with the `advance` tool, giving a reason.",
    "steer": "To resume it with a note, call the `steer` tool with {subject}.",
    "next": "See the `next_step` tool.",
    "status": "See the `next_step` tool.",
    "resume": "For its brief, call the `resume` tool.",
    "log": "See the document `history`.",
    "list": "See what is there with the `list_engagements` tool.",
    "init": "To start it, call the `start` tool.",
    "start-run": "To start it, call the `start` tool.",
    "continue": "Continue it with the `resume` tool.",
    "change": "To have it acted on, call the `change` tool.",
    "begin-round": "Call the `change` tool with no text.",
    "deliver": "Call the `deliver` tool.",
    "write-runbook": "Read and write the document `runbook`, then call the `deliver` tool.",
    "leave-notes": "Say what comes next in `next_actions`.",
    "upgrade": "Ask the person to upgrade fde-engine on the server's machine.",
    "name-agent": "Ask the person to give the server another agent name.",
    "name-repo": "",  # The tools have no code to save.
}
_REFERENCES: dict[ActionKind, str] = {
    "status": "the `next_step` tool",
    "log": "the document `history`",
    "see-bus": "the bus, which no tool reads",
}


class ToolWording(Wording):
    def action(self, action: Action) -> str:
        if action.kind not in _SENTENCES:
            return f"{FOR_A_PERSON} {COMMAND_LINE.action(action)}"
        return _SENTENCES[action.kind].format(subject=action.subject, verdict=_VERDICT_PARAMETERS.get(action.detail))

    def command(self, action: Action) -> str:
        return ""

    def reference(self, action: Action) -> str:
        return _REFERENCES.get(action.kind) or f"{FOR_A_PERSON} {COMMAND_LINE.reference(action)}"

    def file(self, slug: str, path: str) -> str:
        return path

    def blocker_json(self, blocker: Blocker) -> dict[str, object]:
        """No tool waives, so how a blocker could be waived is left out."""
        return {key: value for key, value in super().blocker_json(blocker).items() if key != "waiver"}


TOOL_WORDING = ToolWording()
