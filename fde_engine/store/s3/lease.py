"""A lock across machines: a file in the bucket, which only conditional writes change.

Its holder rewrites it every few seconds. Whoever sees it unchanged for a whole lease takes it over, so no two clocks
have to agree. It is released by a write too, since a deletion has no condition and could remove the next holder's.
"""

import json
import os
import random
import threading
import time
from contextlib import suppress

from fde_engine.errors import FdeError, ReadOnly, Unreachable
from fde_engine.hashing import digest
from fde_engine.store.layout import LOCKS
from fde_engine.store.s3.bucket import Bucket, File

LEASE_SECONDS = 15.0
RENEW_SECONDS = 2.0
TRUST_SECONDS = 5.0  # A write starts only this soon after a renewal, which leaves it the rest of the lease to land.
PATIENCE_SECONDS = 300.0
LONGEST_PAUSE = 0.5
FAILURES_AT_MOST = 5


class Lease:
    def __init__(self, bucket: Bucket, name: str) -> None:
        self.holder = os.urandom(16).hex()
        self._bucket = bucket
        self._name = name
        self._path = f"{LOCKS}/v1/{digest(name)}.json"  # It outlasts an engagement, so it does not name one.
        self._version: str | None = None
        self._renewed_at = (0.0, 0.0)
        self._is_lost = False
        self._released = threading.Event()
        self._writing = threading.Lock()

    def acquire(self, wait: bool, dead_holder: str) -> None:
        """Without `wait`, this still watches a holder for long enough to tell whether it is alive."""
        started = unchanged_since = time.monotonic()
        watched: File | None = None
        failures = 0
        while True:
            asked_at = time.monotonic()
            found = self._bucket.get(self._path)
            is_free = found is None or _holder(found) in ("", self.holder, dead_holder)
            if found != watched:
                if watched and not is_free and not wait:
                    raise self._busy()
                watched, unchanged_since = found, time.monotonic()
            if is_free or asked_at - unchanged_since >= LEASE_SECONDS:
                self._version = found.version if found else None
                try:
                    if self._write(self.holder):
                        break
                except Unreachable as error:  # Some servers fail the loser of a race, or keep it waiting.
                    failures += 1
                    if isinstance(error, ReadOnly) or failures >= FAILURES_AT_MOST:
                        raise
            waited = time.monotonic() - started
            if waited > PATIENCE_SECONDS:
                raise self._busy()
            time.sleep(random.uniform(0.02, min(0.1 + waited, LONGEST_PAUSE)))
        threading.Thread(target=self._keep_renewing, daemon=True).start()

    def confirm(self) -> None:
        """Raise unless the lock is held, and will be for long enough to make a write."""
        if self._age() > TRUST_SECONDS:
            self._renew(unless_within=TRUST_SECONDS)
        if self._is_lost:
            message = f"This process was silent for too long, and another took over the lock on {self._name}."
            raise FdeError("lock-lost", message, "It has written nothing since. Run the command again.")

    def release(self) -> None:
        """A lock that cannot be released runs out, so failing here would only hide the outcome of the work."""
        self._released.set()
        with self._writing, suppress(FdeError):
            self._rewrite("")

    def _keep_renewing(self) -> None:
        while not self._released.wait(RENEW_SECONDS) and not self._is_lost:
            with suppress(FdeError):  # `confirm` tries again before any write, and reports what it meets.
                self._renew(unless_within=0)

    def _renew(self, unless_within: float) -> None:
        with self._writing:
            if not self._released.is_set() and self._age() >= unless_within:
                self._rewrite(self.holder)

    def _rewrite(self, holder: str) -> None:
        """A refusal may be due to an earlier write of our own whose reply was lost, so the file is then read."""
        for _ in range(FAILURES_AT_MOST):
            if self._is_lost or self._write(holder):
                return
            found = self._bucket.get(self._path)
            if found and _holder(found) == self.holder:
                self._version = found.version
            else:
                self._is_lost = True
        raise Unreachable(f"The lock on {self._name} cannot be renewed.", "Try again.")

    def _write(self, holder: str) -> bool:
        # An ETag is a hash of the content. Without the nonce an old version could come back, and pass a condition.
        data = json.dumps({"holder": holder, "nonce": os.urandom(8).hex()}).encode()
        sent_at = (time.monotonic(), time.time())
        version = self._bucket.put_if(self._path, data, self._version)
        if version is not None:
            self._version, self._renewed_at = version, sent_at
        return version is not None

    def _age(self) -> float:
        """Seconds since the last renewal. One clock stands still while a laptop sleeps, and the other can be set."""
        steady, wall = self._renewed_at
        return max(time.monotonic() - steady, time.time() - wall)

    def _busy(self) -> FdeError:
        message = f"An fde-engine process on another machine holds the lock on {self._name}."
        return FdeError("busy", message, "Wait for it to finish, or end it.")


def _holder(file: File) -> str:
    """Empty if the lock is free. A file that cannot be understood counts as held, until it runs out."""
    try:
        return str(json.loads(file.data)["holder"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return "unknown"
