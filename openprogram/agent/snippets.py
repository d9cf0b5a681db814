"""Running the shell snippets of a command file: one call, so one card, for all of them."""

from collections.abc import Mapping
from typing import Any

from openprogram.agent.calls import Calls
from openprogram.agent.journal import Journal
from openprogram.errors import UserError
from openprogram.protocol.items import ToolCall, UserMessage
from openprogram.registry.tools import Action, Result, ToolContext
from openprogram.text.controls import plain


async def run_snippets(message: UserMessage, calls: Calls, journal: Journal) -> UserMessage:
    """Each one's place in the message gets its output, or else why there is none."""
    commands = tuple(snippet.command for snippet in message.snippets)
    script = "\n".join(commands)
    outputs: list[str] = []

    async def plan(_: Mapping[str, Any], context: ToolContext) -> Action:
        if "bash" not in calls.tools:
            raise UserError("Not run: the bash tool is disabled.")
        actions = [await calls.plan("bash", {"command": command}, context) for command in commands]

        async def run() -> Result:
            results = [await action.run() for action in actions]
            outputs.extend(plain(result.output).rstrip().lstrip("\n") for result in results)
            failed = any(result.failed for result in results)
            return Result("\n".join(outputs), f"for {message.text.split()[0]}", failed)

        widest = next((action for action in actions if action.access == "full"), actions[0])
        return Action(script, run, commands=commands, access=widest.access, note=widest.note)

    call = ToolCall("", "bash", {"command": script}, kind="execute", subject=script)
    call = await calls.carry_out(journal.add(call), plan)
    outputs += (f"[`{command}`: {call.output}]" for command in commands[len(outputs) :])
    text = message.expansion or ""
    for snippet, output in reversed(list(zip(message.snippets, outputs, strict=True))):
        text = text[: snippet.start] + output + text[snippet.end :]
    return journal.change(message, expansion=text or "(no output)", snippets=[])
