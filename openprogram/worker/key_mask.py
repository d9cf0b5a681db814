"""Keeping API keys off the disk. What was hidden comes back for as long as its key is known."""

import hashlib
import re
from collections.abc import Iterable

MASK = re.compile(rb"\[hidden [0-9a-f]{10}\.*\]")
_KEY = re.compile(r"[\w.+/=:-]{20,}", re.ASCII)  # shorter ones are placeholders, such as "ollama"


class KeyMask:
    """A mask is as long as its key, so places in a text stay where they are."""

    def __init__(self) -> None:
        self._masks: dict[bytes, bytes] = {}

    def learn(self, keys: Iterable[str]) -> None:
        for key in (key.encode() for key in keys if _KEY.fullmatch(key)):
            digest = hashlib.sha256(key).hexdigest()[:10].encode()
            self._masks[key] = (b"[hidden " + digest).ljust(len(key) - 1, b".") + b"]"

    def hide(self, data: bytes) -> bytes:
        for key, mask in self._masks.items():
            data = data.replace(key, mask)
        return data

    def restore(self, data: bytes) -> bytes:
        for key, mask in self._masks.items():
            data = data.replace(mask, key)
        return data
