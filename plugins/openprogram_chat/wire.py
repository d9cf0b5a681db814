"""What servers send. Between them, they leave out or null every field."""

from typing import Any

from msgspec import Struct


class Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class CallFragment(Struct):
    index: int | None = None
    id: str | None = None
    function: Function | None = None
    extra_content: dict[str, Any] | None = None  # Gemini's thought signature


class ContentPiece(Struct):
    """Mistral's reasoning models send a list of these in place of a string."""

    text: str | None = None
    thinking: "list[ContentPiece] | None" = None


class Delta(Struct):
    content: str | list[ContentPiece] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None  # OpenRouter's signed reasoning
    tool_calls: list[CallFragment] | None = None


class Choice(Struct):
    delta: Delta | None = None
    finish_reason: str | None = None


class CacheCounts(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Counts(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: CacheCounts | None = None


class Failure(Struct):
    message: str | None = None
    code: int | str | None = None
    type: str | None = None
    metadata: dict[str, Any] | None = None


class Chunk(Struct):
    choices: list[Choice] | None = None
    usage: Counts | None = None
    error: Failure | str | None = None


class Model(Struct):
    id: str
    owned_by: str | None = None
    context_length: int | None = None


class ModelList(Struct):
    data: list[Model] | None  # null from an Ollama with no models
