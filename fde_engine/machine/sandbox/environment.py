"""The variables that a confined command gets."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

# The names, with commas between, of variables that go in even though they would be left out.
PASSED = "FDE_PASSED_VARIABLES"

_SECRET = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|API_?KEY|(^|_)(KEY|PAT|PASS|AUTH|COOKIE|DSN)(_|$)"
    r"|^GIT_CONFIG_(COUNT|VALUE_|PARAMETERS)",  # Git's settings can hold a login, and only work as a set.
    re.I,
)
_AGENT = re.compile(r"SSH_\w+|GPG_\w+|DBUS_\w+|\w+_ASKPASS|\w+_SOCK(ET)?|DOCKER_HOST|(WAYLAND_)?DISPLAY|XAUTHORITY")
# These name folders that tools write to. Without them, the tools use the private home and /tmp.
_OWN_FOLDER = re.compile(
    r"XDG_\w+_HOME|XDG_RUNTIME_DIR|TMP|TEMP|TMPDIR|\w+_CACHE(_DIR)?|CARGO_HOME|CARGO_TARGET_DIR|GOPATH|GO(MOD)?CACHE"
    r"|GRADLE_USER_HOME",
    re.I,
)
_PROXY = re.compile(r"(HTTPS?|ALL|FTP)_PROXY", re.I)
_CERTIFICATES = re.compile(r"\w*SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|PIP_CERT")


def confined_environment(environment: Mapping[str, str], home: Path, network: bool) -> dict[str, str]:
    passed = passed_names(environment)
    kept = {name: value for name, value in environment.items() if name in passed or not _is_left_out(name, network)}
    return kept | {"HOME": str(home), "TMPDIR": "/tmp"} | removable_go_cache(kept)


def removable_go_cache(environment: Mapping[str, str]) -> dict[str, str]:
    """Go would make its cache read-only, and the task's folder could then not be removed."""
    return {"GOFLAGS": f"{environment.get('GOFLAGS', '')} -modcacherw".strip()}


def passing(environment: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """The environment, with more names that go into the sandbox."""
    return {**environment, PASSED: ",".join(sorted(passed_names(environment).union(names)))}


def certificates(environment: Mapping[str, str]) -> list[Path]:
    """A company's own certificate authority is often a file in the home."""
    named = (Path(value) for name, value in environment.items() if _CERTIFICATES.fullmatch(name))
    return [path for path in named if path.is_absolute()]


def passed_names(environment: Mapping[str, str]) -> set[str]:
    return {name.strip() for name in environment.get(PASSED, "").split(",")} - {""}


def _is_left_out(name: str, network: bool) -> bool:
    if _PROXY.fullmatch(name):
        return not network  # A client would send its request for a local service to a proxy that is out of reach.
    return bool(_SECRET.search(name) or _AGENT.fullmatch(name) or _OWN_FOLDER.fullmatch(name))
