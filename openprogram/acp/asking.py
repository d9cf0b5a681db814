"""Approvals and pickers, as permission requests. One that is settled elsewhere is withdrawn."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from typing import Any

from acp import RequestError, schema

from openprogram.acp.calls import as_code, as_content
from openprogram.client.store import Client
from openprogram.errors import UserError
from openprogram.front import approvals
from openprogram.protocol.events import Question
from openprogram.protocol.items import Notice, ToolCall
from openprogram.protocol.requests import Cancel, Decide
from openprogram.text.controls import one_line, plain
from openprogram.text.phrases import joined

MOST_CHOICES = 20
_CANNOT_TYPE = "[This editor has no field for an answer. End your turn with the question.]"
# The chosen option's id, or None if the editor called the turn off.
Ask = Callable[[dict[str, Any], list[schema.PermissionOption]], Awaitable[str | None]]


class Asking:
    def __init__(
        self, client: Client, ask: Ask, call_fields: Callable[[ToolCall], dict[str, Any]]
    ) -> None:
        self._client, self._ask, self._call_fields = client, ask, call_fields
        self._open: list[tuple[ToolCall | Question, asyncio.Task[None]]] = []

    def catch_up(self) -> None:
        client = self._client
        wanted: list[ToolCall | Question] = [*client.transcript.waiting()]
        wanted += [client.question] if client.question else []
        for asked, task in self._open:
            if asked not in wanted:
                task.cancel()
        self._open = [(asked, task) for asked, task in self._open if asked in wanted]
        for each in wanted:
            if all(each != asked for asked, _ in self._open):
                work = self._approve(each) if isinstance(each, ToolCall) else self._pick(each)
                self._open.append((each, asyncio.create_task(work)))

    def close(self) -> None:
        for _, task in self._open:
            task.cancel()

    async def _approve(self, call: ToolCall) -> None:
        if call.question and not call.choices:
            self._client.post(approvals.in_own_words(call, _CANNOT_TYPE))
            return
        replies = [reply for reply in approvals.replies_to(call) if reply.decision]
        decisions = {reply.key: reply.decision for reply in replies}
        options = [_option(reply, call) for reply in replies]
        chosen = await self._choice(self._call_fields(call), options)
        request = Cancel() if chosen is None else decisions.get(chosen) or Decide(call.id, False)
        with contextlib.suppress(UserError):  # someone else was first
            await self._client.request(request)

    async def _pick(self, question: Question) -> None:
        values = {str(number): choice.value for number, choice in enumerate(question.choices)}
        if not 0 < len(values) <= MOST_CHOICES:
            advice = "Use `openprogram tui`, or give the command an argument if it takes one."
            if question.secret:  # as an argument, the editor would keep it
                advice = "Run `openprogram login` in a terminal."
            self._client.show(Notice(f"“{question.title}” can't be asked here. {advice}"))
            self._client.answer(None)
            return
        labels = (joined(c.label, c.detail) for c in question.choices)
        options = [
            schema.PermissionOption(option_id=id, name=one_line(label), kind="allow_once")
            for id, label in zip(values, labels, strict=True)
        ]
        options.append(schema.PermissionOption(option_id="close", name="Close", kind="reject_once"))
        card = {
            "tool_call_id": f"question-{os.urandom(6).hex()}",
            "title": one_line(question.title),
            "kind": "other",
            "content": [as_content(as_code(plain(question.details)))] if question.details else [],
        }
        self._client.answer(values.get(await self._choice(card, options) or ""))

    async def _choice(
        self, card: dict[str, Any], options: list[schema.PermissionOption]
    ) -> str | None:
        """An editor that fails to ask has agreed to nothing."""
        try:
            return await self._ask(card, options)
        except (RequestError, ValueError):
            return ""


def _option(reply: approvals.Reply, call: ToolCall) -> schema.PermissionOption:
    name, decision = one_line(reply.label[:1].upper() + reply.label[1:]), reply.decision
    if not decision or not decision.approve:
        return schema.PermissionOption(option_id=reply.key, name=name, kind="reject_once")
    if decision.scope == "once":
        return schema.PermissionOption(option_id=reply.key, name=name, kind="allow_once")
    name = one_line(f"{name}: allow {', '.join(call.rules)}")
    return schema.PermissionOption(option_id=reply.key, name=name, kind="allow_always")
