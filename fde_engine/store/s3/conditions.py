"""Finding out whether a server honours conditional writes. Some reject the condition, and some ignore it."""

import os
from contextlib import suppress

from fde_engine.errors import Unreachable
from fde_engine.store.layout import LOCKS
from fde_engine.store.s3.bucket import Bucket
from fde_engine.store.s3.failures import Refused

_NOT_UNDERSTOOD = (400, 405, 501)


def are_honoured(bucket: Bucket) -> bool:
    """An outage or a key that may not write is an error, and never an answer."""
    path = f"{LOCKS}/probe-{os.urandom(8).hex()}"
    first = bucket.put(path, b"first\n")
    try:
        if not first or bucket.put_if(path, b"over a file\n", None) is not None:
            return False
        # A write that is repeated after a lost reply is refused, so what counts is what the file then holds.
        bucket.put_if(path, b"second\n", first)
        bucket.put_if(path, b"over an old version\n", first)
        found = bucket.get(path)
        return found is not None and found.data == b"second\n"
    except Refused as error:
        if error.reply.status in _NOT_UNDERSTOOD:
            return False
        raise
    finally:
        with suppress(Unreachable):
            bucket.delete(path)
