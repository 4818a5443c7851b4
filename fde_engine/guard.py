"""What a secret looks like, by name."""

import re

_NAMES = {
    "environment file": r"(.*\.)?env(\.(?!example$|sample$|template$|dist$|py$|[jt]s$|go$|rs$|md$|d\.ts$)[\w.-]+)?",
    "key or certificate file": r".*\.(pem|key|p12|pfx|jks|keystore)|id_(rsa|dsa|ecdsa|ed25519)[\w-]*",
    "credentials file": (
        r"\.(netrc|pypirc|pgpass|git-credentials)|\.?(credentials?|secrets?|passwords?|token)"
        r"|(.*[._-])?(credentials?|secrets?|passwords?|token)\.(json|ya?ml|toml|ini|cfg|txt)"
    ),
}


def secret_name(path: str) -> str | None:
    """The rule that the file's name breaks, if any."""
    name = path.rpartition("/")[2]
    return next((rule for rule, pattern in _NAMES.items() if re.fullmatch(pattern, name, re.I)), None)
