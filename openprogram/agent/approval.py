"""Putting a call, or a question, to the user."""

from collections.abc import Sequence

from msgspec.structs import replace

from openprogram.agent.agent import Agent
from openprogram.agent.journal import Journal
from openprogram.errors import UserError
from openprogram.protocol.items import ToolCall
from openprogram.registry.happenings import ToolUse

_NOBODY_TO_ASK = "Not run: this needs the user's approval, and nobody is there to give it."


async def seek_approval(call: ToolCall, use: ToolUse, journal: Journal, agent: Agent) -> ToolCall:
    """The call as "running" if it may, as "pending" if the user edited it, or else as ended."""
    await journal.steady_mode()
    verdict = agent.gate.judge(use, journal.state)
    if call.edited and verdict.kind == "allow":
        verdict = verdict._replace(kind="ask", reason="This is the call as you edited it.")
    call = replace(call, reason=verdict.reason.encode(errors="backslashreplace").decode())
    if verdict.kind == "allow":
        return replace(call, status="running")
    if verdict.kind == "deny":
        return replace(call, status="denied", summary=call.reason, output=f"Not run. {call.reason}")
    if not agent.attended:
        return replace(call, status="refused", output=_NOBODY_TO_ASK)
    waiting = journal.change(
        call, status="waiting", rules=[*verdict.rules], editable=use.action.editable
    )
    still_asks = ("ask", "allow") if call.edited else ("ask",)
    answer = await journal.decision(
        waiting, lambda: agent.gate.judge(use, journal.state).kind in still_asks
    )
    if not answer:
        return await seek_approval(call, use, journal, agent)
    if answer.edit is not None and use.action.editable:
        arguments = {**call.arguments, use.action.editable: answer.edit}
        return replace(call, status="pending", arguments=arguments, edited=True)
    if not answer.approve:
        output = "The user denied this call." + f" They say: {answer.feedback}" * bool(
            answer.feedback
        )
        return replace(
            call, status="denied", reason="You denied it.", summary=answer.feedback, output=output
        )
    if answer.scope == "session":
        journal.update(allowed=list(dict.fromkeys([*journal.state.allowed, *verdict.rules])))
    elif answer.scope == "always":
        agent.gate.grants.replace([*agent.gate.grants.rules(), *verdict.rules])
    return replace(call, status="running", reason="you")


async def ask_on(
    call: ToolCall, question: str, choices: Sequence[str], journal: Journal, attended: bool
) -> str:
    """Show a question on `call`'s card. The answer is a choice, or the user's own words."""
    if not attended:
        raise UserError("Nobody is there to answer. Go on with your best judgement, and say so.")
    waiting = journal.change(call, status="waiting", question=question, choices=[*choices])
    answer = await journal.decision(waiting, lambda: True)
    journal.change(call, status="running")
    if not answer or not answer.feedback:
        raise UserError("The user chose not to answer.")
    return answer.feedback
