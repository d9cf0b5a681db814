"""/model, /provider, and /setup, which is also the first run's picker."""

import contextlib

from openprogram.api import (
    Choice,
    CommandContext,
    ModelInfo,
    Provider,
    UserError,
    joined,
    markdown_table,
    redact_url,
    with_api_path,
)
from openprogram_models.keys import ask_for_key, pick_service
from openprogram_models.providers import in_use, of_kind

_ELSEWHERE, _BY_NAME, _AGENT = "\0elsewhere", "\0by name", "\0agent "
_REAL = ("service", "server", "embedded")
_WAYS = (
    Choice("service", "Paste an API key", "Anthropic, OpenAI, OpenRouter, Gemini and others"),
    Choice("server", "Use a local server", "Ollama, LM Studio, llama.cpp or your own"),
    Choice("embedded", "Run a model on this machine", "a GGUF file, or a download"),
    Choice("scripted", "Take the tour", "a scripted model; no key, no network"),
)


async def setup(context: CommandContext) -> None:
    ways = [way for way in _WAYS if of_kind(context, way.value)]
    agents = [
        Choice(_AGENT + each.name, f"Use {each.title}", "another agent, with its own login")
        for each in context.backends()
        if not each.problem
    ]
    way = await context.user.pick("Where should the model come from?", [*agents, *ways])
    if way.startswith(_AGENT):
        await context.send(f"/agent {way.removeprefix(_AGENT)}")
        context.save_setting("agent", value=context.state.agent)
    elif way == "scripted":
        await context.send("/tour")
    elif way == "service":
        await _pick_model(context, await pick_service(context))
    elif way == "server":
        await _pick_model(context, await _pick_server(context))
    else:
        await _pick_model(context, of_kind(context, way)[0])


async def model(context: CommandContext) -> None:
    provider, name = in_use(context), "" if context.arguments == "list" else context.arguments
    prefix, _, rest = name.partition("/")
    if rest and provider and prefix.lower() not in context.models.providers:
        with contextlib.suppress(UserError):  # a name such as qwen/qwen3 may be this provider's
            if any(info.answers_to(name) for info in await _offered(context, provider)):
                prefix, rest = provider.name, name
    if rest or prefix.lower() in context.models.providers:
        provider, name = context.models.provider(prefix), rest
    elif not provider or provider.kind == "scripted":
        await setup(context)
        return
    await (_switch_if_listed(context, provider, name) if name else _pick_model(context, provider))


async def model_choices(context: CommandContext) -> list[Choice]:
    """The models of the provider in use, then the other providers. Only that one is contacted."""
    if context.arguments:
        return []
    known, current = _completions(context), in_use(context)
    if current and current.name not in known:
        known[current.name] = []  # a failure is not tried again at every key
        with contextlib.suppress(UserError):
            await _offered(context, current)
    models = [Choice(name, name) for name in known[current.name]] if current else []
    return models + [Choice(each.name, each.name, each.title) for each in of_kind(context, *_REAL)]


async def switch_provider(context: CommandContext) -> None:
    is_attended, choices = context.session.is_attended, await provider_choices(context)
    if not context.arguments and not is_attended:
        context.user.show(markdown_table(("Provider", ""), ((c.label, c.detail) for c in choices)))
        return
    name = context.arguments or await context.user.pick("Which provider?", choices)
    provider = context.models.provider(name)
    if is_attended:
        await _pick_model(context, provider)
    elif provider.default_model:
        await _switch(context, provider, provider.default_model)
    else:
        raise UserError(f"{provider.title} has no default model. Use /model {provider.name}/NAME.")


async def provider_choices(context: CommandContext) -> list[Choice]:
    def describe(provider: Provider) -> str:
        if provider == in_use(context):
            return f"{provider.title} · in use"
        return provider.title + " · has a key" * bool(context.models.key_source(provider))

    real = of_kind(context, *_REAL)
    return [] if context.arguments else [Choice(p.name, p.name, describe(p)) for p in real]


async def _pick_server(context: CommandContext) -> Provider:
    choices = [
        Choice(each.name, each.title, redact_url(each.base_url))
        for each in of_kind(context, "server")
    ]
    other = Choice(_ELSEWHERE, "Another address", "any server that speaks Chat Completions")
    name = await context.user.pick("Which server?", [*choices, other])
    if name == _ELSEWHERE:
        name = "server"
        url = (await context.user.ask("Its address, such as http://localhost:8000/v1")).strip()
        url = with_api_path((url if "://" in url else f"http://{url}").rstrip("/"))
        context.save_setting("providers", name, "base_url", value=url)
    return context.models.provider(name)


async def _pick_model(context: CommandContext, provider: Provider) -> None:
    user = context.user
    is_in_use = provider == in_use(context)
    if provider.kind == "service" and not is_in_use and not context.models.key_source(provider):
        await ask_for_key(context, provider)
    user.progress(f"Asking {provider.title} for its models")
    try:
        offered = await _offered(context, provider)
    except UserError as error:
        if not is_in_use:
            raise
        user.tell(str(error))  # the way out, to another provider, must stay open
        offered = []
    current = context.state.model.partition("/")[2] if is_in_use else ""
    offered.sort(key=lambda info: (info.name != current, info.name != provider.default_model))
    example = "a path to a GGUF file, or owner/repository" if provider.kind == "embedded" else ""
    choices = [
        *(
            Choice(i.name, i.name, joined("in use" * (i.name == current), i.detail))
            for i in offered
        ),
        Choice(_BY_NAME, "Type a name…", example),
        Choice(_ELSEWHERE, "Another provider…"),
    ]
    name = await user.pick(f"{provider.title}: choose a model", choices)
    if name == _ELSEWHERE:
        await setup(context)
    elif name == _BY_NAME:
        typed = await user.ask(f"Model ({example or 'its name'})")
        await _switch(context, provider, typed.strip())
    else:
        await _switch(context, provider, name)


async def _offered(context: CommandContext, provider: Provider) -> list[ModelInfo]:
    """Each listing also renews what completion offers."""
    offered = await context.models.offered(provider)
    _completions(context)[provider.name] = [f"{provider.name}/{info.name}" for info in offered]
    return offered


def _completions(context: CommandContext) -> dict[str, list[str]]:
    by_provider: dict[str, list[str]] = context.project.memory.setdefault(__name__, {})
    return by_provider


async def _switch_if_listed(context: CommandContext, provider: Provider, name: str) -> None:
    """An unlisted name may be an alias, so it is tried. It may be a typo, so it is not saved."""
    listed = []
    if provider.kind in ("service", "server"):
        with contextlib.suppress(UserError):
            listed = await _offered(context, provider)
    if not listed or any(info.answers_to(name) for info in listed):
        await _switch(context, provider, name)
        return
    await context.set_model(f"{provider.name}/{name}")
    context.user.warn(
        f"{provider.title} does not list {name}, so it is tried but not saved. /model lists them."
    )


async def _switch(context: CommandContext, provider: Provider, name: str) -> None:
    chosen = f"{provider.name}/{name}"
    await context.set_model(chosen)
    if provider.kind != "scripted":
        context.save_setting("model", value=chosen)
        if context.project.own_config.agent:  # or else new sessions would go back to it
            context.save_setting("agent", value=None)
    context.user.tell(f"The model is now {chosen}.")
