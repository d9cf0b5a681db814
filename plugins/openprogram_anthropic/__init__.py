"""Anthropic, and its Messages dialect."""

from openprogram.api import Dialect, LazyDialect, Provider, hookimpl

MESSAGES = LazyDialect("messages", "openprogram_anthropic.client")


@hookimpl
def openprogram_dialects() -> list[Dialect]:
    return [MESSAGES]


@hookimpl
def openprogram_providers() -> list[Provider]:
    return [
        Provider(
            "anthropic",
            "Anthropic",
            "https://api.anthropic.com",
            dialect=MESSAGES.name,
            url_variable="ANTHROPIC_BASE_URL",
            key_variable="ANTHROPIC_API_KEY",
            default_model="claude-sonnet-5-6",
        )
    ]
