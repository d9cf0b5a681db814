"""The one record behind completion, help, the palette and dispatch."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from openprogram.protocol.events import Choice, CommandInfo
from openprogram.protocol.items import Attachment, Said, Snippet, TurnOptions
from openprogram.registry.context import CommandContext
from openprogram.settings.trust import Claim


@dataclass(frozen=True)
class Prompt:
    """A command's message, when text alone won't do."""

    text: str
    attachments: Sequence[Attachment] = ()
    earlier: Sequence[Said] = ()  # go before it, in their own roles
    mentions: Sequence[str] = ()  # paths to attach, if they are in the workspace
    snippets: Sequence[Snippet] = ()
    options: TurnOptions = field(default_factory=TurnOptions)


@dataclass(frozen=True)
class Command:
    """Exactly one of `prompt`, `run` and `action` is set.

    `prompt` makes the message for the model. `run` is a handler; its `UserError` leaves what was
    typed in the composer. `action` names something that each front end does by itself.
    `complete` gives the choices for the argument after those in `context.arguments`.
    """

    name: str
    description: str
    _: KW_ONLY
    hint: str = ""
    aliases: tuple[str, ...] = ()
    hidden: bool = False
    prompt: Callable[[CommandContext], Awaitable[str | Prompt]] | None = None
    run: Callable[[CommandContext], Awaitable[object]] | None = None
    complete: Callable[[CommandContext], Awaitable[Sequence[Choice]]] | None = None
    action: str = ""
    source: str = "plugin"
    path: Path | None = None
    claim: Claim | None = None  # must be trusted before its allowed-tools count

    def __post_init__(self) -> None:
        """One plugin's slip would otherwise spoil the list of every command."""
        texts = (self.name, self.description, self.hint, *self.aliases)
        if not all(isinstance(each, str) for each in texts):
            raise TypeError("a command's name, description, hint and aliases must be text")
        if self.name.startswith("/"):
            raise ValueError(f"write the name of {self.name} without its slash")

    def info(self) -> CommandInfo:
        path = str(self.path) if self.path else None
        return CommandInfo(
            self.name,
            self.description,
            self.hint,
            self.source,
            path,
            self.aliases,
            self.action,
            self.hidden,
        )
