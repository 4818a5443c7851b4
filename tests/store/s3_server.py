"""A real SeaweedFS on loopback. `python -m tests.store.s3_server COMMAND...` runs a command with one.

FDE_TEST_S3 names the endpoint of a server that this module has started already. Otherwise FDE_TEST_WEED or PATH gives
the program, and the first test that needs a server starts one for the whole session.
"""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from filelock import FileLock

from fde_engine import parallel

BUCKET = "fde-test"
KEY, READ_ONLY_KEY, SECRET = "dummykey", "dummyreader", "dummysecret"
ACTIONS = {KEY: ["Admin", "Read", "Write", "List", "Tagging"], READ_ONLY_KEY: ["Read", "List"]}
ABSENT = "SeaweedFS is not installed: put weed on PATH, or name it in FDE_TEST_WEED."
GRPC_OFFSET = 10_000  # Each service also listens this far above its port.


class Place(NamedTuple):
    """A prefix that one test has to itself."""

    endpoint: str
    prefix: str

    @classmethod
    def fresh(cls, endpoint):
        assert urlsplit(endpoint).hostname == "127.0.0.1"
        return cls(endpoint, uuid.uuid4().hex)

    @property
    def url(self):
        return f"s3://{BUCKET}/{self.prefix}"

    @property
    def env(self):
        """For a Machine: `fde.env |= s3.env`."""
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
        return {"FDE_STORE": self.url, "AWS_ENDPOINT_URL": self.endpoint, **keys}

    def client(self):
        """obstore's own client, by paths below the prefix."""
        from obstore.store import S3Store

        return S3Store(
            BUCKET,
            prefix=self.prefix,
            endpoint=self.endpoint,
            aws_endpoint_url_s3=self.endpoint,
            access_key_id=KEY,
            secret_access_key=SECRET,
            client_options={"allow_http": True},
        )

    def files(self):
        """The raw bytes of everything below the prefix, by path."""
        client = self.client()
        paths = [meta["path"] for meta in client.list().collect()]
        return dict(parallel.each(lambda path: (path, bytes(client.get(path).bytes())), paths, 8))


def program():
    return os.environ.get("FDE_TEST_WEED") or shutil.which("weed")


@contextmanager
def running():
    """Yields the endpoint of the server that FDE_TEST_S3 names, or else of one that lasts as long as this block."""
    if endpoint := os.environ.get("FDE_TEST_S3"):
        yield endpoint
        return
    with tempfile.TemporaryDirectory(prefix="weed-") as folder:
        ports = _free_ports(5)
        log = Path(folder, "log")
        with log.open("wb") as output:
            command = _command(Path(folder), *ports)
            server = subprocess.Popen(command, cwd=folder, env={"HOME": folder}, stdout=output, stderr=output)
        try:
            endpoint = f"http://127.0.0.1:{ports[-1]}"
            _wait_until_it_writes(endpoint, server, log)
            yield endpoint
        finally:
            server.kill()  # Asked politely, it takes a quarter of a minute to save what nobody wants.
            server.wait()
            for port in ports:
                for number in (port, port + GRPC_OFFSET):
                    for leftover in Path("/tmp").glob(f"seaweedfs-*-{number}.sock"):
                        leftover.unlink(missing_ok=True)


def _command(folder, master, master_grpc, volume, filer, s3):
    identities = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": SECRET}], "actions": actions}
        for key, actions in ACTIONS.items()
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    options = {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.port": master,
        "master.port.grpc": master_grpc,  # At its usual port, 4.12 to 4.20 reconnect without end and use a whole core.
        "master.volumeSizeLimitMB": 256,
        "volume.port": volume,
        "volume.max": 32,
        "filer.port": filer,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.port": s3,
        "s3.port.iceberg": 0,
        "s3.config": folder / "s3.json",
        "s3.localSocket": folder / "s3.sock",
    }
    return [program(), "server", *(f"-{name}={value}" for name, value in options.items())]


def _free_ports(count):
    """These and their twins lie below the range from which the system hands ports out."""
    ports = []
    with ExitStack() as stack:
        while len(ports) < count:
            port = random.SystemRandom().randrange(12_000, 22_000)
            with suppress(OSError):
                for wanted in (port, port + GRPC_OFFSET):
                    stack.enter_context(socket.socket()).bind(("127.0.0.1", wanted))
                ports.append(port)
    return ports


def _wait_until_it_writes(endpoint, server, log):
    """An open port does not mean that it is ready. This write also makes the bucket."""
    from obstore.exceptions import BaseError

    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(BaseError, OSError):
            Place.fresh(endpoint).client().put("ready", b"ready")
            return
        time.sleep(0.2)
    raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()[-2000:]}")


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory, worker_id):
    """The worker that starts the server keeps it until every other worker has done with it."""
    if endpoint := os.environ.get("FDE_TEST_S3"):
        yield endpoint
        return
    if not program():
        pytest.skip(ABSENT)
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "s3"
    note, turn = folder / "endpoint", FileLock(folder / "turn.lock")
    with ExitStack() as stack:
        with turn:
            if note.exists():
                stack.enter_context(FileLock(folder / f"user-{worker_id}.lock"))
            else:
                note.write_text(stack.enter_context(running()))
                stack.callback(_wait_for_users, note, turn)
            endpoint = note.read_text()
        yield endpoint


def _wait_for_users(note, turn):
    with turn:
        note.unlink()  # A worker that comes later starts a server of its own.
    for user in note.parent.glob("user-*.lock"):
        with FileLock(user):
            pass


@pytest.fixture
def s3(s3_endpoint, monkeypatch):
    """A fresh prefix. This process gets the dummy key and the endpoint, and no other AWS setting."""
    place = Place.fresh(s3_endpoint)
    for name in list(os.environ):
        if name.startswith("AWS_"):
            monkeypatch.delenv(name)
    for name, value in place.env.items():
        if name.startswith("AWS_"):
            monkeypatch.setenv(name, value)
    return place


if __name__ == "__main__":
    if not program() and "FDE_TEST_S3" not in os.environ:
        print(ABSENT, file=sys.stderr)
        sys.exit(subprocess.call(sys.argv[1:]))
    with running() as endpoint:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"FDE_TEST_S3": endpoint}))
