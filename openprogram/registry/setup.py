"""What is in force in a workspace: the user's settings, and the trusted part of the project's."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from openprogram.errors import UserError
from openprogram.permissions import Rule, without_outputs
from openprogram.protocol.events import PluginSource
from openprogram.registry import plugin_sources
from openprogram.settings import config
from openprogram.settings.config import Config, McpServer, Permissions, ShellHook
from openprogram.settings.mcp_json import load_servers
from openprogram.settings.trust import Claim, Trust, digest_of_files
from openprogram.text.fuzzy import nearest
from openprogram.workspace import Workspace

T = TypeVar("T")
# A hook or a server that writes these must not lose its trust by running.
_DATA = (".log", ".db", ".sqlite", ".sqlite3", ".duckdb", ".jsonl", ".csv", ".tsv", ".md")


@dataclass
class Setup:
    config: Config
    own_config: Config
    trust: Trust
    plugins: list[PluginSource] = field(default_factory=list)  # those with code, to be loaded
    bundles: list[PluginSource] = field(default_factory=list)  # in Claude Code's layout
    disabled: list[PluginSource] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    fault: str = ""  # a problem that may have cost a guard, so that no turn may run

    @contextlib.contextmanager
    def noting_problems(self, *, may_cost_a_guard: bool = False) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            self.problems.append(str(error))
            self.fault = self.fault or str(error) * may_cost_a_guard


def read_setup(workspace: Workspace) -> Setup:
    """Only a fault in the user's own config raises. A project's is noted: commands still work."""
    home = workspace.state_folder
    setup = Setup(own := config.load(home), own, Trust(home, workspace.root))
    setup.problems += own.ignored
    with setup.noting_problems(may_cost_a_guard=True):
        _check_rules(own, home)
    with setup.noting_problems():
        _add_servers(setup, load_servers(home))
    sources = [*plugin_sources.installed(), *plugin_sources.in_folder(home / "plugins", "user")]
    for folder in reversed(workspace.lineage()):
        with setup.noting_problems():
            _add_servers(setup, _trusted_servers(setup.trust, load_servers(folder), workspace))
        if workspace.is_project_folder(theirs := folder / ".openprogram"):
            with setup.noting_problems(may_cost_a_guard=True):
                _check_rules(settings := config.load(theirs), theirs)
                setup.config = _merged(setup, settings, workspace)
            sources += plugin_sources.in_folder(theirs / "plugins", "project")
    for source in sources:
        with setup.noting_problems():
            _add_plugin(setup, source, workspace)
    setup.problems += _names_of_nothing(own, sources)
    return setup


def _check_rules(settings: Config, folder: Path) -> None:
    rules = settings.permissions
    for rule in (*rules.allow, *rules.ask, *rules.deny):
        try:
            if Rule.parse(rule).tool != "bash" and not rule.isprintable():
                raise UserError(f"{rule!r} has an escape in it. Put it in 'single quotes'.")
        except UserError as error:
            raise UserError(f"{config.place_of(folder, rule)}: {error}") from error


def _names_of_nothing(own: Config, sources: list[PluginSource]) -> Iterator[str]:
    names = [source.name for source in sources]
    for name in own.plugins:  # it may be another project's, so only a near miss is remarked on
        if name not in names and (meant := nearest(name, names, 0.75)):
            yield f"config.toml has [plugins.{name}], which may mean {meant}."
    for folder in map(os.path.expanduser, own.command_folders):
        if os.path.isabs(folder) and not os.path.isdir(folder):
            yield f"command_folders in config.toml names {folder}, which is no folder."


def _add_plugin(setup: Setup, source: PluginSource, workspace: Workspace) -> None:
    if setup.config.plugins.get(source.name, {}).get("enabled") is False:
        setup.disabled.append(source)
        return
    is_code = plugin_sources.is_code(source)
    if source.origin == "project" or (source.path and is_code):
        source = plugin_sources.with_digest(source)
    where = workspace.display(Path(source.path))
    if source.origin == "project" and not setup.trust.allows(
        Claim.of(f"Run the plugin {where}", source.digest)
    ):
        return
    (setup.plugins if is_code else setup.bundles).append(source)
    if not is_code:
        _add_servers(setup, load_servers(Path(source.path), plugin_root=source.path))


def _add_servers(setup: Setup, servers: dict[str, McpServer]) -> None:
    if servers:
        setup.config = replace(setup.config, mcp=setup.config.mcp | servers)


def _trusted_servers(
    trust: Trust, servers: dict[str, McpServer], workspace: Workspace
) -> dict[str, McpServer]:
    def claim(name: str, server: McpServer) -> Claim:
        variables = [f"{variable}={value}" for variable, value in server.env.items()]
        scripts = [*server.command, *(os.path.join(server.cwd, word) for word in server.command)]
        headers = [f"with {header}: {value}" for header, value in server.headers.items()]
        line, folder = shlex.join([*variables, *server.command]), server.cwd and f"in {server.cwd}"
        what = " ".join(filter(None, (line, folder, server.url, *headers)))
        return _claim_to_run(f"Use the MCP server {name}: {what}", server, scripts, workspace)

    return {name: each for name, each in servers.items() if trust.allows(claim(name, each))}


def _merged(setup: Setup, theirs: Config, workspace: Workspace) -> Config:
    """Rules that only restrict need no trust. How the terminal looks is the user's alone."""
    ours, trust, rules = setup.config, setup.trust, theirs.permissions
    setup.problems += theirs.ignored

    def allows(description: str) -> bool:
        return trust.allows(Claim.of(description))

    def trusted_tables(kind: str, tables: dict[str, T]) -> dict[str, T]:
        return {
            name: table
            for name, table in tables.items()
            if allows(f"Set the {kind} {name}: {msgspec.json.encode(table).decode()}")
        }

    def may_run(hook: ShellHook) -> bool:
        description = f"Run on {hook.event}: {hook.command}"
        return trust.allows(_claim_to_run(description, hook, _words_of(hook.command), workspace))

    hooks = list(filter(may_run, theirs.hooks))
    allowed = [r for r in rules.allow if allows(f"Allow {r} without asking")]
    folders = [each for each in theirs.command_folders if allows(f"Read commands from {each}")]
    sets_the_model = theirs.model and allows(f"Use the model {theirs.model}")
    return replace(
        ours,
        model=theirs.model if sets_the_model else ours.model,
        providers=ours.providers | trusted_tables("provider", theirs.providers),
        permissions=Permissions(
            ours.permissions.allow + allowed,
            ours.permissions.ask + rules.ask,
            ours.permissions.deny + rules.deny,
        ),
        mcp=ours.mcp | _trusted_servers(trust, theirs.mcp, workspace),
        hooks=ours.hooks + hooks,
        plugins=ours.plugins | trusted_tables("plugin", theirs.plugins),
        command_folders=ours.command_folders + folders,
    )


def _claim_to_run(
    description: str, settings: object, words: list[str], workspace: Workspace
) -> Claim:
    """It also covers the project's files that the command names, unless they are plainly data."""
    named = (
        base / word
        for word in words
        if "\0" not in word and not word.lower().endswith(_DATA)
        for base in {workspace.cwd, workspace.root}
    )
    scripts = sorted(
        {path for path in named if path.is_relative_to(workspace.root) and os.path.isfile(path)}
    )
    return Claim.of(description, msgspec.json.encode(settings).decode() + digest_of_files(scripts))


def _words_of(command: str) -> list[str]:
    """Whatever in a shell line could name a script, without any leading `$PWD/` or the like."""
    words = []
    for text in without_outputs(command):
        quoted = re.findall(r"""["']([^"']+)["']""", text)
        words += [text, *quoted, *re.split(r"""[\s;&|<>()`'"=]+""", text)]
    return [re.sub(r"^(\$\w+|\$\{\w+\})?/(?=.)", "", word) for word in words] + words
