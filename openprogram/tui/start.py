"""The composer, live while the rest of the app loads.

Typing and Backspace apply at once. From any other key on, input waits in order for the component
tree, which takes over this document, this terminal and this screen.
"""

import _signal  # type: ignore[import-not-found]  # `signal` itself loads `enum` first
import _thread
import gc
import sys

from openprogram.client.launch import Launch
from openprogram.errors import UserError
from openprogram.term.events import Key
from openprogram.term.palette import Palette, is_colour_off
from openprogram.term.terminal import Terminal
from openprogram.text.document import Document
from openprogram.tui.frame import banner_rows, bar_row, composer_rows, tallest_composer

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT")
_OPENS_SOMETHING = ("?",)  # on an empty composer
_FAIR_SHARE_SECONDS = 0.0005  # how long a key may wait for the loading thread


def start(terminal: Terminal, launch: Launch) -> int:
    log_name = "ink-startup.log"
    try:
        for name in _ENDING_SIGNALS:
            if hasattr(_signal, name):
                _signal.signal(getattr(_signal, name), lambda number, _: sys.exit(128 + number))
        document = _type_while_loading(terminal, launch)
        from openprogram.tui.main import prepare

        run = prepare(terminal, launch, document)
        log_name = "terminal.log"
        return run()
    except UserError:
        raise
    except Exception as error:
        from openprogram.settings.crash import record

        raise UserError(record(error, log_name, launch.home)) from error
    finally:
        terminal.release()


def _type_while_loading(terminal: Terminal, launch: Launch) -> Document:
    loaded: list[bool] = []

    def load() -> None:
        import contextlib

        with contextlib.suppress(Exception):  # the main thread imports it again, and reports
            import openprogram.tui.main  # noqa: F401
        loaded.append(True)
        terminal.console.wake()

    terminal.screen.palette = Palette(colours=0 if is_colour_off() else 8)
    document = Document()
    terminal.measure()
    _paint(terminal, launch, document, is_first=True)
    usual_share = sys.getswitchinterval()
    sys.setswitchinterval(_FAIR_SHARE_SECONDS)
    gc.disable()  # until the app is built, as imports make no garbage
    _thread.start_new_thread(load, ())
    while not loaded:
        if (data := terminal.console.read(terminal.patience())) == b"":
            sys.exit(129)
        if data:
            terminal.receive(data)
        elif terminal.patience() == 0:
            terminal.expire()
        document = _apply_typing(terminal, document)
        terminal.measure()
        _paint(terminal, launch, document)
    sys.setswitchinterval(usual_share)
    return document


def _apply_typing(terminal: Terminal, document: Document) -> Document:
    while terminal.inputs and isinstance(key := terminal.inputs[0], Key):
        if key.name == "backspace":
            document = document.backspace()
        elif key.text and (document.text or key.text not in _OPENS_SOMETHING):
            document = document.insert(key.text)
        else:
            break
        del terminal.inputs[0]
    return document


def _paint(terminal: Terminal, launch: Launch, document: Document, is_first: bool = False) -> None:
    screen = terminal.screen
    banner = banner_rows(screen.columns)
    composer, _ = composer_rows(document, screen.columns, tallest_composer(screen.lines))
    rows = [(), *composer, bar_row([(0, launch.place(launch.cwd), "muted")], screen.columns)]
    if screen.is_full:
        rows = (banner + [()] * screen.lines)[: max(screen.lines - len(rows), 0)] + rows
    terminal.paint(rows[-screen.max_rows :], banner if is_first and not screen.is_full else [])
