"""The real `watch`, with a terminal and without."""

import subprocess
import sys

import pexpect
import pytest

from tests.acme import PLAN, put, reach
from tests.machine import COMMAND


def at_terminal(machine, line, **env):
    environment = machine.env | {"TERM": "xterm-256color"} | env
    return pexpect.spawn("/bin/sh", ["-c", line], cwd=machine.folder, env=environment, encoding="utf-8", timeout=30)


def test_without_a_terminal_it_says_what_to_use(fde):
    error = fde.error("watch", "acme")
    assert error["code"] == "no-terminal" and "`status`" in error["hint"]
    assert "needs a full-screen terminal" in fde("watch", code=1).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "env", "said"),
    [
        ("echo d | {} watch acme", {}, "needs a full-screen terminal"),
        ("{} watch acme | cat", {}, "needs a full-screen terminal"),
        ("{} watch acme", {"FDE_TASK": "task.json"}, "cannot open the console"),
    ],
)
def test_piped_keys_and_a_worker_get_no_console(fde, line, env, said):
    with at_terminal(fde, line.format(COMMAND), **env) as terminal:
        assert said in terminal.read()


@pytest.mark.slow
def test_an_approval_at_a_real_terminal_counts_as_one_and_no_escape_code_of_the_plan_reaches_it(fde):
    reach(fde, "plan")
    put(fde, "plan", PLAN.replace("# Plan\n", "# Plan\n\n\x1b]0;retitled\x07\n"))
    fde("sync", "acme", "push")
    with at_terminal(fde, f"exec {COMMAND} watch acme") as terminal:
        steps = {"to approve": "d", r"\x1b]0;retitled": "\x1b[F", "your permissions": "a", "Your name": "\r"}
        for shown, keys in {**steps, "is approved by": "q"}.items():
            terminal.expect_exact(shown)
            assert "\x1b]0;retitled" not in terminal.before
            terminal.send(keys)
        terminal.read()
    assert terminal.exitstatus == 0
    assert "at a terminal" in fde.json("status", "acme")["approvals"][-1]["text"]


@pytest.mark.slow
def test_no_other_command_imports_textual(fde):
    """The help builds every command. The rest of the package is imported too, since commands import as they go."""
    script = """
import importlib, pkgutil, sys
import fde_engine
from fde_engine.cli.app import build
build()
for module in pkgutil.walk_packages(fde_engine.__path__, "fde_engine."):
    if not module.name.startswith(("fde_engine.console", "fde_engine.runners.hooks", "fde_engine.workers.builtin")):
        importlib.import_module(module.name)
print("textual" in sys.modules)
import fde_engine.console.app
print("textual" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=fde.env, text=True).split() == ["False", "True"]
