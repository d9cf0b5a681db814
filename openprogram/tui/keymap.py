"""The one table of keys. It binds them, and builds the key sheet, the palette and the docs.

A key's bindings are tried from the top, so Ctrl+K cuts a draft and opens the palette without one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from openprogram.text.document import Document
from openprogram.tui.actions import composing, lifecycle, looking, opening, programs, sending
from openprogram.tui.chat import Chat
from openprogram.widgets.editor import Editor
from openprogram.widgets.keymap import EDITING, Binding

_WITHOUT_A_DRAFT_TOO = ("undo", "redo", "yank")


def _group(name: str, *rows: tuple[str, str, str, Callable[[Chat], object]]) -> list[Binding[Chat]]:
    return [
        Binding(action, tuple(keys.split()), words, run, name) for action, keys, words, run in rows
    ]


def _on_draft(edit: Binding[Editor]) -> Binding[Any]:
    def run(chat: Chat) -> object:
        return (chat.has_draft or edit.action in _WITHOUT_A_DRAFT_TOO) and edit.run(chat.editor)

    return replace(edit, run=run)  # type: ignore[arg-type]


def _command(line: str) -> Callable[[Chat], None]:
    return lambda chat: sending.submit(chat, Document(line))


def _row(step: int) -> Callable[[Chat], object]:
    return lambda chat: composing.move_or_recall(chat, step) if chat.has_draft else False


# fmt: off
BINDINGS: list[Binding[Chat]] = [
    *_group(
        "Menus",
        ("menu-up", "up ctrl+p", "Up the menu", lambda chat: chat.completion.move(-1)),
        ("menu-down", "down ctrl+n", "Down the menu", lambda chat: chat.completion.move(1)),
        ("menu-accept", "tab", "Accept", composing.accept),
        ("menu-run", "enter", "Accept, and run a complete command", composing.accept_and_run),
        ("menu-close", "escape", "Close the menu", lambda chat: chat.completion.close()),
    ),
    *_group(
        "Editing",
        ("continue-line", "enter", "After a backslash: new line", composing.continue_line),
        ("new-line", "shift+enter ctrl+j alt+enter", "New line", composing.new_line),
        ("take-suggestion", "right ctrl+f end", "Take the suggestion", composing.take_suggestion),
        ("edit-queued", "up", "Take back the last queued message", sending.edit_queued),
        ("up", "up", "Up a row, then history", partial(composing.move_or_recall, step=-1)),
        ("down", "down", "Down a row, then history", partial(composing.move_or_recall, step=1)),
        ("draft-up", "ctrl+p", "In a draft: up", _row(-1)),
        ("draft-down", "ctrl+n", "In a draft: down", _row(1)),
    ),
    *map(_on_draft, EDITING),
    *_group(
        "Sending",
        ("send", "enter", "Send; during a turn, steer it", sending.send),
        ("queue", "tab", "During a turn: queue the draft", sending.queue),
        ("history", "ctrl+r", "Search what you sent before", opening.search_history),
        ("paste-image", "ctrl+v", "Paste an image", composing.paste_image),
        ("expand-paste", "alt+e", "Expand a paste for editing", composing.expand_paste),
        ("editor", "ctrl+g", "Edit the draft in your editor", programs.edit_elsewhere),
        ("next-mode", "shift+tab", "Next mode", sending.next_mode),
        ("approvals", "ctrl+o", "Show the waiting approval", sending.show_approval),
    ),
    *_group(
        "Stopping",
        ("close-view", "escape", "Back to the conversation", looking.close_view),
        ("close-card", "escape", "Close the card", sending.close_card),
        ("deny", "ctrl+c", "Deny the waiting approval", sending.deny),
        ("stop", "escape ctrl+c", "Stop the turn", sending.stop),
        ("rewind", "escape", "Twice, when idle: rewind", lifecycle.rewind_if_repeated),
        ("clear-draft", "ctrl+c", "Clear the draft", composing.clear_draft),
        ("leave-twice", "ctrl+c", "Twice, when idle: leave", lifecycle.leave_if_repeated),
        ("leave", "ctrl+d", "Leave; work goes on", lifecycle.leave),
        ("suspend", "ctrl+z", "Suspend", lifecycle.suspend),
    ),
    *_group(
        "Looking",
        ("palette", "f2 ctrl+k", "The palette, with every action", opening.palette),
        ("keys", "? f1", "These keys", opening.key_sheet),
        ("sessions", "ctrl+p", "Sessions", _command("/resume")),
        ("new-session", "ctrl+n", "New session", _command("/new")),
        ("next-view", "tab", "Next view", looking.next_view),
        ("changes", "alt+g", "Changes view", partial(looking.toggle_view, name="Changes")),
        ("commands", "ctrl+t", "Commands view", partial(looking.toggle_view, name="Commands")),
        ("side-panel", "ctrl+b", "Side panel", looking.toggle_side_panel),
        ("find", "ctrl+f", "Find in the transcript", opening.find),
        ("output", "ctrl+x", "Full tool output and thinking", looking.toggle_output),
        ("page-up", "pageup", "Scroll up", partial(looking.scroll_pages, pages=-1)),
        ("page-down", "pagedown", "Scroll down", partial(looking.scroll_pages, pages=1)),
        ("top", "ctrl+home", "Go to the start", looking.go_to_top),
        ("bottom", "ctrl+end", "Go to the latest", lambda chat: chat.scrolled.go_to(None)),
        ("mouse", "alt+m", "Release or take the mouse", looking.toggle_mouse),
        ("repaint", "ctrl+l", "Repaint", lambda chat: chat.app.repaint()),
    ),
]
# fmt: on
