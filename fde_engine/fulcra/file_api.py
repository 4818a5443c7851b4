"""Fulcra's file API. Every upload is a new version, with an id of its own."""

import mimetypes
import posixpath
from datetime import datetime
from typing import Annotated
from urllib.parse import quote

import httpx
from pydantic import BaseModel, Field

from fde_engine.fulcra.client import Client, Refused, parse
from fde_engine.fulcra.retrying import Transient, retrying

ROUTE = "/input/v1/file_upload"


class Version(BaseModel, frozen=True):
    id: Annotated[str, Field(min_length=1)]
    name: str
    state: str = "uploaded"
    size: int | None = None
    uploaded_at: datetime | None = None


class Folder(BaseModel, frozen=True):
    files: tuple[Version, ...]
    folders: tuple[str, ...] | None = None

    def landed(self) -> list[Version]:
        """The versions whose bytes have arrived, oldest first. Until then a version is listed with no upload time."""
        times = {
            version.id: version.uploaded_at.timestamp()
            for version in self.files
            if version.uploaded_at and version.state == "uploaded"
        }
        landed = [version for version in self.files if version.id in times]
        return sorted(landed, key=lambda version: (times[version.id], version.id))


class Upload(BaseModel, frozen=True):
    url: str
    file: Version


class Files:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._sizes: dict[str, int | None] = {}  # By version id, to check downloads against.

    def folder(self, path: str, **filters: str) -> Folder:
        params = {"path": f"/{path.strip('/')}", "state": "uploaded", **filters}
        found = parse(self._client.request("GET", ROUTE, params=params, retry=True), Folder)
        self._sizes.update({version.id: version.size for version in found.files})
        return found

    def current(self, path: str) -> list[str]:
        """A file's current version ids, oldest first. Racing uploads may leave more than one."""
        folder, name = posixpath.split(path)
        return [version.id for version in self.folder(folder, name=name).landed() if version.name == name]

    def download(self, version: str) -> bytes:
        def attempt() -> bytes:
            data = self._client.request("GET", f"{route(version)}/download", retry=False).content
            if self._sizes.get(version) not in (None, len(data)):
                raise Transient(f"Fulcra sent {len(data)} bytes for a file of {self._sizes[version]}.")
            return data

        return retrying(attempt)

    def upload(self, path: str, data: bytes) -> str:
        """Return the new version's id."""

        # A signed URL that may have been used cannot be trusted again, so both steps are repeated together.
        def attempt() -> str:
            upload = parse(self.begin(path, len(data)), Upload)
            self._client.upload(upload.url, data, content_type(path))
            return upload.file.id

        return retrying(attempt)

    def begin(self, path: str, size: int) -> httpx.Response:
        """Register a version. The reply is an `Upload`, which says where to send its bytes."""
        folder, name = posixpath.split(path)
        body = {"path": f"/{folder}", "name": name, "content_type": content_type(name), "content_length": size}
        return self._client.request("POST", ROUTE, json=body, retry=False)

    def delete(self, version: str) -> None:
        try:
            self._client.request("DELETE", route(version), retry=True)
        except Refused as error:
            if not error.is_gone:
                raise


def content_type(path: str) -> str:
    suffix = posixpath.splitext(path)[1].lower()
    return "text/markdown" if suffix == ".md" else mimetypes.types_map.get(suffix, "application/octet-stream")


def route(version: str) -> str:
    return f"{ROUTE}/{quote(version, safe='')}"
