"""What a confined command can connect to. Every server here is the test's own."""

import shutil
import socket

import pytest

from fde_engine.machine.open_shell import open_shell
from tests.sandbox.support import PYTHON, environment, eventually, plant, run

SERVE = f"{PYTHON} -m http.server --bind 127.0.0.1 8000"


def connects(shell, task, address):
    family = "AF_UNIX" if isinstance(address, str) else "AF_INET"
    plant(task / "connect.py", f"import socket; print(socket.socket(socket.{family}).connect_ex({address!r}) == 0)")
    return {"True\n": True, "False\n": False}[run(shell, f"{PYTHON} connect.py", task).output]


def test_a_service_is_reached_from_its_own_shell_alone(confinement, task):
    with open_shell(confinement, False) as shell, shell.serve(SERVE, task, environment()):
        eventually(lambda: connects(shell, task, ("127.0.0.1", 8000)))
        with open_shell(confinement, False) as other:
            assert not connects(other, task, ("127.0.0.1", 8000))


@pytest.mark.parametrize("network", [True, False])
def test_the_loopback_of_the_machine_comes_with_the_network(confinement, task, network):
    with socket.create_server(("127.0.0.1", 0)) as server, open_shell(confinement, network) as shell:
        assert connects(shell, task, server.getsockname()) == network


def test_a_socket_file_of_the_machine_is_out_of_reach_even_in_a_readable_folder(confinement, task, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")  # A socket's path must be short.
    with socket.create_server(str(folder / "s"), family=socket.AF_UNIX) as server:
        for readable in ((), (folder,)):
            with open_shell(confinement._replace(readable=readable), network=False) as shell:
                assert not connects(shell, task, server.getsockname())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_a_browser_takes_a_screenshot_of_a_service(confinement, task):
    plant(task / "index.html", "<h1>Shop</h1>")
    with open_shell(confinement, False) as shell, shell.serve(SERVE, task, environment()) as service:
        eventually(lambda: connects(shell, task, ("127.0.0.1", 8000)))
        done = run(shell, "chromium --headless --no-sandbox --screenshot=shot.png http://127.0.0.1:8000/", task)
        assert '"GET / HTTP/1.1" 200' in service.output(), done.output
    assert (task / "shot.png").read_bytes().startswith(b"\x89PNG")
