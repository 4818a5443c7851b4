"""Claude Code."""

import json
import re
from pathlib import Path

from fde_engine.fulcra.login import credentials_path
from fde_engine.machine.confinement import Confinement, engine_folders
from fde_engine.workers.coding_agents.agent_transcript import Event, Transcript
from fde_engine.workers.coding_agents.permissions import own_caches
from fde_engine.workers.coding_agents.runner import CodingAgent, Launch
from fde_engine.workers.coding_agents.vendor_trouble import vendor_trouble
from fde_engine.workers.protocol import Assignment

_INPUT = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class Claude(CodingAgent):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    oldest = "2.1.259"
    sign_in = "Sign in with `claude auth login`, or set ANTHROPIC_API_KEY."

    def launch(self, assignment: Assignment, commands: list[str]) -> Launch:
        # acceptEdits covers the working folder. In a rule, a path from the root starts with two slashes.
        rules = [_rule("Read", f"/{assignment.documents}/**")]
        rules += [_rule("Bash", f"{command} *") for command in commands]
        for file in filter(None, (assignment.output, assignment.question, assignment.commit_message)):
            rules += [_rule(tool, f"/{file}") for tool in ("Read", "Edit")]
        if assignment.top:
            rules += [_rule(tool, f"/{assignment.top}/**") for tool in ("Read", "Edit")]
        arguments = ["--print", "--output-format=stream-json", "--verbose", "--no-session-persistence"]
        arguments += ["--permission-mode=acceptEdits", "--permission-prompts=none", "--strict-mcp-config"]
        arguments += [f"--tools=Read,Glob,Grep,Edit,Write{',Bash' if commands else ''}"]
        settings: dict[str, object] = {"permissions": {"allow": rules}}
        variables: dict[str, str] = {}
        if assignment.confinement:
            caches, variables = own_caches(assignment)
            settings["sandbox"] = _sandbox(assignment, assignment.confinement, caches)
        arguments += ["--settings", json.dumps(settings)]
        if assignment.budget is not None:
            arguments += [f"--max-budget-usd={max(assignment.budget, 0.0001):.4f}"]
        return Launch(arguments, variables)

    def read(self, event: Event, transcript: Transcript) -> None:
        match event:
            case {"type": "system", "subtype": "init"}:
                transcript.name_model(event["model"])
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    _read_block(block, transcript)
            case {"type": "result"}:
                _read_result(event, transcript)

    def signed_in(self) -> bool | None:
        found = re.search(r'"loggedIn": *(true|false)', self.probe("auth", "status").output)
        return found[1] == "true" if found else None


def _sandbox(assignment: Assignment, confinement: Confinement, caches: Path) -> dict[str, object]:
    """Left to its defaults, it runs a command unconfined when its sandbox cannot start or refuses the command."""
    denied = [*confinement.hidden, *engine_folders(), credentials_path(), Path.home() / ".ssh", Path.home() / ".aws"]
    allowed = [str(path) for path in (*confinement.writable, *confinement.readable)]
    if virtualenv := assignment.environment.get("VIRTUAL_ENV"):  # It often lies in the user's checkout.
        allowed.append(virtualenv)
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "autoAllowBashIfSandboxed": False,
        "network": {"allowLocalBinding": True},
        "filesystem": {
            "denyRead": [str(path) for path in denied],
            "allowRead": allowed,
            "allowWrite": [str(caches)],
            "denyWrite": [str((assignment.top or assignment.folder) / ".git")],
        },
    }


def _rule(tool: str, pattern: str) -> str:
    escaped = re.sub(r"[\\()]", r"\\\g<0>", pattern)
    return f"{tool}({escaped})"


def _read_block(block: Event, transcript: Transcript) -> None:
    match block:
        case {"type": "text"}:
            transcript.note(block["text"])
        case {"type": "tool_use"}:
            transcript.call(block["id"], block["name"], block["input"])
        case {"type": "tool_result", "content": str(text)}:
            transcript.result(text)
        case {"type": "tool_result", "content": list(parts)}:
            transcript.result("\n".join(part.get("text", "") for part in parts))


def _read_result(event: Event, transcript: Transcript) -> None:
    text = event.get("result") or " ".join(event.get("errors", ()))
    # Where no model has spoken, the text is the tool's own, and may be a notice of a limit.
    if event["is_error"] or (not event.get("modelUsage") and vendor_trouble(text)):
        transcript.fail(text or event["subtype"], event.get("api_error_status"))
    transcript.finished = True
    for denial in event.get("permission_denials", ()):
        transcript.refuse(transcript.describe(denial["tool_name"], denial["tool_input"]))
    # The result's own `usage` is all zeros when the budget cuts a run short.
    for used in event.get("modelUsage", {}).values():
        cost = None if used.get("costBasis") == "unknown" else used.get("costUSD")
        transcript.count(sum(used.get(key, 0) for key in _INPUT), used["outputTokens"], cost)
