"""The variables that load our hooks into a command's Python and Node processes, and keep it off the user's checkout."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from fde_engine.runners.hooks.python.lineage import TEST_VARIABLES
from fde_engine.runners.hooks.python.source_paths import SourcePaths

_HOOKS = Path(__file__).parent / "hooks"
_PYTHON_PROGRAMS = ("python", "python3", *(f"python3.{minor}" for minor in range(8, 20)), "pytest", "py.test")
_PYTHON_LAUNCHERS = ("coverage", "uv", "poetry", "pipenv", "pdm", "hatch")

_USES_NODE = re.compile(r"\b(node|npm|npx|yarn|pnpm|tsx|jest|vitest|mocha)\b")
# Under the permission model Node may not read the hook, and an env file yields to a variable that is already set.
_NODE_HOOK_WOULD_INTERFERE = re.compile(r"--(experimental-)?(permission|policy)|--env-file")
_LOOKS_UP_PROGRAMS = re.compile(r"\b(which|command -v|type( -\w+)?) +(python|pytest|node|coverage|uv|poetry)")

_NEW_ENVIRONMENT = r"\benv +(-i|-u|-|--ignore-environment) |\bunset\b|\b(docker|podman|ssh|sudo|tox|nox|bazel)\b"
_BYPASSES_SHIMS = r"/(python[\d.]*|pytest|node)\s|\bactivate\b|\bPATH\b|" + _LOOKS_UP_PROGRAMS.pattern
_ISOLATED_PYTHON = r"(?i:python)[\d.)}]* +(-\w+ +)*-[a-zA-Z]*[IES]"

# A shim takes its folder off PATH, puts the hook back and starts the real program.
_SHIM = """#!/bin/sh
shims={shims}:
while :; do
  case $PATH in *"$shims"*) PATH=${{PATH%%"$shims"*}}${{PATH#*"$shims"}} ;; *) break ;; esac
done
export {variable}={hook}"${{{variable}:+{separator}${variable}}}"
exec {program} "$@"
"""


def redirected_variables(variables: Mapping[str, str], users_checkout: Path, checkout: Path) -> dict[str, str]:
    """Search paths that lead into the user's source lead into the checkout instead. The Python hook does the rest."""
    paths = SourcePaths(str(users_checkout), str(checkout))
    redirected = {"FDE_USERS_CHECKOUT": paths.users_checkout, "FDE_CHECKOUT": paths.checkout}
    for name in variables.keys() & {"PATH", "PYTHONPATH", "NODE_PATH"}:
        redirected[name] = os.pathsep.join(map(paths.redirect, variables[name].split(os.pathsep)))
    return redirected


def hook_variables(variables: Mapping[str, str], shell_text: str, scratch: Path) -> dict[str, str]:
    """Copy the hooks into `scratch`. A command that sets their variables itself gets shims, which put them back."""
    # The engine may itself be running under a test, and that one is not the command's.
    added = {"FDE_OUTER_TEST": "".join(variables.get(name, "") for name in TEST_VARIABLES), "FDE_PROCESSES": ""}
    shims = scratch / "shims"
    path = variables.get("PATH", "")
    may_shim = not _LOOKS_UP_PROGRAMS.search(shell_text)

    python_hook = _copy_python_hook(scratch)
    if variables.get("PYTHONPATH"):
        added["PYTHONPATH"] = f"{python_hook}:{variables['PYTHONPATH']}"
    elif not _has_default("PYTHONPATH", shell_text):
        # The final slash tells sitecustomize.py that this entry stands where there was nothing.
        added["PYTHONPATH"] = f"{python_hook}/"
    if may_shim and "PYTHONPATH" in shell_text:
        for program in (*_PYTHON_PROGRAMS, *_PYTHON_LAUNCHERS):
            _write_shim(shims / program, path, "PYTHONPATH", str(python_hook), ":")

    if _USES_NODE.search(shell_text) and not _NODE_HOOK_WOULD_INTERFERE.search(shell_text):
        node_hook = shutil.copy(_HOOKS / "node.cjs", scratch)
        option = '--require "{}"'.format(re.sub(r'["\\]', r"\\\g<0>", str(node_hook)))
        if not _has_default("NODE_OPTIONS", shell_text):
            added["NODE_OPTIONS"] = f"{option} {variables.get('NODE_OPTIONS', '')}".rstrip()
        if may_shim and "NODE_OPTIONS" in shell_text:
            _write_shim(shims / "node", path, "NODE_OPTIONS", option, " ")

    if shims.exists():
        added["PATH"] = f"{shims}:{path}"
    return added


def may_run_unhooked(runner: str, shell_text: str) -> bool:
    """Whether the command gives a reason to think that it starts this runner where no hook is loaded."""
    if runner in ("pytest", "unittest"):
        variable, sign = "PYTHONPATH", _ISOLATED_PYTHON
    elif runner in ("node", "jest", "vitest", "mocha"):
        variable, sign = "NODE_OPTIONS", _NODE_HOOK_WOULD_INTERFERE.pattern
    else:
        variable, sign = "", rf"(?i:\b{runner}\b)"
    if variable and variable in shell_text and re.search(_BYPASSES_SHIMS, shell_text):
        return True
    return bool(re.search(f"{sign}|{_NEW_ENVIRONMENT}", shell_text))


def _has_default(variable: str, shell_text: str) -> bool:
    """Whether the command gives the variable a value only if it has none, as `${NAME:-x}` and make's `?=` do."""
    return bool(re.search(rf"\{{{variable}:?[-=]|{variable}\s*\?=|(-z|ifndef) \W*{variable}", shell_text))


def _copy_python_hook(scratch: Path) -> Path:
    folder = scratch / "python"
    shutil.copytree(_HOOKS / "python", folder / "_fde_hook", dirs_exist_ok=True)
    shutil.copy(_HOOKS / "sitecustomize.py", folder)
    return folder


def _write_shim(shim: Path, path: str, variable: str, hook: str, separator: str) -> None:
    if not shutil.which(shim.name, path=path):
        return
    shim.parent.mkdir(exist_ok=True)
    quoted = {"shims": shlex.quote(str(shim.parent)), "hook": shlex.quote(hook)}
    shim.write_text(_SHIM.format(variable=variable, separator=separator, program=shim.name, **quoted))
    shim.chmod(0o755)
