"""What a transcript is made of. Items are stored in the log, so their fields are a format."""

from typing import Any, Literal

from msgspec import Struct, field

from openprogram.text.phrases import paste_label

ToolKind = Literal["read", "search", "edit", "execute", "fetch", "think", "other"]
CallStatus = Literal[
    "pending", "waiting", "running", "completed", "failed", "denied", "refused", "interrupted"
]
Outcome = Literal["completed", "incomplete", "failed", "interrupted"]
NOTE = "note"


class Attachment(Struct, frozen=True, omit_defaults=True):
    """Text, or an image as base64, that goes to the model beside a message."""

    name: str
    content: str
    media_type: str = "text/plain"

    @classmethod
    def note(cls, text: str) -> "Attachment":
        """From the app or a plugin, rather than from the user."""
        return cls(NOTE, text)

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def as_text(self) -> str:
        return f'<attachment name="{self.name}">\n{self.content}\n</attachment>'


class Said(Struct, frozen=True, omit_defaults=True):
    role: Literal["user", "assistant"]
    text: str
    attachments: list[Attachment] = []


class Snippet(Struct, frozen=True):
    """A shell line, whose output is to replace a stretch of an expansion."""

    start: int
    end: int
    command: str


class TurnOptions(Struct, frozen=True, omit_defaults=True):
    """What a command's header sets, for its own turn."""

    model: str = ""
    effort: str = ""
    allowed_tools: list[str] = []


class _Item(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    id: int = 0  # rises through a session
    at: float = 0.0  # when it began
    parent: int = 0  # for a child agent's items, the call that started it

    @property
    def finished(self) -> bool:
        return True


class UserMessage(_Item, frozen=True, tag="user"):
    text: str  # as typed
    expansion: str | None = None  # what the model gets instead, when `text` is a command
    attachments: list[Attachment] = []
    pastes: list[tuple[int, int]] = []  # the stretches of `text` that weren't typed
    earlier: list[Said] = []  # the messages of a command that has several
    snippets: list[Snippet] = []  # not run yet
    options: TurnOptions = field(default_factory=TurnOptions)
    in_plan_mode: bool = False  # whether it began a turn there
    withdrawn: bool = False  # never answered and handed back, so the model doesn't see it

    @property
    def sent(self) -> str:
        return self.text if self.expansion is None else self.expansion

    @property
    def typed(self) -> str:
        """With a label in the place of each paste."""
        text = self.text
        for start, end in reversed(self.pastes):
            text = text[:start] + paste_label(text[start:end]) + text[end:]
        return text

    @property
    def notes(self) -> list[str]:
        """What only this message carries. Files and images can be attached again."""
        return [
            each.content if each.name == NOTE else f"{each.name}\n{each.content}"
            for each in self.attachments
            if each.name == NOTE or each.name.startswith("! ")
        ]

    @property
    def begins_a_turn(self) -> bool:
        """As turns are numbered for the user."""
        return not (self.parent or self.withdrawn)

    @property
    def in_brief(self) -> str:
        """What to know it by: the user's own words, unless it is all pasted."""
        pasted = sum(end - start for start, end in self.pastes)
        return self.typed if pasted < len(self.text.strip()) else self.text


class _ModelItem(_Item, frozen=True, kw_only=True):
    step: int = 0  # shared by the items of one model response
    model: str = ""
    echo: str = ""  # opaque, such as a signature; returned only to the model that gave it


class _Streamed(_ModelItem, frozen=True):
    text: str = ""
    streaming: bool = False
    discarded: bool = False  # its stream broke and was asked for again

    @property
    def finished(self) -> bool:
        return not self.streaming


class Reply(_Streamed, frozen=True, tag="reply"):
    pass


class Thinking(_Streamed, frozen=True, tag="thinking"):
    pass


class ToolCall(_ModelItem, frozen=True, tag="call"):
    """A call and its result are one item, so nothing can part them."""

    call_id: str  # empty if the model didn't ask for it, as with a command's snippets
    name: str
    arguments: dict[str, Any] = {}
    kind: ToolKind = "other"
    status: CallStatus = "pending"
    subject: str = ""  # the path, pattern or command
    diff: str = ""  # unified hunks, without file headers
    reason: str = ""  # why it waits or didn't run; or else, what allowed it
    rules: list[str] = []  # that an approval for longer than once would add
    editable: str = ""  # the argument that the user may change first
    edited: bool = False
    question: str = ""  # set while it waits for an answer rather than an approval
    choices: list[str] = []
    exit_code: int | None = None
    changed: list[str] = []  # paths, relative to the session's folder
    summary: str = ""
    output: str = ""  # what the model gets; while running, the latest lines
    attachments: list[Attachment] = []

    @property
    def finished(self) -> bool:
        return self.status not in ("pending", "waiting", "running")

    def answer_meant_by(self, text: str) -> str:
        """A number alone picks that choice, unless it is one itself."""
        numbered = {str(number): choice for number, choice in enumerate(self.choices, 1)}
        return text if text in self.choices else numbered.get(text.strip(), text)


class Notice(_Item, frozen=True, tag="notice"):
    text: str
    level: Literal["info", "warning", "error", "markdown", "output"] = "info"
    changed: list[str] = []  # files that what it tells of has changed


class Compaction(_Item, frozen=True, tag="compaction"):
    """From here on, the model sees `summary` in place of the items up to `through`."""

    summary: str
    through: int
    spared: int = 0  # a message among those that is still shown whole
    results: dict[int, str] = {}  # summaries of later calls' bulky output
    before: int = 0  # estimated tokens
    after: int = 0


class TurnEnd(_Item, frozen=True, tag="turn_end"):
    outcome: Outcome
    seconds: float = 0.0
    reason: str = ""
    unsent: list[UserMessage] = []  # handed back to the composer
    remark: str = ""


Item = UserMessage | Reply | Thinking | ToolCall | Notice | Compaction | TurnEnd
