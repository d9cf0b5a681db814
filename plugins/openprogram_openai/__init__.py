"""OpenAI, and its Responses dialect."""

from dataclasses import replace

from openprogram.api import Dialect, Endpoint, LazyDialect, Provider, ProviderContext, hookimpl

RESPONSES = LazyDialect("responses", "openprogram_openai.client")


class OpenAI(Provider):
    async def endpoint(self, model: str, context: ProviderContext) -> Endpoint:
        """A server that calls itself compatible with OpenAI means Chat Completions."""
        endpoint = await super().endpoint(model, context)
        elsewhere = context.environment.get(self.url_variable)
        return replace(endpoint, dialect="chat") if elsewhere else endpoint


@hookimpl
def openprogram_dialects() -> list[Dialect]:
    return [RESPONSES]


@hookimpl
def openprogram_providers() -> list[Provider]:
    return [
        OpenAI(
            "openai",
            "OpenAI",
            "https://api.openai.com/v1",
            dialect=RESPONSES.name,
            url_variable="OPENAI_BASE_URL",
            key_variable="OPENAI_API_KEY",
            default_model="gpt-6.2-sol",
        )
    ]
