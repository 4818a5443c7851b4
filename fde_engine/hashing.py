"""The two hashes that name things: one of bytes, one of meaning."""

import hashlib
import json


def blob_id(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(*parts: object) -> str:
    """A stable hash of JSON values. Stored approvals and results depend on it never changing."""
    return blob_id(json.dumps(parts, sort_keys=True).encode())[:32]
