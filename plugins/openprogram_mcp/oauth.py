"""OAuth. Only `log_in` involves a browser; a connection uses and refreshes what that stored."""

import asyncio
import hashlib
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NoReturn

from aiohttp import web
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import (
    AuthorizationCodeResult,
    OAuthClientInformationFull,
    OAuthClientMetadata,
    OAuthToken,
)
from pydantic import AnyUrl, BaseModel

from openprogram.api import UserError, write_private
from openprogram_mcp.failures import NeedsLogin
from openprogram_mcp.http_client import http_client
from openprogram_mcp.launch import Launch, is_url

_LOGIN_SECONDS = 300


class _Login(BaseModel):
    tokens: OAuthToken | None = None
    client: OAuthClientInformationFull | None = None


class _Storage:
    """Nothing is written until there are tokens, so a login that fails spoils no earlier one."""

    def __init__(self, path: Path, login: _Login) -> None:
        self._path, self._login = path, login

    async def get_tokens(self) -> OAuthToken | None:
        return self._login.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self._login.tokens = tokens
        write_private(self._path, self._login.model_dump_json(exclude_none=True))

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self._login.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self._login.client = client_info


def stored_login(launch: Launch) -> OAuthClientProvider | None:
    async def refuse(_: object) -> NoReturn:
        raise NeedsLogin

    try:
        login = _Login.model_validate_json(_path(launch).read_bytes())
    except (OSError, ValueError):
        return None
    # Choosing scopes is the first step of a new authorization, before anything is registered.
    storage = _Storage(_path(launch), login)
    return OAuthClientProvider(launch.url, _metadata(None), storage, select_scopes=refuse)


async def log_in(launch: Launch, show: Callable[[str], None]) -> bool:
    """Whether the server asked for a login at all. `show` gets the address to visit."""

    async def visit(url: str) -> None:
        if not is_url(url):
            raise UserError("Its login page is not a web address.")
        show(url)
        _open_browser(url, launch.environment)

    async def as_offered(scopes: list[str]) -> list[str]:
        return scopes

    async def answer() -> AuthorizationCodeResult:
        try:
            query = await asyncio.wait_for(answers.get(), _LOGIN_SECONDS)
        except TimeoutError:
            raise UserError(f"The browser did not come back in {_LOGIN_SECONDS} s.") from None
        if "error" in query:
            raise UserError(f"It was refused: {query.get('error_description', query['error'])}.")
        return AuthorizationCodeResult(
            code=query["code"], state=query.get("state"), iss=query.get("iss")
        )

    login = _Login()  # the callback's port is new, so the client registers anew
    answers: asyncio.Queue[Mapping[str, str]] = asyncio.Queue()
    async with _callback(answers.put_nowait) as address:
        storage = _Storage(_path(launch), login)
        provider = OAuthClientProvider(
            launch.url, _metadata([address]), storage, visit, answer, select_scopes=as_offered
        )
        async with (
            http_client(launch, provider, 30) as http,
            Client(streamable_http_client(launch.url, http_client=http)),
        ):
            return login.tokens is not None


def log_out(launch: Launch) -> bool:
    """Whether there was a login to forget."""
    try:
        _path(launch).unlink()
    except FileNotFoundError:
        return False
    return True


@asynccontextmanager
async def _callback(deliver: Callable[[Mapping[str, str]], None]) -> AsyncIterator[AnyUrl]:
    async def receive(request: web.BaseRequest) -> web.Response:
        if request.path != "/callback" or not request.query.keys() & {"code", "error"}:
            return web.Response(status=404)
        deliver(request.query)
        return web.Response(text="You can close this page and return to openprogram.")

    runner = web.ServerRunner(web.Server(receive, access_log=None), shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield AnyUrl(f"http://127.0.0.1:{runner.addresses[0][1]}/callback")
    finally:
        await runner.cleanup()


def _open_browser(url: str, environment: Mapping[str, str]) -> None:
    """In a process of its own, as the display and $BROWSER are the client's, not the worker's."""

    def open_it() -> None:
        subprocess.run(
            [sys.executable, "-I", "-m", "webbrowser", "-t", url],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    threading.Thread(target=open_it, daemon=True).start()


def _metadata(redirects: list[AnyUrl] | None) -> OAuthClientMetadata:
    return OAuthClientMetadata(
        client_name="openprogram", redirect_uris=redirects, token_endpoint_auth_method="none"
    )


def _path(launch: Launch) -> Path:
    """By URL, so that a project can't draw out a token by reusing a server's name."""
    digest = hashlib.sha256(launch.url.encode()).hexdigest()
    return launch.state_folder / "mcp-logins" / f"{digest}.json"
