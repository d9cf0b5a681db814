"""The streamable HTTP transport."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from openprogram.api import UserError
from openprogram_mcp.failures import NeedsLogin
from openprogram_mcp.http_client import http_client
from openprogram_mcp.launch import Launch
from openprogram_mcp.oauth import stored_login
from openprogram_mcp.tail import Tail

_TIMEOUTS = httpx2.Timeout(30, read=None)  # each request has its own limit; streams may idle
_GOODBYE_TIMEOUTS = httpx2.Timeout(2)


@asynccontextmanager
async def remote_streams(launch: Launch, log: Tail) -> AsyncIterator[tuple[Any, Any]]:
    has_credentials = "authorization" in map(str.lower, launch.headers)
    login = None if has_credentials else stored_login(launch)

    async def check(response: httpx2.Response) -> None:
        """The SDK reports every refusal in the same words, without the status."""
        if response.request.method != "POST" or not response.is_error:
            return
        if response.status_code != HTTPStatus.UNAUTHORIZED:
            log.add(f"HTTP {response.status_code} {response.reason_phrase}\n".encode())
        elif has_credentials:
            raise UserError("It refused the Authorization header in its settings.")
        elif not login:
            raise NeedsLogin

    http = http_client(launch, login, _TIMEOUTS)
    http.event_hooks = {"request": [_hurry_goodbye], "response": [check]}
    async with http, streamable_http_client(launch.url, http_client=http) as streams:
        yield streams


async def _hurry_goodbye(request: httpx2.Request) -> None:
    """A server that has hung must not hold up its own restart."""
    if request.method == "DELETE":
        request.extensions["timeout"] = _GOODBYE_TIMEOUTS.as_dict()
