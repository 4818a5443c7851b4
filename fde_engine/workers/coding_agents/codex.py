"""Codex. It has no list of commands to allow and reads files through its shell, so its sandbox is the limit."""

import os
import re
from pathlib import Path

from fde_engine.workers.coding_agents.agent_transcript import Event, Transcript
from fde_engine.workers.coding_agents.permissions import own_caches
from fde_engine.workers.coding_agents.runner import CodingAgent, Launch
from fde_engine.workers.package_managers import package_managers
from fde_engine.workers.protocol import Assignment

# With "never", what the sandbox stops is not passed on to a reviewer who might let it out.
_SETTINGS = ('approval_policy="never"', 'web_search="disabled"', "sandbox_workspace_write.exclude_slash_tmp=true")
_NETWORK = "sandbox_workspace_write.network_access=true"
# With no network at all, a test cannot even open a port. This proxy is given no host to let through.
_LOOPBACK_ONLY = ("features.network_proxy.enabled=true", "features.network_proxy.allow_local_binding=true")
_IN_A_SHELL = re.compile(r"""^\S*sh -l?c (['"]?)(.*)\1$""", re.S)  # Codex wraps each command so.
_SANDBOXED = re.compile(r"Read-only file system|Operation not permitted")


class Codex(CodingAgent):
    program = "codex"
    package = "@openai/codex"
    oldest = "0.138.0"
    sign_in = "Sign in with `codex login`, or set CODEX_API_KEY."
    how_to_allow = "Its sandbox is set in its own config.toml. The `allow` setting and FDE_ALLOW do not widen it."

    def launch(self, assignment: Assignment, commands: list[str]) -> Launch:
        arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=workspace-write"]
        arguments += [f"--config={setting}" for setting in _SETTINGS]
        if assignment.confinement:  # The user's own settings may name more folders to write to.
            arguments += ["--config=sandbox_workspace_write.writable_roots=[]"]
        if assignment.output and assignment.output.parent != assignment.folder:
            arguments += [f"--add-dir={assignment.output.parent}"]
        if not assignment.question.is_relative_to(assignment.folder):
            arguments += [f"--add-dir={assignment.question.parent}"]
        if assignment.top:
            arguments += [f"--add-dir={assignment.top}"]
        # The sandbox leaves TMPDIR writable, so the task gets one of its own.
        temporary = assignment.root / "tmp"
        temporary.mkdir(exist_ok=True)
        variables = {"TMPDIR": str(temporary)}
        if commands:
            caches, named = own_caches(assignment)
            variables |= named
            reports = filter(None, map(assignment.environment.get, ("FDE_JUNIT", "FDE_ARTIFACTS")))
            arguments += [f"--add-dir={folder}" for folder in (caches, *reports)]
            arguments += [f"--config={setting}" for setting in self._network(assignment)]
        return Launch(arguments, variables)

    def _network(self, assignment: Assignment) -> tuple[str, ...]:
        """Its sandbox cannot give the network to one command alone, so a plan that installs gives it to all."""
        if re.search(rb"^[^#\n]*\bnetwork_(access|proxy)\b", _own_config(), re.M):
            return ()  # The user has chosen.
        installs = package_managers([*assignment.commands, *self.allow.split(",")])
        return (_NETWORK,) if installs and not assignment.confinement else (_NETWORK, *_LOOPBACK_ONLY)

    def briefing(self, assignment: Assignment, listed: str) -> str:
        if not listed:
            return "Use the shell only to read files."
        network = "Use the network only to install packages."
        if _LOOPBACK_ONLY[0] in self._network(assignment):
            network = "There is no network but loopback."
        return f"You may run these commands, and others that write only in this folder: {listed}. {network}"

    def read(self, event: Event, transcript: Transcript) -> None:
        match event:
            case {"type": "item.started" | "item.completed", "item": item}:
                _read_item(item, transcript)
                if item["type"] != "error":
                    transcript.error = ""  # It was a connection that Codex then made again.
            case {"type": "error", "message": str(message)} | {
                "type": "turn.failed",
                "error": {"message": str(message)},
            }:
                transcript.error = message
                transcript.note(message)
            case {"type": "turn.completed", "usage": usage}:
                transcript.count(usage["input_tokens"], usage["output_tokens"])
                transcript.error = ""
                transcript.finished = True

    def refusals(self, stderr: str) -> list[str]:
        """Codex reports a refused edit on stderr only."""
        return [f"a patch ({reason})" for reason in re.findall(r"patch rejected: ([^;\n]+)", stderr)]

    def signed_in(self) -> bool | None:
        done = self.probe("login", "status")
        if "Not logged in" not in done.output:
            return None if done.exit_code else True
        # Codex also says "Not logged in" when a provider or a key makes a login needless.
        return None if b"model_provider" in _own_config() or os.environ.get("CODEX_API_KEY") else False


def _own_config() -> bytes:
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    return file.read_bytes() if file.is_file() else b""


def _read_item(item: Event, transcript: Transcript) -> None:
    match item:
        case {"type": "agent_message", "text": text} | {"type": "error", "message": text}:
            transcript.note(text)
        case {"type": "command_execution", "id": id, "aggregated_output": output}:
            command = _IN_A_SHELL.sub(r"\2", item["command"])
            transcript.call(id, "shell", {"command": command})
            transcript.result(output)
            if item["status"] == "declined" or (item["status"] == "failed" and _SANDBOXED.search(output)):
                transcript.refuse(transcript.calls[id])
        case {"type": "file_change", "id": id}:
            transcript.call(id, "edit", {"path": ", ".join(change["path"] for change in item["changes"])})
        case {"type": "mcp_tool_call", "id": id}:
            transcript.call(id, f"{item['server']}.{item['tool']}", {})
