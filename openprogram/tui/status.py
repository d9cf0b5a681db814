"""What is going on: the live lines above the composer, and the bar below it."""

import os

from openprogram.client.store import Client
from openprogram.front.wording import context_used, cost
from openprogram.ink import (
    Box,
    Canvas,
    Element,
    Text,
    component,
    use_clock,
    use_signal,
    use_store,
)
from openprogram.protocol.items import Reply, Thinking
from openprogram.registry.views import StatusSegment
from openprogram.text.controls import one_line
from openprogram.text.phrases import count, duration, joined, short_number
from openprogram.text.rows import Row, clip
from openprogram.tui.cards.key_sheet import keys_of
from openprogram.tui.chat import Chat, Flash
from openprogram.tui.frame import bar_row
from openprogram.tui.views.screen import ChatScreen

_SPINNER = "⠋⠙⠸⠴⠦⠇"
_TICK_SECONDS = 0.25
_CHARACTERS_A_TOKEN = 4
_BAR_CELLS = 20
_QUEUE_ROWS = 3
_LINKS = {"reconnecting": "reconnecting…", "down": "no worker: /reconnect"}


@component
def Activity(chat: Chat) -> Element:
    client = chat.client
    state, progress, link = use_store(client, lambda: (client.state, client.progress, client.link))
    is_working = link == "connected" and (state.status == "running" or progress is not None)
    now = use_clock(every=_TICK_SECONDS, active=is_working)
    if not is_working:
        return None
    if progress:
        label, facts = progress.label, [_progress_bar(progress.fraction)]
    else:
        label, facts = (
            state.activity or "Working",
            [duration(now - state.turn_started), _tokens(client)],
        )
    spinner = _SPINNER[int(now / _TICK_SECONDS) % len(_SPINNER)]
    stop_key = keys_of(chat, chat.keymap.bindings["stop"], most=1)
    details = joined(*facts, stop_key and f"{stop_key} to stop")
    row: Row = ((f"  {spinner} ", "accent"), (one_line(label), ""), (f"  {details}", "muted"))
    return Canvas(lambda width, _: [clip(row, width, "…")], shrink=0)


def _tokens(client: Client) -> str:
    """Those that the provider has counted this turn, and a guess for the text still arriving."""
    arriving = (
        item for item in client.transcript.unfinished() if isinstance(item, Reply | Thinking)
    )
    tokens = (
        client.state.turn_tokens + sum(len(item.text) for item in arriving) // _CHARACTERS_A_TOKEN
    )
    return f"{short_number(tokens)} tokens" if tokens > 1 else ""


def _progress_bar(fraction: float | None) -> str:
    if fraction is None:
        return ""
    done = round(min(max(fraction, 0), 1) * _BAR_CELLS)
    return f"{'━' * done}{'─' * (_BAR_CELLS - done)} {fraction:.0%}"


@component
def Remarks(chat: Chat) -> Element:
    """Waiting messages, and whatever the last key had to say."""
    queue = use_store(chat.client, lambda: chat.client.transcript.queue)
    flash, set_aside = use_signal(chat.flash), use_signal(chat.set_aside)
    is_covered = use_signal(chat.view) and not chat.terminal.screen.is_full
    asking = use_store(chat.client, lambda: (call := chat.approval()) and call.id)
    if asking and (is_covered or asking == set_aside):
        keys = chat.key_for("approvals")
        flash = flash or Flash(f"An approval is waiting: {keys} shows it.", "warning")
    waiting = [
        Text(
            ("steering  " if each.steer else "queued    ", "accent"),
            one_line(each.message.text[:300]),
            style="muted",
            wrap=False,
        )
        for each in queue[:_QUEUE_ROWS]
    ]
    state = use_store(chat.client, lambda: chat.client.state if queue else None)
    if state and state.queue_paused:
        way = "/queue resume" if state.busy else chat.key_for("send")
        flash = flash or Flash(
            f"The queue is paused: {way} goes on, and {chat.key_for('up')} edits."
        )
    more = len(queue) > _QUEUE_ROWS and Text(f"and {len(queue) - _QUEUE_ROWS} more", style="muted")
    return Box(
        *waiting,
        more,
        flash and Text(flash.text, style=flash.style),
        padding=(0, 0, 0, 2),
        shrink=0,
    )


@component
def StatusBar(chat: Chat) -> Element:
    client = chat.client
    state, link = use_store(client, lambda: (client.state, client.link))
    is_scrolled = use_store(chat.viewport, lambda: chat.viewport.top is not None)
    has_draft = use_store(chat.editor, lambda: chat.has_draft)
    use_store(chat.extensions, lambda: chat.extensions.revision)
    segments = use_store(client, lambda: _segments(chat))
    others = use_store(client, lambda: client.others_waiting)
    place = chat.launch.place(state.cwd) + (f" ({state.branch})" if state.branch else "")
    parts = [
        (0, _LINKS.get(link, ""), "warning"),
        (5, one_line(place), "muted"),
        (
            1,
            one_line(state.agent)
            or _model_name(state.model)
            or ("no model: /setup" if state.id else ""),
            "muted",
        ),
        (2, context_used(state), "muted"),
        (3, cost(state), "muted"),
        *segments,
        (1, f"{count(others, 'other session')} waiting: /resume" * bool(others), "warning"),
    ]
    if is_scrolled:
        hint = f"{chat.key_for('bottom')} for the latest"
    elif has_draft:
        hint = f"{keys_of(chat, chat.keymap.bindings['new-line'], 1)} for a new line"
    else:
        hint = f"{chat.key_for('keys')} for keys"
    return Canvas(lambda width, _: [bar_row(parts, width, hint)], shrink=0)


def _segments(chat: Chat) -> list[tuple[int, str, str]]:
    def text_of(segment: StatusSegment) -> str:
        return chat.extensions.guarded(
            segment, lambda: one_line(segment.text(ChatScreen(chat))), ""
        )

    return [(4, text_of(segment), segment.style) for segment in chat.extensions.segments]


def _model_name(model: str) -> str:
    provider, _, name = one_line(model).partition("/")
    return (
        f"{provider}/{os.path.basename(name)}"
        if name.startswith(("/", "~", "."))
        else one_line(model)
    )
