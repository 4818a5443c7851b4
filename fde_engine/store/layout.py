"""Where things live in a store."""

import re

from fde_engine.errors import FdeError

ENGAGEMENTS = "fde/engagements"
JOURNALS = "fde/journals"
INDEX = "fde/index"
HANDBACK = "fde/handback"
SET_ASIDE = "fde/set-aside"
LESSONS = "fde/lessons/v1"
PLAYBOOK = "fde/playbook.md"
WITHHELD = "fde/withheld"
OVERVIEW_LINKS = "fde/overview-links"
LOCKS = "fde/.locks"
TEAMS = "team"

# All that the engine writes. A folder store may share its root with other files, such as a repo's.
STORE_PARTS = (
    ENGAGEMENTS,
    JOURNALS,
    INDEX,
    HANDBACK,
    SET_ASIDE,
    LESSONS,
    PLAYBOOK,
    WITHHELD,
    OVERVIEW_LINKS,
    LOCKS,
    TEAMS,
)


def is_slug(name: str) -> bool:
    return re.fullmatch(r"[a-z0-9][a-z0-9-]{0,99}", name) is not None


def check_slug(slug: str) -> None:
    if not is_slug(slug):
        example = re.sub(r"[^a-z0-9]+", "-", slug.lower()).strip("-")[:40] or "acme"
        hint = f"Use up to 100 lower-case letters, digits and hyphens, such as '{example}'."
        raise FdeError("invalid-slug", f"invalid slug '{slug}'.", hint)


def is_safe(path: str) -> bool:
    """Whether a path within an engagement stays within it, and names no hidden file."""
    unusable = re.search(r"[\\\x00-\x1f\x7f\ud800-\udfff]", path)
    return not unusable and all(part and part[0] != "." for part in path.split("/"))


def card(slug: str) -> str:
    return f"{INDEX}/{slug}.json"


def lessons(slug: str) -> str:
    return f"{LESSONS}/{slug}.md"


def ticket_prefix(slug: str) -> str:
    """How the engagement's names on the bus start."""
    return f"fde-{'-'.join(filter(None, slug[:50].split('-')))}-"
