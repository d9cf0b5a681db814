"""The card for an approval or a question. Type-ahead can't answer it: it needs a quiet moment."""

import asyncio
import time

from msgspec.structs import replace

from openprogram.client import editing
from openprogram.front import approvals
from openprogram.front.wording import LONGEST_TITLE, call_name, call_request, fits_a_title
from openprogram.ink import (
    Box,
    Element,
    Key,
    Text,
    component,
    use_effect,
    use_input,
    use_memo,
    use_paste,
    use_ref,
    use_signal,
    use_state,
    use_store,
    use_window_size,
)
from openprogram.protocol.items import ToolCall
from openprogram.protocol.requests import Decide
from openprogram.text.controls import TAB_CELLS, plain, visible
from openprogram.text.document import Document
from openprogram.text.phrases import gist
from openprogram.text.rows import GUTTER, blank
from openprogram.tui.cards.card import CARD_PRIORITY, Card, Scrollable
from openprogram.tui.chat import Chat
from openprogram.widgets.block import BLANK, Block, wrapped
from openprogram.widgets.diff import diff_blocks
from openprogram.widgets.highlight import Opening
from openprogram.widgets.hints import Hints
from openprogram.widgets.letter_keys import NEXT_LETTER_SECONDS, use_letter_keys
from openprogram.widgets.markdown import markdown_blocks
from openprogram.widgets.markdown.inline import inline_spans
from openprogram.widgets.text_input import TextInput
from openprogram.widgets.viewport import Page, Viewport

QUIET_SECONDS = 0.5
_HESITATION_SECONDS = 1.0  # where a slow typist's slip would cost more
_SAME_WORD_SECONDS = 0.18
_ROOMY, _CRAMPED = 16, 14  # rows
_RULE_ROWS = 3
_BESIDES_THE_BODY = 14  # rows: the rest of the card, the composer, and a little conversation


