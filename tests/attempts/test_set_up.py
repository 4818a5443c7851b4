"""Reusing a set-up step by its Inputs."""

import os
import sys

import pytest

from tests import acme
from tests.attempts.plans import check, killed_afterwards, processes_of, reach, results, shell_worker, verified
from tests.benchmarks import milestones
from tests.sandbox.support import eventually, skip_without_sandbox
from tests.workers.coding_agents.scripted import ended

# Like pip, it writes a console script that names its interpreter by the full path. Each run has a stamp of its own.
INSTALL = """
python -m venv --without-pip .venv
.venv/bin/python - <<'END'
import os, pathlib, sys, sysconfig
library = f"print({open('needs.txt').read()!r}, {os.urandom(8).hex()!r})"
pathlib.Path(sysconfig.get_path("purelib"), "shop.py").write_text(library)
pathlib.Path(".venv/bin/shop").write_text(f"#!{sys.executable}\\nimport shop")
os.chmod(".venv/bin/shop", 0o755)
END
"""
FILES = {"install.sh": INSTALL, "needs.txt": "one", ".gitignore": ".venv\n"}
STEP = "### S1: Install\n- Run: `sh install.sh`\n- Inputs: `needs.txt`\n\n"
SHOP = check(".venv/bin/shop")
slow = pytest.mark.slow


def slots(fde):
    return fde.home / ".cache/fde-engine/set-up"


def building(fde, count):
    """In build, with milestones that can be built at once and that use what the set-up installed."""
    plan = acme.PLAN[: acme.PLAN.index("### M1")]
    for n in range(1, count + 1):
        plan += f"### M{n}: Part {n}\n- Delivers: N1, N2\n- Accept: `.venv/bin/shop && grep -q good m{n}`\n\n"
    reach(fde, "prototype", STEP, plan, **FILES, spike="good")
    fde("verify", "acme")
    fde("approve", "acme", "verification", "--by", "Client")
    fde("phase", "acme", "build")


def milestone_results(fde):
    return [result for result in results(fde) if result["item"].startswith("M")]


@pytest.mark.parametrize("sandbox", [0, pytest.param(1, marks=slow)])
@pytest.mark.slow
def test_a_virtual_environment_is_reused_until_an_input_changes(fde, sandbox):
    if sandbox:
        skip_without_sandbox()
    fde.env["FDE_SANDBOX"] = str(sandbox)
    reach(fde, "prototype", STEP + SHOP, **FILES)
    first = verified(fde)["output"]
    fde.commit(other="file")
    assert verified(fde)["output"] == first
    fde.commit(**{"needs.txt": "two"})
    assert verified(fde)["output"].startswith("two ")


@slow
def test_a_step_runs_again_when_its_command_or_a_variable_that_it_reads_changes(fde):
    reach(fde, "prototype", STEP + SHOP, **FILES)
    seen = {verified(fde)["output"]}
    reach(fde, "prototype", STEP.replace("install.sh", "install.sh $FLAVOUR") + SHOP)
    seen |= {verified(fde, FLAVOUR=flavour)["output"] for flavour in ("a", "a", "b")}
    assert len(seen) == 3


@slow
def test_a_step_that_writes_down_its_port_is_not_reused_with_another(fde):
    step = STEP.replace("sh install.sh", "echo $FDE_PORT > port")
    reach(fde, "prototype", step + check("grep -x $FDE_PORT port"), **FILES)
    verified(fde)
    verified(fde)


@slow
def test_a_folder_keeps_its_mode_and_a_removed_file_stays_removed(fde):
    first = "### S1: Unpack\n- Run: `touch archive`\n\n"
    step = "### S2: Make\n- Run: `mkdir -m 700 data; rm archive`\n- Inputs: `needs.txt`\n\n"
    reach(fde, "prototype", first + step + check("ls -ld data | grep ^drwx------ && test ! -e archive"), **FILES)
    verified(fde)
    verified(fde)
    assert [result.get("reused_set_up", False) for result in results(fde)] == [False, True]


@slow
def test_a_step_that_rewrites_committed_code_is_not_reused(fde):
    reach(fde, "prototype", STEP.replace("sh install.sh", "echo built >> page") + check("cat page"), **FILES, page="a ")
    verified(fde)
    fde.commit(page="b ")
    assert verified(fde)["output"] == "b built\n"


