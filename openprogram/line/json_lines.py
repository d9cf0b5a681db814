"""`--print --json`: events on stdout. They often end up in a log, so known keys are left out."""

import os
import signal
import sys

import msgspec

from openprogram.protocol.events import Event
from openprogram.settings.keys import recognise_stored_keys
from openprogram.text.credentials import redact_known_keys


class JsonLines:
    def __init__(self, home: str) -> None:
        recognise_stored_keys(home)

    def write(self, event: Event) -> None:
        line = redact_known_keys(msgspec.json.encode(event).decode())
        try:
            sys.stdout.buffer.write(f"{line}\n".encode())
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # nobody is reading, so stop the turn
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.kill(os.getpid(), signal.SIGTERM)
