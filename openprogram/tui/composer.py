"""The composer, and the menu that goes with it."""

from openprogram.ink import (
    Box,
    Canvas,
    Element,
    component,
    use_ref,
    use_signal,
    use_store,
    use_window_size,
)
from openprogram.text.controls import one_line
from openprogram.text.rows import Row, clip
from openprogram.tui.chat import Chat
from openprogram.tui.frame import PROMPT_CELLS, composer_rows, tallest_composer
from openprogram.widgets.options import option_rows

_MENU_ROWS, _PREVIEW_ROWS = 8, 4
_MODES = {
    "accept-edits": ("accept edits", "accent"),
    "plan": ("plan", "accent"),
    "auto": ("auto", "warning"),
    "full-access": ("full access: no sandbox", "error"),
    "yolo": ("yolo: nothing asks", "error"),
}


@component
def Composer(chat: Chat) -> Element:
    editor, menu, vim = chat.editor, chat.completion, use_signal(chat.vim)
    document = use_store(editor, lambda: editor.document)
    has_menu = use_store(menu, lambda: bool(menu.suggestions))
    mode = use_store(chat.client, lambda: _MODES.get(chat.client.state.mode))
    vim_state = use_store(vim or chat.vim, lambda: vim and f"{vim.mode} {vim.pending}".strip())
    tallest = tallest_composer(use_window_size()[1])
    top = use_ref(0)
    ghost = "" if has_menu else chat.history.suggestion(document)
    if document.text.startswith("!"):
        folder = chat.client.shell_lines.folder(chat.client.state.cwd)
        mode = (f"your shell, in {one_line(chat.launch.place(folder))}", "warning")
    labels = [(vim_state, "muted")] if vim_state else []
    labels += [("watching", "warning")] * use_store(chat.client, lambda: chat.client.is_watching)
    labels += [mode] if mode else []
    label: Row = tuple(span for each in labels for span in ((" · ", "muted"), each))[1:]

    def draw(width: int, height: int) -> list[Row]:
        editor.cells = width - PROMPT_CELLS
        rows, top.current = composer_rows(
            document, width, min(height, tallest), top=top.current, label=label, ghost=ghost
        )
        return rows

    return Canvas(draw, shrink=0)


@component
def Menu(chat: Chat) -> Element:
    """Choices for the word at the caret, and what the command would send."""
    menu = chat.completion
    suggestions, selected, preview = use_store(
        menu, lambda: (menu.suggestions, menu.highlighted, menu.preview)
    )
    options = [suggestion.option for suggestion in suggestions]
    if options and selected < 0:
        options[0] = options[0]._replace(tag=f"{chat.key_for('menu-accept')} takes it")
    if not options and not preview:
        return None
    return Box(
        Canvas(
            lambda width, height: _preview_rows(
                preview, chat.editor.document.text, width, min(height, _PREVIEW_ROWS)
            ),
            shrink=100,
        ),
        Canvas(
            lambda width, height: option_rows(options, selected, width, min(height, _MENU_ROWS))
        ),
    )


def _preview_rows(preview: str, typed: str, width: int, height: int) -> list[Row]:
    """The lines where the arguments land come first, as they are what might surprise."""
    lines = [line for line in map(one_line, preview.split("\n")) if line]
    words = [word for each in typed.split()[1:] if (word := each.strip("'\""))]
    landing = [line for line in lines if any(f" {word}" in f" {line}" for word in words[-1:])]
    start = min(lines.index(landing[0]), max(len(lines) - height, 0)) if landing else 0
    return [
        clip((("  │ ", "rule"), (line, "muted")), width, "…")
        for line in lines[start : start + height]
    ]
