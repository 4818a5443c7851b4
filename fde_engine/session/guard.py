"""Where the secrets guard is enforced."""

from functools import partial
from itertools import chain

from fde_engine import secrets_guard
from fde_engine.git import bundles
from fde_engine.git.repo import Repo
from fde_engine.session.session import Session


def check_for_secrets(session: Session, repo: Repo, commit: str, stored: list[str]) -> None:
    """Every version of every file in the new commits goes into a bundle, even one that was deleted since."""
    if session.context.allow_secrets:
        return
    names = [(path, b"") for path in sorted(bundles.added_paths(repo, commit, stored))]
    for path, data in chain(names, bundles.contents(repo, commit, stored)):
        try:
            secrets_guard.check_file(path, data, partial(bundles.earlier, repo, stored, path))
        except secrets_guard.Secret as error:
            hint = "Take it out of the commits, not just the latest."
            raise secrets_guard.Secret(f"The code cannot be saved. In a new commit, {error.message}", hint) from None
