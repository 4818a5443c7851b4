"""The login that `fulcra auth login` made. Only the official library ever spends its refresh token."""

import base64
import json
import os
import re
import shutil
import threading
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from fde_engine.errors import FdeError, Unreachable

MARGIN = 10  # Seconds. A token that expires on its way costs only a 401 and a refresh.


def credentials_path() -> Path:
    return Path.home() / ".config" / "fulcra" / "credentials.json"


def signed_out(message: str) -> FdeError:
    advice = "Run `fulcra auth login`, then try again."
    if not shutil.which("fulcra"):  # pipx and uv put only fde-engine itself on PATH.
        advice += " `pipx install fulcra-api` or `uv tool install fulcra-api` gives you that command."
    return FdeError("signed-out", message, advice)


@dataclass(frozen=True, repr=False)
class Tokens:
    access: str
    refresh: str | None
    expires: float
    user: str
    issued: float  # Zero if the token does not say.

    def are_usable(self, rejected: str) -> bool:
        return self.access != rejected and time.time() + MARGIN < self.expires


class Login:
    def __init__(self, audience: str) -> None:
        self._audience = audience
        self._path = credentials_path()
        self.tokens = _read(self._path)
        self.user = self.tokens.user
        self._lock = threading.Lock()
        self._failure: FdeError | None = None

    @property
    def account(self) -> str:
        """What tells one user from another. If the token names nobody this is the token itself, so never show it."""
        return self.tokens.user or self.tokens.access

    def token(self, rejected: str = "") -> str:
        """A fresh access token, other than the one that was just rejected."""
        earlier_failure = self._failure
        with self._lock:
            if not self.tokens.are_usable(rejected):
                # Threads that queued behind a failed refresh share its outcome, and do not each repeat it.
                if self._failure and self._failure is not earlier_failure:
                    raise self._failure
                try:
                    self._renew(rejected)
                except FdeError as error:
                    self._failure = error
                    raise
            return self.tokens.access

    def _renew(self, rejected: str) -> None:
        self._reread()  # Another process may have renewed the login already.
        if not self.tokens.are_usable(rejected):
            self._refresh()
            self._reread()

    def _reread(self) -> None:
        tokens = _read(self._path)
        if tokens.user != self.tokens.user:
            raise signed_out("The Fulcra login changed to another account while this command ran.")
        self.tokens = tokens

    def _refresh(self) -> None:
        if not self.tokens.refresh:
            raise signed_out("The Fulcra login has expired.")

        from fulcra_api.core import FulcraAPI
        from fulcra_api.credentials import FulcraCredentials
        from fulcra_api.credentials_store import CredentialsFile
        from fulcra_api.oidc import FulcraAuthUnavailable, FulcraReauthRequired

        api = FulcraAPI(
            oidc_domain=os.environ.get("FULCRA_OIDC_DOMAIN"),
            oidc_audience=self._audience,
            credentials=FulcraCredentials(access_token=self.tokens.access, refresh_token=self.tokens.refresh),
            credentials_store=CredentialsFile(self._path),
        )
        try:
            api.refresh_credentials()
        except (FulcraReauthRequired, ValueError):
            raise signed_out("The Fulcra login has expired or was revoked.") from None
        except FulcraAuthUnavailable:
            hint = "The login is probably still good. Check the network, then try again."
            raise Unreachable("Cannot reach Fulcra's login service to renew the login.", hint) from None
        except OSError as error:
            message = f"Cannot renew the Fulcra login: {error.strerror}."
            raise Unreachable(message, f"Check that you can write to {self._path.parent}.") from None


def _read(path: Path) -> Tokens:
    try:
        stored = json.loads(path.read_bytes())
        access = stored["access_token"]
        if not re.fullmatch(r"[!-~]+", access):
            raise ValueError
        claims = _claims(access)
        # The stored expiry is in the local time of whoever wrote it, so the token's own comes first.
        expires = claims.get("exp") or _stored_expiry(stored)
        user = claims.get("fulcradynamics.com/userid") or claims.get("sub") or ""
        return Tokens(access, stored.get("refresh_token"), float(expires), str(user), float(claims.get("iat") or 0))
    except FileNotFoundError:
        raise signed_out("You are not signed in to Fulcra.") from None
    except (OSError, ValueError, KeyError, TypeError):
        raise signed_out(f"The Fulcra login in {path} cannot be read.") from None


def _stored_expiry(stored: dict[str, Any]) -> float:
    stamp = stored.get("access_token_expiration")
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0


def _claims(token: str) -> dict[str, Any]:
    try:
        return dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
    except (IndexError, ValueError, TypeError):
        return {}
