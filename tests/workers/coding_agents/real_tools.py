"""Each real tool, set up in a scratch home to use the scripted model and nothing else."""

import json


def claude(home, url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def codex(home, url):
    config = f"""
        model = "gpt-5.5"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = {{ plugins = false, apps = false, api_key_model_discovery = false }}
        [model_providers.scripted]
        name = "scripted"
        base_url = "{url}/v1"
        env_key = "SCRIPTED_KEY"
        request_max_retries = 0
        stream_max_retries = 0
    """
    _write(home / ".codex/config.toml", config)
    return {"SCRIPTED_KEY": "scripted"}


def gemini(home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "model": {"name": "gemini-2.5-pro"},
    }
    _write(home / ".gemini/settings.json", json.dumps(settings))
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "scripted"}


def opencode(home, url):
    config = {
        "model": "anthropic/claude-sonnet-4-5",
        "autoupdate": False,
        "share": "disabled",
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1"}}},
    }
    _write(home / ".config/opencode/opencode.json", json.dumps(config))
    off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return {"ANTHROPIC_API_KEY": "scripted", "npm_config_offline": "true"} | {f"OPENCODE_DISABLE_{n}": "1" for n in off}


def _write(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(text)


class Tool:
    """A tool's set-up, and how a model calls on it to read, write and run."""

    def __init__(self, set_up, read, write, shell, path="file_path"):
        self.set_up, self.program = set_up, set_up.__name__
        self.read = lambda file: (read, {path: str(file)})
        self.write = lambda file, text: (write, {path: str(file), "content": text})
        self.shell = lambda command: (shell, {"command": command, "description": "A command"})


class Codex:
    set_up, program = staticmethod(codex), "codex"

    def read(self, file):
        return self.shell(f"cat {file}")

    def write(self, file, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return "apply_patch", f"*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch\n"

    def shell(self, command):
        return "exec_command", {"cmd": command}


TOOLS = {
    "claude": Tool(claude, "Read", "Write", "Bash"),
    "codex": Codex(),
    "gemini": Tool(gemini, "read_file", "write_file", "run_shell_command"),
    "opencode1": Tool(opencode, "read", "write", "bash", "filePath"),
    "opencode2": Tool(opencode, "read", "write", "shell", "path"),
}
