"""Keeping a store's key from workers and commands. Any AWS library in a client's code would pick up that of S3."""

from fde_engine.attempts.commands.variables import variable_names
from fde_engine.machine.sandbox.environment import passed_names
from fde_engine.session.session import Session

_KEY = frozenset(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"))


def without_store_key(session: Session, environment: dict[str, str]) -> dict[str, str]:
    """What the plan names in Env, or the user in FDE_PASSED_VARIABLES, stays."""
    if session.store.name.startswith("git+") and "FDE_STORE" in environment:
        return environment | {"FDE_STORE": session.store.name}  # The name is the URL without its password.
    if not session.store.name.startswith("s3://"):
        return environment
    withheld = _KEY.difference(variable_names(session.engagement), passed_names(environment))
    return {name: value for name, value in environment.items() if name not in withheld}
