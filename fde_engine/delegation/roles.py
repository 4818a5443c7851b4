"""Holding roles while `work` runs, and saying what is amiss with one."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from fde_engine.coord import roles
from fde_engine.coord.names import checked_name
from fde_engine.coord.roles import Role
from fde_engine.coord.team import Team
from fde_engine.errors import FdeError, Unreachable, UsageError
from fde_engine.session.context import Context

_LONGEST_PAUSE = 3600  # Seconds between two claims of a lease.


def warn_of_trouble(context: Context, role: Role | None) -> None:
    if role and role.state != "held":
        context.warn_once(_trouble(role))


def _trouble(role: Role) -> str:
    if role.state == "contested":
        return f"The role {role.name} is contested: it is exclusive, and {' and '.join(role.holders())} hold it."
    if role.state == "unknown":
        return f"Nobody can hold the role {role.name}: its file needs frontmatter, with any sla_hours above 0."
    why = ""
    if role.state == "lapsed":
        why = f": the lease of {' and '.join(sorted(role.leases))} has lapsed"
    elif role.state == "dormant":
        why = f", and dormant until {role.dormant_until:%Y-%m-%d}"
    return f"The role {role.name} is vacant{why}. Its work waits for a holder."


@contextmanager
def holding(context: Context, team: Team, names: Sequence[str], release: bool) -> Iterator[None]:
    """Keep these roles' leases fresh, from a thread, since one task can outlast a lease."""
    if not names:
        yield
        return
    pause = min(_LONGEST_PAUSE, *(_term_on_offer(context, team, name) / 4 for name in names))
    over = threading.Event()

    def claim() -> None:
        for name in names:
            roles.claim(team, name)

    def keep_fresh() -> None:
        while not over.wait(pause):
            with suppress(Unreachable):
                claim()

    claim()
    keeper = threading.Thread(target=keep_fresh, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        over.set()
        keeper.join()
        if release:
            with suppress(Unreachable):  # The leases then lapse by themselves.
                for name in names:
                    roles.release(team, name)


def _term_on_offer(context: Context, team: Team, name: str) -> float:
    """The seconds that a lease of the role lasts, if this agent may have one."""
    if checked_name(name, "a role") == team.agent:
        raise UsageError(f"{name} is this agent's own name, so it cannot be its role.", "Give the agent another name.")
    role = roles.provide(team, name)
    if role.term is None:
        raise FdeError("bad-role", _trouble(role), f"Repair {team.path(f'roles/{name}.md')}.")
    holders = role.holders()
    if role.is_exclusive and holders and team.agent not in holders:
        message = f"The role {name} is exclusive, and is held by {' and '.join(holders)}."
        raise FdeError("role-held", message, "Wait until it is released or lapses, or make its policy shared.")
    if role.state == "contested":
        warn_of_trouble(context, role)
    return role.term.total_seconds()
