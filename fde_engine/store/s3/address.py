"""What an s3:// URL names."""

import re
from typing import NamedTuple

from fde_engine.errors import FdeError
from fde_engine.store.layout import is_safe


class Address(NamedTuple):
    bucket: str
    prefix: str  # Empty, or without a slash at either end.

    @property
    def url(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/")


def parse(url: str) -> Address:
    """A URL that is refused may hold a key, so it is not repeated."""
    found = re.fullmatch(r"s3://([a-z0-9][\w.-]*)(?:/([^?#]*))?", url.strip(), re.IGNORECASE | re.ASCII)
    prefix = (found[2] or "").rstrip("/") if found else ""
    if not found or (prefix and not is_safe(prefix)):
        advice = "Write s3://BUCKET/PREFIX. Keys go in the usual AWS settings, and a server in AWS_ENDPOINT_URL."
        raise FdeError("bad-setting", "The store's URL does not name a bucket and a plain prefix.", advice)
    return Address(found[1], prefix)
