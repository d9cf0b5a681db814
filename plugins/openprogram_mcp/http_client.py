"""The HTTP client for a remote server."""

import httpx2

from openprogram.api import ModelError, UserError
from openprogram_mcp.launch import Launch


def http_client(
    launch: Launch, login: httpx2.Auth | None, timeout: httpx2.Timeout | float
) -> httpx2.AsyncClient:
    """The worker has no proxy or CA variables of its own, so it takes the session's."""
    try:
        proxy, trust = launch.http.proxy_for(launch.url), launch.http.trust_for(launch.url)
    except ModelError as error:
        raise UserError(f"It can't be reached, as {error}.") from error
    return httpx2.AsyncClient(
        headers=launch.headers, auth=login, timeout=timeout, proxy=proxy, verify=trust
    )
