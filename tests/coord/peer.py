"""The real coord-engine, run against the stand-in."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import pytest

from fde_engine.coord import frontmatter, tickets

ENGINE = os.environ.get("COORD_ENGINE", "")

needs_peer = pytest.mark.skipif(not ENGINE, reason="COORD_ENGINE does not name a coord-engine program")


def coord(env: Mapping[str, str], agent: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    """`env` is what `StandIn.sign_in` returned. Nothing else is inherited, so no real login is in reach."""
    assert all(env[name].startswith("http://127.0.0.1:") for name in ("FULCRA_API_BASE", "FULCRA_OIDC_AUDIENCE"))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])  # It calls the `fulcra-api` command.
    return subprocess.run(
        [Path(ENGINE).absolute(), *map(str, arguments)],
        env={**env, "PATH": path, "FULCRA_COORD_AGENT": agent, "PYTHONUTF8": "1"},
        cwd=env["HOME"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )


def block_on_user(team, slug, question):
    """What its `task block --on-user` writes, for tests that run without it."""
    ticket = tickets.read(team, slug)
    blocked = {"status": "blocked", "assignee": "human", "blocked_on": f"user:{question}"}
    blocked["unlock"] = f"answer from {question}"
    fields = ticket.fields | blocked | {"tags": [*ticket.fields["tags"], "needs:human"]}
    team.store.write(team.path(f"task/{slug}.md"), frontmatter.render(fields, ticket.body))


def edit_ticket(team, slug, **fields):
    """What its `task update` writes."""
    ticket = tickets.read(team, slug)
    team.store.write(team.path(f"task/{slug}.md"), frontmatter.render(ticket.fields | fields, ticket.body))


def answer_as_operator(team, slug, answer):
    """What its `answer` writes."""
    owner, said = tickets.read(team, slug).owner, f"OPERATOR ANSWER: {answer}"
    edit_ticket(team, slug, status="active", assignee=owner, next_action=said, blocked_on="", tags=["kind:directive"])
