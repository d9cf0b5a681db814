"""What the app's components and actions share. It holds state; `actions` holds behaviour."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from openprogram.client.drafts import Drafts
from openprogram.client.launch import Launch
from openprogram.client.store import Client
from openprogram.errors import UserError
from openprogram.ink import App, Element, Signal
from openprogram.protocol.items import Notice, ToolCall
from openprogram.settings import config
from openprogram.term.terminal import Terminal
from openprogram.text.document import Document, Parts
from openprogram.tui.completion import Completion
from openprogram.tui.extensions import Extensions
from openprogram.tui.history import History
from openprogram.tui.transcript.entries import Entries
from openprogram.widgets.editor import Editor
from openprogram.widgets.keymap import Keymap
from openprogram.widgets.viewport import Viewport

if TYPE_CHECKING:
    from openprogram.widgets.finding import Search
    from openprogram.widgets.vim import Vim


class Flash(NamedTuple):
    """A remark by the composer, which goes at the next key."""

    text: str
    style: str = "muted"


class Chat:
    app: App
    keymap: "Keymap[Chat]"

    def __init__(self, client: Client, launch: Launch, terminal: Terminal, draft: Document) -> None:
        self.client, self.launch, self.terminal = client, launch, terminal
        self.settings = Signal(_settings(launch))
        self.session_id = ""  # of the session whose draft the composer holds
        self.link: asyncio.Task[None] | None = None

        self.editor = Editor(draft)
        self.answer = Editor()  # the words being written in an approval's card
        self.vim: Signal[Vim | None] = Signal(None)
        self.history = History(launch.home, self.editor)
        self.completion = Completion(self.editor, client, self.history)
        self.drafts = Drafts(launch.home)
        self.in_flight: dict[str, Document] = {}  # sent under these keys, but not yet acknowledged

        self.extensions = Extensions(lambda text: client.show(Notice(text, "warning")))
        self.entries = Entries(client, self.extensions)
        self.viewport = self.scrolled = Viewport(self.entries, follow=True)
        self.search: Signal[Search | None] = Signal(None)
        client.is_reading_back = lambda: bool(self.viewport.top or self.search.value)
        self.view = Signal("")  # "" is the conversation

        self.flash = Signal[Flash | None](None)
        self.overlay = Signal[Callable[[], Element] | None](None)
        self.set_aside = Signal(0)  # the approval whose card was closed
        self.changing_mode = asyncio.Lock()
        self.is_from_the_queue = False  # the draft, which then goes back there
        self.last_key = ""
        self.pressed_at: dict[str, float] = {}

    @property
    def has_draft(self) -> bool:
        return bool(self.editor.document.text)

    def approval(self) -> ToolCall | None:
        return next(iter(self.client.transcript.waiting()), None)

    def key_for(self, action: str) -> str:
        """For hints, which must follow the user's own keys."""
        return next(iter(self.keymap.bindings[action].keys), "the palette")

    def say(self, text: str, style: str = "muted") -> None:
        self.flash.set(Flash(text, style) if text else None)

    def give_back(self, parts: Parts) -> None:
        """Put unsent text in the composer, ahead of anything typed since."""
        typed = self.editor.document.parts()
        self.editor.change(Document.of([*parts, "\n", *typed] if typed else parts))
        self.completion.close()

    def adjust(self, **values: Any) -> None:
        """Change settings for this run."""
        self.settings.set(msgspec.structs.replace(self.settings.value, **values))

    def set_and_save(self, name: str, value: object) -> None:
        self.adjust(**{name: value})
        config.save(self.launch.home, [name], value)


def _settings(launch: Launch) -> config.Config:
    try:
        settings = config.load(launch.home)
    except UserError:
        settings = config.Config()  # the worker reads it too, and reports
    return msgspec.structs.replace(settings, theme=launch.theme or settings.theme.lower())
