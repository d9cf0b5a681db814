"""A pick or a line of text. It takes the composer's place, and every key, until it is answered."""

from collections.abc import Callable, Sequence

from openprogram.client.store import Client
from openprogram.ink import (
    Box,
    Element,
    Key,
    Text,
    component,
    use_input,
    use_memo,
    use_paste,
    use_window_size,
)
from openprogram.protocol.events import Question
from openprogram.text.controls import TAB_CELLS, plain
from openprogram.text.rows import GUTTER, blank
from openprogram.tui.cards.card import CARD_PRIORITY, Breath, Card, Scrollable
from openprogram.widgets.block import Block, wrapped
from openprogram.widgets.editor import Editor
from openprogram.widgets.hints import Hints
from openprogram.widgets.options import Option
from openprogram.widgets.picker import Picker
from openprogram.widgets.text_input import TextInput
from openprogram.widgets.viewport import Page, Viewport

_KEPT_BY_THE_APP = ("ctrl+z", "ctrl+l")


def use_modal(close: Callable[[], object]) -> None:
    """Esc closes it, and no key that it leaves unused reaches the composer."""

    def on_key(key: Key) -> bool:
        if key.name in ("escape", "ctrl+c"):
            close()
        return key.name not in _KEPT_BY_THE_APP

    use_input(on_key, priority=CARD_PRIORITY - 1)
    use_paste(lambda _: True, priority=CARD_PRIORITY - 1)


@component
def PickCard(
    title: str,
    options: Sequence[Option],
    on_answer: Callable[[int | None], object],
    details: str = "",
) -> Element:
    viewport = use_memo(lambda: Viewport(Page([_detail(line) for line in details.split("\n")])), [])
    rows = use_window_size()[1]
    use_modal(lambda: on_answer(None))
    return Card(
        Text(title, style="bold"),
        details and Scrollable(viewport, rows, arrows=False),
        details and Breath(),
        Box(Picker(options, on_answer, CARD_PRIORITY), shrink=0 if details else 1),
        footer=Hints(("↑↓", "move"), ("enter", "choose"), ("esc", "close"), active=False),
    )


def _detail(line: str) -> Block:
    row = ((plain(line).expandtabs(TAB_CELLS), ""),)
    return wrapped(row, blank(4, GUTTER), blank(6, GUTTER))


@component
def AskCard(title: str, secret: bool, on_answer: Callable[[str | None], object]) -> Element:
    editor = use_memo(Editor, [])

    def on_key(key: Key) -> bool:
        if is_enter := key.name == "enter":
            on_answer(editor.document.text)
        return is_enter

    use_modal(lambda: on_answer(None))
    use_input(on_key, priority=CARD_PRIORITY)
    return Card(
        Text(title, style="bold"),
        TextInput(editor, "it stays hidden" if secret else "", secret, CARD_PRIORITY),
        footer=Hints(("enter", "done"), ("esc", "close"), active=False),
    )


@component
def QuestionCard(client: Client, question: Question) -> Element:
    choices = question.choices
    options = use_memo(
        lambda: [Option(choice.label, choice.detail) for choice in choices], [question]
    )
    if not choices:
        return AskCard(question.title, question.secret, client.answer)
    return PickCard(
        question.title,
        options,
        lambda n: client.answer(None if n is None else choices[n].value),
        question.details,
    )
