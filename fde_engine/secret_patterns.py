"""What a secret looks like, by a file's name or in its content. session/secrets_guard.py enforces this."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from fde_engine.errors import FdeError
from fde_engine.packed_text import packed_parts
from fde_engine.remedies import Action, Remedy
from fde_engine.secret_rules import PRIVATE_KEY, credentials
from fde_engine.text import well_formed

Stored = Callable[[], bytes | None]  # Gives text that was allowed once. It is called only when a secret is found.

_STAGE = r"(local|dev|development|test|testing|staging|prod|production)"
_NAMES = {
    "environment file": rf".*\.env|\.env\.[\w.-]+|(.*\.)?env(\.{_STAGE})+",
    "key or certificate file": r".*\.(pem|key|p12|pfx|jks|keystore)|id_(rsa|dsa|ecdsa|ed25519)[\w-]*",
    "credentials file": (
        r"\.(netrc|pypirc|pgpass|git-credentials)|\.?(credentials?|secrets?|passwords?|token)"
        r"|((.*[._-])?(credentials?|secrets?)|passwords|((api|access|auth|refresh)[_-])?token)\.(json|ya?ml|toml|ini|cfg)"
        r"|(.*[._-])?(credentials?|secrets?|passwords?|token)\.txt"
    ),
}
# Paths that are judged by their content alone: examples, source code, public certificates, templates and translations.
_ORDINARY = (
    r".*\.(example|sample|template|tmpl|tpl|j2|dist|defaults|schema|md|py|[cm]?[jt]sx?|go|rs|rb|php|exs?|java|kt|cs)"
    r"|(.*[/._-])?(example|sample|template)\.env"
    r"|(.*[/._-])?(ca|cacert|certs?|chain|fullchain|bundle|roots|pub|public)\.pem"
    r"|(.*/)?(templates|locales?|i18n|translations|workflows)/.*\.(json|ya?ml|txt)"
    r"|(.*/)?(bin|scripts)/(credentials?|secrets?|passwords?|token)"
)
# Pictures, sound and film, by their first bytes. Their samples spell a credential now and then, by chance.
_MEDIA = (
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0|RIFF....(WEBP|WAVE|AVI )|FORM....AIF"
    rb"|\0...ftyp|ID3[\2-\4]|\xff[\xf1-\xfb]|OggS\0|fLaC[\0\x80]|\x1aE\xdf\xa3"
)
_SECRET_VARIABLE = "(?i)TOKEN|SECRET|PASSWORD|API_?KEY|ACCESS_KEY|CREDENTIAL"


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
        if re.match(_MEDIA, part.data):
            continue
        for rule, _ in _new_secrets(part.data, allowed):
            raise Secret(f"{path} holds what looks like a credential in {part.path} (rule: {rule}).")


def with_packed(data: bytes) -> bytes:
    """A file that was allowed once, with all that was allowed inside it."""
    return b"\n".join([data, *(well_formed(part.path).encode() + b"\n" + part.data for part in packed_parts(data))])


def check_name(path: str, data: bytes = b"") -> None:
    if (rule := secret_name(path)) and not _is_keynote(path, data):
        raise Secret(f"{path} is named like a secret (rule: {rule}).")


def check(what: str, data: bytes, stored: Stored = lambda: None) -> None:
    if re.match(_MEDIA, data):
        return
    for rule, match in _new_secrets(data, stored):
        line = match.string.count(b"\n", 0, match.start()) + 1
        raise Secret(f"{what} holds what looks like a credential on line {line} (rule: {rule}).")


def suspects(versions: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """The versions of files that may hold a credential. The lines that a clean version had are not searched again."""
    clean_lines: dict[str, set[bytes]] = {}
    for path, data in versions:
        if re.match(_MEDIA, data):
            continue
        text, clean = _searchable(data), clean_lines.setdefault(path, set())
        new_lines = [line for line in text.split(b"\n") if line not in clean]
        if PRIVATE_KEY in text or any(credentials(b"\n".join(new_lines))):
            yield path, data
        else:
            clean.update(new_lines)


def redact(text: str, environment: Mapping[str, str], stored: Stored = lambda: None) -> str:
    """Text that `check` passes. The values of variables that are named like secrets go too, whatever their shape."""
    for name, value in environment.items():
        if len(value) >= 8 and value[0] != "/" and re.search(_SECRET_VARIABLE, name):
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
    if re.fullmatch(_ORDINARY, path, re.I):
        return None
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
    for rule, match in credentials(searchable):
        if _unquoted(match[0]) not in allowed():
            yield rule, match


def _searchable(data: bytes) -> bytes:
    """Credentials are ASCII. Without its NULs, UTF-16 shows them too."""
    return data.replace(b"\0", b"")


def _unquoted(data: bytes) -> bytes:
    """Text without the escapes and spacing that change when it is quoted in JSON or put on one line."""
    return re.sub(rb"\\[nrt]?|\s", b"", data)
