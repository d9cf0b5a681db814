"""The agents that we know, and how each is started."""

import re
from typing import NamedTuple

from openprogram.api import Project, UserError

OURS = "openprogram"
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Recipe(NamedTuple):
    name: str
    title: str
    command: tuple[str, ...]
    install: str = ""
    login: str = "Log in with its own command"
    keys: tuple[str, ...] = ()  # providers' key variables that it may have
    env: tuple[tuple[str, str], ...] = ()

    @property
    def key(self) -> str:
        """Under which a session publishes what it knows of this agent's own session."""
        return f"agent.{self.name}"

    def program(self, project: Project) -> str | None:
        import shutil

        path = project.environment.get("PATH")
        return shutil.which(self.command[0], path=path) if self.command else None

    def problem(self, project: Project) -> str:
        if self.program(project):
            return ""
        if self.install:
            return f"{self.title} needs {self.command[0]} on your PATH. Run `{self.install}`."
        return f"The command under [agents.{self.name}] names no program that can be run."

    def environment(self, project: Project) -> dict[str, str]:
        def expand(found: re.Match[str]) -> str:
            if value := project.environment.get(found[1]) or project.withheld_key(found[1]):
                return value
            raise UserError(f"[agents.{self.name}] uses the variable {found[1]}, which is not set.")

        keys = {name: value for name in self.keys if (value := project.withheld_key(name))}
        own = {name: _VARIABLE.sub(expand, value) for name, value in self.env}
        return {**project.environment, **keys, **own}


_BUILT_IN = (
    Recipe(
        "claude",
        "Claude Code",
        ("claude-agent-acp",),
        "npm install -g @agentclientprotocol/claude-agent-acp",
        "Run `claude` and use /login there",
        ("ANTHROPIC_API_KEY",),
    ),
    Recipe(
        "codex",
        "Codex",
        ("codex-acp",),
        "npm install -g @agentclientprotocol/codex-acp",
        "Run `codex login`",
        ("OPENAI_API_KEY",),
    ),
    Recipe(
        "gemini",
        "Gemini CLI",
        ("gemini", "--acp"),
        "npm install -g @google/gemini-cli",
        "Run `gemini` and sign in there",
        ("GEMINI_API_KEY",),
    ),
    Recipe(
        "opencode",
        "opencode",
        ("opencode", "acp"),
        "npm install -g opencode-ai",
        "Run `opencode auth login`",
        ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"),
        # It has no mode that asks, and by default asks about nothing in the folder.
        (("OPENCODE_PERMISSION", '{"edit": "ask", "bash": "ask", "webfetch": "ask"}'),),
    ),
)


def known(project: Project) -> dict[str, Recipe]:
    """A table named after a built-in recipe changes only how that one is started."""
    recipes = {recipe.name: recipe for recipe in _BUILT_IN}
    for title, settings in project.config.agents.items():
        recipe = recipes.get(name := title.lower()) or Recipe(name, title, ())
        recipes[name] = recipe._replace(
            command=tuple(settings.command), install="", env=(*recipe.env, *settings.env.items())
        )
    return recipes
