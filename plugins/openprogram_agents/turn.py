"""One turn of another agent. What it sends is handled strictly in order, a card at a time."""

import asyncio
from contextlib import suppress
from typing import Any

from acp import schema

from openprogram.api import Action, Mode, Outcome, Recorder, ToolCall, Usage, UserMessage
from openprogram_agents import prompting, recap
from openprogram_agents.calls import Call, Update
from openprogram_agents.link import START_SECONDS, Link, Request

CANCEL_SECONDS = 3
MAX_PLAN_STEPS, MAX_STEP_CHARACTERS = 30, 200
_STEP_STATUS = {"pending": "pending", "in_progress": "active", "completed": "done"}
_GO_AHEADS: dict[str, Mode] = {
    "Approve, and ask before each edit": "ask",
    "Approve, and accept edits": "accept-edits",
}


class Turn:
    def __init__(self, link: Link, recorder: Recorder) -> None:
        self._link, self._recorder, self._session = link, recorder, recorder.session
        self._inbox: asyncio.Queue[object] = asyncio.Queue()
        self._requests: list[Request] = []
        self._calls: dict[str, Call] = {}
        self._items: dict[str, ToolCall] = {}

    async def run(self, message: UserMessage) -> Outcome:
        link, blocks = self._link, self._blocks(message)
        async with link.explained(), self._recorder.watching(message):
            await self._follow_mode()
            link.listener = self._receive
            prompt = asyncio.create_task(link.agent.prompt(link.session_id, [*blocks]))
            prompt.add_done_callback(self._on_answered)
            try:
                while (event := await self._inbox.get()) is not prompt:
                    await self._handle(event)
            finally:
                link.listener = None
                await self._stop(prompt)
            reason = prompt.result().stop_reason
        return "completed" if reason == "end_turn" else "incomplete"

    def _blocks(self, message: UserMessage) -> list[prompting.Block]:
        """The prompt, led by a recap of the turns since the last message that the agent heard."""
        session, recipe = self._session, self._link.recipe
        kept = session.state.published[recipe.key]
        heard = kept.get("heard", 0)
        since = [item for item in session.items(heard) if item.id < message.id]
        missed = recap.recap(recap.after_own_turn(since) if heard else since)
        if missed and (message.expansion or "").startswith("/"):  # its commands have to lead
            return prompting.blocks(message, self._link, "")
        blocks = prompting.blocks(message, self._link, missed)
        session.publish(recipe.key, kept | {"heard": message.id})
        if missed:
            session.note(f"{recipe.title} gets a recap of earlier turns, without tools' output.")
        return blocks

    def _receive(self, event: object) -> None:
        if isinstance(event, Request):
            self._requests.append(event)
        self._inbox.put_nowait(event)

    def _on_answered(self, prompt: asyncio.Task[schema.PromptResponse]) -> None:
        if not prompt.cancelled():
            prompt.exception()  # after a cancellation, nobody else looks
        self._call_off_requests()
        self._inbox.put_nowait(prompt)

    def _call_off_requests(self) -> None:
        for request in self._requests:
            if not request.answer.done():
                request.answer.set_result(None)

    async def _stop(self, prompt: asyncio.Task[schema.PromptResponse]) -> None:
        """An agent that won't stop is ended, as it could go on changing files unseen."""
        if prompt.done():
            return
        with suppress(ConnectionError):
            await self._link.agent.cancel(self._link.session_id)
        self._call_off_requests()
        await asyncio.wait([prompt], timeout=CANCEL_SECONDS)
        if not prompt.done():
            await self._link.close()

    async def _handle(self, event: object) -> None:
        recorder = self._recorder
        match event:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                recorder.say(text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                recorder.think(text)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                await self._follow_call(event)
            case Request() if not event.answer.done():
                await self._answer(event)
            case schema.AgentPlanUpdate(entries=entries):
                steps = [
                    {"text": e.content[:MAX_STEP_CHARACTERS], "status": _STEP_STATUS[e.status]}
                    for e in entries[:MAX_PLAN_STEPS]
                ]
                self._session.publish("plan", steps or None)
            case schema.UsageUpdate():
                self._count(event)
            case schema.SessionUpdateNotice(title=title, description=description):
                self._session.note(f"{title} {description or ''}".rstrip())
            case schema.CurrentModeUpdate() | schema.ConfigOptionUpdate():
                if not self._link.modes.is_planning:  # it may narrow its mode, but not widen it
                    await self._follow_mode()

    async def _follow_mode(self) -> None:
        link = self._link
        async with asyncio.timeout(START_SECONDS):
            await link.modes.follow(self._session.state.mode, link.agent, link.session_id)

    def _count(self, update: schema.UsageUpdate) -> None:
        """It reports totals. The latest are kept beside its session's id, to add only the rest."""
        self._recorder.measure(update.used, update.size)
        key = self._link.recipe.key
        kept, totals = self._session.state.published[key], dict[str, float]()
        if update.cost and update.cost.currency == "USD":
            totals["cost"] = update.cost.amount
        if tokens := update.cumulative_usage:
            totals |= {"input": tokens.input_tokens or 0, "output": tokens.output_tokens or 0}

        def added(name: str) -> float:
            before: float = kept.get(name, 0)
            now = totals.get(name, before)
            return now - before if now >= before else now  # a new process may count from zero

        self._recorder.spend(Usage(int(added("input")), int(added("output"))), added("cost"))
        self._session.publish(key, kept | totals)

    async def _follow_call(self, update: Update) -> None:
        id = update.tool_call_id
        if id in self._items and self._items[id].finished:
            return
        call, action = await self._record(update)
        if call.said.status in ("in_progress", "completed", "failed"):
            self._items[id] = await self._recorder.starting(self._items[id], action)
        if call.said.status in ("completed", "failed"):
            result = await asyncio.to_thread(call.result)
            self._items[id] = await self._recorder.ended(self._items[id], result)

    async def _record(self, update: Update) -> tuple[Call, Action]:
        id, workspace = update.tool_call_id, self._session.project.workspace
        call = self._calls.setdefault(id, Call(id, workspace, self._link.recipe.title))
        await asyncio.to_thread(call.hear, update)
        action = await asyncio.to_thread(call.action)
        item = self._items.get(id) or self._recorder.add(ToolCall(id, call.name, kind=call.kind))
        self._items[id] = self._recorder.change(
            item,
            name=call.name,
            kind=call.kind,
            arguments=call.arguments,
            subject=action.subject,
            diff=action.diff,
        )
        return call, action

    async def _answer(self, request: Request) -> None:
        """Only with an option for this once, so that the next call comes to us too."""
        judging = asyncio.create_task(self._judge(request))
        either: list[asyncio.Future[Any]] = [judging, request.answer]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            judging.cancel()
            await asyncio.wait([judging])
        if judging.cancelled():  # the agent withdrew it, or is gone
            if item := self._items.get(id := request.call.tool_call_id):
                self._items[id] = self._recorder.change(item, status="interrupted")
        elif not request.answer.done():
            kind = "allow_once" if judging.result() else "reject_once"
            fitting = (option.option_id for option in request.options if option.kind == kind)
            request.answer.set_result(next(fitting, None))

    async def _judge(self, request: Request) -> bool:
        recorder, id = self._recorder, request.call.tool_call_id
        call, action = await self._record(request.call)
        item = self._items[id]
        changes_mode = call.said.kind == "switch_mode" or any(
            option.option_id in self._link.modes.offered for option in request.options
        )
        if not any(option.kind == "allow_once" for option in request.options):
            why = f"{self._link.recipe.title} offered no way to allow this only once."
            item = recorder.change(item, status="denied", reason=why, summary=why, output=why)
        elif changes_mode and self._session.state.mode == "plan":
            item = await self._review_plan(call, item)
        else:
            kind = "other" if changes_mode else call.kind_to_judge(action)
            item = await recorder.approve(recorder.change(item, kind=kind), action)
        self._items[id] = item
        if item.status == "denied" and item.reason != item.summary != "":
            # An answer has no room for the user's words, so they go with the next message.
            self._session.tell_model(f"About {item.name} {item.subject}: {item.output}")
        return not item.finished

    async def _review_plan(self, call: Call, item: ToolCall) -> ToolCall:
        """The gate would refuse it outright, yet this is how an agent hands in its plan."""
        session = self._session
        self._recorder.say(call.text)
        self._recorder.close()
        question = f"{self._link.recipe.title} wants to leave plan mode. Go ahead?"
        answer = await session.ask(question, list(_GO_AHEADS))
        if answer in _GO_AHEADS:
            session.set_mode(_GO_AHEADS[answer])
            return self._recorder.change(item, status="running", reason="you")
        output = "Plan mode stays on." + f" The user says: {answer}" * bool(answer)
        return self._recorder.change(item, status="denied", summary=answer, output=output)
