import json
import logging
import socket
import time
import traceback
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from fde_engine.errors import FdeError, Unreachable
from fde_engine.fulcra.client import Refused
from fde_engine.fulcra.file_api import ROUTE
from fde_engine.fulcra.login import credentials_path
from fde_engine.fulcra.retrying import ATTEMPTS, LONGEST_WAIT, PATIENCE, Transient, retrying
from tests.standin import LOST, Reply
from tests.standin.files import SIGNATURE

ALIAS = "127.1"  # The stand-in's own address, spelt so that the client takes it for a real host.


@pytest.fixture
def dead_socket():
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        yield dead


def get(client):
    return client.request("GET", ROUTE, retry=True)


def test_requests_in_turn_share_a_connection(standin, client):
    for _ in range(5):
        get(client)
    assert standin.connections == 1


def test_at_most_twelve_requests_are_in_flight_however_calls_nest(standin, store):
    standin.latency = 0.05
    store.each(lambda _: store.each(store.listing, "abcdefgh"), range(8))
    assert 1 < standin.traffic.peak <= 12
    assert standin.connections <= 12


def test_connections_stay_open_while_downloads_alternate_between_two_hosts(standin, store):
    paths = [f"fde/journals/{number}" for number in range(48)]
    for path in paths:
        standin.put(path, b"text")
    standin.latency = 0.01
    store.each(store.read, paths)
    assert standin.connections <= 2 * 12


def test_patience_is_counted_from_the_first_failure(no_waits, monkeypatch):
    clock = [0]
    monkeypatch.setattr("fde_engine.fulcra.retrying.time", SimpleNamespace(monotonic=lambda: clock[0]))

    def fail_slowly():
        clock[0] += PATIENCE
        raise Transient("Cut off.")

    with pytest.raises(Transient):
        retrying(fail_slowly)
    assert clock == [2 * PATIENCE]


@pytest.mark.parametrize("fault", [408, 429, 500, 503, LOST])
def test_a_passing_failure_is_retried_quietly(standin, client, no_waits, caplog, fault):
    standin.faults.add(fault, times=2)
    assert get(client).json()["files"] == []
    assert len(standin.log) == 3
    assert caplog.records == []


def test_retries_end_and_a_later_request_starts_afresh(standin, client, no_waits):
    standin.down = True
    with pytest.raises(Unreachable):
        get(client)
    assert len(standin.log) == ATTEMPTS
    standin.down = False
    get(client)


@pytest.mark.parametrize("fault", [429, 500, LOST])
def test_a_request_without_retry_is_sent_once(standin, client, fault):
    standin.faults.add(fault)
    with pytest.raises(Unreachable):
        client.request("POST", "/ingest", content=b"{}\n", retry=False)
    assert len(standin.log) == 1


def test_a_request_without_retry_is_sent_again_whole_after_a_401(standin, client):
    standin.routes.append(("api", "POST", "/echo", lambda request: Reply(201, request.body)))
    standin.auth.reject_access_tokens()
    assert client.request("POST", "/echo", content=b"record", retry=False).content == b"record"


@pytest.mark.parametrize("detail", ["Name too long", [{"msg": "Name too long"}]])
def test_a_refusal_gives_its_reason_and_is_not_retried(standin, client, detail):
    standin.faults.add(Reply(422, {"detail": detail}))
    with pytest.raises(Refused, match=r"422.*Name too long") as raised:
        get(client)
    assert (raised.value.status, len(standin.log)) == (422, 1)


def test_a_retry_waits_as_long_as_it_was_asked_to(standin, client):
    standin.faults.add(429)
    get(client)
    assert standin.log[1].start - standin.log[0].end >= 1


def test_retry_after_is_seconds_or_a_date_and_is_capped():
    def wait(header):
        return Transient("", header).wait

    assert wait("3") == 3
    assert 0 < wait(formatdate(time.time() + 10, usegmt=True)) <= 10
    assert wait("86400") == wait(formatdate(time.time() + 86400, usegmt=True)) == LONGEST_WAIT
    assert {wait(header) for header in ("", "soon", "-1", "nan", formatdate(0, usegmt=True))} == {0}


@pytest.mark.parametrize(("scheme", "listens"), [("http", False), ("http", True), ("https", True)])
def test_a_dead_or_silent_server_is_unreachable(new_client, dead_socket, monkeypatch, no_waits, scheme, listens):
    if listens:
        dead_socket.listen()
    monkeypatch.setenv("FULCRA_OIDC_AUDIENCE", f"{scheme}://127.0.0.1:{dead_socket.getsockname()[1]}")
    with pytest.raises(Unreachable, match="Cannot reach Fulcra"):
        get(new_client(timeout=0.05))


