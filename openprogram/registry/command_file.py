"""One markdown or TOML file as a `Command`, or as a `Skill`."""

import shlex
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from openprogram.errors import UserError
from openprogram.protocol.events import Choice
from openprogram.protocol.items import TurnOptions
from openprogram.registry.arguments import split_arguments
from openprogram.registry.commands import Command, Prompt
from openprogram.registry.context import CommandContext
from openprogram.registry.header import Header, split_header
from openprogram.registry.project import Skill
from openprogram.registry.template import Template
from openprogram.settings.config import read_text
from openprogram.settings.trust import Claim

_MAX_DESCRIPTION_FROM_BODY = 120


class _Declared(NamedTuple):
    name: str
    is_required: bool = True
    default: str = ""
    choices: tuple[str, ...] = ()


@dataclass
class CommandFile:
    name: str
    source: str
    path: Path
    header: Header
    body: str
    is_skill: bool = False
    plugin_root: str = ""

    @classmethod
    def read(
        cls, name: str, source: str, path: Path, is_skill: bool = False, plugin_root: str = ""
    ) -> "CommandFile":
        try:
            text = read_text(path)
            if path.suffix.lower() == ".toml":
                fields = tomllib.loads(text)
                header, body = (
                    Header({k: str(v) for k, v in fields.items()}),
                    str(fields.get("prompt", "")),
                )
            else:
                header, body = split_header(text)
        except ValueError as error:
            raise UserError(str(error)) from error
        if not body.strip():
            raise UserError("it has no prompt")
        return cls(name, source, path, header, body.strip(), is_skill, plugin_root)

    @cached_property
    def command(self) -> Command:
        header = self.header
        names = [
            f"<{each.name}>" if each.is_required else f"[{each.name}]" for each in self._declared
        ]
        first_line = self.body.partition("\n")[0].lstrip("# ")[:_MAX_DESCRIPTION_FROM_BODY]
        return Command(
            self.name,
            header.text("description") or first_line,
            hint=header.text("argument-hint") or " ".join(names),
            aliases=tuple(str(alias).lstrip("/") for alias in header.entries("aliases")),
            hidden=header.flag("hidden"),
            prompt=self._prompt,
            complete=self._choices if any(each.choices for each in self._declared) else None,
            source="skill" if self.is_skill else self.source,
            path=self.path,
            claim=self.claim,
        )

    @cached_property
    def claim(self) -> Claim | None:
        """A project's `allowed-tools` counts only once it is trusted, along with this very body."""
        if self.source != "project" or not (tools := self._allowed_tools):
            return None
        return Claim.of(f"Let /{self.name} use {', '.join(tools)} without asking", self.body)

    @property
    def is_for_user(self) -> bool:
        return self.header.flag("user-invocable", default=True)

    def as_skill(self, cwd: Path, root: Path) -> Skill:
        def load(arguments: str) -> str:
            return self._template.expand(arguments, self._variables(cwd, root)).text

        for_model = not self.header.flag("disable-model-invocation")
        description = self.command.description
        return Skill(
            self.name, description, self.path, self.source, for_model, self.is_for_user, load
        )

    async def _prompt(self, context: CommandContext) -> Prompt:
        given, typed = [], split_arguments(context.arguments)
        for each, word in zip(self._declared, typed, strict=False):
            if each.choices and word.value not in each.choices:
                raise UserError(f"For {each.name}, /{self.name} takes: {', '.join(each.choices)}.")
        for each in self._declared[len(typed) :]:
            title, choices = f"/{self.name} needs {each.name}", [Choice(c, c) for c in each.choices]
            if not each.is_required:
                given.append(each.default)
            else:
                given.append(
                    await (
                        context.user.pick(title, choices) if choices else context.user.ask(title)
                    )
                )
        workspace = context.project.workspace
        variables = self._variables(workspace.cwd, workspace.root)
        variables |= dict.fromkeys(
            ("OPENPROGRAM_SESSION_ID", "CLAUDE_SESSION_ID"), context.state.id
        )
        text, snippets, mentions = self._template.expand(context.arguments, variables, given)
        if self.is_skill and any(each != self.path for each in self.path.parent.iterdir()):
            text += f"\n\n(This skill's files are in {self.path.parent}.)"
        rules = [_with_variables(rule, variables) for rule in self._allowed_tools]
        options = TurnOptions(self.header.text("model"), self.header.text("effort").lower(), rules)
        return Prompt(text, mentions=mentions, snippets=snippets, options=options)

    async def _choices(self, context: CommandContext) -> list[Choice]:
        declared = self._declared[len(split_arguments(context.arguments)) :]
        return [Choice(choice, choice) for each in declared[:1] for choice in each.choices]

    def _variables(self, cwd: Path, root: Path) -> dict[str, str]:
        folder = str(self.path.parent)
        return {
            "OPENPROGRAM_COMMAND_DIR": folder,
            "OPENPROGRAM_CWD": str(cwd),
            "CLAUDE_SKILL_DIR": folder,
            "CLAUDE_PROJECT_DIR": str(root),
            "CLAUDE_PLUGIN_ROOT": self.plugin_root
            or str(self.path.parents[self.name.count(":") + self.is_skill + 1]),
        }

    @cached_property
    def _template(self) -> Template:
        return Template(
            self.body,
            names=[each.name for each in self._declared],
            declares_arguments="argument-hint" in self.header or "arguments" in self.header,
            base={"0": 0, "1": 1}.get(self.header.word("argument-base")),
            needs_declaration=self.is_skill,
        )

    @cached_property
    def _declared(self) -> list[_Declared]:
        return list(map(_declaration, self.header.entries("arguments")))

    @property
    def _allowed_tools(self) -> list[str]:
        return list(map(str, self.header.entries("allowed-tools")))


def _with_variables(rule: str, variables: dict[str, str]) -> str:
    quote = shlex.quote if rule.lower().startswith("bash") else str
    for name, value in variables.items():
        rule = rule.replace(f"${{{name}}}", quote(value))
    return rule


def _declaration(entry: Any) -> _Declared:
    if not isinstance(entry, dict):
        return _Declared(str(entry).removesuffix("?"), is_required=not str(entry).endswith("?"))
    fields = Header(entry)
    is_required = fields.flag("required", default="default" not in fields)
    choices = tuple(map(str, fields.entries("choices")))
    return _Declared(fields.text("name"), is_required, fields.text("default"), choices)
