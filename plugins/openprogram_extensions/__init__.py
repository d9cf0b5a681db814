"""/plugins and /trust."""

from openprogram.api import Choice, Command, CommandContext, UserError, hookimpl, markdown_table

_SWITCHES = {"enable": None, "disable": False}
_TRUST_ANSWERS = {"": None, "yes": True, "revoke": False}


async def plugins(context: CommandContext) -> None:
    match context.arguments.lower().split(maxsplit=1):
        case [] | ["list"]:
            known = context.plugins()
            rows = [(p.name, p.origin, p.problem or ", ".join(p.gives)) for p in known]
            context.user.show(markdown_table(("Plugin", "From", "Gives"), rows))
        case [switch, name] if switch in _SWITCHES:
            _switch(context, switch, name)
        case _:
            raise UserError("/plugins takes nothing, or enable or disable and a name.")


def _switch(context: CommandContext, switch: str, name: str) -> None:
    if all(each.name != name for each in context.plugins()):
        raise UserError(f"There is no plugin called {name}. /plugins lists them.")
    if (switch, name) == ("disable", "extensions"):
        raise UserError("That plugin gives /plugins, so only config.toml can turn it off.")
    context.save_setting("plugins", name, "enabled", value=_SWITCHES[switch])
    context.user.tell(f"The plugin {name} is {switch}d.")


async def plugin_choices(context: CommandContext) -> list[Choice]:
    if context.arguments.lower() in _SWITCHES:
        return [Choice(each.name, each.name) for each in context.plugins()]
    return [] if context.arguments else [Choice(switch, switch) for switch in _SWITCHES]


async def trust(context: CommandContext) -> None:
    if (word := context.arguments.lower()) not in _TRUST_ANSWERS:
        raise UserError("/trust takes nothing, yes or revoke.")
    await context.review_trust(_TRUST_ANSWERS[word])


@hookimpl
def openprogram_commands() -> list[Command]:
    return [
        Command(
            "plugins",
            "Show what each plugin gives",
            hint="[enable|disable]",
            run=plugins,
            complete=plugin_choices,
        ),
        Command("trust", "Review what this project may run", hint="[yes|revoke]", run=trust),
    ]
