"""How long ago something was, in few enough letters for a table."""

from datetime import UTC, datetime


def time_since(stamp: str) -> str:
    try:
        minutes = max(0, int((datetime.now(UTC) - datetime.fromisoformat(stamp)).total_seconds() // 60))
    except (ValueError, TypeError):  # Another tool may have written it.
        return ""
    if minutes < 60:
        return f"{minutes} min"
    hours = minutes // 60
    return f"{hours} h" if hours < 48 else f"{hours // 24} days"
