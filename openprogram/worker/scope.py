"""What a session can use, given its project and one client's environment.

It is the `Project` that plugins see. A new one is made for each message, from the files as they
are then.
"""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from openprogram.agent.gate import Gate
from openprogram.agent.models import ModelAccess
from openprogram.errors import UserError
from openprogram.permissions import Rule
from openprogram.protocol.events import PluginSource
from openprogram.registry.backends import Backend
from openprogram.registry.catalog import CommandTable
from openprogram.registry.commands import Command
from openprogram.registry.context import PluginInfo
from openprogram.registry.hooks import TERMINAL_HOOKS
from openprogram.registry.project import Skill
from openprogram.registry.providers import Http, Provider
from openprogram.registry.setup import read_setup
from openprogram.registry.tools import Tool
from openprogram.text.fuzzy import nearest
from openprogram.worker.project import LoadedProject
from openprogram.workspace import Workspace


class Scope:
    def __init__(
        self,
        workspace: Workspace,
        loaded: LoadedProject,
        environment: Mapping[str, str],
        http: Http,
        attended: bool,
    ) -> None:
        self.workspace, self.loaded, self.attended = workspace, loaded, attended
        self._client_environment = environment
        self.setup = read_setup(workspace)
        self.config, self.memory = self.setup.config, loaded.memory
        self.own_config, self.http = self.setup.own_config, http
        self.plugins = loaded.plugins(self.setup.plugins)
        self.models = ModelAccess(
            _by_name(self.plugins.gather("providers", Provider)),
            _by_name(self.plugins.gather("dialects", object)),
            self.config,
            workspace,
            environment,
            http,
        )
        keys = self.models.key_variables()
        self.environment = {name: value for name, value in environment.items() if name not in keys}
        self._withheld = {name: value for name, value in environment.items() if name in keys}

    def withheld_key(self, variable: str) -> str:
        return self._withheld.get(variable, "")

    def start(
        self, work: Coroutine[Any, Any, object], ready: asyncio.Event | None = None
    ) -> asyncio.Task[object]:
        return self.loaded.start(work, ready)

    def reread(self) -> "Scope":
        return Scope(
            self.workspace, self.loaded, self._client_environment, self.http, self.attended
        )

    def warn(self, text: str) -> None:
        self.loaded.warn(text)

    def skills(self) -> Sequence[Skill]:
        return self._skills

    def tools(self) -> dict[str, Tool]:
        return _by_name(self.plugins.gather("tools", Tool, project=self))

    def gate(self, for_this_turn: Sequence[str] = ()) -> Gate:
        """Raises while a rule or a guard may be missing from it."""
        if self.setup.fault:
            raise UserError(self.setup.fault)
        return Gate(self.workspace, self.config.permissions, for_this_turn, self.skills())

    def remarks_on_settings(self) -> list[str]:
        """A remark on each that names nothing here. A server's tools may yet come."""
        tools, permissions, remarks = self.tools(), self.config.permissions, []
        for rule in map(Rule.parse, permissions.deny + permissions.ask):
            if not rule.tool.startswith("mcp__") and not any(map(rule.applies_to, tools)):
                meant = nearest(rule.tool, tools)
                remarks.append(f"The rule {rule} names no tool. {meant and f'Is it {meant}?'}")
        for provider in self.models.providers.values():
            if provider.name in map(str.lower, self.config.providers) and _is_nowhere(provider):
                remarks.append(f"[providers.{provider.name}] is none of ours, and has no base_url.")
        return list(map(str.strip, remarks))

    def backends(self) -> dict[str, Backend]:
        return _by_name(self.plugins.gather("backends", Backend, project=self))

    def backend(self, name: str) -> Backend:
        if not (backend := (known := self.backends()).get(name.lower())):
            raise UserError(f"There is no agent called {name}. There are: {', '.join(known)}.")
        if backend.problem:
            raise UserError(backend.problem)
        return backend

    def context(self) -> list[str]:
        return [text for _, text in self.plugins.answers("context", str, project=self) if text]

    def commands(self) -> CommandTable:
        scan = self.loaded.folders.scan(self.workspace, self.setup)
        commands = [file.command for file in scan.files if file.is_for_user]
        for plugin, command in self.plugins.gather("commands", Command, project=self):
            is_ours = self.plugins.sources[plugin].origin == "builtin"
            is_relayed = command.source in ("mcp", "agent")
            source = command.source if is_relayed else "builtin" if is_ours else "plugin"
            commands.append(replace(command, source=source))
        problems = [*self.setup.problems, *self.plugins.failures.values(), *scan.problems]
        return CommandTable(commands, problems)

    def terminal_plugins(self) -> list[PluginSource]:
        """Those that have a half for the terminal to load."""
        sources, hooks_of = self.plugins.sources, self.plugins.hooks_of
        return [sources[name] for name in sources if set(hooks_of(name)) & set(TERMINAL_HOOKS)]

    def describe_plugins(self) -> list[PluginInfo]:
        plugins = self.plugins
        gives: dict[str, list[str]] = {name: [] for name in plugins.sources}
        for hook, label in (("commands", "/"), ("tools", "tool "), ("providers", "provider ")):
            for name, each in plugins.gather(hook, object, project=self):
                gives[name] += [] if getattr(each, "hidden", False) else [label + each.name]
        for name in gives:
            others = (hook.removeprefix("openprogram_") for hook in plugins.hooks_of(name))
            gives[name] += [
                h.replace("_", " ") for h in others if h not in ("commands", "tools", "providers")
            ]
        files = self.loaded.folders.scan(self.workspace, self.setup).files
        return [
            *(
                PluginInfo(n, s.origin, gives[n], plugins.failures.get(n, ""))
                for n, s in plugins.sources.items()
            ),
            *(
                PluginInfo(
                    s.name, s.origin, [f"/{f.name}" for f in files if f.plugin_root == s.path]
                )
                for s in self.setup.bundles
            ),
            *(PluginInfo(s.name, s.origin, [], "Disabled.") for s in self.setup.disabled),
        ]

    @cached_property
    def _skills(self) -> list[Skill]:
        files = self.loaded.folders.scan(self.workspace, self.setup, only_skills=True).files
        strongest = {file.name: file for file in reversed(files)}
        cwd, root = self.workspace.cwd, self.workspace.root
        return [strongest[name].as_skill(cwd, root) for name in sorted(strongest)]


def _is_nowhere(provider: Provider) -> bool:
    return provider.kind in ("service", "server") and not provider.base_url


def _by_name(contributions: Any) -> dict[str, Any]:
    """The first to claim a name keeps it."""
    found: dict[str, Any] = {}
    for _, each in contributions:
        found.setdefault(each.name, each)
    return found
