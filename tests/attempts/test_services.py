"""Commands that are checked against a running server."""

import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests import acme
from tests.attempts.plans import blob, check, killed_afterwards, processes_of, reach, results, shell_worker, verified
from tests.sandbox.support import eventually, skip_without_sandbox
from tests.workers.coding_agents.scripted import ended

APP = """
import os, sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

class Pages(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "text/html"

ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Pages).serve_forever()
"""
GET = """
import socket, sys
with socket.create_connection(("127.0.0.1", int(sys.argv[1].rpartition(":")[2]))) as server:
    server.sendall(f"GET /{''.join(sys.argv[2:])} HTTP/1.0\\r\\n\\r\\n".encode())
    print(server.makefile().read())
"""
FILES = {"app.py": APP, "get.py": GET}
BROWSER = (
    "chromium --headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update"
    " --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=.browser"
    " --window-size=400,300 --screenshot=$FDE_ARTIFACTS/page.png http://127.0.0.1:$FDE_PORT/m3"
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
slow = pytest.mark.slow


def service(serve="python -S app.py $FDE_PORT", ready="python -S get.py $FDE_PORT", id="S1"):
    return f"### {id}: A server\n- Serve: `{serve}`\n- Ready: `{ready}`\n\n"


def web_app(fde, keep):
    """Three milestones that can be built at once, each of which adds a page."""
    plan = acme.PLAN[: acme.PLAN.index("### M1")]
    for number in (1, 2, 3):
        accept = f"python -S get.py $FDE_PORT m{number} | grep -q Orders"
        if number == 3:
            accept += f" && {keep}"
        plan += f"### M{number}: Page {number}\n- Delivers: N1, N2\n- Accept: `{accept}`\n\n"
    reach(fde, "prototype", service(), plan, **FILES, spike="good")
    fde("verify", "acme")
    fde("approve", "acme", "verification", "--by", "Client")
    fde("phase", "acme", "build")
    return shell_worker(fde, 'case $ID in m?) echo "<h1>Orders $ID</h1>" > $ID;; *) exit 75;; esac')


def build_and_keep(fde, keep, *flags):
    """The file that the last pass of M3 kept."""
    fde("run", "acme", "--jobs", 3, "--worker", web_app(fde, keep), *flags)
    assert fde.json("status", "acme")["phase"] == "retro"
    assert [attempt.outcome for attempt in ended(fde)].count("failed") == 0
    assert processes_of(fde) == []
    (kept,) = [result for result in results(fde) if result["item"] == "M3"][-1]["artifacts"]
    return blob(fde, kept["blob"])


@slow
def test_a_web_app_is_built_by_three_workers_against_its_running_server(fde):
    assert b"<h1>Orders m3</h1>" in build_and_keep(fde, "python -S get.py $FDE_PORT m3 > $FDE_ARTIFACTS/page.html")


@slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed.")
@pytest.mark.parametrize("flags", [(), ("--sandbox",)], ids=["plain", "sandbox"])
def test_a_screenshot_of_the_running_app_is_kept(fde, flags):
    if flags:
        skip_without_sandbox()
    # The launcher is a script that needs many of the system's tools.
    keep = f"PATH=/usr/bin:/bin {BROWSER.replace('chromium', shutil.which('chromium'))}"
    assert build_and_keep(fde, keep, *flags).startswith(b"\x89PNG")
    fde("report", "acme", "--output", "report.html")
    assert "data:image/png;base64," in fde.read("report.html")


@pytest.mark.slow
def test_each_service_has_its_port_and_a_later_step_can_use_it(fde):
    fill = "### S2: Fill it\n- Run: `python -S get.py $FDE_PORT_S1 app.py > filled`\n\n"
    command = "test $FDE_PORT = $FDE_PORT_S3 -a $FDE_PORT != $FDE_PORT_S1 && python -S get.py $FDE_PORT filled"
    reach(fde, "prototype", service() + fill + service(id="S3") + check(command), **FILES)
    assert "serve_forever" in verified(fde)["output"]
    assert processes_of(fde) == []


def test_a_service_that_ends_at_once_fails_the_check_with_what_it_printed(fde):
    reach(fde, "prototype", service("echo No database; exit 3") + check("true"), **FILES)
    output = verified(fde, code=1)["output"]
    assert "S1 ended before it was used" in output and "No database" in output and "V3 did not run" in output


@slow
def test_a_service_that_never_gets_ready_is_given_up_and_stopped(fde):
    reach(fde, "prototype", service("echo Starting; sleep 600") + check("true"), **FILES)
    output = verified(fde, code=1, FDE_COMMAND_TIMEOUT=1)["output"]
    assert "S1 was not ready within 1 s" in output and "Starting" in output
    assert processes_of(fde) == []


@slow
def test_a_check_does_not_pass_once_its_service_has_ended(fde):
    serve = "touch up; while test ! -e stop; do sleep 0.05; done"
    reach(fde, "prototype", service(serve, "test -e up") + check("touch stop; sleep 2"), **FILES)
    assert "The service S1 has ended" in verified(fde, code=1)["output"]


@pytest.fixture
def taken_port():
    class Agreeable(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\ngood")

    with HTTPServer(("127.0.0.1", 0), Agreeable) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.server_port
        server.shutdown()


@slow
def test_another_server_on_a_fixed_port_stops_the_run_and_the_work_is_judged_later(fde, taken_port):
    ready = f"test ! -e {fde.root}/gone -o -e up && python -S get.py 127.0.0.1:{taken_port}"
    reach(fde, "prototype", service("touch up; sleep 600", ready), **FILES)
    worker = acme.worker(fde)
    error = fde.error("run", "acme", "--worker", worker)
    assert error["code"] == "port-taken" and "S1" in error["message"]
    (fde.root / "gone").touch()
    fde("run", "acme", "--worker", worker)
    assert acme.calls(fde) == ["prototype:1"] and [attempt.outcome for attempt in ended(fde)] == ["accepted"]


@slow
def test_another_server_is_not_taken_for_ours_when_a_script_hides_the_port(fde, taken_port):
    scripts = {"ask.sh": f"python -S get.py {taken_port}", "serve.sh": f"sleep 0.3; python -S app.py {taken_port}"}
    reach(fde, "prototype", service("sh serve.sh", "sh ask.sh") + check("sh ask.sh"), **FILES, **scripts)
    assert "Address already in use" in verified(fde, code=1)["output"]


@slow
@on_linux
@pytest.mark.parametrize("sandbox", [0, 1])
def test_a_service_does_not_outlive_a_killed_engine(fde, sandbox):
    if sandbox:
        skip_without_sandbox()
    reach(fde, "prototype", service() + check("sleep 601"), **FILES)
    fde.env["FDE_SANDBOX"] = str(sandbox)
    with killed_afterwards(fde, "verify", "acme", "V3"):
        eventually(lambda: "sleep 601 " in processes_of(fde), 60)
        assert any("app.py" in process for process in processes_of(fde))