def test_a_303_is_followed_with_the_token_on_the_same_origin(standin, client):
    standin.faults.add(Reply(303, headers={"Location": ROUTE}))
    assert client.request("POST", "/tag", json={"name": "x"}, retry=False).json()["files"] == []


def test_a_303_after_a_write_is_read_from_the_api_whatever_host_it_names(standin, client):
    standin.faults.add(Reply(303, headers={"Location": f"{standin.storage.url}{ROUTE}"}))
    assert client.request("PUT", "/type", json={"name": "x"}, retry=False).json()["files"] == []
    assert standin.storage.connections == 0


def test_endless_redirects_are_unreachable(standin, client):
    standin.faults.always(Reply(302, headers={"Location": ROUTE}))
    with pytest.raises(Unreachable, match="redirected"):
        get(client)


def test_the_token_never_goes_to_another_origin(standin, store):
    store.write("fde/journals/a", b"text")
    assert store.read("fde/journals/a") == b"text"
    assert [entry.method for entry in standin.log if entry.origin == "storage"] == ["POST", "GET"]
    assert not standin.leaked_token


def test_a_401_from_another_origin_costs_no_refresh(standin, store):
    standin.put("fde/a.md", b"text")
    standin.faults.add(401, path="^/content/")
    with pytest.raises(Refused):
        store.read("fde/a.md")
    assert standin.auth.refreshes == 0


@pytest.mark.parametrize("base", [f"http://{ALIAS}:PORT", "ftp://127.0.0.1:PORT", "127.0.0.1:PORT", "https://"])
def test_a_base_that_is_not_https_or_loopback_is_a_bad_setting(standin, new_client, monkeypatch, base):
    monkeypatch.setenv("FULCRA_OIDC_AUDIENCE", base.replace("PORT", str(standin.api.port)))
    with pytest.raises(FdeError, match="FULCRA_OIDC_AUDIENCE"):
        new_client()


def test_no_redirect_or_upload_goes_over_plain_http_to_a_real_host(standin, client):
    url = f"http://{ALIAS}:{standin.storage.port}/"
    standin.faults.add(Reply(307, headers={"Location": url}))
    for call in (lambda: get(client), lambda: client.upload(url, b"x", "text/plain")):
        with pytest.raises(Unreachable, match="not HTTPS"):
            call()
    assert standin.storage.connections == 0


def test_https_is_verified(standin, new_client, monkeypatch, no_waits):
    monkeypatch.setenv("FULCRA_OIDC_AUDIENCE", standin.login.url)
    with pytest.raises(Refused, match="404"):
        get(new_client())
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(Unreachable, match="CERTIFICATE_VERIFY_FAILED"):
        new_client().request("GET", ROUTE, retry=False)


def test_a_proxy_is_used_for_real_hosts_but_not_for_loopback(standin, new_client, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, standin.storage.url)
    get(new_client())
    monkeypatch.setenv("FULCRA_OIDC_AUDIENCE", f"https://{ALIAS}:{standin.login.port}")
    with pytest.raises(Unreachable):
        new_client().request("GET", ROUTE, retry=False)
    assert [(entry.origin, entry.method) for entry in standin.log] == [("api", "GET"), ("storage", "CONNECT")]
    assert not standin.leaked_token


def test_unusable_certificates_are_a_bad_setting_only_for_https(standin, new_client, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    get(new_client())
    monkeypatch.setenv("FULCRA_OIDC_AUDIENCE", standin.login.url)
    with pytest.raises(FdeError, match="certificate settings"):
        get(new_client())


@pytest.mark.parametrize("path", ["^/input", "^/upload/", "^/content/"])
@pytest.mark.parametrize("kind", ["echo", "lost", "malformed"])
def test_no_token_or_signed_url_reaches_an_error_or_a_log(standin, store, no_waits, caplog, path, kind):
    caplog.set_level(logging.DEBUG)
    token = json.loads(credentials_path().read_text())["access_token"]
    echo = f"{token} {standin.storage.url}/?signature={SIGNATURE}"
    faults = {"echo": Reply(403, {"detail": echo}), "lost": LOST, "malformed": Reply(headers={f"bad {echo}": ""})}
    standin.faults.always(faults[kind], path=path)
    with pytest.raises(Unreachable) as raised:
        store.write("fde/journals/a", b"text")
        store.read("fde/journals/a")
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text + repr(vars(store.client))
    assert token not in shown
    assert SIGNATURE not in shown
