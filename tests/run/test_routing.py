"""coord's ATC ledger, and the choice of a worker by the headroom that it shows."""

import json
from datetime import timedelta

import pytest

from fde_engine.coord import frontmatter, ledger, wire
from fde_engine.store.folder import FolderStore
from tests.acme import calls, reach, worker
from tests.coord.peer import coord, needs_peer
from tests.run.test_cost import scripted_claude

ATC = "team/fde/atc"
WINDOWS = [{"hours": 5, "cap": 100}, {"hours": 168, "cap": 1000}]


def capped(id, *harnesses, **more):
    return {"id": id, "harnesses": harnesses, "windows": WINDOWS, **more}


def declare(store, *accounts, **bound):
    bindings = [{"agent": agent, "account": account, "tier": "frontier"} for agent, account in bound.items()]
    FolderStore(store).write(f"{ATC}/accounts.json", wire.encode({"accounts": accounts}))
    FolderStore(store).write(f"{ATC}/bindings.json", wire.encode({"bindings": bindings}))


def spend(store, account, units, hours_ago=0, throttled=False):
    use = ledger.Use(account, wire.now() - timedelta(hours=hours_ago), units, throttled)
    ledger.record(FolderStore(store), "fde", "cy", use, "standard", "", "code")


def entries(store, *keys):
    """What the engine recorded, without what `spend` did."""
    found = [frontmatter.parse(file.read_bytes()).fields for file in sorted(store.glob(f"{ATC}/usage/*"))]
    return [tuple(map(fields.get, keys)) if keys else fields for fields in found if fields["agent"] != "cy"]


def run(machine, *workers):
    return machine("run", "acme", *(word for name in workers for word in ("--worker", name)))


def test_a_team_that_has_declared_nothing_keeps_the_order_given_and_its_use_is_still_recorded(fde, store):
    reach(fde, "architecture")
    done = run(fde, worker(fde, "first"), worker(fde, "second"))
    assert (calls(fde, "first"), calls(fde, "second")) == (["architecture:1"], [])
    [entry] = (store / ATC / "usage").iterdir()
    assert "account: undeclared" in entry.read_text()
    assert fde.json("cost", "acme")["headroom"] == []
    assert "headroom" not in (done.all + fde("cost", "acme").all).lower()


def test_an_entry_holds_the_figures_and_nothing_of_the_engagement(fde, store):
    scripted_claude(fde, cost=0.25)
    reach(fde, "architecture")
    declare(store, capped("team-max", "claude-code", tokens_per_unit=30))
    run(fde, "claude")
    (entry,) = entries(store)
    assert wire.now() - wire.time_of(entry.pop("ts")) < timedelta(minutes=5)
    assert entry == {
        "schema": "atc-usage/v1",
        "agent": "ada",
        "account": "team-max",
        "tier": "standard",
        "units": "7",
        "throttled": False,
        "model": "example-1",
        "task_class": "writing",
    }
    assert fde("cost", "acme").out.splitlines()[-2:] == [
        "Headroom of team-max over 5 h: 93 of 100 units (93%).",
        "Headroom of team-max over 168 h: 993 of 1,000 units (99.3%).",
    ]


@pytest.mark.parametrize(
    ("spent", "chosen"),
    [
        ([], "first"),
        ([("a", 30), ("b", 20)], "second"),
        ([("a", 30, 6), ("b", 20)], "first"),  # The short window has moved on.
        ([("a", 900, 100), ("b", 20)], "second"),  # The weekly one has not.
        ([("a", 0, 169, True)], "first"),
        ([("a", 100), ("b", 0, 100, True)], "last-resort"),
    ],
)
def test_the_worker_with_the_most_room_in_its_tightest_window_is_chosen(fde, store, spent, chosen):
    names = ("first", "second", "last-resort")
    first, second, last = (worker(fde, name) for name in names)
    reach(fde, "architecture")
    declare(store, capped("a", first), capped("b", second), {"id": "local", "harnesses": ["cmd"]})
    for use in spent:
        spend(store, *use)
    run(fde, first, second, last)
    assert [name for name in names if calls(fde, name)] == [chosen]


def test_workers_are_still_tried_when_none_has_room_since_caps_are_estimates(fde, store):
    reach(fde, "architecture")
    declare(store, capped("a", "cmd"))
    spend(store, "a", 100)
    assert "no headroom" in run(fde, worker(fde, "first"), worker(fde, "second")).err
    assert calls(fde, "first") == ["architecture:1"]


@pytest.mark.slow
def test_a_limit_met_on_one_machine_spares_another_and_work_over_the_bus_counts_once(fde, other, store):
    limited = [worker(machine, "first", architecture="exit 75") for machine in (fde, other)]
    spare = [worker(machine, "second") for machine in (fde, other)]
    reach(fde, "architecture")
    declare(store, capped("a", *limited), capped("b", *spare))
    fde("delegate", "acme", "--to", "bo")
    other("work", "--once", "--worker", limited[1], "--worker", spare[1])
    assert fde.json("collect", "acme")["collected"][0]["what"] == "accepted"
    assert entries(store, "agent", "account", "units", "throttled") == [("bo", "a", "0", True), ("bo", "b", "1", False)]
    assert "over 168 h: 0 of 1,000 units (0%), since it met the vendor's limit." in fde("cost", "acme").out

    reach(fde, "plan")
    run(fde, limited[0], spare[0])
    assert (calls(fde, "first"), calls(fde, "second")) == ([], ["plan:1"])


