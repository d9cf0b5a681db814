"""Calling plugins. One that fails to load, or raises, is named and set aside; the rest go on."""

import functools
import inspect
import logging
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import pluggy

from openprogram.errors import UserError, exits_contained
from openprogram.protocol.events import PluginSource
from openprogram.registry import hooks, plugin_sources

T = TypeVar("T")
_GUARD = "before_tool"  # stays on even in a plugin that is set aside
logger = logging.getLogger(__name__)


class Plugins:
    def __init__(self, sources: Iterable[PluginSource], on_failure: Callable[[str], None]) -> None:
        self.sources: dict[str, PluginSource] = {}
        self.failures: dict[str, str] = {}
        self._on_failure = on_failure
        self._manager = pluggy.PluginManager(hooks.GROUP)
        self._manager.add_hookspecs(hooks.Hooks)
        for source in sources:
            name = (
                source.name if source.name not in self.sources else f"{source.origin}:{source.name}"
            )
            self.sources[name] = source
            try:
                self._manager.register(plugin_sources.load(source), name)
                self._manager.check_pending()
            except (Exception, SystemExit) as error:
                if self._manager.has_plugin(name):
                    self._manager.unregister(name=name)
                self.set_aside(name, error)

    def add(self, name: str, plugin: object) -> None:
        """One that is already in memory. It may be installed as well."""
        if self._manager.is_registered(plugin):
            return
        self.sources[name] = PluginSource(name, "package")
        self._manager.register(plugin, name)

    def hooks_of(self, name: str) -> list[str]:
        plugin = name not in self.failures and self._manager.get_plugin(name)
        return [caller.name for caller in (plugin and self._manager.get_hookcallers(plugin)) or ()]

    def answers(self, hook: str, kind: type[T], **arguments: object) -> Iterator[tuple[str, T]]:
        """What each plugin returns from `hook`, if anything, with the plugin's name."""
        for name, call in self._calls(hook, arguments):
            try:
                with exits_contained():
                    answer = call()
                if answer is not None:
                    yield name, _checked(answer, kind, hook)
            except Exception as error:
                self.set_aside(name, error)

    def gather(self, hook: str, kind: Any, **arguments: object) -> Iterator[tuple[str, Any]]:
        """Each entry of the lists that the plugins return."""
        for name, answer in self.answers(hook, object, **arguments):
            try:
                yield from [(name, _checked(each, kind, hook)) for each in answer]  # type: ignore[attr-defined]
            except Exception as error:
                self.set_aside(name, error)

    async def tell(self, hook: str, **arguments: object) -> list[Any]:
        """Call a hook that may be async. A guard that breaks blocks that call, but stays on."""
        answers = []
        for name, call in self._calls(hook, arguments):
            try:
                answers.append(await _settled(call))
            except UserError:
                raise
            except Exception as error:
                if hook == _GUARD:
                    logger.error("the guard in %s broke", name, exc_info=error)
                    raise UserError(
                        f"Not run: the plugin {name} broke while checking it: {error!r}"
                    ) from error
                self.set_aside(name, error)
        return [answer for answer in answers if answer is not None]

    async def amend(
        self, hook: str, argument: str, value: T, warn: Callable[[str], None], **arguments: object
    ) -> T:
        """Pass `value` through each plugin in turn. One that returns nothing leaves it as it is."""
        arguments[argument] = value
        for name, call in self._calls(hook, arguments):
            try:
                arguments[argument] = value = _checked(
                    await _settled(call) or value, type(value), hook
                )
            except UserError as error:
                warn(str(error))
            except Exception as error:
                self.set_aside(name, error)
        return value

    def set_aside(self, name: str, error: BaseException) -> None:
        logger.error("the plugin %s is set aside", name, exc_info=error)
        cause = traceback.format_exception_only(error)[-1].strip().partition("\n")[0]
        self.failures[name] = f"The plugin {name} is set aside: {cause}{self._where(name, error)}"
        self._on_failure(self.failures[name])

    def _calls(
        self, hook: str, arguments: dict[str, object]
    ) -> Iterator[tuple[str, Callable[[], Any]]]:
        """One at a time, where pluggy would let the first failure cost all the answers."""
        implementations = getattr(self._manager.hook, f"openprogram_{hook}").get_hookimpls()
        for each in sorted(implementations, key=lambda each: each.trylast - each.tryfirst):
            if hook == _GUARD or each.plugin_name not in self.failures:
                values = [arguments[name] for name in each.argnames]
                yield each.plugin_name, functools.partial(each.function, *values)

    def _where(self, name: str, error: BaseException) -> str:
        if isinstance(error, SyntaxError) and error.filename:
            return f" ({error.filename}, line {error.lineno})"
        source = self.sources[name]
        own = source.path or source.target.partition(":")[0].replace(".", "/")
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if own in each.filename
        ]
        return f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""


async def _settled(call: Callable[[], Any]) -> Any:
    with exits_contained():
        answer = call()
        return await answer if inspect.isawaitable(answer) else answer


def _checked(value: object, kind: type[T], hook: str) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"openprogram_{hook} gave a {type(value).__name__}")
    return value
