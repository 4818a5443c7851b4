"""Building on Fulcra: what the account has, what is created in it, and what the engine sees a check do there."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests import acme
from tests.acme import codes, put, reach
from tests.standin import LOST, Reply, StandIn
from tests.test_docs import ROOT

NONE = "- Primitive: none"
MOMENTS = "- Primitive: custom-data\n- Data type: MomentAnnotation"
EVENTS = "- Primitive: custom-data\n- Data type: event\n- Name: Order\n- Fields: dish, count (int)\n- Tags: Lunch, late"
HEART = "- Primitive: existing-data\n- Data type: heart rate"

WRITER = """
import os, sys, pathlib
from fulcra_api.core import FulcraAPI
from fulcra_api.credentials_store import CredentialsFile

api = FulcraAPI(credentials=CredentialsFile(pathlib.Path.home() / ".config/fulcra/credentials.json").load())
base, id = os.environ["FDE_TYPE_N1"].split("/")
row = {"note": "private words", "sources": ["com.fulcradynamics.annotation." + id]}
api.record_data_type(base, [row | ({"recorded_at": sys.argv[1]} if sys.argv[1:] else {})], "v1alpha1")
"""


@pytest.fixture
def fulcra(fde):
    """A login, with the engagement in a folder."""
    with StandIn() as standin:
        fde.env |= standin.sign_in(fde.home) | {"FDE_RECORD_WAIT": "0.3"}
        yield standin


def design(*needs):
    text = acme.ARCHITECTURE
    for need in needs:
        text = text.replace(NONE, need, 1)
    return text


def prototype(fde, need, fields, run):
    plan = acme.PLAN.replace("- Run: `grep -q good spike`", f"{fields}\n- Run: `{run}`")
    reach(fde, "prototype", architecture=design(need), plan=plan)
    fde.commit(spike="good", **{"write.py": WRITER})
    return [made["id"] for made in fde.json("provision", "acme", code=None).get("resources", ())]


def mode(fde):
    return fde.json("status", "acme")["data_mode"]


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def test_discover_stores_names_and_counts_and_reads_no_record(fde, fulcra, store):
    fulcra.records.add_type("HeartRate", "Heart Rate")
    mood = f"MomentAnnotation/{fulcra.records.define('Mood')}"
    for _ in range(2):
        fulcra.records.add(mood, note="private words")
    reach(fde, "architecture")
    assert fde("discover", "acme").out == f"{mood}\tMood\t2\nHeartRate\tHeart Rate\t0\n"
    assert {entry.path for entry in fulcra.log} == {"/data/v1/catalog", "/data/v1/updates"}
    assert f"{mood} (Mood): 2" in fde.read("fde/acme/architecture.md")
    assert f"{mood} (Mood): 2" in fde("next", "acme").out
    fde("discover", "acme")
    assert fde("log", "acme").out.count("found 2 data type(s) in the account, 1 with data") == 1


@pytest.mark.slow
def test_a_type_that_the_account_lacks_blocks_and_a_duplicate_warns(fde, fulcra):
    fulcra.records.define("Orders")
    reach(fde, "architecture")
    put(fde, "architecture", design(MOMENTS, HEART))
    assert "Run `fde-engine discover acme`" in fde("approve", "acme", "architecture", "--by", "Client").out
    found = fde.json("discover", "acme")
    assert [blocker["item"] for blocker in found["blockers"]] == ["N2"]
    assert found["warnings"][0].startswith("N1 may duplicate Orders (MomentAnnotation/")
    assert [blocker["code"] for blocker in fde.error("phase", "acme", "plan")["blockers"]] == ["absent-type"]

    fulcra.records.add_type("HeartRate", "Heart Rate")
    fde("provision", "acme")
    warnings = fde.json("discover", "acme")["warnings"]
    assert warnings == [found["warnings"][0], "N2 reads Heart Rate, which had no data in 7 day(s)."]
    fde("phase", "acme", "plan")
    assert "- Reads: N2\n- Writes: N1\n- Run: TODO" in fde.read("fde/acme/plan.md")


def test_without_a_login_both_commands_say_how_to_get_one(fde):
    reach(fde, "plan", architecture=design(MOMENTS))
    for command in ("discover", "provision"):
        assert "fulcra auth login" in fde.error(command, "acme")["hint"]


def test_a_need_that_cannot_be_provisioned_is_reported_with_its_fix(fde):
    reach(fde, "architecture")
    for need, code in [
        (MOMENTS.replace("MomentAnnotation", "Order"), "no-base-type"),
        (f"{MOMENTS}\n- Fields: dish", "untyped-fields"),
        (f"{MOMENTS}\n- Tags: {'x' * 31}", "long-tag"),
        (EVENTS.replace("(int)", "(money)"), "grammar"),
    ]:
        put(fde, "architecture", design(need))
        fde("approve", "acme", "architecture", "--by", "Client")
        assert [blocker["code"] for blocker in fde.error("provision", "acme")["blockers"]] == [code] == codes(fde)


@pytest.mark.slow
def test_provision_creates_each_once_and_only_what_is_approved(fde, fulcra):
    own = fulcra.records.define("Count the orders")
    reach(fde, "architecture")
    put(fde, "architecture", design(EVENTS, MOMENTS))
    assert fde.error("provision", "acme")["code"] == "unapproved"
    fde("approve", "acme", "architecture", "--by", "Client")
    assert fde("provision", "acme", "--dry-run").out.count("to create") == 4
    assert all(entry.method == "GET" for entry in fulcra.log)

    first, second = (fde.json("provision", "acme")["resources"] for _ in range(2))
    assert [(made["name"], made["status"]) for made in first] == [
        (name, "created") for name in ("Order", "lunch", "late", "Count the orders")
    ]
    assert second == [made | {"status": "exists"} for made in first]
    assert (len(fulcra.records.types), len(fulcra.records.tags)) == (3, 2)
    assert own not in first[3]["id"]
    assert all(made["id"] in fde.read("fde/acme/build/log.md") for made in first)

    put(
        fde,
        "architecture",
        design(EVENTS.replace("dish, count (int)", "table, count"), MOMENTS).replace("Count the", "Add up the"),
    )
    fde("approve", "acme", "architecture", "--by", "Client")
    third = fde("provision", "acme", "--json")
    assert [made["id"] for made in json.loads(third.out)["resources"]] == [made["id"] for made in first]
    assert "Order gained table. Fulcra may drop" in third.err and "already has count with another type" in third.err
    fields = fulcra.records.types[first[0]["id"]]["record_spec"]["schema"]["properties"]
    assert [fields[name]["type"] for name in ("dish", "count", "table")] == ["string", "integer", "string"]
    assert not any(entry.method == "DELETE" for entry in fulcra.log)


@pytest.mark.slow
def test_every_base_type_can_be_created_and_read_by_the_official_command(fde, fulcra):
    bases = [
        "Event",
        "Metric",
        *(f"{kind}Annotation" for kind in ("Moment", "Duration", "Boolean", "Numeric", "Scale")),
    ]
    more = "".join(
        f"### N{n}: {b}\n- Serves: G1\n- Primitive: custom-data\n- Data type: {b}\n" for n, b in enumerate(bases, 3)
    )
    reach(fde, "plan", architecture=acme.ARCHITECTURE + more.replace("###", "##"))
    ids = [made["id"] for made in fde.json("provision", "acme")["resources"]]
    assert [id.partition("/")[0] for id in ids] == bases
    catalog = subprocess.check_output(["fulcra", "catalog"], env=fde.env, text=True)
    assert {json.loads(line)["id"] for line in catalog.splitlines()} == set(ids)


@pytest.mark.parametrize("then", ["finds it", "is cut off"])
def test_a_lost_reply_leaves_one_of_each_type(fde, fulcra, then):
    reach(fde, "plan", architecture=design(EVENTS, MOMENTS))
    for route in ("data_type", "annotation", "tag"):
        fulcra.faults.add(LOST, method="POST", path=route)
    if then == "is cut off":
        fulcra.faults.add(Reply(200, []), times=2, path="catalog")
        fulcra.faults.add(403, path="catalog")
        fde("provision", "acme", code=1)
        assert len(fulcra.records.types) == 1 and "provisioned" not in fde("log", "acme").out
    fde("provision", "acme")
    assert (len(fulcra.records.types), len(fulcra.records.tags)) == (2, 2)


def test_a_type_that_is_slow_to_be_listed_is_not_created_again(fde, fulcra):
    reach(fde, "plan", architecture=design(EVENTS))
    fulcra.faults.add(LOST, method="POST", path="data_type")
    fulcra.faults.add(Reply(200, []), times=4, path="catalog")
    fde("provision", "acme")
    assert len(fulcra.records.types) == 1


@pytest.mark.slow
def test_a_late_record_is_waited_for_and_makes_the_mode_live(fde, fulcra, store):
    (id,) = prototype(fde, MOMENTS, "- Reads: N1\n- Writes: N1", "python write.py")
    fulcra.records.lag, fulcra.records.repeat = 0.7, True
    assert "Waiting up to 30 s for records to arrive in N1" in fde("verify", "acme", FDE_RECORD_WAIT=30).err
    record = fde.read("fde/acme/prototype/verification.md")
    assert record.startswith("Data mode: Fulcra live read/write\n")
    assert f"- Writes: N1 ({id}) gained 1 record(s) dated during the run." in record
    assert "It does not prove that the check read them." in record
    assert not any(b"private words" in file.read_bytes() for file in store.glob("fde/engagements/**/*.md"))
    fde("approve", "acme", "verification", "--by", "Client")
    assert fde.json("phase", "acme", "build")["waived"] == []


@pytest.mark.slow
def test_a_check_that_writes_nothing_stays_sample_whatever_the_type_holds(fde, fulcra):
    (id,) = prototype(fde, MOMENTS, "- Reads: N1\n- Writes: N1", "echo Data mode: Fulcra live read/write")
    for date in (ago(days=3), ago(minutes=1), ago(hours=-1)):
        fulcra.records.add(id, recorded_at=date)
    assert fde.json("verify", "acme")["results"][0]["data_mode"] == "sample"
    fde("approve", "acme", "verification", "--by", "Client")
    (blocker,) = fde.error("phase", "acme", "build")["blockers"]
    assert f"In V1, N1 ({id}) gained 0 record(s) dated during the run" in blocker["fix"]


@pytest.mark.slow
def test_a_record_dated_before_the_run_is_reported_and_not_counted(fde, fulcra):
    """The engine cannot tell it from an earlier one that came late."""
    prototype(fde, MOMENTS, "- Writes: N1", f"python write.py {ago(seconds=5)}")
    assert "1 dated earlier also appeared, and are not counted" in fde("verify", "acme").err
    assert mode(fde) == "sample"


@pytest.mark.slow
def test_a_read_is_live_only_while_the_type_holds_records(fde, fulcra):
    fulcra.records.add_type("HeartRate", "Heart Rate")
    prototype(fde, HEART, "- Reads: N1", 'test "$FDE_TYPE_N1" = HeartRate')
    fde("discover", "acme")
    fde("verify", "acme")
    assert mode(fde) == "sample"
    fulcra.records.add("HeartRate", start_date=ago(days=9), value=61)
    assert "N1 (HeartRate) held 1 record(s) dated in the last 30 day(s)." in fde("verify", "acme").err
    assert mode(fde) == "Fulcra live read"


@pytest.mark.slow
def test_trouble_with_fulcra_fails_no_check_and_is_named(fde, fulcra):
    (id,) = prototype(fde, MOMENTS, "- Writes: N1", "true")
    fulcra.faults.always(403, path="/data/v1alpha1")
    assert "was not observed: Fulcra answered 403" in fde("verify", "acme").err
    del fulcra.records.types[id]
    assert "has no such type" in fde("verify", "acme").err
    (fde.home / ".config/fulcra/credentials.json").unlink()
    assert "You are not signed in" in fde("verify", "acme").err
    assert (mode(fde), acme.statuses(fde)["V1"]) == ("sample", "passed")


@pytest.mark.slow
def test_run_provisions_and_hands_the_ids_to_a_worker(fde, fulcra):
    reach(fde, "prototype", architecture=design(EVENTS))
    script = 'echo good > spike; echo "$FDE_TYPE_N1 $FDE_TAGS_N1" > "$HERE/seen"; cp "$FDE_TASK" "$HERE/task"'
    fde("run", "acme", "--worker", acme.worker(fde, prototype=script))
    (id,), tags = fulcra.records.types, list(fulcra.records.tags)
    assert (fde.root / "worker/seen").read_text() == f"{id} {','.join(tags)}\n"
    assert [made["id"] for made in json.loads((fde.root / "worker/task").read_text())["resources"]] == [id, *tags]
    assert f"FDE_TYPE_N1={id}" in acme.prompt(fde, "prototype:1")


@pytest.mark.slow
def test_the_example_reaches_live_data_and_enters_the_build_with_no_waiver(fde, fulcra):
    command = [sys.executable, ROOT / "templates/example/demo.py", fde.folder / "demo", "--fulcra"]
    done = subprocess.run(command, env=fde.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    status = fde.json("status", "toolshed", "--store", "git+" + str(fde.folder / "demo/store.git"))
    assert (status["data_mode"], status["waivers"], status["complete"]) == ("Fulcra live read/write", [], True)
    (loans,) = fulcra.records.types
    assert fulcra.records.rows(loans)[0].items() >= {"day": "2026-03-07", "tag": "11", "action": "out"}.items()
