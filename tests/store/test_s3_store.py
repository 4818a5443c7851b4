"""What is particular to the S3 store, against a real SeaweedFS."""

import uuid

import pytest

from fde_engine.errors import FdeError
from fde_engine.store.s3.store import S3Store
from tests import acme
from tests.store.s3_proxy import ignoring_conditions
from tests.store.s3_server import KEY, READ_ONLY_KEY, SECRET

NO_KEY = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}


@pytest.fixture
def store(s3):
    return s3.url


@pytest.fixture(autouse=True)
def in_the_bucket(s3, fde, other):
    fde.env |= s3.env
    other.env |= s3.env


@pytest.mark.slow
@pytest.mark.parametrize("command", [("status", "acme"), ("list",), ("init", "acme")], ids=" ".join)
def test_a_missing_bucket_a_wrong_key_and_an_outage_are_three_errors(fde, s3, s3_proxy, command):
    s3_proxy.fault = lambda request: "drop"
    missing = f"s3://missing-{uuid.uuid4().hex}/firm"
    errors = [
        fde.error(*command, FDE_STORE=missing),
        fde.error(*command, FDE_STORE=missing),  # The first did not make it.
        fde.error(*command, AWS_SECRET_ACCESS_KEY="dummywrong"),
        fde.error(*command, AWS_ACCESS_KEY_ID="dummyunknown"),
        fde.error(*command, **NO_KEY),
        fde.error(*command, AWS_ENDPOINT_URL=s3_proxy.endpoint),
    ]
    assert [error["code"] for error in errors] == ["no-bucket"] * 2 + ["signed-out"] * 3 + ["unreachable"]
    assert all(len(error["message"]) < 150 and SECRET not in str(error) for error in errors)
    assert fde.error("status", "acme")["code"] == "not-found"


def test_a_server_that_is_not_s3_is_not_an_empty_store(s3, s3_proxy, tmp_path):
    s3_proxy.fault = lambda request: (404, "")
    with pytest.raises(FdeError) as raised:
        S3Store(s3.url, tmp_path).read("fde/index/acme.json")
    assert "names an S3 server" in raised.value.remedy.advice


@pytest.mark.slow
def test_a_read_only_key_reads_everything_and_changes_nothing(s3, fde, other):
    acme.reach(fde, "architecture")
    brief = "fde/engagements/acme/intake/brief.md"
    s3.client().put(brief, s3.files()[brief] + b"\nAdded in the store.\n")
    before = s3.files()
    other.env["AWS_ACCESS_KEY_ID"] = READ_ONLY_KEY
    assert other.json("status", "acme")["phase"] == "architecture"
    assert "acme" in other("list").out
    other("resume", "acme", "--checkout", ".")
    assert "Added in the store." in other.read("fde/acme/intake/brief.md")
    assert "may not write" in other.error("park", "acme", "--next", "Ring the shop")["message"]
    assert s3.files() == before
    fde("status", "acme")
    assert other.json("log", "acme") == fde.json("log", "acme")  # The reader kept no event of its own.


@pytest.mark.slow
def test_during_an_outage_the_cache_is_read_and_writes_are_refused(s3_proxy, fde):
    fde.env["AWS_ENDPOINT_URL"] = s3_proxy.endpoint
    fde("init", "acme", "--title", "Acme Orders")
    s3_proxy.fault = lambda request: "drop"
    done = fde("status", "acme")
    assert "Acme Orders" in done.out and "this machine's cache" in done.err
    assert fde.error("park", "acme", "--next", "Ring the shop")["code"] == "unreachable"


@pytest.mark.slow
def test_a_warm_status_waits_for_one_round_trip_and_a_warm_list_makes_three_requests(s3_proxy, fde):
    fde.env["AWS_ENDPOINT_URL"] = s3_proxy.endpoint
    fde("init", "acme")
    s3_proxy.log.clear()
    fde("list")
    assert len(s3_proxy.log) == 3
    s3_proxy.log.clear()
    s3_proxy.latency = 0.5
    fde("status", "acme")
    assert s3_proxy.round_trips() == 1


@pytest.mark.slow
def test_a_profile_gives_the_key_and_the_endpoint(s3, fde, other):
    fde("init", "acme", "--title", "Acme Orders")
    folder = other.home / ".aws"
    folder.mkdir()
    (folder / "config").write_text(f"[profile firm]\nregion = eu-west-1\nendpoint_url = {s3.endpoint}\n")
    (folder / "credentials").write_text(f"[firm]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n")
    assert "Acme Orders" in other("status", "acme", AWS_PROFILE="firm", AWS_ENDPOINT_URL=None, **NO_KEY).out
    assert "absent" in other.error("status", "acme", AWS_PROFILE="absent", **NO_KEY)["message"]


@pytest.mark.parametrize(
    "setting",
    [
        {"FDE_STORE": "s3://"},
        {"FDE_STORE": "s3://dummykey:hunter22@bucket/firm"},
        {"FDE_STORE": "s3://bucket/../firm"},
        {"AWS_ENDPOINT_URL": "http://ada:hunter22@127.0.0.1"},
        {"AWS_REGION": "eu west"},
        {"AWS_CA_BUNDLE": "absent.pem"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named_and_no_password_is_repeated(fde, setting):
    error = fde.error("list", **setting)
    assert error["code"] == "bad-setting" and "hunter22" not in str(error)


def test_clearing_the_cache_leaves_no_copy_of_a_file_that_another_machine_replaced(s3, tmp_path):
    def is_cached():
        return any(b"hunter22" in file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())

    store = S3Store(s3.url, tmp_path / "cache")
    store.write("fde/playbook.md", b"hunter22")
    s3.client().put("fde/playbook.md", b"removed")
    assert is_cached()
    store.clear_cache()
    assert not is_cached() and store.read("fde/playbook.md") == b"removed"
    assert "versioning" in store.drop_old_versions()


@pytest.mark.slow
def test_a_worker_gets_the_store_s_key_only_when_it_is_passed(fde):
    acme.reach(fde, "architecture")
    seen = fde.root / "seen"
    worker = acme.worker(fde, architecture=f"env > {seen}; exit 1")
    fde("run", "acme", "--worker", worker, code=None, FDE_ATTEMPTS=1)
    assert "FDE_TASK" in seen.read_text() and KEY not in seen.read_text() and SECRET not in seen.read_text()
    passed = "AWS_ACCESS_KEY_ID,AWS_SECRET_ACCESS_KEY"
    fde("run", "acme", "--worker", worker, code=None, FDE_ATTEMPTS=2, FDE_PASSED_VARIABLES=passed)
    assert SECRET in seen.read_text()


@pytest.mark.slow
def test_doctor_says_whether_the_server_has_conditional_writes(s3_proxy, fde):
    def found():
        findings = fde.json("doctor", "acme", AWS_ENDPOINT_URL=s3_proxy.endpoint)["findings"]
        return next(finding["status"] for finding in findings if finding["subject"] == "conditional writes")

    fde("init", "acme")
    assert found() == "ok"
    s3_proxy.fault = ignoring_conditions
    assert found() == "absent"
