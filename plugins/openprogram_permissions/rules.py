"""/permissions, /audit and /tools."""

from openprogram.api import (
    CommandContext,
    Rule,
    ToolCall,
    UserError,
    gist,
    home_relative,
    literal,
    markdown_table,
    nearest,
)

_AUDITED, _AUDITED_CHARACTERS = 200, 400


async def permissions(context: CommandContext) -> None:
    verb, _, rule = context.arguments.partition(" ")
    verb, rule = verb.lower(), rule.strip()
    if not verb:
        _show_rules(context)
    elif verb not in ("allow", "ask", "deny", "remove") or not rule:
        raise UserError("Say allow, ask, deny or remove, then a rule such as bash(git status:*).")
    elif verb == "remove":
        _remove(context, rule)
    else:
        parsed = Rule.parse(rule)
        own = getattr(context.project.own_config.permissions, verb)
        context.save_setting("permissions", verb, value=list(dict.fromkeys([*own, rule])))
        context.user.tell(f"Saved: {verb} {rule}. It counts from the next turn.")
        workspace = context.project.workspace
        is_on_files = parsed.applies_to("read") or parsed.applies_to("write")
        if is_on_files and parsed.pattern and workspace.cwd != workspace.root:
            context.user.tell(f"A relative path counts from {home_relative(str(workspace.root))}.")
        names = [tool.name for tool in context.tools]
        if not any(map(parsed.applies_to, names)):
            close = nearest(parsed.tool, names)
            advice = f"Did you mean {close}?" if close else "An MCP server may add one later."
            context.user.warn(f"No tool matches {parsed.tool} now. {advice} /tools lists them.")


def _show_rules(context: CommandContext) -> None:
    configured = context.project.config.permissions
    rows = [
        *(
            (verb, f"`{rule}`", "config")
            for verb in ("deny", "ask", "allow")
            for rule in getattr(configured, verb)
        ),
        *(("allow", f"`{rule}`", "always here") for rule in context.grants.rules()),
        *(("allow", f"`{rule}`", "this session") for rule in context.state.allowed),
    ]
    table = markdown_table(("Verdict", "Rule", "From"), rows) if rows else "There are no rules."
    context.user.show(
        f"Mode: **{context.state.mode}**. Deny beats ask, and ask beats allow.\n\n{table}"
    )


def _remove(context: CommandContext, rule: str) -> None:
    own = context.project.own_config.permissions
    lists = {
        verb: getattr(own, verb) for verb in ("allow", "ask", "deny") if rule in getattr(own, verb)
    }
    if not lists and rule not in (*context.grants.rules(), *context.state.allowed):
        raise UserError(f"You have no rule {rule}. /permissions lists them.")
    for verb, rules in lists.items():
        context.save_setting("permissions", verb, value=[each for each in rules if each != rule])
    context.grants.replace([each for each in context.grants.rules() if each != rule])
    context.set_allowed([each for each in context.state.allowed if each != rule])
    context.user.tell(f"Removed {rule}.")


async def audit(context: CommandContext) -> None:
    calls = [item for item in context.session.items() if isinstance(item, ToolCall) and item.reason]
    rows = [
        (c.name, literal(gist(c.subject, _AUDITED_CHARACTERS)), c.status, c.reason)
        for c in calls[-_AUDITED:]
    ]
    if rows:
        context.user.show(markdown_table(("Tool", "On", "Outcome", "Allowed by, or why not"), rows))
    else:
        context.user.tell("The agent has made no call in this session.")


async def tools(context: CommandContext) -> None:
    rows = [
        (f"`{tool.name}`", literal(_first_sentence(tool.description))) for tool in context.tools
    ]
    context.user.show(markdown_table(("Tool", "Does"), rows))


def _first_sentence(text: str) -> str:
    return " ".join(text.split()).partition(". ")[0].rstrip(".")
