"""Opt-in: a real model behind a real server on loopback, whose address is in FDE_TEST_ENDPOINT."""

import os
from urllib.parse import urlsplit

import httpx
import pytest

from tests.workers.builtin.conftest import NO_KEYCHAIN
from tests.workers.coding_agents.scripted import ended


def test_a_real_model_either_writes_a_valid_brief_or_fails_at_the_attempt_cap(fde):
    if not (url := os.environ.get("FDE_TEST_ENDPOINT")):
        pytest.skip("FDE_TEST_ENDPOINT does not name a real model server.")
    assert urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1"), "The server must be on loopback."
    model = os.environ.get("FDE_TEST_MODEL") or httpx.get(f"{url}/models", trust_env=False).json()["data"][0]["id"]
    fde.env |= NO_KEYCHAIN | {"FDE_ENDPOINT": url, "FDE_ATTEMPTS": "2", "FDE_CONTEXT_WINDOW": "8192"}

    # Not through `fde(...)`, whose time limit is too short for a model on a CPU.
    with fde.spawn("run", "acme", "--idea", "Count a shop's orders.", "--worker", f"model:{model}") as process:
        output = process.communicate()[0]
    attempts = ended(fde)
    print(output, *(f"{attempt.usage}\n{attempt.transcript}" for attempt in attempts), sep="\n")

    assert attempts[0].transcript and attempts[0].usage["input_tokens"] and attempts[0].usage["output_tokens"]
    outcomes, step = [attempt.outcome for attempt in attempts], fde.json("next", "acme")
    if "accepted" in outcomes:
        assert step["phase"] == "interview" and "### G" in fde.read("fde/acme/intake/brief.md")
    else:
        assert (step["phase"], step["kind"], outcomes) == ("intake", "stuck", ["failed", "failed"])
        assert "2 failed" in output and "--retry brief" in output