@component
def ApprovalCard(chat: Chat, call: ToolCall) -> Element:
    last_key, set_last_key = use_state(time.monotonic)
    armed_after, set_armed_after = use_state(0.0)
    is_writing, set_writing = use_state(False)
    words, same_word_until = chat.answer, use_ref(0.0)
    viewport = use_memo(lambda: Viewport(Page([])), [])
    has_draft = use_store(chat.editor, lambda: chat.has_draft)
    columns, rows = use_window_size()
    # A lasting answer needs room to show its rule, and `a` must not be meant for anything else.
    is_busy_elsewhere = bool(use_signal(chat.view)) or has_draft
    has_room = rows >= _ROOMY and len(approvals.lasting_rules(call)) < _RULE_ROWS * (columns - 10)
    offered = call if has_room and not is_busy_elsewhere else replace(call, rules=[])
    replies = {reply.key: reply for reply in approvals.replies_to(offered)}
    is_armed = armed_after == last_key and not (call.question and has_draft)  # Enter answers then
    viewport.content = use_memo(
        lambda: Page(_question(call, is_armed) if call.question else _request(call)),
        [is_armed and call.question],
    )

    async def arm() -> None:
        await asyncio.sleep(QUIET_SECONDS)
        set_armed_after(last_key)

    def disarm(_: object = None) -> None:
        set_last_key(time.monotonic())

    async def edit() -> None:
        with chat.app.lend_terminal():
            decision = await editing.edited(call)
        if decision:
            await chat.client.request(decision)

    def decide(decision: Decide) -> None:
        chat.viewport.go_to(None)  # the user may have scrolled back to read
        chat.client.post(decision)

    def choose(reply: approvals.Reply) -> None:
        if reply.decision:
            decide(reply.decision)
        elif reply.key == "e":
            chat.client.spawn(edit())
        else:
            set_writing(True)

    def pause_for(letter: str) -> float:
        is_routine = letter in "yne" and not (has_draft or call.question)
        return NEXT_LETTER_SECONDS if is_routine else _HESITATION_SECONDS

    held, choose_unless_typing = use_letter_keys(
        lambda letter: choose(replies[letter]) if letter in replies else None,
        chat.editor.type,
        CARD_PRIORITY + 2,
        pause_for,
    )

    def keep_unsent_words() -> None:
        if (unsent := words.document).text:
            words.reset(Document())
            chat.give_back(unsent.parts())

    def on_key(key: Key) -> bool:
        is_reading = key.name in ("pageup", "pagedown") or (
            key.name in ("up", "down") and not has_draft
        )
        if is_writing and key.name == "enter":
            decide(approvals.in_own_words(call, words.document.text))
            words.reset(Document())
        elif is_writing and key.name == "escape":
            set_writing(False)
        elif is_writing or is_reading:
            if key.text.isalpha() and time.monotonic() < same_word_until.current:
                words.type("f")  # it opened the field, but it began "fix…"
            same_word_until.current = 0.0
            return False
        elif is_armed and key.name in replies:
            if key.name == "f" and not has_draft:
                set_writing(True)
                if not chat.terminal.inputs:  # keys that come in one read weren't typed
                    same_word_until.current = time.monotonic() + _SAME_WORD_SECONDS
            else:
                choose_unless_typing(key.name)
            disarm()
        else:
            disarm()
            return False
        return True

    use_effect(arm, [last_key])
    use_effect(lambda: keep_unsent_words, [])
    use_input(on_key, priority=CARD_PRIORITY + 1)
    use_paste(disarm, priority=CARD_PRIORITY + 1)
    if is_writing:
        placeholder = "your answer" if call.question else "what should it do instead?"
        footer = Box(
            TextInput(words, placeholder, priority=CARD_PRIORITY),
            rows >= _CRAMPED and Hints(("enter", "send"), ("esc", "back"), active=False),
        )
    elif held in replies:
        chosen = Text(f"{plain(replies[held].label)}…   ", style="accent")
        footer = Text(chosen, Hints(("enter", "now"), ("esc", "cancel"), active=False))
    elif call.question and has_draft:
        footer = Hints((chat.key_for("send"), "answer with what you have typed"))
    else:
        lettered = ((key, reply.label) for key, reply in replies.items() if key.isalpha())
        numbers = [(f"1–{len(call.choices)}", "choose")] * (len(call.choices) > 1)
        keys = Hints(*numbers, *lettered, active=is_armed)
        rules = visible(approvals.lasting_rules(offered))
        footer = Box(
            Text(keys, wrap=rows >= _CRAMPED),
            rules and Text(rules, style="muted"),
        )
    tallest = max(min(rows * 3 // 5, rows - _BESIDES_THE_BODY), 6)
    body = Scrollable(viewport, tallest, arrows=not has_draft)
    return Card(_title(call, wrap=rows >= _CRAMPED), body, footer=footer)


def _title(call: ToolCall, wrap: bool) -> Element:
    if call.question:
        question = plain(call.question) if fits_a_title(call.question) else "The agent asks"
        return Text(*inline_spans(question, "warning bold"))
    subject = "" if call.kind == "execute" else f"  {gist(visible(call.subject), LONGEST_TITLE)}"
    reason = (f"  {visible(call.reason[:500])}", "muted")
    return Text((call_name(call), "warning bold"), subject, reason, wrap=wrap)


def _question(call: ToolCall, is_armed: bool) -> list[Block]:
    blocks = []
    if not fits_a_title(call.question):
        blocks = markdown_blocks(call.question, blank(2, GUTTER)) + [BLANK] * bool(call.choices)
    key_style, style = ("accent bold", "") if is_armed else ("muted", "muted")
    for key, label, _ in approvals.replies_to(call):
        if key.isdigit():
            number = (*blank(2, GUTTER), (key, key_style), ("\xa0", ""))
            blocks.append(wrapped(inline_spans(plain(label), style), number, blank(4, GUTTER)))
    return blocks


def _request(call: ToolCall) -> list[Block]:
    if call.diff:
        return diff_blocks(call.diff, call.subject, indent=2)
    blocks = []
    opening = Opening("bash" if call.kind == "execute" else "json")
    for line in visible(call_request(call)).expandtabs(TAB_CELLS).splitlines():
        blocks.append(wrapped(opening.colour(line), (("    ", GUTTER),), by_word=False))
        opening = opening.after(line)
    return blocks
