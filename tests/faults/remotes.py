"""The git and S3 stores themselves, on their loopback servers, with the schedules' faults put in their way."""

import io
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

from fde_engine.errors import Unreachable
from fde_engine.settings import FOLDERS
from fde_engine.store.git.address import OWN_REF
from fde_engine.store.git.clone import Clone
from fde_engine.store.git.store import GitStore
from fde_engine.store.open_store import open_store
from tests.faults.store import FaultyStore


def _files(folder):
    found = (file for file in folder.rglob("*") if file.is_file() and ".locks" not in file.parts)
    return {str(file.relative_to(folder)): file.read_bytes() for file in found}


class GitRepo:
    name, locks = "git", False

    def __init__(self, host):
        self.host = host

    def fill_from(self, folder):
        with tempfile.TemporaryDirectory() as cache:
            store = GitStore(self.host.url, Path(cache))
            store.each(lambda file: store.write(*file), _files(folder).items())

    def copy_to(self, folder):
        shutil.rmtree(folder)
        archive = subprocess.check_output(["git", f"--git-dir={self.host.repo}", "archive", OWN_REF])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")

    def connect(self, world, command):
        with patch("fde_engine.store.git.store.Clone", lambda *given: _FaultyClone(command, *given)):
            store = GitStore(self.host.url, FOLDERS.user_cache_path)
        store.identity = FaultyStore.identity  # What the prepared machines remember is filed under it.
        return store


class _FaultyClone(Clone):
    """A push is this store's one write, so a fault has a chance at each of its files."""

    def __init__(self, command, *given):
        super().__init__(*given)
        self.command = command

    def fetch(self):
        self.command.step()
        if self.command.strikes("outage", "/events/", lasting=True):
            raise Unreachable("The store did not answer.", "Try again.")
        return super().fetch()

    def push(self, tip, changes, keep_history):
        def strikes(kind, lasting=False):
            return any(self.command.strikes(kind, path, lasting) for path in sorted(changes))

        self.command.step()
        if strikes("interleaving"):
            self.command.fault.meanwhile()
        if strikes("outage", lasting=True):
            raise Unreachable("The store did not answer.", "Try again.")
        if strikes("crash before a write"):
            self.command.die()
        commit, said = super().push(tip, changes, keep_history)
        if strikes("crash after a write"):
            self.command.die()
        return commit, "The host hung up." if strikes("lost reply") else said


class Bucket:
    name, locks = "S3", True

    def __init__(self, place):
        self.place = place

    def fill_from(self, folder):
        client = self.place.client()
        for path, data in _files(folder).items():
            client.put(path, data)

    def copy_to(self, folder):
        shutil.rmtree(folder)
        for path, data in self.place.files().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)

    def connect(self, world, command):
        os.environ.update(self.place.env)  # The command's environment is put back when it ends.
        return _FaultyBucket(world, command, open_store(self.place.url))


class _FaultyBucket(FaultyStore):
    def __init__(self, world, command, bucket):
        super().__init__(world, command)
        self.folder, self.cache = bucket, bucket.cache

    def listing(self, folder):
        self._call("list", folder)
        return self.folder.listing(folder)

    def read(self, path, version=""):
        self._call("read", path)
        return self.folder.read(path, version)
