"""The conversation with a server, in the SDK's terms on one side and ours on the other."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, TypeVar

import mcp_types as types
from mcp import Client
from mcp.client.subscriptions import SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import FileUrl

from openprogram.api import Prompt, Result, UserError
from openprogram_mcp import content
from openprogram_mcp.child import child_streams
from openprogram_mcp.failures import Disconnected, explain, root_of
from openprogram_mcp.launch import Launch
from openprogram_mcp.offer import Offer, Resource
from openprogram_mcp.remote import remote_streams
from openprogram_mcp.tail import Tail

_MOST_PAGES = 100
_REFRESH_SECONDS = 30
_LISTEN_AGAIN_SECONDS = 5
_NO_HANDSHAKE = (types.UNSUPPORTED_PROTOCOL_VERSION, types.METHOD_NOT_FOUND)
_CHANGES = (
    types.ToolListChangedNotification,
    types.PromptListChangedNotification,
    types.ResourceListChangedNotification,
)
_Page = TypeVar("_Page", bound=types.PaginatedResult)


class Connection:
    def __init__(self, launch: Launch, stderr: Tail, on_offer: Callable[[Offer], None]) -> None:
        self._launch, self._stderr, self._on_offer = launch, stderr, on_offer
        self._client: Client
        self._has_listed = self._is_lost = False
        self._needs_attention = asyncio.Event()

    async def run(self) -> NoReturn:
        """Until it is cancelled, or the server goes."""
        # The handshake comes first, as some older servers exit or fall silent at anything else.
        try:
            await self._run("legacy")
        except Exception as error:
            cause = root_of(error)
            if self._has_listed or not (
                isinstance(cause, MCPError) and cause.code in _NO_HANDSHAKE
            ):
                raise
        self._is_lost = False
        await self._run("auto")

    async def call(
        self, tool: str, arguments: dict[str, Any], report: Callable[[str], None]
    ) -> Result:
        async def progress(progress: float, total: float | None, message: str | None) -> None:
            amount = f"{progress:g}/{total:g}" if total else f"{progress:g}"
            report(f"{amount} {message or ''}".strip())

        with self._asking():
            answer = await self._client.call_tool(tool, arguments, progress_callback=progress)
        return content.of_call(answer)

    async def read(self, uri: str) -> Result:
        with self._asking():
            return content.of_resource(await self._client.read_resource(uri))

    async def prompt(self, name: str, arguments: dict[str, str]) -> Prompt:
        with self._asking():
            return content.of_prompt(await self._client.get_prompt(name, arguments))

    async def complete(self, prompt: str, argument: str, earlier: dict[str, str]) -> list[str]:
        reference = types.PromptReference(type="ref/prompt", name=prompt)
        with self._asking():
            found = await self._client.complete(reference, {"name": argument, "value": ""}, earlier)
        return found.completion.values

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionClosedError, SessionNotFoundError) as error:
            self._lose()
            raise Disconnected from error
        except (MCPError, ValueError) as error:  # the latter for an answer of the wrong shape
            raise UserError(self._stderr.masked(explain(error))) from error

    async def _run(self, mode: str) -> NoReturn:
        launch, stderr = self._launch, self._stderr
        self._client = Client(
            remote_streams(launch, stderr)
            if launch.url
            else child_streams(launch, stderr, self._lose),
            mode=mode,
            message_handler=self._hear,
            list_roots_callback=self._roots if launch.takes_roots else None,
            client_info=types.Implementation(name="openprogram", version="1"),
            cache=None,
            validate_tool_results=False,  # the model can use what a schema would reject
        )
        async with self._client, asyncio.TaskGroup() as tasks:
            if self._client.protocol_version in MODERN_PROTOCOL_VERSIONS:
                tasks.create_task(self._listen())
            while not self._is_lost:
                self._needs_attention.clear()
                await self._refresh()
                await self._needs_attention.wait()
        raise UserError("The connection was lost.")

    async def _refresh(self) -> None:
        try:
            async with asyncio.timeout(_REFRESH_SECONDS if self._has_listed else None):
                self._on_offer(await self._list())
        except (MCPError, TimeoutError):
            if not self._has_listed:  # later on, the lists at hand are better than none
                raise
        self._has_listed = True

    async def _list(self) -> Offer:
        client, has = self._client, self._client.server_capabilities
        tools = await _pages(client.list_tools) if has.tools else []
        prompts = await _extras(client.list_prompts) if has.prompts else []
        fixed = await _extras(client.list_resources) if has.resources else []
        templates = await _extras(client.list_resource_templates) if has.resources else []
        return Offer(
            _by_name({tool.name: tool for page in tools for tool in page.tools}),
            _by_name({prompt.name: prompt for page in prompts for prompt in page.prompts}),
            [Resource(r.uri, r.description or r.name) for page in fixed for r in page.resources]
            + [
                Resource(template.uri_template, template.description or template.name)
                for page in templates
                for template in page.resource_templates
            ],
            (client.instructions or "").strip(),
            completes=has.completions is not None,
        )

    async def _listen(self) -> None:
        """Without a handshake, a server tells of changes only when it is asked to."""
        with suppress(MCPError):  # it has none to tell of
            while True:
                with suppress(SubscriptionLost):
                    async with self._client.listen(
                        tools_list_changed=True,
                        prompts_list_changed=True,
                        resources_list_changed=True,
                    ) as changes:
                        self._needs_attention.set()  # for what changed while nobody listened
                        async for _ in changes:
                            self._needs_attention.set()
                await asyncio.sleep(_LISTEN_AGAIN_SECONDS)

    async def _hear(self, message: object) -> None:
        if isinstance(message, _CHANGES):
            self._needs_attention.set()

    async def _roots(self, context: object) -> types.ListRootsResult:
        folder = self._launch.folder
        root = types.Root(uri=FileUrl(folder.as_uri()), name=folder.name)
        return types.ListRootsResult(roots=[root])

    def _lose(self) -> None:
        self._is_lost = True
        self._needs_attention.set()


async def _pages(fetch: Callable[..., Awaitable[_Page]]) -> list[_Page]:
    try:
        pages = [await fetch()]
    except MCPError as error:
        if error.code == types.METHOD_NOT_FOUND:  # many declare more than they have
            return []
        raise
    while (cursor := pages[-1].next_cursor) and len(pages) < _MOST_PAGES:
        pages.append(await fetch(cursor=cursor))
    return pages


async def _extras(fetch: Callable[..., Awaitable[_Page]]) -> list[_Page]:
    """A list that fails must not cost the server its tools."""
    with suppress(MCPError):
        return await _pages(fetch)
    return []


def _by_name(listed: dict[str, Any]) -> list[Any]:
    """The same order every time keeps the provider's prompt cache warm."""
    return [listed[name] for name in sorted(listed)]
