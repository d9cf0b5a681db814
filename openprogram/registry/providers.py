"""A provider says where models are. A dialect is the code that speaks to them."""

import re
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast
from urllib.parse import urlsplit

from openprogram.protocol.state import Usage
from openprogram.registry.conversation import ModelEvent, ModelRequest
from openprogram.registry.user import User

if TYPE_CHECKING:
    import ssl


@dataclass(frozen=True)
class Download:
    status: int
    body: bytes  # decompressed
    is_cut: bool
    media_type: str
    charset: str
    location: str  # where a redirect points, as the server wrote it


class Http(Protocol):
    """Honours the session's proxy and CA variables. Every failure is a `ModelError`."""

    def proxy_for(self, url: str) -> str | None:
        """For a library that makes its own connections."""

    def trust_for(self, url: str) -> "ssl.SSLContext | bool":
        """Likewise. True leaves the choice of CAs to it."""

    async def get(self, url: str, headers: Mapping[str, str]) -> Any:
        """The decoded JSON body."""

    async def download(
        self, url: str, *, most_bytes: int, seconds: float, public_only: bool
    ) -> Download:
        """One GET, whatever its status. `public_only` refuses a name with a private address."""

    def stream(
        self, url: str, headers: Mapping[str, str], body: Any
    ) -> AsyncGenerator[list[bytes], None]:
        """POST `body` as JSON; yield the data of server-sent events, a batch for each read."""


@dataclass(frozen=True)
class Endpoint:
    dialect: str
    url: str
    http: Http
    key: str = field(default="", repr=False)
    context_window: int = 0

    @property
    def host(self) -> str:
        """Empty for a malformed address, which the request then reports."""
        try:
            return urlsplit(self.url).hostname or ""
        except ValueError:
            return ""

    @property
    def bearer(self) -> dict[str, str]:
        """The header in which most servers want the key."""
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}


@dataclass(frozen=True)
class ModelInfo:
    name: str
    detail: str = ""

    def answers_to(self, name: str) -> bool:
        """Providers take a model's name without its date or tag."""
        pattern = rf"(models/)?{re.escape(name)}(:latest|-[\d-]{{8,10}})?"
        return bool(re.fullmatch(pattern, self.name, re.IGNORECASE))


@dataclass(frozen=True)
class ModelFacts:
    context_window: int = 0
    price: Callable[[Usage], float] | None = None  # of one request, in dollars


class Dialect(Protocol):
    @property
    def name(self) -> str: ...

    def stream(
        self, endpoint: Endpoint, request: ModelRequest
    ) -> AsyncGenerator[ModelEvent, None]: ...

    async def models(self, endpoint: Endpoint) -> list[ModelInfo]:
        """What the server offers. This is also how a key is checked."""


class LazyDialect:
    """A dialect whose `stream` and `models` are functions of a module that loads at first use."""

    def __init__(self, name: str, module: str) -> None:
        self.name, self._module = name, module

    def stream(self, endpoint: Endpoint, request: ModelRequest) -> AsyncGenerator[ModelEvent, None]:
        return self._loaded().stream(endpoint, request)

    async def models(self, endpoint: Endpoint) -> list[ModelInfo]:
        return await self._loaded().models(endpoint)

    def _loaded(self) -> Dialect:
        return cast("Dialect", import_module(self._module))


def with_api_path(url: str) -> str:
    """A bare address means its `/v1`."""
    return url if "/" in url.rpartition("://")[2] else f"{url}/v1"


@dataclass(frozen=True)
class ProviderContext:
    environment: Mapping[str, str] = field(repr=False)
    cwd: Path
    state_folder: Path
    http: Http
    key: str = field(default="", repr=False)


@dataclass(frozen=True)
class Provider:
    """Most providers are only this row of data. The rest override its methods."""

    name: str
    title: str
    base_url: str = ""
    dialect: str = "chat"
    kind: Literal["service", "server", "embedded", "scripted"] = "service"  # a service needs a key
    url_variable: str = ""
    key_variable: str = ""
    key_check_path: str = ""  # a GET under the URL that needs the key, where listing models doesn't
    default_model: str = ""
    context_window: int = 0

    def url(self, environment: Mapping[str, str]) -> str:
        return (environment.get(self.url_variable) or self.base_url).strip().rstrip("/")

    async def prepare(self, model: str, context: ProviderContext, user: User) -> None:
        """Get `model` ready, with the user's consent. Called before every turn: be quick."""

    async def endpoint(self, model: str, context: ProviderContext) -> Endpoint:
        url = self.url(context.environment)
        return Endpoint(self.dialect, url, context.http, context.key, self.context_window)

    async def models(self, context: ProviderContext) -> list[ModelInfo] | None:
        """None leaves the listing to the dialect."""
        return None
