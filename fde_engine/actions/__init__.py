"""What each command does, whichever front end calls it. An action takes a Context and returns data or raises."""

from typing import Any

Json = dict[str, Any]
