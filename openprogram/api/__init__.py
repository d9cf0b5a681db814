"""Everything that a plugin may import."""

from importlib import import_module
from typing import TYPE_CHECKING

from openprogram.errors import UserError
from openprogram.permissions import PathSet, Rule, RuledOut, danger, needs_outside
from openprogram.permissions.programs import plain_form
from openprogram.permissions.wrappers import unwrap
from openprogram.protocol.events import Choice
from openprogram.protocol.images import image_attachment
from openprogram.protocol.items import (
    Attachment,
    Compaction,
    Item,
    Notice,
    Outcome,
    Reply,
    Said,
    Thinking,
    ToolCall,
    ToolKind,
    TurnEnd,
    UserMessage,
)
from openprogram.protocol.requests import Decide
from openprogram.protocol.state import EFFORTS, Mode, Queued, SessionState, Usage
from openprogram.registry.arguments import split_arguments
from openprogram.registry.backends import Backend, Recorder
from openprogram.registry.commands import Command, Prompt
from openprogram.registry.context import Check, CommandContext, Hit, Models, PluginInfo
from openprogram.registry.conversation import (
    LONGEST_TOOL_NAME,
    CallBegun,
    CallPart,
    Finish,
    ImagePart,
    Message,
    ModelError,
    ModelEvent,
    ModelRequest,
    Part,
    ResultPart,
    TextDelta,
    TextEnd,
    TextPart,
    ThinkingDelta,
    ThinkingEnd,
    ThinkingPart,
    ToolSpec,
    as_tool_name,
)
from openprogram.registry.happenings import (
    CallStarting,
    Happening,
    MessageDelivered,
    PromptSent,
    Replied,
    SessionClosed,
    SessionDeleted,
    SessionOpened,
    ToolUse,
    TurnEnded,
    TurnEnding,
    TurnStarted,
)
from openprogram.registry.hooks import hookimpl
from openprogram.registry.project import Project, Session, Skill
from openprogram.registry.providers import (
    Dialect,
    Download,
    Endpoint,
    Http,
    LazyDialect,
    ModelFacts,
    ModelInfo,
    Provider,
    ProviderContext,
    with_api_path,
)
from openprogram.registry.tools import Action, Result, Tool, ToolContext
from openprogram.registry.user import Dismissed, User
from openprogram.settings.config import Config, McpServer, ShellHook
from openprogram.settings.home import log_path, write_private
from openprogram.text.controls import plain
from openprogram.text.fuzzy import nearest
from openprogram.text.phrases import (
    age,
    count,
    duration,
    fenced,
    gist,
    head_and_tail,
    home_relative,
    joined,
    literal,
    markdown_table,
    short_number,
)
from openprogram.workspace import (
    PROTECTED_NAMES,
    Workspace,
    git_folder,
    looks_secret,
    repository_root,
)
from openprogram.workspace.listing import MAX_FILES, list_files, parse_gitignore

if TYPE_CHECKING:
    from openprogram.processes import Descendants, Lifeline
    from openprogram.registry.dialects import (
        NEAREST_EFFORTS,
        Fallback,
        ReplyReader,
        effort_fallback,
        error_text,
        event_decoder,
        get_listing,
        stream_reply,
    )
    from openprogram.text.credentials import has_credential, redact, redact_url
    from openprogram.text.fences import open_fence
else:

    def __getattr__(name: str) -> object:
        """What no plugin needs in order to start loads at first use."""
        if name in __all__:
            for module in ("registry.dialects", "text.credentials", "text.fences", "processes"):
                if found := getattr(import_module(f"openprogram.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "EFFORTS",
    "LONGEST_TOOL_NAME",
    "MAX_FILES",
    "NEAREST_EFFORTS",
    "PROTECTED_NAMES",
    "Action",
    "Attachment",
    "Backend",
    "CallBegun",
    "CallPart",
    "CallStarting",
    "Check",
    "Choice",
    "Command",
    "CommandContext",
    "Compaction",
    "Config",
    "Decide",
    "Descendants",
    "Dialect",
    "Dismissed",
    "Download",
    "Endpoint",
    "Fallback",
    "Finish",
    "Happening",
    "Hit",
    "Http",
    "ImagePart",
    "Item",
    "LazyDialect",
    "Lifeline",
    "McpServer",
    "Message",
    "MessageDelivered",
    "Mode",
    "ModelError",
    "ModelEvent",
    "ModelFacts",
    "ModelInfo",
    "ModelRequest",
    "Models",
    "Notice",
    "Outcome",
    "Part",
    "PathSet",
    "PluginInfo",
    "Project",
    "Prompt",
    "PromptSent",
    "Provider",
    "ProviderContext",
    "Queued",
    "Recorder",
    "Replied",
    "Reply",
    "ReplyReader",
    "Result",
    "ResultPart",
    "Rule",
    "RuledOut",
    "Said",
    "Session",
    "SessionClosed",
    "SessionDeleted",
    "SessionOpened",
    "SessionState",
    "ShellHook",
    "Skill",
    "TextDelta",
    "TextEnd",
    "TextPart",
    "Thinking",
    "ThinkingDelta",
    "ThinkingEnd",
    "ThinkingPart",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolKind",
    "ToolSpec",
    "ToolUse",
    "TurnEnd",
    "TurnEnded",
    "TurnEnding",
    "TurnStarted",
    "Usage",
    "User",
    "UserError",
    "UserMessage",
    "Workspace",
    "age",
    "as_tool_name",
    "count",
    "danger",
    "duration",
    "effort_fallback",
    "error_text",
    "event_decoder",
    "fenced",
    "get_listing",
    "gist",
    "git_folder",
    "has_credential",
    "head_and_tail",
    "home_relative",
    "hookimpl",
    "image_attachment",
    "joined",
    "list_files",
    "literal",
    "log_path",
    "looks_secret",
    "markdown_table",
    "nearest",
    "needs_outside",
    "open_fence",
    "parse_gitignore",
    "plain",
    "plain_form",
    "redact",
    "redact_url",
    "repository_root",
    "short_number",
    "split_arguments",
    "stream_reply",
    "unwrap",
    "with_api_path",
    "write_private",
]
