"""`openprogram web`."""

import contextlib
import http.client
import os
import sys
import webbrowser
from pathlib import Path

import msgspec

from openprogram.cli.options import Options
from openprogram.client.connection import ask_once, own_environment
from openprogram.client.launch import Launch
from openprogram.errors import UserError
from openprogram.protocol.requests import Open, Pong
from openprogram.settings import address
from openprogram.settings.home import write_private

_PATIENCE_SECONDS = 30
_NO_PAGE = "The running worker can't serve the page. Run `openprogram worker restart`."


def run(options: Options) -> int:
    launch = options.launch()
    ask_once(launch.home, Pong(), object)  # the worker is up once it answers
    url = _invitation(launch)
    print(url, flush=True)
    print("Keep this address private: whoever has it can run the agent as you.", file=sys.stderr)
    if "/resume" in launch.first_lines:
        print("With no id, choose from the page's list of sessions.", file=sys.stderr)
    if not options.no_open and _has_a_desktop():
        _open_in_browser(url, launch.home)
    return 0


def _invitation(launch: Launch) -> str:
    opening = Open(launch.cwd, own_environment(), **launch.session_choices())
    if not (where := address.read(launch.home)):
        raise UserError(_NO_PAGE)
    worker = http.client.HTTPConnection("127.0.0.1", where.port, timeout=_PATIENCE_SECONDS)
    with contextlib.closing(worker), contextlib.suppress(OSError, http.client.HTTPException):
        credentials = {"Authorization": f"Bearer {where.token}"}
        worker.request("POST", "/invite", msgspec.json.encode(opening), credentials)
        if (response := worker.getresponse()).status == http.client.OK:
            return f"http://127.0.0.1:{where.port}/#{response.read().decode()}"
    raise UserError(_NO_PAGE)


def _has_a_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser, which can't run the page."""
    signs = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def _open_in_browser(url: str, home: str) -> None:
    """Through a private file, as other users can read a command line."""
    forward = Path(home, "web.html")
    write_private(forward, f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">\n')
    webbrowser.open(forward.as_uri())
