"""A command's output within bounded memory: its start and its end."""

import threading

from fde_engine.limits import OUTPUT_BYTES


class KeptOutput:
    """One thread may read it while another adds to it."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0
        self._lock = threading.Lock()

    def add(self, chunk: bytes) -> None:
        with self._lock:
            self._kept += chunk
            excess = len(self._kept) - 2 * OUTPUT_BYTES
            if excess > 0:
                del self._kept[OUTPUT_BYTES : OUTPUT_BYTES + excess]
                self._dropped += excess

    def text(self) -> str:
        with self._lock:
            gap = f"\n[{self._dropped} bytes left out]\n".encode() if self._dropped else b""
            return (self._kept[:OUTPUT_BYTES] + gap + self._kept[OUTPUT_BYTES:]).decode(errors="replace")
