"""The end of what a server wrote to stderr."""

from collections.abc import Sequence

from openprogram.api import redact

_KEPT_BYTES = 8_000
_LONGEST_LINE = 300


class Tail:
    def __init__(self) -> None:
        self.secrets: Sequence[str] = ()
        self._kept = b""

    def add(self, data: bytes) -> None:
        self._kept = (self._kept + data)[-_KEPT_BYTES:]

    def last(self, most: int) -> list[str]:
        lines = self.masked(self._kept.decode(errors="replace")).splitlines()
        return [line[:_LONGEST_LINE] for line in lines if line.strip()][-most:]

    def masked(self, text: str) -> str:
        """Servers and HTTP libraries quote their settings when they complain."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "•••")
        return redact(text)
