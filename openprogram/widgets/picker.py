"""Choose one of many, by arrows or by typing part of it."""

from collections.abc import Callable, Sequence

from openprogram.ink import (
    Box,
    Canvas,
    Element,
    Key,
    Text,
    component,
    use_input,
    use_memo,
    use_state,
    use_store,
)
from openprogram.text.fuzzy import Finder
from openprogram.widgets.editor import Editor
from openprogram.widgets.options import Option, option_rows
from openprogram.widgets.text_input import TextInput

VISIBLE = 10
STEPS = {"up": -1, "ctrl+p": -1, "shift+tab": -1, "down": 1, "ctrl+n": 1, "tab": 1}
_TOO_FEW_TO_FILTER = 3
_PAGES = {"pageup": -VISIBLE, "pagedown": VISIBLE}


@component
def Picker(
    options: Sequence[Option], on_pick: Callable[[int], object], priority: int = 0
) -> Element:
    """`on_pick` gets the position of the chosen option."""
    editor = use_memo(Editor, [])
    query = use_store(editor, lambda: editor.document.text)
    labels = use_memo(lambda: Finder([option.label for option in options]), [options])
    matches = use_memo(lambda: _matches(options, labels, query), [options, query])
    (moved_for, moved_to), set_move = use_state(("", 0))
    selected = min(moved_to, len(matches) - 1) if moved_for == query else 0

    def on_key(key: Key) -> bool:
        if matches and key.name == "enter":
            on_pick(matches[selected])
        elif matches and key.name in STEPS:
            set_move((query, (selected + STEPS[key.name]) % len(matches)))
        elif key.name in _PAGES and len(matches) > VISIBLE:
            set_move((query, max(selected + _PAGES[key.name], 0)))
        else:
            return False
        return True

    use_input(on_key, priority=priority)
    shown = [options[position] for position in matches]
    rows = Canvas(lambda width, height: option_rows(shown, selected, width, min(height, VISIBLE)))
    field = TextInput(editor, "type to filter", priority=priority)
    return Box(
        Box(field, shrink=0)
        if query or len(options) > _TOO_FEW_TO_FILTER
        else Box(field, height=0),
        rows if shown else Text("  Nothing matches.", style="muted"),
    )


def _matches(options: Sequence[Option], labels: Finder, query: str) -> list[int]:
    wanted = query.casefold().strip()
    by_detail = (n for n, option in enumerate(options) if wanted in option.detail.casefold())
    by_label = labels.find(query)
    whole = (n for n in by_label if wanted in options[n].label.casefold())
    return list(dict.fromkeys([*whole, *by_detail, *by_label]))
