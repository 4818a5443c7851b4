import sys

import pytest

from fde_engine.errors import FdeError
from fde_engine.store.open_store import open_store


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "gs://bucket/p",
        "S3:/bucket",
        "https://ada:hunter22@127.0.0.1/x",
        "ssh://127.0.0.1/x",
        "git@127.0.0.1:x.git",
        "file:///srv/store",
        "fulcra:acme",
    ],
)
def test_any_other_url_is_refused(name):
    with pytest.raises(FdeError, match="cannot be a URL") as raised:
        open_store(name)
    assert "hunter22" not in raised.value.message


@pytest.mark.parametrize("name", ["fulcr", "Flucra", "fulcrum", "fulcra ", "fulcra/"])
def test_a_near_miss_of_fulcra_is_refused_unless_it_is_a_folder(tmp_path, name):
    with pytest.raises(FdeError) as raised:
        open_store(name)
    assert "Did you mean fulcra?" in raised.value.remedy.advice
    assert open_store(f"./{name}").root == tmp_path / name
    (tmp_path / name).mkdir()
    assert open_store(name).root == tmp_path / name


@pytest.mark.parametrize("name", ["store", "fulcra-store", "backups/fulcr", "notes:2026", "./s3://bucket"])
def test_any_other_name_is_a_folder(tmp_path, name):
    assert open_store(name).root == tmp_path / name


def test_a_bucket_without_obstore_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "obstore", None)
    with pytest.raises(FdeError) as raised:
        open_store("s3://bucket/p")
    assert "fde-engine[s3]" in raised.value.remedy.advice
