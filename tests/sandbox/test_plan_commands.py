"""The plan's commands in the sandbox, through the real command."""

import socket

import pytest

from tests import acme
from tests.attempts.plans import check, reach, results, verified
from tests.sandbox.support import plant, skip_without_sandbox

CONFINED = 'test "${HOME##*/}" = .home'
TEST = "import unittest\nclass Shop(unittest.TestCase):\n    def test_opens(self):\n        assert {}\n"
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def needs_the_sandbox():
    skip_without_sandbox()


def test_set_up_has_the_network_and_a_check_has_only_its_folder_and_its_variables(fde):
    login = plant(fde.home / ".config/shop/login")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        script = f"""
            python -S connect.py 2> /dev/null && echo connected
            for folder in {fde.home} {fde.folder} {fde.store}; do touch $folder/stray 2> /dev/null && echo wrote; done
            cat {login} {fde.store}/fde/engagements/acme/plan.md 2> /dev/null
            echo "named: $SHOP_TOKEN, other: $OTHER_TOKEN."
            echo "<testsuite><testcase name='opens'/></testsuite>" > $FDE_JUNIT/report.xml
            echo page > $FDE_ARTIFACTS/page.txt
        """
        step = f"### S1: Fetch\n- Run: `{CONFINED} && python -S connect.py`\n\n"
        files = {"connect.py": connect, "check.sh": script}
        reach(fde, "prototype", step + check("sh check.sh", "- Env: SHOP_TOKEN"), **files)
        output = verified(fde, FDE_SANDBOX=1, SHOP_TOKEN="blue-heron", OTHER_TOKEN="grey-heron")["output"]
    assert output == "named: [redacted], other: .\n"
    (result,) = results(fde)
    assert result["tests"]["passed"] == 1 and result["artifacts"][0]["name"] == "page.txt"


@slow
@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_the_runners_hooks_report_from_inside(fde, runner):
    command = f"{CONFINED} && python -m {runner} > /dev/null 2>&1 || true"
    reach(fde, "prototype", check(command), **{"test_shop.py": TEST.format(False)})
    assert verified(fde, code=1, FDE_SANDBOX=1)["tests"]["failed"] == 1
    fde.commit(**{"test_shop.py": TEST.format(True)})
    assert verified(fde, FDE_SANDBOX=1)["tests"]["passed"] == 1


@slow
def test_verify_and_collect_and_leaving_build_honour_the_remembered_choice(fde, other):
    plan = acme.PLAN.replace("`grep", f"`{CONFINED} && grep").replace("`test -f", f"`{CONFINED} && test -f")
    reach(fde, "prototype", plan=plan, spike="good")
    fde("verify", "acme", code=1)
    fde("run", "acme", "--sandbox")
    fde.commit(another="file")
    fde("verify", "acme")
    fde("approve", "acme", "verification", "--by", "Client")
    fde("phase", "acme", "build")
    fde("delegate", "acme", "M1", "--to", "bo")
    other("trust", "acme", "--yes")
    other("work", "--once", "--worker", acme.worker(other))
    fde("collect", "acme")
    assert acme.statuses(fde)["M1"] == "passed"
    fde.commit(m2="good")
    fde("verify", "acme", "M1", "M2")
    fde("phase", "acme", "retro")
    assert (results(fde)[-1]["item"], results(fde)[-1]["passed"]) == ("V2", True)
