"""Gemini CLI."""

import json
import os
from pathlib import Path

from fde_engine.machine.confinement import Confinement
from fde_engine.workers.coding_agents.agent_transcript import Event, Transcript
from fde_engine.workers.coding_agents.permissions import outside_folders
from fde_engine.workers.coding_agents.runner import CodingAgent, Launch
from fde_engine.workers.protocol import Assignment

_FILE_TOOLS = ["read_file", "read_many_files", "list_directory", "glob", "grep_search", "write_file", "replace"]


class Gemini(CodingAgent):
    program = "gemini"
    package = "@google/gemini-cli"
    oldest = "0.40.0"
    sign_in = "Run `gemini` once to sign in, or set GEMINI_API_KEY."
    signed_out_exit = 41

    def launch(self, assignment: Assignment, commands: list[str]) -> Launch:
        rules = [_rule("*", "deny", 0), _rule(_FILE_TOOLS, "allow", 1)]
        if commands:
            rules.append(_rule("run_shell_command", "allow", 1, commandPrefix=commands))
        policy = assignment.root / "gemini-policy.toml"
        policy.write_text("\n".join(rules), "utf-8")
        # --policy takes the place of the user's own rules, so those are named again. They outrank these.
        own = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini", "policies")
        arguments = ["--output-format=stream-json", "--approval-mode=default", "--skip-trust"]
        arguments += [f"--policy={path}" for path in (policy, own) if path.exists()]
        arguments += [f"--include-directories={folder}" for folder in outside_folders(assignment)]
        if assignment.confinement:
            return Launch([*arguments, "--sandbox"], _sandbox_variables(assignment, assignment.confinement))
        return Launch(arguments)

    def read(self, event: Event, transcript: Transcript) -> None:
        match event:
            case {"type": "init"}:
                transcript.name_model(event["model"])
            case {"type": "message", "role": "assistant", "content": str(fragment)}:
                transcript.parts.append(fragment)
            case {"type": "tool_use"}:
                transcript.call(event["tool_id"], event["tool_name"], event["parameters"])
            case {"type": "tool_result"}:
                transcript.result(event.get("output") or "")
                if _is_refusal(event):
                    transcript.refuse(transcript.calls[event["tool_id"]])
            case {"type": "error"}:
                transcript.note(event["message"])
            case {"type": "result"}:
                _read_result(event, transcript)


def _sandbox_variables(assignment: Assignment, confinement: Confinement) -> dict[str, str]:
    """Its sandbox is a container, which is given the working folder and TMPDIR unasked."""
    mounts = [f"{path}:{path}:rw" for path in confinement.writable if path != assignment.folder]
    git_file = (assignment.top or assignment.folder) / ".git"
    mounts += [f"{path}:{path}:ro" for path in (*confinement.readable, git_file) if path.exists()]
    temporary = assignment.root / "tmp"
    temporary.mkdir(exist_ok=True)
    runtime = assignment.environment.get("GEMINI_SANDBOX", "")
    return {
        "GEMINI_SANDBOX": runtime if runtime in ("docker", "podman", "runsc") else "true",  # It outranks the flag.
        "SANDBOX": "",  # With any value here, it believes that it is in its sandbox already.
        "SANDBOX_MOUNTS": ",".join(mounts),
        "TMPDIR": str(temporary),
    }


def _rule(tools: str | list[str], decision: str, priority: int, **conditions: object) -> str:
    fields = {"toolName": tools, "decision": decision, "priority": priority, **conditions}
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())


def _is_refusal(tool_result: Event) -> bool:
    error, output = tool_result.get("error"), tool_result.get("output") or ""
    if not error:
        return False
    return error.get("type") in ("policy_violation", "tool_not_registered") or "not in workspace" in output


def _read_result(event: Event, transcript: Transcript) -> None:
    if event["status"] != "success":
        transcript.error = str(event.get("error", {}).get("message") or event["status"])
    transcript.finished = True
    stats = event["stats"]
    # Thinking is billed as output, and only the total has it.
    transcript.count(stats["input_tokens"], max(stats["output_tokens"], stats["total_tokens"] - stats["input_tokens"]))
    if models := stats.get("models"):
        transcript.name_model(max(models, key=lambda name: models[name]["total_tokens"]))
