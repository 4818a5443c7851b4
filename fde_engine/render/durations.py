"""Lengths of time, in each of the ways in which they are shown."""

from datetime import UTC, datetime


def time_since(stamp: str) -> str:
    """How long ago something was, in few enough letters for a table."""
    try:
        minutes = max(0, int((datetime.now(UTC) - datetime.fromisoformat(stamp)).total_seconds() // 60))
    except (ValueError, TypeError):  # Another tool may have written it.
        return ""
    if minutes < 60:
        return f"{minutes} min"
    hours = minutes // 60
    return f"{hours} h" if hours < 48 else f"{hours // 24} days"


def time_between(start: str, end: str) -> str:
    """For a client to read, so the units are spelt out."""
    try:
        minutes = (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() / 60
    except (ValueError, TypeError):  # Another tool may have written them.
        return ""
    if minutes < 2:
        return "a minute or less"
    if minutes < 120:
        return f"{minutes:.0f} minutes"
    hours = minutes / 60
    return f"{hours:.0f} hours" if hours < 48 else f"{hours / 24:.0f} days"


def clock(seconds: float | None) -> str:
    """As a stopwatch shows it, such as 1:05."""
    if seconds is None:
        return ""
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def in_seconds_or_minutes(seconds: int) -> str:
    return f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"


def in_hours_or_days(seconds: int) -> str:
    hours = seconds // 3600
    if hours < 1:
        return "under an hour"
    return f"{hours} hour(s)" if hours < 48 else f"{hours // 24} days"
