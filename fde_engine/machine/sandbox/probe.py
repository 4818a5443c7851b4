"""Whether the sandbox works on this machine. Only running it can tell."""

import os
import sys
from functools import cache
from pathlib import Path

from fde_engine.errors import FdeError
from fde_engine.machine.confinement import Confinement
from fde_engine.machine.sandbox.shell import Refused, open_sandbox, system_program

PROBE_SECONDS = 20
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PACKAGES = {"bwrap": "bubblewrap", "nsenter": "util-linux"}


def require_sandbox() -> None:
    if obstacle := _obstacle():
        cause, advice = obstacle
        raise FdeError("no-sandbox", f"The sandbox cannot work here: {cause}", advice)


@cache
def _obstacle() -> tuple[str, str] | None:
    """Why the sandbox cannot work, and what to do about it."""
    if sys.platform != "linux":
        return "it needs Linux.", "Run the engine in a Linux virtual machine."
    for program, package in _PACKAGES.items():
        if not system_program(program):
            return f"{program} is not installed.", f"Install {package}, as with `sudo apt install {package}`."
    complaint = _try_it()
    if not complaint:
        return None
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        advice = (
            "Install apparmor-profiles, copy /usr/share/apparmor/extra-profiles/bwrap-userns-restrict"
            " to /etc/apparmor.d, and load it with `sudo apparmor_parser -r`."
        )
        return f"AppArmor restricts user namespaces, as it does on Ubuntu ({complaint}).", advice
    advice = (
        "Allow user namespaces: see the sysctl settings user.max_user_namespaces and"
        " kernel.unprivileged_userns_clone, or in a container its seccomp profile."
    )
    return f"bubblewrap was refused its namespaces ({complaint}).", advice


def _try_it() -> str:
    """What went wrong with a command in the strictest kind of sandbox, or nothing."""
    try:
        with open_sandbox(Confinement((), (), ()), network=False) as shell:
            done = shell.run("true", Path("/"), {"PATH": os.defpath}, PROBE_SECONDS, lambda _: None)
    except (Refused, OSError) as error:
        return str(error)
    if done.exit_code:
        return done.output.strip() or f"it exited with {done.exit_code}"
    return ""
