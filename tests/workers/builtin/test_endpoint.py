"""Which endpoint is used, and which key goes to it."""

import socket
import sys

import pytest

from fde_engine.errors import FdeError
from fde_engine.settings import Settings
from fde_engine.workers.builtin.endpoint import named_endpoint
from tests.workers.builtin.server import Refusal, call, calling, turns


@pytest.mark.slow
def test_each_key_goes_only_to_its_own_endpoint(bench, server, monkeypatch):
    def sent(**settings):
        bench.work(**settings)
        return server.requests[-1].key

    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    assert sent() == "none"
    assert named_endpoint(Settings(endpoint="https://api.openai.com/v1")).key == "for-openai"
    assert named_endpoint(Settings(endpoint="https://api.openai.com.example/v1")).key == ""
    monkeypatch.setattr("keyring.get_password", lambda *names: {("fde-engine", server.url): "kept"}.get(names))
    assert sent() == "kept"
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/")
    assert sent(endpoint="") == "for-openai"
    monkeypatch.setenv("FDE_API_KEY", "our-own\n")
    assert sent() == "our-own"


def test_a_key_from_the_keychain_is_hidden_wherever_it_turns_up(bench, server, monkeypatch):
    key = "a-key-of-no-known-shape"
    monkeypatch.setattr("keyring.get_password", lambda *_: key)
    monkeypatch.setenv("HEADER", f"Bearer {key}")
    calls = call("shell", command="printenv HEADER"), call("shell", command=f"say {key}")
    server.script = turns(calling(*calls, text=key), Refusal(401, f"Wrong key {key}"))
    report = bench.work(allow="printenv")
    assert server.results[0] == "Exit code 1.\n"
    assert "Wrong key [redacted]" in report.cause
    assert key not in f"{report}{bench.said}"


@pytest.mark.parametrize("endpoint", ["", "localhost:11434", "http://me:hunter22@127.0.0.1/v1", "http://[/v1"])
def test_there_is_no_default_endpoint(bench, endpoint):
    with pytest.raises(FdeError) as raised:
        bench.work(endpoint=endpoint)
    assert raised.value.code == "worker-missing" and "http://localhost:11434/v1" in raised.value.remedy.advice
    assert "hunter22" not in raised.value.message


def test_a_server_that_is_not_running_costs_no_attempt(bench):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        for use in (lambda: bench.work(endpoint=endpoint), bench.worker(endpoint=endpoint).check):
            with pytest.raises(FdeError, match="does not answer") as raised:
                use()
            assert raised.value.code == "worker-missing"


def test_the_check_names_the_endpoint_and_the_key_s_source_and_spends_nothing(bench, server, monkeypatch):
    assert bench.worker().check().endswith(f"{server.url} answers, and lists scripted. No key is set.")
    monkeypatch.setenv("FDE_API_KEY", "our-own")
    assert bench.worker().check().endswith("The key comes from FDE_API_KEY.")
    assert server.requests == []


def test_without_the_extra_the_install_line_is_given(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai_harness", None)
    for use in (bench.work, bench.worker().check):
        with pytest.raises(FdeError) as raised:
            use()
        assert raised.value.code == "worker-missing" and "pip install '.[model]'" in raised.value.remedy.advice
