"""The keys, from the table that binds them."""

from collections.abc import Iterator

from openprogram.ink import Element, Text, component, use_input, use_memo, use_window_size
from openprogram.text.rows import Row, blank, clip, pad, row_width
from openprogram.text.wrap import wrap
from openprogram.tui.cards.card import CARD_PRIORITY, Card, Scrollable
from openprogram.tui.cards.question import use_modal
from openprogram.tui.chat import Chat
from openprogram.widgets.block import Drawn
from openprogram.widgets.hints import Hints
from openprogram.widgets.keymap import Binding
from openprogram.widgets.viewport import Page, Viewport

_GROUPS = ("Sending", "Stopping", "Looking", "Editing")
_NEED_A_PROTOCOL = (
    "shift+enter",
    "shift+backspace",
    "ctrl+backspace",
    "ctrl+-",
    "ctrl+/",
    "ctrl+h",
)
_SIGILS = (("/", "Commands"), ("@", "Attach a file"), ("!", "Run a shell line"))
_COLUMN_CELLS, _KEY_CELLS, _NARROW_KEY_CELLS = 53, 18, 11


def keys_of(chat: Chat, binding: Binding[Chat], most: int = 2) -> str:
    """Only keys that this terminal can deliver."""
    keys = [
        key for key in binding.keys if chat.terminal.has_kitty_keys or key not in _NEED_A_PROTOCOL
    ]
    return " ".join(keys[:most]).replace("escape", "esc")


@component
def KeySheet(chat: Chat) -> Element:
    def close() -> object:
        chat.overlay.set(None)
        return True

    viewport = use_memo(lambda: Viewport(Page([Drawn(lambda width: _sheet(chat, width))])), [])
    use_modal(close)
    use_input(lambda key: key.name in ("?", "f1", "q", "enter") and close(), priority=CARD_PRIORITY)
    return Card(
        Text(("Keys", "bold"), ("  With a draft, editing keys come first.", "muted"), wrap=False),
        Scrollable(viewport, use_window_size()[1]),
        footer=Hints(("esc", "close"), active=False),
    )


def _sheet(chat: Chat, width: int) -> list[Row]:
    """The groups run down one column and on into the next."""
    count = max(width // _COLUMN_CELLS, 1)
    cells = width // count
    key_cells = _KEY_CELLS if width >= _COLUMN_CELLS else _NARROW_KEY_CELLS
    rows: list[Row] = []
    for group in _GROUPS:
        rows += [(), clip(((f"  {group}", "bold"),), cells)]
        for keys, words in _lines(chat, group, key_cells):
            label = pad(((f"  {keys} ", "accent"),), key_cells + 3)
            rows += wrap(((words, ""),), cells, first=label, rest=blank(row_width(label)))
    height = -(-(len(rows) - 1) // count)
    across = (rows[1 + number :: height] for number in range(height))
    return [sum((pad(piece, cells) for piece in pieces[:-1]), ()) + pieces[-1] for pieces in across]


def _lines(chat: Chat, group: str, key_cells: int) -> Iterator[tuple[str, str]]:
    yield from _SIGILS if group == _GROUPS[0] else ()
    for binding in chat.keymap.bindings.values():
        if binding.group == group and (keys := keys_of(chat, binding)):
            yield keys if len(keys) <= key_cells else keys_of(chat, binding, 1), binding.description
