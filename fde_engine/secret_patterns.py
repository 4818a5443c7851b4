"""What a secret looks like, by a file's name or in its content. session/secrets_guard.py enforces this."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from fde_engine.errors import FdeError
from fde_engine.packed_text import packed_parts
from fde_engine.remedies import Action, Remedy
from fde_engine.text import well_formed

Stored = Callable[[], bytes | None]  # Gives text that was allowed once. It is called only when a secret is found.

_NAMES = {
    "environment file": r"(.*\.)?env(\.(?!example$|sample$|template$|dist$|py$|[jt]s$|go$|rs$|md$|d\.ts$)[\w.-]+)?",
    "key or certificate file": r".*\.(pem|key|p12|pfx|jks|keystore)|id_(rsa|dsa|ecdsa|ed25519)[\w-]*",
    "credentials file": (
        r"\.(netrc|pypirc|pgpass|git-credentials)|\.?(credentials?|secrets?|passwords?|token)"
        r"|(.*[._-])?(credentials?|secrets?|passwords?|token)\.(json|ya?ml|toml|ini|cfg|txt)"
    ),
}

# Formats that their issuers publish, and two shapes of assignment. Group 1, where there is one, is the secret.
_RANDOM = r"(?=[\w/+.-]*\d)(?=[\w/+.-]*[A-Za-z])"
_NAMED = r"(?i:api[ _-]?key|secret(?:[ _-]?(?:access[ _-]?)?key)?|token|password)"
_NO_EXAMPLE = r"(?![\w-]*(?i:example|your|xxx|placeholder|change))"
_CONTENTS = {
    "private key": r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?-----END [A-Z ]*-----|[\w+/=\s]*)",
    "AWS access key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})",
    "GitLab token": r"\bglpat-[\w-]{20,}",
    "model API key": r"\bsk-(?:(?:ant|proj|svcacct|or)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    "Stripe key": r"\b[sr]k_live_[A-Za-z0-9]{16,}",
    "Slack token": r"\bxox[abeprs]-\d[A-Za-z0-9-]{10,}|hooks\.slack\.com/services/T\w+/\w+/\w{16,}",
    "Google key": r"\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,})",
    "service token": r"\b(?:hf|npm|lin_api|lin_oauth)_[A-Za-z0-9]{30,}|\bpypi-AgE[\w-]{40,}",
    "link from `invite`": r"fdelink_[0-9a-f]{40}",
    "SendGrid key": r"\bSG\.[\w-]{20,}\.[\w-]{20,}",
    "JSON web token": r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
    "password in a URL": r"://[^\s/:@]{1,100}:(?![$<{*%\[]|(?i:pass(?:word)?|secret|postgres|x+)@)([^\s/@]{6,200})@",
    "bearer token": rf"\b[Bb]earer {_RANDOM}([\w/+.=-]{{24,}})",
    "assigned credential": (
        rf"{_NAMED}[\"'*`]*[ \t]*[:=][ \t*]*[\"'`]?{_NO_EXAMPLE}{_RANDOM}"
        r"((?:v\d\.)?[\w/+=-]{20,})(?![\w(\[/+=-]|\.\w)"
    ),
    "assigned password": (
        rf"(?m)^(?:export )?[A-Z_]*PASSWORD=[\"']?{_NO_EXAMPLE}(?=\S*\d)(?![$<{{])([^\s\"'()]{{12,}})[\"']?$"
    ),
}
_SECRET_VARIABLE = re.compile("TOKEN|SECRET|PASSWORD|API_?KEY|ACCESS_KEY|CREDENTIAL", re.I)


class Secret(FdeError):
    def __init__(self, message: str, advice: str = "Take it out.") -> None:
        super().__init__("secret", message, Remedy(advice, Action("allow-secrets")))


def check_file(path: str, data: bytes, stored: Stored) -> None:
    """A file of which a version is `stored` had its name allowed once."""
    if secret_name(path) and stored() is None:
        check_name(path, data)
    check(path, data, stored)


def check_packed(path: str, data: bytes, stored: Stored) -> None:
    """Check the members of a zip or Office file, and the decoded parts of a mail."""
    allowed = cache(stored)
    for part in packed_parts(data):
        if secret_name(part.path) and part.is_start and "__MACOSX/" not in part.path and _is_new(part.path, allowed):
            check_name(f"{path}/{part.path}", part.data)
        for rule, _ in _new_secrets(part.data, allowed):
            raise Secret(f"{path} holds what looks like a credential in {part.path} (rule: {rule}).")


def with_packed(data: bytes) -> bytes:
    """A file that was allowed once, with all that was allowed inside it."""
    return b"\n".join([data, *(well_formed(part.path).encode() + b"\n" + part.data for part in packed_parts(data))])


def check_name(path: str, data: bytes = b"") -> None:
    if (rule := secret_name(path)) and not _is_keynote(path, data):
        raise Secret(f"{path} is named like a secret (rule: {rule}).")


def check(what: str, data: bytes, stored: Stored = lambda: None) -> None:
    for rule, match in _new_secrets(data, stored):
        line = match.string.count(b"\n", 0, match.start()) + 1
        raise Secret(f"{what} holds what looks like a credential on line {line} (rule: {rule}).")


def redact(text: str, environment: Mapping[str, str], stored: Stored = lambda: None) -> str:
    """Text that `check` passes. The values of variables that are named like secrets go too, whatever their shape."""
    for name, value in environment.items():
        if len(value) >= 8 and value[0] != "/" and _SECRET_VARIABLE.search(name):
            text = text.replace(value, "[redacted]")
    data = well_formed(text).encode()
    # Blanking one secret can make a second stand out, so this repeats until none is left.
    while secrets := {match[match.lastindex or 0] for _, match in _new_secrets(data, stored)}:
        data = _searchable(data)
        for secret in sorted(secrets, key=len, reverse=True):
            data = data.replace(secret, b"[redacted]")
    return data.decode(errors="replace")


def secret_name(path: str) -> str | None:
    """The rule that the file's name breaks, if any."""
    name = path.rpartition("/")[2]
    return next((rule for rule, pattern in _NAMES.items() if re.fullmatch(pattern, name, re.I)), None)


def _is_keynote(path: str, data: bytes) -> bool:
    """A Keynote deck is a zip file that ends in .key, as no private key is."""
    return path.lower().endswith(".key") and data.startswith(b"PK\x03\x04")


def _is_new(path: str, stored: Stored) -> bool:
    return b"\n" + well_formed(path).encode() + b"\n" not in (stored() or b"")


def _new_secrets(data: bytes, stored: Stored) -> Iterator[tuple[str, re.Match[bytes]]]:
    """Each secret that the stored text does not hold, with the name of its rule."""
    searchable = _searchable(data)
    allowed = cache(lambda: _unquoted(_searchable(stored() or b"")))
    for rule, pattern in _CONTENTS.items():
        for match in re.finditer(pattern.encode(), searchable):
            if _unquoted(match[0]) not in allowed():
                yield rule, match


def _searchable(data: bytes) -> bytes:
    """Credentials are ASCII. Without its NULs, UTF-16 shows them too."""
    return data.replace(b"\0", b"")


def _unquoted(data: bytes) -> bytes:
    """Text without the escapes and spacing that change when it is quoted in JSON or put on one line."""
    return re.sub(rb"\\[nrt]?|\s", b"", data)
