"""The page's addresses. Its files are open to anyone; everything else takes a token."""

import hashlib
import secrets
from pathlib import Path

import msgspec
from aiohttp import web

from openprogram.protocol.requests import Open
from openprogram.web.conversation import converse
from openprogram.web.tab import Connect

MOST_TOKENS = 100
_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Site:
    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._files = {f"/{file.name}": file for file in _STATIC.iterdir() if file.suffix in _TYPES}
        self._files["/"] = _STATIC / "index.html"
        self._openings: dict[bytes, Open] = {}  # by digest, so a look-up's timing tells nothing

    async def invite(self, request: web.BaseRequest) -> web.Response:
        """A token for pages that open as the request says. Its environment stays in memory."""
        try:
            opening = msgspec.json.decode(await request.read(), type=Open)
        except msgspec.DecodeError as error:
            return web.Response(status=400, text=str(error))
        token = secrets.token_hex(24)
        self._openings[_digest(token)] = opening
        if len(self._openings) > MOST_TOKENS:
            del self._openings[next(iter(self._openings))]
        return web.Response(text=token)

    async def serve(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == "/socket":
            # A browser's WebSocket can set no other header, and addresses end up in logs.
            token = request.headers.get("Sec-WebSocket-Protocol", "").rpartition(",")[2].strip()
            if opening := self._openings.get(_digest(token)):
                return await converse(request, self._connect, opening)
            return web.Response(status=401, text="wrong token")
        if not (file := self._files.get(request.path)):
            return web.Response(status=404, text="no such page")
        return web.Response(
            body=file.read_bytes(),
            content_type=_TYPES[file.suffix],
            charset="utf-8",
            headers={**_HEADERS, "Content-Security-Policy": _POLICY.format(host=request.host)},
        )


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
