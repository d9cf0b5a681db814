"""The shell commands that `[[hooks]]` in the config ties to a session's events."""

from collections.abc import Awaitable

from openprogram.api import (
    Check,
    Command,
    CommandContext,
    Happening,
    PromptSent,
    Result,
    Session,
    SessionOpened,
    ShellHook,
    ToolUse,
    TurnEnded,
    TurnEnding,
    UserError,
    hookimpl,
)


@hookimpl
def openprogram_event(event: Happening, session: Session) -> Awaitable[str | None] | None:
    if not session.project.config.hooks:
        return None
    from openprogram_hooks import events

    match event:
        case SessionOpened():
            return events.printed(_due(session, "session-start"), session, {})
        case PromptSent():
            return events.printed(_due(session, "prompt"), session, {"prompt": event.text})
        case TurnEnding() | TurnEnded() if isinstance(event, TurnEnded) == session.is_attended:
            # A script waits for these hooks, or it would be gone before their warnings.
            return events.turn_end(_due(session, "turn-end"), session, event)
    return None


@hookimpl
def openprogram_before_tool(use: ToolUse, session: Session) -> Awaitable[None] | None:
    if not (hooks := _due(session, "before-tool", use.name)):
        return None
    from openprogram_hooks import events

    return events.before_tool(hooks, session, use)


@hookimpl
def openprogram_after_tool(
    use: ToolUse, result: Result, session: Session
) -> Awaitable[Result | None] | None:
    if not (hooks := _due(session, "after-tool", use.name)):
        return None
    from openprogram_hooks import events

    return events.after_tool(hooks, session, use, result)


@hookimpl
def openprogram_commands() -> list[Command]:
    return [Command("hooks", "Show the shell hooks", run=_show)]


@hookimpl
def openprogram_checks(context: CommandContext) -> list[Check]:
    if not context.project.config.hooks:
        return []
    from openprogram_hooks.listing import remarks

    return [Check("Hooks", True, remark) for remark in remarks(context)]


async def _show(context: CommandContext) -> None:
    from openprogram_hooks.listing import listing, remarks

    context.user.show("\n\n".join([listing(context.project), *remarks(context)]))


def _due(session: Session, event: str, tool: str = "") -> list[ShellHook]:
    hooks = (hook for hook in session.project.config.hooks if hook.event == event)
    due = [hook for hook in hooks if not tool or _covers(hook, tool)]
    # The agent may have rewritten a project's script since the turn began.
    is_the_users = all(hook in session.project.own_config.hooks for hook in due)
    trusted = due if is_the_users else session.project.reread().config.hooks
    if lapsed := next((hook for hook in due if hook not in trusted), None):
        complaint = f"The hook `{lapsed.command}` has changed, and waits for /trust."
        if event == "before-tool":
            raise UserError(complaint)
        session.warn(complaint)
    return [hook for hook in due if hook in trusted]


def _covers(hook: ShellHook, tool: str) -> bool:
    from openprogram_hooks.matching import covers

    return covers(hook, tool)
