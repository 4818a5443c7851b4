"""What a worker is granted in order to install packages and run tests."""

import pytest

from fde_engine.machine.confinement import Confinement
from fde_engine.workers.package_managers import install_commands
from tests.workers.coding_agents.scripted import play


@pytest.mark.parametrize(
    ("command", "granted"),
    [
        ("cd web && CI=1 npm ci | tail", ["npm install", "npm uninstall"]),
        ("python3 -m venv .venv && .venv/bin/pip install -r requirements.txt", [".venv/bin/pip install"]),
        (".venv/bin/python -m pip install -e .", [".venv/bin/python -m pip install"]),
        ("uv pip sync requirements.txt; pip3 check", ["uv pip install", "pip3 install"]),
        ("go test ./...", ["go get", "go mod init", "go mod tidy", "go mod download"]),
        ("pytest -k npm tests/go && ./gopher && ./go.sh", []),
    ],
)
def test_only_the_plan_s_own_package_managers_may_install(command, granted):
    assert install_commands([command]) == granted


def network(seen):
    arguments = (seen / "arguments").read_text()
    if "network_access=true" not in arguments:
        return "not granted"
    return "loopback" if "network_proxy.enabled=true" in arguments else "all"


@pytest.mark.parametrize(
    ("kind", "command", "is_confined", "expected"),
    [
        ("milestone", "npm ci", False, "all"),
        ("milestone", "npm ci", True, "loopback"),
        ("milestone", "pytest", False, "loopback"),
        ("review", "npm ci", False, "not granted"),
    ],
)
def test_codex_gets_the_network_only_to_install_packages(fde, work, kind, command, is_confined, expected):
    _, seen = play(fde, "codex", "success")
    confinement = Confinement(writable=(fde.root / "task",), readable=(), hidden=()) if is_confined else None
    work("codex", kind, commands=(command,), confinement=confinement)
    assert network(seen) == expected


def test_the_user_s_own_choice_of_codex_s_network_stands(fde, work):
    _, seen = play(fde, "codex", "success")
    (fde.home / ".codex").mkdir()
    (fde.home / ".codex/config.toml").write_text("[sandbox_workspace_write]\nnetwork_access = false\n")
    work("codex", "milestone", commands=("npm ci",))
    assert network(seen) == "not granted"


def test_codex_keeps_its_caches_where_it_may_write(fde, work):
    _, seen = play(fde, "codex", "success")
    work("codex", "milestone", commands=("go test ./...",))
    home = fde.root / "task/.home"
    assert f"--add-dir={home}\n" in (seen / "arguments").read_text()
    assert f"GOCACHE={home}/" in (seen / "environment").read_text()
