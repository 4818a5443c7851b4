"""Talking to Fulcra: the login, the HTTP client and the file API."""

import sys

# httpx imports its optional command line, with click, rich and pygments, whenever those are installed. That
# doubles its import time. Marking the module absent takes httpx down the path that it has for their absence.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
