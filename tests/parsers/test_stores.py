"""Properties of what reads a store's address, the AWS settings and coord's files. No server is asked."""

import json
import os
import tempfile
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fde_engine.coord import accounts, frontmatter, ledger, roles, wire
from fde_engine.errors import FdeError
from fde_engine.store.folder import FolderStore
from fde_engine.store.git import address as git_address
from fde_engine.store.s3 import address as s3_address
from fde_engine.store.s3 import aws_settings
from tests.strategies import few_examples, made_of, sentences

url_noise = made_of(
    "https://", "ssh://", "file:", "host", "a", "/", "@", ":", "#", "?", "..", "~", "%00", " ", "-", "["
)
scalars = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "5", "1e999", "a", "[1]"])


@contextmanager
def folder_store():
    with tempfile.TemporaryDirectory() as folder:
        yield FolderStore(Path(folder))


@few_examples
@given(url_noise)
@example("~nobody-of-this-name/repo")
@example("file:/a%00")
def test_a_git_address_is_refused_or_reads_the_same_from_its_name(text):
    try:
        address = git_address.parse(f"git+{text}")
    except FdeError as error:
        assert error.code == "bad-setting"
    else:
        assert address.url.startswith("/") or git_address.parse(address.name)[:2] == address[:2]


@few_examples
@given(made_of("a", "@", ":", "#", "/", "?", "%40"), st.sampled_from(["", "#store"]))
def test_no_password_stays_in_a_git_store_s_name(password, branch):
    address = git_address.parse(f"git+https://ada:{password}@example.com/repo{branch}")
    assert (address.name, address.password) == (f"git+https://example.com/repo{branch}", password)


@few_examples
@given(url_noise)
def test_an_s3_address_is_refused_or_stays_in_its_bucket(text):
    with suppress(FdeError):
        address = s3_address.parse(f"s3://bucket/{text}")
        assert address.bucket == "bucket" and ".." not in address.prefix.split("/")


@few_examples
@given(url_noise)
def test_an_endpoint_is_refused_or_holds_no_login(text):
    variables = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_ENDPOINT_URL": f"http://{text}"}
    with patch.dict(os.environ, variables | {"HOME": os.environ["HOME"]}, clear=True), suppress(FdeError):
        assert "@" not in aws_settings.read().endpoint


@pytest.mark.parametrize("key", ['"EXAMPLE"', "EXAMPLE  # for Acme"])
def test_quotes_or_a_comment_on_an_aws_key_are_named(tmp_path, key):
    (tmp_path / "keys").write_text(f"[default]\naws_access_key_id = {key}\naws_secret_access_key = b\n")
    variables = {"HOME": str(tmp_path), "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "keys")}
    with patch.dict(os.environ, variables, clear=True), pytest.raises(FdeError, match="quotes around it or a comment"):
        aws_settings.read()


@few_examples
@given(sentences, st.lists(sentences, min_size=1, max_size=3), st.sampled_from([b"\r\n", b"\r", b" \n"]))
def test_frontmatter_reads_the_same_with_any_line_end(title, tags, line_end):
    fields = {"title": title, "tags": tags, "done": True}
    assert frontmatter.parse(b"\xef\xbb\xbf" + frontmatter.render(fields, "").replace(b"\n", line_end)).fields == fields


@few_examples
@given(scalars, scalars | st.sampled_from(["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"]))
def test_a_role_with_any_values_and_no_lease_is_never_held(hours, until):
    with folder_store() as store:
        store.write("roles/builder.md", frontmatter.render({"sla_hours": hours, "dormant_until": until}, ""))
        team = SimpleNamespace(store=store, path=str, read_all=lambda folder, files: {})
        assert roles.read(team, "builder").state in ("vacant", "dormant", "unknown")


@few_examples
@given(scalars, scalars, st.lists(st.integers(-5, 10**6), max_size=3))
@example(5, 1000, [300, -5, 200])
def test_accounts_are_refused_or_the_ledger_adds_up_within_their_caps(hours, cap, amounts):
    with folder_store() as store:
        declared = {"accounts": [{"id": "a", "windows": [{"hours": hours, "cap": cap}]}]}
        store.write("team/t/atc/accounts.json", json.dumps(declared).encode())
        for number, units in enumerate(amounts):
            use = ledger.Use("a", wire.now() + timedelta(minutes=1), units, False)
            ledger.record(store, "t", f"agent{number}", use, "tier", "", "code")
        with suppress(FdeError):
            (left,) = ledger.headroom(store, "t", accounts.read_accounts(store, "t"))
            assert left.used == sum(max(0, units) for units in amounts) and 0 <= left.headroom <= cap
