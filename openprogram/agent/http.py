"""HTTP for dialects. Connections are pooled across sessions; proxies and CAs are each session's."""

import asyncio
import contextlib
import functools
import ipaddress
import re
import socket
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
import msgspec
from aiohttp.abc import ResolveResult

from openprogram import __version__
from openprogram.agent.sse import EventSplitter
from openprogram.registry.conversation import ModelError
from openprogram.registry.dialects import error_text
from openprogram.registry.providers import Download
from openprogram.text.credentials import redact_url

FRAME_SECONDS = 0.05
_BACKLOG_BYTES = 32_768
_CONNECT_SECONDS = 15
_HOSTED_SILENCE_SECONDS = 600  # a local model may be silent for as long as it needs
_STATED_DELAY = re.compile(r"(?:retry|try again) in ([1-9]\d*(?:\.\d+)?)s\b", re.IGNORECASE)
_GET_TIMEOUT = aiohttp.ClientTimeout(total=20)
_MAX_DETAIL = 400


def open_pool(resolver: aiohttp.ThreadedResolver | None = None) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=60, resolver=resolver),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"openprogram/{__version__}"},
    )


class _PublicResolver(aiohttp.ThreadedResolver):
    """The connection uses the addresses checked here, so a name can't change its answer after."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        for each in found:
            address = ipaddress.ip_address(each["host"])
            if not (getattr(address, "ipv4_mapped", None) or address).is_global:
                raise ModelError("rejected", f"{host} leads to {address}, which is not public")
        return found


class SessionHttp:
    def __init__(self, pool: aiohttp.ClientSession, environment: Mapping[str, str]) -> None:
        self._pool = pool
        self._environment = environment

    async def get(self, url: str, headers: Mapping[str, str]) -> Any:
        async with self._request("GET", url, headers=headers, timeout=_GET_TIMEOUT) as response:
            try:
                return msgspec.json.decode(await response.read())
            except msgspec.DecodeError as error:
                raise ModelError(
                    "rejected", f"{redact_url(url)} didn't answer with JSON"
                ) from error

    async def download(
        self, url: str, *, most_bytes: int, seconds: float, public_only: bool
    ) -> Download:
        resolver = _PublicResolver() if public_only else None
        try:
            async with asyncio.timeout(seconds):
                if resolver and self.proxy_for(url):
                    with contextlib.suppress(OSError):  # only the proxy may know the name
                        await resolver.resolve(urlsplit(url).hostname or "")
                    resolver = None  # the proxy itself may well be private
                # A pool of its own, as the shared one holds connections that nobody checked.
                async with open_pool(resolver) as pool, self._send(pool, "GET", url) as response:
                    return await _read_at_most(response, most_bytes)
        except TimeoutError as error:
            raise ModelError("unreachable", f"it took over {seconds:g} seconds") from error

    async def stream(
        self, url: str, headers: Mapping[str, str], body: Any
    ) -> AsyncGenerator[list[bytes], None]:
        headers = {**headers, "Content-Type": "application/json", "Accept": "text/event-stream"}
        payload = aiohttp.BytesPayload(msgspec.json.encode(body))
        silence = _HOSTED_SILENCE_SECONDS if url.startswith("https:") else None
        timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=silence)
        async with self._request(
            "POST", url, headers=headers, data=payload, timeout=timeout
        ) as response:
            if response.content_type in ("application/json", "text/html"):
                raise ModelError("rejected", f"no stream came back: {await _detail(response)}")
            splitter, brief_until = EventSplitter(), time.monotonic() + FRAME_SECONDS
            while chunk := await response.content.readany():
                if batch := splitter.feed(chunk):
                    yield batch
                    if len(chunk) < _BACKLOG_BYTES and time.monotonic() > brief_until:
                        await _rest_for_a_frame(response)
            if batch := splitter.feed(b"\n\n"):
                yield batch

    @contextlib.asynccontextmanager
    async def _request(
        self, method: str, url: str, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        async with self._send(self._pool, method, url, **options) as response:
            if response.status >= 300:
                raise await _refusal(response)
            yield response

    @contextlib.asynccontextmanager
    async def _send(
        self, pool: aiohttp.ClientSession, method: str, url: str, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            _check_login(url, options.get("headers", {}))
            async with pool.request(
                method,
                url,
                proxy=self.proxy_for(url),
                ssl=self.trust_for(url),
                allow_redirects=False,  # a redirect would carry the key to another host
                **options,
            ) as response:
                yield response
        except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError) as error:
            raise _malformed(url) from error
        except aiohttp.ClientSSLError as error:
            raise ModelError("rejected", f"{error}. SSL_CERT_FILE can name your CA") from error
        except aiohttp.ClientHttpProxyError as error:  # its text holds the proxy's password
            raise ModelError("unreachable", f"the proxy answered {error.status}") from error
        except (aiohttp.ClientConnectorError, TimeoutError) as error:
            raise ModelError("unreachable", _connect_failure(error)) from error
        except aiohttp.ClientError as error:
            raise ModelError("transient", "the connection broke") from error

    def proxy_for(self, url: str) -> str | None:
        parts = _split(url)
        proxy = self._variable(f"{parts.scheme}_proxy") or self._variable("all_proxy")
        if not proxy or parts.hostname in ("localhost", "127.0.0.1", "::1"):
            return None
        if proxy_bypass_environment(parts.netloc, {"no": self._variable("no_proxy")}):
            return None
        if proxy.lower().startswith("socks"):
            raise ModelError("rejected", "a SOCKS proxy is set, and only HTTP proxies work")
        return proxy if "://" in proxy else f"http://{proxy}"

    def trust_for(self, url: str) -> ssl.SSLContext | bool:
        file = self._variable("ssl_cert_file") or self._variable("requests_ca_bundle")
        folder = self._variable("ssl_cert_dir")
        return _ssl_context(file, folder) if (file or folder) and url.startswith("https:") else True

    def _variable(self, name: str) -> str:
        return self._environment.get(name) or self._environment.get(name.upper(), "")


@functools.lru_cache(maxsize=8)
def _ssl_context(file: str, folder: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=file or None, capath=folder or None)
    except OSError as error:
        raise ModelError("rejected", f"the CA certificates in {file} can't be read") from error


async def _read_at_most(response: aiohttp.ClientResponse, most_bytes: int) -> Download:
    body = bytearray()
    while len(body) <= most_bytes and (chunk := await response.content.readany()):
        body += chunk
    return Download(
        response.status,
        bytes(body[:most_bytes]),
        is_cut=len(body) > most_bytes,
        media_type=response.content_type,
        charset=response.charset or "",
        location=response.headers.get("Location", ""),
    )


async def _rest_for_a_frame(response: aiohttp.ClientResponse) -> None:
    """Leave deltas in the kernel until the next frame: waking for each is most of their cost.

    A reply that is over within its first frame is spared the wait.
    """
    transport = response.connection and response.connection.transport
    if not transport or not transport.is_reading():
        return
    transport.pause_reading()
    try:
        await asyncio.sleep(FRAME_SECONDS)
    finally:
        if not transport.is_closing():
            transport.resume_reading()


def _check_login(url: str, headers: Mapping[str, str]) -> None:
    """aiohttp raises a ValueError for each of these, and one of them quotes the password."""
    parts = _split(url)
    login = unquote(parts.netloc.rpartition("@")[0])
    if not login or parts.scheme not in ("http", "https"):
        return
    if "Authorization" in headers:
        cause = f"it can't take both a key and a password in its address, {redact_url(url)}"
        raise ModelError("rejected", f"{cause}. Remove one")
    if max(login) > "\xff":
        raise ModelError("rejected", f"the login in {redact_url(url)} must be Latin-1")


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError as error:
        raise _malformed(url) from error


def _malformed(url: str) -> ModelError:
    return ModelError("rejected", f"{redact_url(url)} is not an http:// or https:// address")


def _connect_failure(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return f"the name {error.host} wasn't found"
    if isinstance(error, aiohttp.ClientConnectorError):
        return f"nothing answers at {error.host}:{error.port}"
    return "it didn't answer in time"


async def _refusal(response: aiohttp.ClientResponse) -> ModelError:
    status, detail = response.status, f"{response.status}: {await _detail(response)}"
    advice = response.headers.get("x-should-retry")
    if status in (400, 413) and (too_long := ModelError.if_too_long(detail)):
        return too_long
    if status == 401:
        return ModelError("key", detail)
    if status == 404:
        return ModelError("model", detail)
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        return ModelError("transient", detail, _retry_after(response.headers, detail))
    return ModelError("rejected", detail)


async def _detail(response: aiohttp.ClientResponse) -> str:
    try:
        found = msgspec.json.decode(await response.read())
    except msgspec.DecodeError:
        plain = response.content_type == "text/plain"
        found = (plain and await response.text(errors="replace")) or response.reason
    return " ".join(error_text(found).split())[:_MAX_DETAIL]


def _retry_after(headers: Mapping[str, str], detail: str) -> float | None:
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return float(stated[1]) if (stated := _STATED_DELAY.search(detail)) else None
