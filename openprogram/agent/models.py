"""Which model a name means, how to reach it, and what to tell the user when that fails."""

import re
from collections.abc import Mapping
from dataclasses import replace

from openprogram.errors import UserError
from openprogram.registry.conversation import ModelError
from openprogram.registry.providers import (
    Dialect,
    Endpoint,
    Http,
    ModelInfo,
    Provider,
    ProviderContext,
)
from openprogram.registry.user import User
from openprogram.settings.config import Config, ProviderSettings
from openprogram.settings.keys import KeyStore
from openprogram.text.credentials import has_credential, redact, redact_url
from openprogram.text.fuzzy import nearest
from openprogram.text.phrases import duration
from openprogram.workspace import Workspace


class ModelAccess:
    """The providers, as one client's environment and the config make them."""

    def __init__(
        self,
        providers: Mapping[str, Provider],
        dialects: Mapping[str, Dialect],
        config: Config,
        workspace: Workspace,
        environment: Mapping[str, str],
        http: Http,
    ) -> None:
        self.providers, self._shipped = dict(providers), list(providers.values())
        for name, settings in config.providers.items():
            self.providers[name.lower()] = _configure(
                name, self.providers.get(name.lower()), settings
            )
        self._dialects, self._config = dialects, config
        self._workspace, self._environment, self._http = workspace, environment, http
        self._keys = KeyStore(workspace.state_folder)

    def default(self) -> str:
        """The model for a new session, or "" if none is set up."""
        if chosen := self._environment.get("OPENPROGRAM_MODEL") or self._config.model:
            return chosen.strip()
        keyed = (p for p in self.providers.values() if self._environment.get(p.key_variable))
        return next((f"{p.name}/{p.default_model}" for p in keyed if p.default_model), "")

    def provider(self, name: str) -> Provider:
        if provider := self.providers.get(name.lower()):
            return provider
        close = nearest(name.lower(), self.providers)
        advice = f"Did you mean {close}?" if close else f"There are: {', '.join(self.providers)}."
        raise UserError(f"There is no provider called {redact(name)}. {advice}")

    def key_source(self, provider: Provider) -> str:
        if self._environment.get(provider.key_variable):
            return "environment"
        return "stored" if self._key(provider) else ""

    def window(self, model: str, reported: int) -> int:
        provider = self.providers.get(model.partition("/")[0].lower())
        return (provider.context_window if provider else 0) or reported

    def is_self_hosted(self, name: str) -> bool:
        provider = self.provider(name)
        return provider.kind != "service" or provider.url(self._environment) != provider.url({})

    def key_variables(self) -> set[str]:
        return {each.key_variable for each in (*self._shipped, *self.providers.values())}

    def keys_held(self) -> list[str]:
        given = (self._environment.get(name, "").strip() for name in self.key_variables())
        return [*given, *self._keys.all().values()]

    async def prepare(self, model: str, user: User) -> None:
        provider, name = self._split(model)
        if not self.is_self_hosted(provider.name) and not self._key(provider):
            raise UserError(f"{provider.title} needs a key. {_how_to_give_a_key(provider)}")
        await provider.prepare(name, self._context(provider), user)

    async def reach(self, model: str) -> tuple[Dialect, Endpoint, str]:
        provider, name = self._split(model)
        endpoint = await provider.endpoint(name, self._context(provider))
        return self._dialect(endpoint), endpoint, name

    async def offered(self, provider: Provider) -> list[ModelInfo]:
        try:
            return await self._list(provider, self._context(provider))
        except ModelError as error:
            raise self.explain(provider.name, error) from error

    async def same_provider_match(self, current: str, wanted: str) -> str:
        """The model that `wanted` means, even as a nickname such as "haiku"; or "" if none."""
        provider_name = (current or self.default()).partition("/")[0]
        wanted = wanted.lower().removeprefix(f"{provider_name}/")
        try:
            names = [info.name for info in await self.offered(self.provider(provider_name))]
        except UserError:
            return ""
        fits = sorted(
            (name for name in names if wanted in name.lower()), key=lambda n: n.lower() != wanted
        )
        return f"{provider_name}/{fits[0]}" if fits else ""

    async def log_in(self, provider: Provider, key: str) -> None:
        url, context = provider.url(self._environment), self._context(provider, key)
        try:
            if provider.key_check_path:
                await self._http.get(
                    url + provider.key_check_path, {"Authorization": f"Bearer {key}"}
                )
            else:
                await self._list(provider, context)
        except ModelError as error:
            cause = str(error).replace(key, "[key]")
            raise UserError(
                f"The key is not saved, as {provider.title} didn't accept it ({cause})."
            ) from error
        self._keys.set(url, key)

    def log_out(self, provider: Provider) -> bool:
        url = provider.url(self._environment)
        if stored := bool(self._keys.get(url)):
            self._keys.remove(url)
        return stored

    def explain(self, model: str, error: ModelError) -> UserError:
        provider_name, _, name = model.partition("/")
        provider = self.provider(provider_name)
        title, url, detail = (
            provider.title,
            redact_url(provider.url(self._environment)),
            self.redact(model, str(error)),
        )
        if error.cause == "key":
            if self.key_source(provider) == "environment":
                return UserError(
                    f"{title} rejected the key in {provider.key_variable} ({detail}). "
                    "Correct it, or unset it and run /login."
                )
            return UserError(f"{title} rejected the key ({detail}). {_how_to_give_a_key(provider)}")
        if error.cause == "model" and name and not error.is_about_images(model):
            return UserError(f"{title} has no model {name} ({detail}). Pick one with /model.")
        if error.cause == "too_long":
            return UserError(
                f"That is more than {name} can take in ({detail}). Send less, or try /new."
            )
        if error.cause == "unreachable":
            first = "Start the server" if provider.kind == "server" else "Check the network"
            setting = provider.url_variable or f"providers.{provider.name}.base_url"
            return UserError(f"Can't reach {title}: {detail}. {first}, or check {setting}.")
        if error.cause == "transient":
            when = f"in {duration(error.retry_after)}" if error.retry_after else "later"
            return UserError(
                f"{title} is failing ({detail}). Try again {when}, or switch with /model."
            )
        return UserError(
            f"{title}{f' at {url}' if not name else ''} refused the request ({detail})."
        )

    def redact(self, model: str, text: str) -> str:
        """Some servers repeat the key in their complaint."""
        key = self._key(self.provider(model.partition("/")[0]))
        return text.replace(key, "[key]") if len(key) >= 8 else text

    async def _list(self, provider: Provider, context: ProviderContext) -> list[ModelInfo]:
        if (own := await provider.models(context)) is not None:
            return own
        endpoint = await provider.endpoint("", context)
        return await self._dialect(endpoint).models(endpoint)

    def _split(self, model: str) -> tuple[Provider, str]:
        provider, _, name = model.partition("/")
        if not name:
            raise UserError(f"A model is named PROVIDER/MODEL, which {model} is not. Try /model.")
        return self.provider(provider), name

    def _dialect(self, endpoint: Endpoint) -> Dialect:
        if dialect := self._dialects.get(endpoint.dialect):
            return dialect
        known = ", ".join(self._dialects)
        raise UserError(f"There is no dialect called {endpoint.dialect}. There are: {known}.")

    def _key(self, provider: Provider) -> str:
        key = self._environment.get(provider.key_variable, "").strip()
        return key or self._keys.get(provider.url(self._environment))

    def _context(self, provider: Provider, key: str = "") -> ProviderContext:
        key = key or self._key(provider)
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"The key for {provider.title} holds a character that no key has.")
        workspace = self._workspace
        return ProviderContext(
            self._environment, workspace.cwd, workspace.state_folder, self._http, key
        )


def _configure(name: str, known: Provider | None, settings: ProviderSettings) -> Provider:
    given = {
        field: value for field in settings.__struct_fields__ if (value := getattr(settings, field))
    }
    blank = Provider(name.lower(), name, kind="service" if settings.key_variable else "server")
    return replace(known or blank, **given)


def _how_to_give_a_key(provider: Provider) -> str:
    login, variable = f"Run /login {provider.name}", provider.key_variable
    if not variable:
        return f"{login}."
    if re.fullmatch(r"[A-Z\d_]+|[a-z_]+", variable) and not has_credential(variable):
        return f"{login}, or set {variable}."
    setting = f"providers.{provider.name}.key_variable"
    return f"{login}, or set the variable that {setting} names. That takes a name, not the key."
