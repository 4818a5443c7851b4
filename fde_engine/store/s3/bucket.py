"""The requests that the store makes of a bucket, by paths below its prefix."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import obstore.store
from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError

from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.store.layout import LOCKS
from fde_engine.store.protocol import Listing
from fde_engine.store.s3 import failures
from fde_engine.store.s3.address import Address
from fde_engine.store.s3.aws_settings import AwsSettings

if TYPE_CHECKING:
    from obstore.store import ClientConfig, RetryConfig, S3Config

SILENCE = timedelta(seconds=20)  # A server that says nothing for this long is unreachable.
LONGEST_TRANSFER = timedelta(minutes=30)
LARGE = 500_000  # The time of an upload counts as silence, so more bytes than this are given longer.
RETRIES: "RetryConfig" = {"max_retries": 4, "retry_timeout": timedelta(seconds=4)}


class File(NamedTuple):
    data: bytes
    version: str  # Its ETag.


class Bucket:
    def __init__(self, address: Address, settings: AwsSettings) -> None:
        self._address = address
        self._settings = settings
        self.server = settings.endpoint or f"https://s3.{settings.region}.amazonaws.com"
        self._client = self._connect(SILENCE)
        self._is_known_to_exist = False

    def listing(self, folder: str) -> Listing:
        with self._asking("list"):
            found = self._client.list_with_delimiter(self._key(folder) or None)
        # A console marks a folder with an empty object, which is listed under the folder's own name.
        objects = (meta for meta in found["objects"] if meta["path"] != self._key(folder))
        files = {_name(meta["path"]): _version(meta["e_tag"]) for meta in objects}
        return Listing(files, [_name(path) for path in found["common_prefixes"]])

    def get(self, path: str) -> File | None:
        with self._asking("read"):
            try:
                found = self._client.get(self._key(path))
            except FileNotFoundError as error:
                if failures.reply_in(error).code != "NoSuchKey":  # A missing bucket is a 404 too, as is a wrong server.
                    raise
                return None
            version, data = _version(found.meta["e_tag"]), bytes(found.bytes())
        return File(data, version) if data or version else None  # SeaweedFS gives a folder as a file with neither.

    def put(self, path: str, data: bytes) -> str:
        """Write a file in one request, so that no parts are ever left behind, and return its version."""
        self._require_bucket()
        client = self._patient_client if len(data) > LARGE else self._client
        with self._asking("write"):
            return _version(client.put(self._key(path), data, use_multipart=False)["e_tag"])

    def put_if(self, path: str, data: bytes, version: str | None) -> str | None:
        """Write only over that version, or with None only where there is no file. None means that it was refused."""
        self._require_bucket()
        with self._asking("write"):
            try:
                if version is None:
                    written = self._client.put(self._key(path), data, mode="create")
                else:
                    written = self._client.put(self._key(path), data, mode={"e_tag": f'"{version}"'})
            except (AlreadyExistsError, PreconditionError):
                return None
        return _version(written["e_tag"])

    def delete(self, path: str) -> None:
        with self._asking("delete"):
            try:
                self._client.delete(self._key(path))
            except FileNotFoundError as error:
                if failures.reply_in(error).code != "NoSuchKey":
                    raise

    def _require_bucket(self) -> None:
        """Some servers make a missing bucket on the first write, which would turn a slip in its name into a store."""
        if not self._is_known_to_exist:
            self.get(f"{LOCKS}/never-written")

    def _key(self, path: str) -> str:
        return f"{self._address.prefix}/{path}".strip("/")

    @contextmanager
    def _asking(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            raise failures.explain(error, verb, self._address.bucket, self.server) from None
        self._is_known_to_exist = True

    @cached_property
    def _patient_client(self) -> obstore.store.S3Store:
        return self._connect(LONGEST_TRANSFER)

    def _connect(self, silence: timedelta) -> obstore.store.S3Store:
        settings = self._settings
        config: S3Config = {"region": settings.region, "disable_bulk_delete": True}
        if settings.endpoint:
            config["endpoint"] = settings.endpoint
        options: ClientConfig = {
            "allow_http": settings.endpoint.lower().startswith("http:"),
            "read_timeout": silence,
            "timeout": LONGEST_TRANSFER,
        }
        try:
            if settings.ca_bundle:
                options["root_certificate"] = with_home(settings.ca_bundle).read_bytes()
            return obstore.store.S3Store(
                self._address.bucket,
                config=config,
                client_options=options,
                retry_config=RETRIES,
                credential_provider=settings.key,
            )
        except (BaseError, OSError, ValueError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            message = f"The AWS settings cannot be used: {reason}."
            raise FdeError("bad-setting", message, "Check the variables that start with AWS_.") from None


def _name(key: str) -> str:
    return key.rpartition("/")[2]


def _version(e_tag: str | None) -> str:
    return (e_tag or "").strip('"')
