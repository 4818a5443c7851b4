"""Acme with code to deliver, and a runbook that works for it."""

from zipfile import ZipFile

from tests import acme

SERVER = """import http.server, sys
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler).serve_forever()
"""
ASK = "import socket, sys\nsocket.create_connection(('127.0.0.1', int(sys.argv[1])))\n"
RUNBOOK = """# Runbook

## Install

```sh
mkdir data
grep -q good m1
```

## Configure

```sh
export ORDERS=data/orders
echo 1 > "$ORDERS"
```

## Start

```sh serve
python3 server.py "${FDE_PORT:-8000}"
```

```sh ready
python3 ask.py "${FDE_PORT:-8000}"
```

## Back up

```sh
cp "$ORDERS" orders.bak
```

## Undo

```sh
cp orders.bak "$ORDERS"
```
"""


def built(machine, plan=acme.PLAN, **files):
    """Acme with both milestones passed, on code that has these files too."""
    acme.reach(machine, "build", plan=plan)
    commit = machine.commit(**{"m1": "good", "m2": "good", "server.py": SERVER, "ask.py": ASK} | files)
    machine("verify", "acme")
    return commit


def zipped(machine, folder="acme-delivery"):
    """The content of each file of the delivered .zip, by its path in the repo."""
    with ZipFile(machine.folder / folder / "acme.zip") as archive:
        return {name.removeprefix("acme/"): archive.read(name) for name in archive.namelist()[1:]}


def with_remote(machine, hook=""):
    """A bare remote named origin that holds the present branch, and then gets this `update` hook."""
    remote = machine.root / "client.git"
    machine.git("init", "--quiet", "--bare", "--initial-branch=trunk", remote)
    machine.git("remote", "add", "origin", remote)
    machine.git("push", "--quiet", "origin", "HEAD:trunk")
    if hook:
        (remote / "hooks/update").write_text(f"#!/bin/sh\n{hook}\n")
        (remote / "hooks/update").chmod(0o755)
    return remote
