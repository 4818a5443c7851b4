"""The endpoint that the user named, and the key that belongs to it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from fde_engine.errors import FdeError
from fde_engine.settings import Settings

KEYCHAIN_SERVICE = "fde-engine"
_EXAMPLE = "Set FDE_ENDPOINT to an OpenAI-compatible address. For Ollama, that is http://localhost:11434/v1."
_SHORTEST_SECRET = 8  # A shorter key is a placeholder such as "ollama", which also occurs in paths and prose.


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)
    key_source: str = ""

    def hide_key(self, text: str) -> str:
        return text.replace(self.key, "[redacted]") if len(self.key) >= _SHORTEST_SECRET else text

    def without_key(self, environment: Mapping[str, str]) -> dict[str, str]:
        def holds_key(value: str) -> bool:
            return value.strip() == self.key or self.hide_key(value) != value

        return {name: value for name, value in environment.items() if not (self.key and holds_key(value))}

    def probe(self, model: str) -> str:
        """A line for `doctor`. It asks only for the list of models, which costs nothing."""
        import httpx

        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            response = httpx.get(f"{self.url}/models", headers=headers, timeout=5)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self.unusable(model, None, str(error)) from None
        if response.status_code == 401:
            raise self.unusable(model, 401, response.text)
        try:
            names = {entry["id"] for entry in response.json()["data"]}
            is_listed = model in names or f"{model}:latest" in names
            listing = f"lists {model}" if is_listed else f"does not list {model}"
        except (ValueError, LookupError, TypeError):
            listing = f"gives no list of models (HTTP {response.status_code})"
        return f"{self.url} answers, and {listing}. {self._key_line}"

    def unusable(self, model: str, status: int | None, said: str) -> FdeError:
        """The error for an endpoint that answered with this status, or for None did not answer."""
        match status:
            case None:
                what, hint = "does not answer", "Start the server (`ollama serve` for Ollama), or correct FDE_ENDPOINT."
            case 401 | 403:
                what = "refuses the key" if self.key else "needs a key"
                hint = f"{self._key_line} Set FDE_API_KEY, or run `keyring set {KEYCHAIN_SERVICE} {self.url}`."
            case 404:
                what = f"has no model {model}"
                hint = f"Check the name, and that the address ends in /v1. For Ollama, run `ollama pull {model}`."
            case _:
                what = f"refuses the request with HTTP {status}"
                hint = "Check FDE_ENDPOINT, and name a model that can call tools."
        return FdeError("worker-missing", f"{self.url} {what}: {self.hide_key(said).strip()[:300]}", hint)

    @property
    def _key_line(self) -> str:
        return f"The key comes from {self.key_source}." if self.key else "No key is set."


def named_endpoint(settings: Settings) -> Endpoint:
    openai_url = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    url = settings.endpoint.strip().rstrip("/") or openai_url
    if not url:
        raise FdeError("worker-missing", "The built-in worker has no endpoint.", _EXAMPLE)
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/[^\s?#]*)?", url, re.A):
        message = "The endpoint must be an http:// or https:// address, with no password or query in it."
        raise FdeError("worker-missing", message, _EXAMPLE)
    key, source = _key(url, is_openai=url == openai_url or url.startswith("https://api.openai.com/"))
    if not (key.isascii() and key.isprintable()):
        raise FdeError("worker-missing", f"The key in {source} has a character that no key has.", "Paste it again.")
    return Endpoint(url, key, source)


def _key(url: str, is_openai: bool) -> tuple[str, str]:
    """The key for this endpoint, and where it was found."""
    variables = ["FDE_API_KEY"]
    if is_openai:  # OPENAI_API_KEY is often set for other programs, so it goes only where they would send it.
        variables.append("OPENAI_API_KEY")
    for name in variables:
        if key := os.environ.get(name, "").strip():
            return key, name
    import keyring

    with suppress(Exception):  # A machine may have no keychain, and each kind fails in its own way.
        return (keyring.get_password(KEYCHAIN_SERVICE, url) or "").strip(), "the keychain"
    return "", ""
