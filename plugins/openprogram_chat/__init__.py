"""The Chat Completions dialect, and the services and servers that speak it."""

from collections.abc import Mapping

from openprogram.api import Dialect, LazyDialect, Provider, hookimpl, with_api_path

CHAT = LazyDialect("chat", "openprogram_chat.client")


class SelfHosted(Provider):
    def url(self, environment: Mapping[str, str]) -> str:
        """Other programs read the same variables, and expect them without `/v1`."""
        return with_api_path(super().url(environment))


@hookimpl
def openprogram_dialects() -> list[Dialect]:
    return [CHAT]


@hookimpl
def openprogram_providers() -> list[Provider]:
    return [
        Provider(
            "openrouter",
            "OpenRouter",
            "https://openrouter.ai/api/v1",
            key_variable="OPENROUTER_API_KEY",
            key_check_path="/key",
            default_model="openrouter/auto",
        ),
        Provider(
            "gemini",
            "Google Gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            key_variable="GEMINI_API_KEY",
            default_model="gemini-flash-latest",
        ),
        Provider(
            "deepseek",
            "DeepSeek",
            "https://api.deepseek.com/v1",
            key_variable="DEEPSEEK_API_KEY",
            default_model="deepseek-flash",
        ),
        Provider(
            "groq",
            "Groq",
            "https://api.groq.com/openai/v1",
            key_variable="GROQ_API_KEY",
            default_model="openai/gpt-oss-120b",
        ),
        Provider(
            "mistral",
            "Mistral",
            "https://api.mistral.ai/v1",
            key_variable="MISTRAL_API_KEY",
            default_model="mistral-medium-latest",
        ),
        SelfHosted(
            "ollama",
            "Ollama",
            "http://127.0.0.1:11434/v1",
            kind="server",
            url_variable="OLLAMA_BASE_URL",
        ),
        SelfHosted(
            "lmstudio",
            "LM Studio",
            "http://127.0.0.1:1234/v1",
            kind="server",
            url_variable="LMSTUDIO_BASE_URL",
        ),
        SelfHosted(
            "llamacpp",
            "llama.cpp",
            "http://127.0.0.1:8080/v1",
            kind="server",
            url_variable="LLAMACPP_BASE_URL",
        ),
    ]
