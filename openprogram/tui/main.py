"""Running the app: the tree, the connection, and what is said on the way out."""

import asyncio
import gc
import logging
import sys
from collections.abc import Callable

from openprogram.client.farewell import farewell
from openprogram.client.launch import Launch
from openprogram.client.store import Client
from openprogram.errors import UserError
from openprogram.ink import App
from openprogram.settings.home import log_path, open_private
from openprogram.term.terminal import Terminal
from openprogram.text.document import Document
from openprogram.tui.chat import Chat
from openprogram.tui.keymap import BINDINGS
from openprogram.tui.root import Root
from openprogram.widgets.keymap import Keymap


def prepare(terminal: Terminal, launch: Launch, document: Document) -> Callable[[], int]:
    """Build the app. The function that is returned runs it, and gives the exit status."""
    log = open(log_path(launch.home, "terminal.log"), "a", encoding="utf-8", opener=open_private)  # noqa: SIM115
    logging.basicConfig(stream=log, format="%(asctime)s %(name)s: %(message)s")
    logging.captureWarnings(True)
    chat = Chat(Client(launch, attended=True, has_views=True), launch, terminal, document)
    chat.keymap, complaints = Keymap(BINDINGS).remapped(chat.settings.value.keys)
    chat.say(" ".join(f"In [keys], {complaint}." for complaint in complaints), "warning")
    chat.app = App(Root(chat), terminal)
    gc.freeze()  # what is loaded by now stays, so no collection need walk it
    gc.enable()

    def run() -> int:
        result = asyncio.run(chat.app.run())
        if isinstance(result, UserError):
            raise result
        flag = "" if chat.terminal.screen.is_full else "--no-alt-screen"
        if not result and (words := farewell(chat.client.state, launch, flag)):
            print(words, file=sys.stdout)
        return result if isinstance(result, int) else 0

    return run
