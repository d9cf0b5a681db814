"""aiohttp reads the system's CA certificates twice as it is imported, which takes 50 ms."""

import contextlib
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor


@contextlib.contextmanager
def read_in_the_background() -> Iterator[None]:
    """Only for a context that checks them. By the end of the block, they are read."""
    read = ssl.SSLContext.set_default_verify_paths

    def start_reading(self: ssl.SSLContext) -> None:
        if self.verify_mode != ssl.CERT_NONE:
            reader.submit(read, self)

    with ThreadPoolExecutor(1) as reader:
        ssl.SSLContext.set_default_verify_paths = start_reading  # type: ignore[method-assign]
        try:
            yield
        finally:
            ssl.SSLContext.set_default_verify_paths = read  # type: ignore[method-assign]
