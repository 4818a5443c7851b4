"""opencode 1 and 2, which share a command name and most of their output."""

import json
import re

from fde_engine.errors import FdeError
from fde_engine.workers.coding_agents.agent_transcript import Event, Transcript
from fde_engine.workers.coding_agents.permissions import outside_folders
from fde_engine.workers.coding_agents.runner import CodingAgent, Launch
from fde_engine.workers.protocol import Assignment

AGENT = "fde-engine"
CONFIG = "OPENCODE_CONFIG_CONTENT"
_REFUSED = re.compile(r"Permission denied: \w+$|The user (has specified a rule|rejected permission)")


class Opencode(CodingAgent):
    program = "opencode"
    package = "@opencode/cli"
    oldest = "1.2.1"
    sign_in = "Sign in with `opencode auth login`, or set your provider's API key."

    def launch(self, assignment: Assignment, commands: list[str]) -> Launch:
        if assignment.confinement:
            message = "opencode has no sandbox of its own: its permission rules do not confine the commands it runs."
            raise FdeError("worker-missing", message, "Use another worker, or turn the sandbox off.")
        # The last rule that matches wins, and an agent's rules come after the user's. Version 2 reads this form too.
        permission = {
            "*": "deny",
            **dict.fromkeys(("read", "glob", "grep", "list", "edit"), "allow"),
            "bash": {"*": "deny"} | {f"{command} *": "allow" for command in commands},
            "external_directory": {"*": "deny"} | {f"{folder}/*": "allow" for folder in outside_folders(assignment)},
        }
        try:
            config = json.loads(assignment.environment.get(CONFIG) or "{}")
            config.setdefault("agent", {})[AGENT] = {"mode": "primary", "permission": permission}
        except (ValueError, AttributeError, TypeError):
            raise FdeError("worker-missing", f"{CONFIG} is not a plain JSON object.", "Correct or unset it.") from None
        # Without a title, opencode would ask the model for one.
        arguments = ["run", "--format=json", f"--agent={AGENT}", f"--title={AGENT}"]
        if not self.version.startswith("1."):
            # Otherwise a shared server does the work, which has neither these rules nor this time limit.
            arguments.append("--standalone")
        return Launch(arguments, {CONFIG: json.dumps(config)})

    def read(self, event: Event, transcript: Transcript) -> None:
        match event:
            case {"type": "text", "part": part}:
                transcript.note(part["text"])
                transcript.finished = True
            case {"type": "tool_use", "part": {"id": id, "tool": tool, "state": state}}:
                transcript.call(id, tool, state["input"])
                if _REFUSED.match(state.get("error", "")):
                    transcript.refuse(transcript.calls[id])
                else:
                    transcript.result(state.get("output") or state.get("error", ""))
            case {"type": "step_finish", "part": {"tokens": tokens} as part}:
                input_tokens = tokens["input"] + sum(tokens["cache"].values())
                transcript.count(input_tokens, tokens["output"] + tokens["reasoning"], part.get("cost"))
                transcript.finished = True
            case {"type": "error", "error": error}:
                details = error.get("data", error)
                status = details.get("statusCode") or details.get("status")
                words = f"{error.get('name') or error.get('type')}: {details.get('message', '')}"
                transcript.fail(words, status)
