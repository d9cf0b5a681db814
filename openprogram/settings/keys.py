"""Stored API keys.

A key is filed under the address that it was checked against, so a changed base URL never gets it.
"""

import contextlib
from pathlib import Path

import msgspec

from openprogram.errors import UserError
from openprogram.settings.home import write_private


class KeyStore:
    def __init__(self, home: Path) -> None:
        self.path = home / "keys.json"

    def get(self, url: str) -> str:
        return self.all().get(url, "")

    def set(self, url: str, key: str) -> None:
        self._write({**self.all(), url: key})

    def remove(self, url: str) -> None:
        self._write({other: key for other, key in self.all().items() if other != url})

    def all(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(self.path.read_text("utf-8-sig"), type=dict[str, str])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise UserError(f"{self.path} is damaged. Delete it, then run /login.") from error

    def _write(self, keys: dict[str, str]) -> None:
        write_private(self.path, msgspec.json.encode(keys).decode())


def recognise_stored_keys(home: str) -> None:
    """So that they are redacted whatever their shape."""
    from openprogram.text.credentials import recognise

    with contextlib.suppress(UserError):  # the worker reports a damaged file
        recognise(KeyStore(Path(home)).all().values())
