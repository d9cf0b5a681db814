"""/login and /logout."""

from openprogram.api import Choice, CommandContext, Provider, UserError
from openprogram_models.providers import in_use, of_kind

_KEY_STATES = {"environment": "key in the environment", "stored": "key stored"}


async def login(context: CommandContext) -> None:
    if len(context.arguments.split()) > 1:
        raise UserError(
            "Give only the provider's name. The key is asked for, so that it stays hidden."
        )
    provider = _named(context) or await pick_service(context)
    await ask_for_key(context, provider)
    if provider != in_use(context):
        await context.send(f"/model {provider.name}")


async def logout(context: CommandContext) -> None:
    models = context.models
    provider = _named(context)
    if not provider:
        keyed = [each for each in models.providers.values() if models.key_source(each)]
        if not keyed:
            raise UserError("No key is stored.")
        provider = await _pick(context, "Remove which key?", keyed)
    removed = models.log_out(provider)
    outcome = "is removed" if removed else "was not stored"
    context.user.tell(
        f"The key for {provider.title} {outcome}.{_environment_note(context, provider)}"
    )


async def pick_service(context: CommandContext) -> Provider:
    return await _pick(context, "Whose key is it?", of_kind(context, "service"))


async def ask_for_key(context: CommandContext, provider: Provider) -> None:
    if provider.kind not in ("service", "server"):
        raise UserError(f"{provider.title} needs no key. Try /model {provider.name}.")
    refusal, prompt = UserError("No key was given."), f"Paste your {provider.title} key"
    title = prompt
    while True:
        key = (await context.user.ask(title, secret=True)).strip()
        if not key:
            raise refusal
        context.user.progress(f"Checking the key with {provider.title}")
        try:
            await context.models.log_in(provider, key)
            break
        except UserError as error:
            refusal, title = error, f"{error}\n{prompt}"
    context.user.tell(f"The key works, and is stored.{_environment_note(context, provider)}")


def _named(context: CommandContext) -> Provider | None:
    return context.models.provider(context.arguments) if context.arguments else None


async def _pick(context: CommandContext, title: str, providers: list[Provider]) -> Provider:
    models = context.models
    choices = [
        Choice(p.name, p.title, _KEY_STATES.get(models.key_source(p), "")) for p in providers
    ]
    return models.provider(await context.user.pick(title, choices))


def _environment_note(context: CommandContext, provider: Provider) -> str:
    in_force = context.models.key_source(provider) == "environment"
    return f" {provider.key_variable} is set, and is used while it is." if in_force else ""
