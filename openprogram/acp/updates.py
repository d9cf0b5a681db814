"""What an editor has yet to hear. Telling it the same thing again yields nothing."""

from collections.abc import Iterator
from typing import Any

from acp import schema

from openprogram.acp.calls import as_code, describe, text_block
from openprogram.front import wording
from openprogram.protocol.events import CommandInfo
from openprogram.protocol.items import (
    Compaction,
    Item,
    Notice,
    Reply,
    Thinking,
    ToolCall,
    TurnEnd,
    UserMessage,
)
from openprogram.protocol.state import SessionState
from openprogram.text.controls import plain
from openprogram.text.fences import open_fence

Update = (
    schema.UserMessageChunk
    | schema.AgentMessageChunk
    | schema.AgentThoughtChunk
    | schema.ToolCallStart
    | schema.ToolCallProgress
    | schema.AgentPlanUpdate
    | schema.AvailableCommandsUpdate
    | schema.CurrentModeUpdate
    | schema.SessionInfoUpdate
    | schema.UsageUpdate
)
_STEPS: dict[str, Any] = {"active": "in_progress", "done": "completed"}


class Updates:
    """For one of the worker's sessions."""

    def __init__(self, state: SessionState) -> None:
        self.session = state.id
        self._state = SessionState(state.id, state.cwd, mode=state.mode)
        self._told: dict[int, Item] = {}  # of the open turn
        self._ended_at = 0  # the id of the last turn's end

    def call_fields(self, call: ToolCall) -> dict[str, Any]:
        return describe(call, f"{self.session}-{call.id}", self._state.cwd)

    def pass_over(self, item: Item) -> None:
        """Count it as told."""
        if isinstance(item, TurnEnd) and item.id > self._ended_at:
            self._told, self._ended_at = {}, item.id
        elif item.id > self._ended_at:
            self._told[item.id] = item

    def of_item(self, item: Item) -> Iterator[Update]:
        before = self._told.get(item.id)
        if item == before or item.id <= self._ended_at:
            return
        self.pass_over(item)
        if item.parent and not isinstance(item, ToolCall):
            return
        match item:
            case ToolCall() if before:
                fields = self.call_fields(item)
                yield schema.ToolCallProgress(session_update="tool_call_update", **fields)
            case ToolCall():
                yield schema.ToolCallStart(session_update="tool_call", **self.call_fields(item))
            case Reply(discarded=True) if before and (fence := open_fence(item.text)):
                yield _said(f"\n{fence}\n")  # a notice follows, and then the reply again
            case Reply(discarded=False) | Thinking(discarded=False):
                told = len(before.text) if isinstance(before, Reply | Thinking) else 0
                if text := item.text[told:]:
                    yield _said(text) if isinstance(item, Reply) else _thought(text)
            case UserMessage(withdrawn=False) if not before:
                content = text_block(item.text)
                yield schema.UserMessageChunk(session_update="user_message_chunk", content=content)
            case Notice():
                yield notice(item)
            case Compaction():
                yield remark(wording.compacted(item))
            case TurnEnd() if item.reason:
                yield remark(item.reason)

    def of_state(self, state: SessionState) -> Iterator[Update]:
        before, self._state = self._state, state
        if state.mode != before.mode:
            yield mode(state)
        if state.title != before.title:
            yield schema.SessionInfoUpdate(session_update="session_info_update", title=state.title)
        if (plan := state.published.get("plan") or []) != (before.published.get("plan") or []):
            yield schema.AgentPlanUpdate(session_update="plan", entries=list(map(_step, plan)))
        if state.context_window and state.context_tokens != before.context_tokens:
            yield schema.UsageUpdate(
                session_update="usage_update",
                used=state.context_tokens,
                size=state.context_window,
                cost=schema.Cost(amount=state.cost, currency="USD") if state.cost else None,
            )


def mode(state: SessionState) -> Update:
    return schema.CurrentModeUpdate(
        session_update="current_mode_update", current_mode_id=state.mode
    )


def commands(listed: list[CommandInfo]) -> Update:
    available = [
        schema.AvailableCommand.model_validate(
            {
                "name": command.name,
                "description": command.description,
                "input": {"hint": command.argument_hint} if command.argument_hint else None,
            }
        )
        for command in listed
    ]
    return schema.AvailableCommandsUpdate(
        session_update="available_commands_update", available_commands=available
    )


def notice(shown: Notice) -> Update:
    is_laid_out = shown.level == "output" or (shown.level != "markdown" and "\n" in shown.text)
    return remark(as_code(shown.text) if is_laid_out else shown.text)


def remark(markdown: str) -> Update:
    """From the app rather than the model, so it gets a paragraph of its own."""
    return _said(f"\n\n{plain(markdown)}\n\n")


def _said(text: str) -> Update:
    return schema.AgentMessageChunk(session_update="agent_message_chunk", content=text_block(text))


def _thought(text: str) -> Update:
    return schema.AgentThoughtChunk(session_update="agent_thought_chunk", content=text_block(text))


def _step(step: dict[str, str]) -> schema.PlanEntry:
    status = _STEPS.get(step["status"], "pending")
    return schema.PlanEntry(content=step["text"], priority="medium", status=status)