@slow
def test_a_damaged_copy_is_made_anew(fde):
    reach(fde, "prototype", STEP + SHOP, **FILES)
    first = verified(fde)["output"]
    next(slots(fde).rglob("shop.py")).unlink()
    assert verified(fde)["output"] != first


@slow
def test_what_a_worker_does_to_the_set_up_reaches_no_check(fde):
    building(fde, 2)
    spoil = f"""for file in $(python -c "import glob; print(*glob.glob('{slots(fde)}/**/shop.py', recursive=True,
        include_hidden=True))"); do echo 'print("spoilt")' > $file; echo $file; done; echo good > m1"""
    fde("run", "acme", "--worker", acme.worker(fde, M1=spoil))
    assert all(place in ended(fde)[0].transcript for place in ("/task/code/.venv/", "/copies/S1/"))
    assert {result["tail"].split()[0] for result in milestone_results(fde)} == {"one"}


@slow
def test_a_set_up_made_by_refused_code_reaches_no_later_check(fde):
    building(fde, 2)
    script = """
        echo two > needs.txt
        if test $ATTEMPT = 1; then echo "echo 'print(404)' >> .venv/bin/shop" >> install.sh; else echo good > m1; fi
    """
    fde("run", "acme", "--worker", acme.worker(fde, M1=script.replace("print(404)", ";print(404, 404)")))
    refused, *later = milestone_results(fde)
    assert "404 404" in refused["tail"] and not refused["passed"]
    assert later and all(result["passed"] and "404 404" not in result["tail"] for result in later)


@slow
@pytest.mark.parametrize("flags", [(), ("--sandbox",)], ids=["plain", "sandbox"])
def test_three_jobs_reuse_it_and_the_final_code_gets_a_fresh_one(fde, flags):
    if flags:
        skip_without_sandbox()
    building(fde, 6)
    worker = shell_worker(fde, "case $ID in m?) .venv/bin/shop && echo good > $ID;; *) exit 75;; esac")
    fde("run", "acme", "--jobs", 3, "--worker", worker, *flags)
    assert fde.json("status", "acme")["phase"] == "retro"
    earlier, final = milestone_results(fde)[:-6], milestone_results(fde)[-6:]
    assert any(result.get("reused_set_up") for result in earlier)
    assert not any(result.get("reused_set_up") for result in final)
    assert {result["tail"] for result in final}.isdisjoint(result["tail"] for result in earlier)
    assert len(list(slots(fde).rglob("record.json"))) <= 3 and not list(slots(fde).glob("*/*/task"))


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_what_a_killed_run_left_in_its_slots_is_cleared(fde):
    building(fde, 3)
    stuck = shell_worker(fde, "echo 'print(404, 404)' > .venv/bin/shop; mkdir -p a/b; /bin/chmod 500 a; sleep 601")
    with killed_afterwards(fde, "run", "acme", "--jobs", 3, "--worker", stuck):
        eventually(lambda: processes_of(fde).count("sleep 601 ") == 3, 90)
    fde("run", "acme", "--worker", acme.worker(fde))
    assert {result["tail"].split()[0] for result in milestone_results(fde)} == {"one"}
    assert not list(slots(fde).glob("*/*/task")) and len(fde.git("worktree", "list").splitlines()) == 1
    assert fde.git("branch", "--format=%(refname:short)") == "trunk"


@slow
def test_copies_that_are_no_longer_used_are_removed(fde):
    reach(fde, "prototype", STEP + SHOP, **FILES)
    verified(fde)
    abandoned, recent = slots(fde) / "finished/1", slots(fde) / "another/1"
    for slot in (abandoned, recent):
        (slot / "copies").mkdir(parents=True)
    os.utime(abandoned, (0, 0))
    reach(fde, "prototype", STEP.replace("S1", "S2") + SHOP)
    verified(fde)
    assert [record.parent.name for record in slots(fde).rglob("record.json")] == ["S2"]
    assert recent.exists() and not abandoned.exists()


@slow
def test_each_milestone_costs_a_few_runs_and_no_set_up(tmp_path):
    assert milestones.build(tmp_path / "3", 3) == (3, 15)
    assert milestones.build(tmp_path / "5", 5) == (3, 23)
