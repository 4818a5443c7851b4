"""What the real tools print against the scripted model, less the keys that nothing reads.

Every success runs `ls`, says "Done." and takes 100 tokens in, cached ones included, and 10 out.
"""

from typing import NamedTuple


class Run(NamedTuple):
    events: list
    stderr: str = ""
    code: int = 0


def claude():
    def message(role, **block):
        return {"type": role, "message": {"role": role, "content": [block]}}

    def error(text, status):
        failure = {"is_error": True, "result": text, "api_error_status": status, "modelUsage": {}, "total_cost_usd": 0}
        return Run([init, message("assistant", type="text", text=text), result | failure], code=1)

    init = {"type": "system", "subtype": "init", "model": "claude-opus-5-6"}
    used = {"inputTokens": 70, "outputTokens": 10, "cacheReadInputTokens": 20, "cacheCreationInputTokens": 10}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": "Done.", "permission_denials": []}
    result["modelUsage"] = {"claude-opus-5-6": used | {"costUSD": 0.25, "costBasis": "list"}}
    work = [
        init,
        message("assistant", type="tool_use", id="call_0", name="Bash", input={"command": "ls"}),
        message("user", type="tool_result", tool_use_id="call_0", content="429 quota.txt"),
        message("assistant", type="text", text="Done."),
    ]
    denial = {"tool_name": "Bash", "tool_use_id": "call_1", "tool_input": {"command": "make"}}
    return {
        "success": Run([*work, result]),
        "refused": Run([*work, result | {"permission_denials": [denial]}]),
        "limit": error("API Error: Request rejected (429) · This request would exceed your rate limit.", 429),
        "signed out": error("Not logged in · Please run /login", None),
        "outage": error("API Error: 503 Overloaded. This is a server-side issue, usually temporary.", 503),
        "error": error("Prompt is too long", 400),
    }


def codex():
    def error(message):
        failure = [{"type": "error", "message": message}, {"type": "turn.failed", "error": {"message": message}}]
        return Run([{"type": "turn.started"}, *failure], code=1)

    command = {"id": "item_0", "type": "command_execution", "command": "/bin/bash -lc ls"}
    work = [
        {"type": "turn.started"},
        {"type": "item.started", "item": command | {"aggregated_output": "", "status": "in_progress"}},
        {"type": "item.completed", "item": command | {"aggregated_output": "429 quota.txt", "status": "completed"}},
        {"type": "item.completed", "item": {"id": "item_1", "type": "agent_message", "text": "Done."}},
        {"type": "turn.completed", "usage": {"input_tokens": 100, "cached_input_tokens": 20, "output_tokens": 10}},
    ]
    rejection = "error=patch rejected: writing outside of the project; rejected by user approval settings"
    return {
        "success": Run(work),
        "refused": Run(work, f"ERROR codex_core::tools::router: {rejection}\n"),
        "limit": error("You’ve hit your usage limit. Try again later."),
        "signed out": error("unexpected status 401 Unauthorized: Incorrect API key"),
        "outage": error("Selected model is at capacity. Please try a different model."),
        "error": error("Prompt is too long"),
    }


def gemini():
    def shell(command, **outcome):
        use = {"type": "tool_use", "tool_name": "run_shell_command", "parameters": {"command": command}}
        return [event | {"tool_id": command} for event in (use, {"type": "tool_result", **outcome})]

    def error(message, code):
        failure = {"status": "error", "error": {"message": message}, "stats": dict.fromkeys(stats, 0)}
        return Run([init, result | failure], "Error when talking to Gemini API\n    at run (a.js:429:1)\n", code)

    init = {"type": "init", "model": "gemini-2.5-pro"}
    stats = {"total_tokens": 110, "input_tokens": 100, "output_tokens": 10, "cached": 20}
    result = {"type": "result", "status": "success", "stats": stats | {"models": {"gemini-2.5-pro": stats}}}
    work = [init, *shell("ls", status="success", output="429 quota.txt")]
    work += [{"type": "message", "role": "assistant", "content": text, "delta": True} for text in ("Do", "ne.")]
    denied = "Tool execution denied by policy."
    refusal = shell("make", status="error", output=denied, error={"type": "policy_violation", "message": denied})
    return {
        "success": Run([*work, result], "Ripgrep is not available. Falling back to GrepTool.\n"),
        "refused": Run([*work, *refusal, result]),
        "limit": error("[API Error: You have exhausted your daily quota on this model.]", 173),
        "signed out": Run([], "Please set an Auth method in your settings.json\n", 41),
        "outage": error("[API Error: The model is overloaded.]", 1),
        "error": error("[API Error: Prompt is too long]", 1),
    }


def opencode(major):
    def shell(command, **state):
        tool = "bash" if major == 1 else "shell"
        return {
            "type": "tool_use",
            "part": {"id": command, "tool": tool, "state": {"input": {"command": command}} | state},
        }

    def error(kind, message, status):
        first = {"name": "APIError", "data": {"message": message, "statusCode": status}}
        second = {"type": f"provider.{kind}", "message": message, "status": status}
        return Run([{"type": "error", "error": first if major == 1 else second}], code=1)

    tokens = {"input": 70, "output": 10, "reasoning": 0, "cache": {"write": 10, "read": 20}}
    work = [
        shell("ls", status="completed", output="429 quota.txt"),
        {"type": "text", "part": {"text": "Done."}},
        {"type": "step_finish", "part": {"reason": "stop", "tokens": tokens, "cost": 0.25 if major == 1 else 0}},
    ]
    denied = "The user has specified a rule which prevents you" if major == 1 else "Permission denied: shell"
    return {
        "success": Run(work),
        "refused": Run([shell("make", status="error", error=denied), *work]),
        "limit": error("rate-limit", "Slow down.", 429),
        "signed out": error("auth", "invalid x-api-key", 401),
        "outage": error("internal", "Overloaded", 503),
        "error": error("invalid-request", "Prompt is too long", 400),
    }


RUNS = {"claude": claude(), "codex": codex(), "gemini": gemini(), "opencode1": opencode(1), "opencode2": opencode(2)}
