import json
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from fde_engine.errors import FdeError
from fde_engine.fulcra.login import Login, credentials_path, signed_out


def stored():
    return json.loads(credentials_path().read_text())


def assert_signed_out(call):
    with pytest.raises(FdeError) as raised:
        call()
    assert raised.value.code == "signed-out"
    assert "fulcra auth login" in raised.value.remedy.advice


def test_an_expired_token_is_refreshed_before_use_and_saved(standin, home, new_store):
    standin.sign_in(home, lifetime=-60)
    before = stored()
    new_store().listing("fde")
    new_store().listing("fde")
    assert [entry.origin for entry in standin.log] == ["login", "api", "api"]
    assert stored()["refresh_token"] != before["refresh_token"]


def test_threads_rejected_together_spend_the_refresh_token_once(standin, store):
    standin.latency = 0.05
    standin.auth.reject_access_tokens()
    store.each(store.listing, map(str, range(12)))
    assert [entry.origin for entry in standin.log].count("login") == 1


def test_separate_clients_rejected_together_spend_the_refresh_token_once(standin, store, new_store):
    standin.latency = 0.05
    standin.auth.reject_access_tokens()
    store.each(lambda other: other.listing("fde"), [new_store() for _ in range(3)])
    assert [entry.origin for entry in standin.log].count("login") == 1


def test_a_revoked_login_is_signed_out(standin, store):
    standin.auth.revoke()
    assert_signed_out(lambda: store.each(store.listing, map(str, range(12))))


def test_a_second_401_is_signed_out(standin, store):
    standin.faults.always(401)
    assert_signed_out(lambda: store.read("fde/a.md"))
    assert [entry.origin for entry in standin.log] == ["api", "login", "api"]


def test_a_failing_login_service_is_unreachable_and_not_signed_out(standin, store, monkeypatch):
    monkeypatch.setattr("fulcra_api.oidc.REFRESH_RETRY_DELAY", 0)
    standin.auth.reject_access_tokens()
    standin.faults.always(503, path="/oauth/token")
    with pytest.raises(FdeError) as raised:
        store.listing("fde")
    assert raised.value.code == "unreachable"
    standin.faults.clear()
    store.listing("fde")


@pytest.mark.parametrize("text", [None, "", "[]", "{}", '{"access_token": null}', '{"access_token": "a\\nb"}'])
def test_a_missing_or_damaged_login_is_signed_out(new_store, text):
    credentials_path().unlink()
    if text is not None:
        credentials_path().write_text(text)
    assert_signed_out(new_store)


def test_an_expired_login_without_a_refresh_token_is_signed_out(standin, home, new_store):
    standin.sign_in(home, lifetime=-60)
    credentials_path().write_text(json.dumps(stored() | {"refresh_token": None}))
    assert_signed_out(lambda: new_store().listing("fde"))
    assert standin.log == []


@pytest.mark.parametrize(("change", "days"), [({}, -1), ({"access_token": "opaque"}, 1)])
def test_the_stored_expiry_counts_only_when_the_token_has_none(standin, change, days):
    stamp = (datetime.now() + timedelta(days)).isoformat()
    credentials_path().write_text(json.dumps(stored() | change | {"access_token_expiration": stamp}))
    assert Login(standin.api.url).token() == stored()["access_token"]
    assert standin.log == []


def test_a_command_never_carries_on_in_another_account(standin, home, store):
    standin.auth.reject_access_tokens()
    standin.sign_in(home, user="someone-else")
    assert_signed_out(lambda: store.write("fde/a.md", b"private"))
    assert standin.paths() == []


def test_identity_follows_the_user_and_the_server_and_needs_no_request(standin, home, new_store, monkeypatch):
    first = new_store().identity
    standin.sign_in(home, lifetime=-60)
    assert new_store().identity == first
    standin.sign_in(home, user="someone-else")
    second = new_store().identity
    monkeypatch.setenv("FULCRA_OIDC_AUDIENCE", standin.storage.url)
    assert len({first, second, new_store().identity}) == 3
    assert standin.log == []


def modules_after(code):
    program = f"{code}\nimport sys; print(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", program], check=True, capture_output=True).stdout.decode().split())


def test_finding_the_login_imports_no_client():
    assert not modules_after("import fde_engine.fulcra.login") & {"httpx", "fulcra_api"}


def test_untroubled_requests_import_nothing_slow(standin, tmp_path):
    modules = modules_after(
        "import pathlib; from fde_engine.store.fulcra import FulcraStore\n"
        f"store = FulcraStore(pathlib.Path({str(tmp_path)!r})); store.each(store.read, 'ab')"
    )
    assert not modules & {"fulcra_api", "filelock"}


def test_the_advice_says_how_to_get_the_login_command_only_where_it_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install fulcra-api" in signed_out("Signed out.").remedy.advice
    (tmp_path / "fulcra").touch(0o755)
    assert "install" not in signed_out("Signed out.").remedy.advice
