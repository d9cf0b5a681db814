"""Running the tool calls of one response: plan, pass the gate, run, record."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec
from msgspec.structs import replace

from openprogram.agent.agent import Agent
from openprogram.agent.approval import ask_on, seek_approval
from openprogram.agent.journal import Journal, follow_branch
from openprogram.errors import UserError, exits_contained
from openprogram.protocol.items import ToolCall
from openprogram.registry.conversation import CallPart, ToolSpec
from openprogram.registry.happenings import CallStarting, ToolUse
from openprogram.registry.tools import Action, Result, Tool, ToolContext
from openprogram.text.phrases import head_and_tail

MAX_OUTPUT_CHARACTERS = 100_000
MAX_AT_ONCE = 8  # each search is a process
_EDITED = "The user edited this call's arguments before it ran.\n"
_decode_arguments = msgspec.json.Decoder(dict[str, Any]).decode
logger = logging.getLogger(__name__)

Plan = Callable[[Mapping[str, Any], ToolContext], Awaitable[Action]]
Delegate = Callable[[int, str], Awaitable[str]]  # a call's id and a task, to a child's answer


class Calls:
    def __init__(self, journal: Journal, agent: Agent, delegate: Delegate) -> None:
        self._journal, self._agent, self._delegate = journal, agent, delegate
        self.tools: Mapping[str, Tool] = {}

    def offer(self) -> list[ToolSpec]:
        """The tools as they are now: a server that started late joins here."""
        tools = self._agent.list_tools().items()
        self.tools = {
            name: tool for name, tool in tools if not (tool.main_only and self._agent.is_child)
        }
        return [tool_spec(tool) for tool in self.tools.values()]

    async def run(self, parts: Sequence[CallPart], step: int, model: str) -> None:
        """Neighbours that only read run together. The rest run in the order given."""
        places = asyncio.Semaphore(MAX_AT_ONCE)

        async def run_one(call: ToolCall) -> None:
            async with places:
                await self.carry_out(call, functools.partial(self.plan, call.name))

        calls = [call for part in parts if not (call := self._record(part, step, model)).finished]
        for together, group in groupby(calls, key=self._may_overlap):
            for batch in [list(group)] if together else [[call] for call in group]:
                async with asyncio.TaskGroup() as tasks:
                    for call in batch:
                        tasks.create_task(run_one(call))

    async def plan(self, name: str, arguments: Mapping[str, Any], context: ToolContext) -> Action:
        tool = self.tools[name]
        if not isinstance(tool.arguments, type):
            return await tool.plan(dict(arguments), context)
        given = {name: value for name, value in arguments.items() if value is not None}
        if "description" not in getattr(tool.arguments, "__struct_fields__", ()):
            given.pop("description", None)  # a remark for the user, as other agents' tools take
        try:
            checked: object = msgspec.convert(given, tool.arguments, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"Bad arguments: {error}.") from error
        return await tool.plan(checked, context)

    async def carry_out(self, call: ToolCall, plan: Plan) -> ToolCall:
        """Returns the call as it ended."""
        journal, agent = self._journal, self._agent

        async def ask(question: str, choices: Sequence[str] = ()) -> str:
            return await ask_on(call, question, choices, journal, agent.attended)

        report = functools.partial(journal.stream_output, call.id)
        delegate = functools.partial(self._delegate, call.id)
        ruled_out = functools.partial(agent.gate.files.ruled_out, call.name, journal.state.mode)
        context = ToolContext(agent.session, report, ask, delegate, agent.memory, ruled_out)
        follow_branch(journal, context.workspace)  # a card for a push shows beside it
        try:
            while call.status == "pending":
                with exits_contained():
                    action = await plan(call.arguments, context)
                call = replace(call, subject=_storable(action.subject), diff=_storable(action.diff))
                use = ToolUse(call.id, call.name, call.kind, call.arguments, action)
                await agent.plugins.tell("before_tool", use=use, session=agent.session)
                call = await seek_approval(call, use, journal, agent)
            journal.change(call)
            return call if call.finished else await self._run(call, use)
        except (UserError, OSError) as error:
            return journal.change(call, status="failed", output=_bounded(str(error)))
        except Exception as error:
            logger.exception("the tool %s failed", call.name)
            return journal.change(
                call, status="failed", output=_bounded(f"The tool broke: {error!r}")
            )

    async def _run(self, call: ToolCall, use: ToolUse) -> ToolCall:
        plugins, session = self._agent.plugins, self._agent.session
        self._journal.set_activity(f"Running {call.name}")
        await plugins.tell("event", event=CallStarting(use), session=session)
        try:
            with exits_contained():
                result = await use.action.run()
        except (UserError, OSError) as error:
            result = Result(str(error), failed=True)
        return await conclude(call, use, result, self._journal, self._agent)

    def _may_overlap(self, call: ToolCall) -> bool:
        return call.kind in ("read", "search") or self.tools[call.name].concurrent

    def _record(self, part: CallPart, step: int, model: str) -> ToolCall:
        tool = self.tools.get(part.name)
        problem = "" if tool else f"There is no such tool. There are: {', '.join(self.tools)}."
        arguments: dict[str, Any] = {}
        try:
            arguments |= _decode_arguments(part.arguments or "{}")
        except (msgspec.DecodeError, RecursionError) as error:
            problem = f"The arguments must be a JSON object: {error}."
        call = ToolCall(
            part.id,
            part.name,
            arguments,
            kind=tool.kind if tool else "other",
            status="failed" if problem else "pending",
            subject=next((each for each in arguments.values() if isinstance(each, str)), "")[:200],
            output=problem,
            step=step,
            model=model,
            echo=part.echo,
        )
        return self._journal.add(call)


async def conclude(
    call: ToolCall, use: ToolUse | None, result: Result, journal: Journal, agent: Agent
) -> ToolCall:
    if use:
        result = await agent.plugins.amend(
            "after_tool", "result", result, agent.session.warn, use=use, session=agent.session
        )
    return journal.change(
        call,
        status="failed" if result.failed else "completed",
        summary=_storable(result.summary),
        output=_EDITED * call.edited + _bounded(result.output),
        attachments=list(result.attachments),
        exit_code=result.exit_code,
        changed=list(map(_storable, result.changed)),
    )


def tool_spec(tool: Tool) -> ToolSpec:
    schema = _struct_schema(tool.arguments) if isinstance(tool.arguments, type) else tool.arguments
    return ToolSpec(tool.name, tool.description, dict(schema))


@functools.cache
def _struct_schema(arguments: type) -> dict[str, Any]:
    (reference,), definitions = msgspec.json.schema_components(
        [arguments], ref_template="#/$defs/{name}"
    )
    schema: dict[str, Any] = definitions.pop(reference["$ref"].rpartition("/")[2])
    schema.pop("title", None)
    return schema | ({"$defs": definitions} if definitions else {})


def _bounded(output: str) -> str:
    return _storable(head_and_tail(output, MAX_OUTPUT_CHARACTERS))


def _storable(text: str) -> str:
    """A file name's stray byte arrives as a lone surrogate, which JSON can't hold."""
    return text.encode(errors="backslashreplace").decode()
