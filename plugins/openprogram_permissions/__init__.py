"""What the agent can do, and how much of it without asking."""

from openprogram.api import Command, hookimpl
from openprogram_permissions import answering, modes, planning, rules

openprogram_event = hookimpl(planning.openprogram_event)


@hookimpl
def openprogram_commands() -> list[Command]:
    return [
        Command(
            "mode",
            "Choose what runs without asking",
            hint="[mode]",
            run=modes.mode,
            complete=modes.choices,
        ),
        Command("plan", "Plan first, changing nothing", hint="[request]", run=planning.plan),
        Command(
            "full-access", "Run commands with no sandbox", hint="[on|off]", run=modes.full_access
        ),
        Command("yolo", "Run everything without asking", hint="[on|off]", run=modes.yolo),
        Command(
            "permissions",
            "Show or change the rules",
            hint="[allow|ask|deny|remove]",
            run=rules.permissions,
        ),
        Command("audit", "Show what ran, and what allowed it", run=rules.audit),
        Command("tools", "List the agent's tools", run=rules.tools),
        Command("approvals", "List what is waiting for you", run=answering.approvals),
        Command(
            "approve", "Approve a waiting call", hint="[id] [session|always]", run=answering.approve
        ),
        Command("deny", "Deny a waiting call", hint="[id] [reason]", run=answering.deny),
        Command("clarify", "Answer the agent's question", hint="<answer>", run=answering.clarify),
    ]