@pytest.mark.parametrize(
    ("error", "throttled", "left"),
    [("API Error: Repeated 529 Overloaded errors", False, 1000), ("You've hit your weekly limit", True, 0)],
)
def test_a_limit_empties_the_weekly_window_and_a_passing_overload_does_not(fde, store, error, throttled, left):
    result = json.dumps({"type": "result", "subtype": "success", "is_error": True, "result": error})
    scripted_claude(fde, cost=0)
    script = fde.root / "bin/claude"
    shebang, version, *_ = script.read_text().splitlines()
    script.write_text(f"{shebang}\n{version}\ncat <<END\n{result}\nEND\nexit 1\n")
    reach(fde, "architecture")
    declare(store, capped("a", "claude-code"))
    run(fde, "claude", worker(fde))
    assert entries(store, "account", "units", "throttled") == [("a", "0", throttled), ("undeclared", "1", False)]
    assert fde.json("cost", "acme")["headroom"][-1]["headroom"] == left


def test_work_passes_over_a_worker_that_has_no_room(fde, other, store):
    first, second = worker(other, "first"), worker(other, "second")
    reach(fde, "architecture")
    declare(store, capped("a", first))
    spend(store, "a", 0, throttled=True)
    fde("delegate", "acme", "--to", "bo")
    other("work", "--once", "--worker", first, "--worker", second)
    assert (calls(other, "first"), entries(store, "account")) == ([], [("undeclared",)])


def test_an_agent_on_the_bus_has_the_room_of_the_account_that_it_is_bound_to(fde, store):
    reach(fde, "architecture")
    declare(store, capped("a", "codex"), capped("b", "codex"), bo="a", di="b")
    spend(store, "a", 0, throttled=True)
    run(fde, "bus:bo", "bus:di")
    assert [task["agent"] for task in fde.json("tasks", "acme")] == ["di"]


@pytest.mark.parametrize(("bound", "entry"), [({"ada": "b"}, ("b", "frontier")), ({}, ("undeclared", "standard"))])
def test_of_two_accounts_for_one_tool_only_a_binding_says_which_is_spent(fde, store, bound, entry):
    reach(fde, "architecture")
    declare(store, capped("a", "cmd"), capped("b", "cmd"), **bound)
    done = run(fde, worker(fde))
    assert entries(store, "account", "tier") == [entry]
    assert ("any of the accounts a, b" in done.err) == (not bound)


def test_a_damaged_accounts_file_gives_a_warning_and_the_order_given(fde, store):
    reach(fde, "architecture")
    FolderStore(store).write(f"{ATC}/accounts.json", b'{"accounts": [\n{"id": "a",}]}')
    done = run(fde, worker(fde, "first"), worker(fde, "second"))
    assert calls(fde, "first") == ["architecture:1"]
    assert f"{ATC}/accounts.json cannot be used: it is not JSON" in done.err
    assert "tried in the order given" in done.err
    assert "line 2" in done.err
    assert fde.json("cost", "acme")["headroom"] is None


def test_a_ledger_that_cannot_be_read_or_written_does_not_fail_the_work(fde, store):
    reach(fde, "architecture")
    declare(store, capped("a", "cmd"))
    (store / ATC / "usage").write_text("A file where the folder should be.")
    done = run(fde, worker(fde, "first"), worker(fde, "second"))
    assert "tried in the order given" in done.err
    assert "not recorded in the team's ledger" in done.err
    assert [attempt["outcome"] for attempt in fde.json("cost", "acme")["attempts"]] == ["accepted"]


@needs_peer
@pytest.mark.slow
def test_the_real_coord_engine_and_this_one_find_the_same_headroom_in_each_other_s_entries(fde, other, account):
    def real(*arguments):
        done = coord(account.sign_in(other.home), "bo", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    scripted_claude(fde, cost=0.25)
    reach(fde, "architecture")
    real("atc", "init", "fde", "--account", "max=anthropic:max", "--account", "pro=openai:pro")
    real("usage", "log", "fde", "--account", "max", "--tier", "standard", "--units", "250")
    real("usage", "log", "fde", "--account", "pro", "--tier", "standard", "--throttled")
    assert "codex comes last" in run(fde, "codex", "claude").err

    ours, theirs = fde.json("cost", "acme")["headroom"], json.loads(real("headroom", "fde", "--json"))["windows"]
    assert [window | {"calibrate": window["throttled"]} for window in ours] == theirs
    assert [(window["used"], window["headroom"]) for window in theirs] == [(251, 749), (251, 14749), (0, 0)]
    assert "example-1" in real("atc", "report", "fde")
