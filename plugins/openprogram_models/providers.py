"""Finding a session's providers."""

from openprogram.api import CommandContext, Provider


def in_use(context: CommandContext) -> Provider | None:
    return context.models.providers.get(context.state.model.partition("/")[0].lower())


def of_kind(context: CommandContext, *kinds: str) -> list[Provider]:
    return [each for each in context.models.providers.values() if each.kind in kinds]
