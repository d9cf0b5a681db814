"""The menu that follows what is typed: commands after `/`, their arguments, and files after `@`."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from openprogram.client.store import Client
from openprogram.errors import UserError
from openprogram.listeners import Listeners
from openprogram.protocol.events import CommandInfo, Completions
from openprogram.protocol.requests import Complete, FindFiles
from openprogram.text.fuzzy import Finder
from openprogram.text.mentions import as_mention, mention_before
from openprogram.tui.history import History
from openprogram.widgets.editor import Editor
from openprogram.widgets.options import Option

_COMMAND_NAME = re.compile(r"/([^\s/]{0,200})")
_COMMAND_LINE = re.compile(r"/[^\s/]+ .{0,2000}")
_MOST = 200


class Suggestion(NamedTuple):
    option: Option
    text: str  # replaces the word at the caret
    is_complete: bool = False  # so Enter may send it


class _Word(NamedTuple):
    sigil: str  # a space for an argument, whose text is then the whole line
    start: int
    text: str


class Completion(Listeners):
    def __init__(self, editor: Editor, client: Client, history: History) -> None:
        super().__init__()
        self.preview = ""
        self._history = history
        self._recent: list[str] = []
        self._is_only_a_hint = False
        self.suggestions: list[Suggestion] = []
        self.selected = 0
        self._editor, self._client = editor, client
        self._word: _Word | None = None
        self._closed_at: str | None = None
        self._is_suspended = False
        self._asking = 0  # how many answers are on their way from the worker
        self._when_fresh: Callable[[], object] | None = None
        self._index: tuple[list[CommandInfo], list[tuple[str, CommandInfo]], Finder] | None = None
        editor.subscribe(self.update)

    @property
    def is_fresh(self) -> bool:
        return not self._asking

    @property
    def takes_enter(self) -> bool:
        """A menu that may be out of date, or that only hints, leaves the text as it was typed."""
        return self.is_fresh and not self._is_only_a_hint

    @property
    def highlighted(self) -> int:
        """The row that Enter would take, or -1."""
        return -1 if self._is_only_a_hint else self.selected

    def update(self) -> None:
        before, self._word = self._word, self._word_at_caret()
        if not (word := self._word):
            self._offer([])
        elif word != before:
            self._when_fresh = None
            is_new = not before or before[:2] != word[:2]
            if word.sigil == "/":
                self._offer(self._commands(word.text))
            if self._client.link in ("connecting", "connected") and (is_new or word.sigil != "/"):
                self._asking += 1
                self._client.spawn(self._ask_worker(word, is_new))

    def move(self, step: int) -> bool:
        if self.suggestions:
            start = -(step > 0) if self._is_only_a_hint else self.selected
            self.selected = (start + step) % len(self.suggestions)
            self._is_only_a_hint = False
            self.notify()
        return bool(self.suggestions)

    def accept(self) -> Suggestion | None:
        if not self._word or not self.suggestions:
            return None
        chosen, document = self.suggestions[self.selected], self._editor.document
        self._editor.change(document.replace(self._word.start, document.caret, chosen.text))
        return chosen

    def accept_when_fresh(self, otherwise: Callable[[], object]) -> bool:
        """Tab may come faster than the worker's answer, and must not take an old one."""
        if self._word and not self.is_fresh:
            self._when_fresh = lambda: self.accept() or otherwise()
            return True
        return self.accept() is not None

    def close(self) -> bool:
        was_open, self._closed_at = bool(self.suggestions), self._editor.document.text
        self.update()
        return was_open

    @contextlib.contextmanager
    def kept_closed(self) -> Iterator[None]:
        self._is_suspended = True
        yield
        self._is_suspended = False
        self.close()

    def _word_at_caret(self) -> _Word | None:
        text, caret = self._editor.document.text, self._editor.document.caret
        if self._is_suspended or text == self._closed_at:
            return None
        self._closed_at = None
        if caret == len(text) and (named := _COMMAND_NAME.fullmatch(text)):
            return _Word("/", 0, named[1].lower())
        mention = mention_before(text, caret) if "@" in text and not text.startswith("!") else None
        if mention and mention[1].isprintable():
            return _Word("@", *mention)
        if caret == len(text) and _COMMAND_LINE.fullmatch(text) and text.isprintable():
            return _Word(" ", text.rfind(" ") + 1, text)
        return None

    async def _ask_worker(self, word: _Word, is_new: bool) -> None:
        try:
            if word.sigil == "/":
                await self._client.refresh_commands()
                if self._word and self._word.sigil == "/":
                    self._offer(self._commands(self._word.text))
            elif word.sigil == "@" and (word == self._word or is_new):
                paths = await self._client.request(FindFiles(word.text, refresh=is_new))
                if word == self._word:
                    self._offer_files(paths, word.text)
            elif word == self._word:
                found = msgspec.convert(
                    await self._client.request(Complete(word.text)), Completions
                )
                if word == self._word:
                    self._offer_arguments(found, has_begun=word.start < len(word.text))
        except UserError:
            pass  # with no worker, the menu keeps to what it has
        finally:
            self._asking -= 1
        if self.is_fresh and (waiting := self._when_fresh):
            self._when_fresh = None
            waiting()

    def _offer(
        self, suggestions: list[Suggestion], preview: str = "", is_only_a_hint: bool = False
    ) -> None:
        self._is_only_a_hint = is_only_a_hint
        if is_only_a_hint or (suggestions, preview) != (self.suggestions, self.preview):
            self.suggestions, self.preview, self.selected = suggestions, preview, 0
        self.notify()

    def _offer_files(self, paths: list[str], typed: str) -> None:
        files = [Suggestion(Option(path), as_mention(path)) for path in paths]
        is_unfinished = paths and not typed.endswith("/") and _is_short_for(typed, paths[0])
        self._offer(files, is_only_a_hint=not is_unfinished)

    def _offer_arguments(self, found: Completions, has_begun: bool) -> None:
        suggestions = [
            Suggestion(
                Option(each.label, each.detail),
                each.value + " " * (each.value[-1:] != "/"),
                not found.is_open_ended,
            )
            for each in found.choices
        ]
        self._offer(suggestions, found.preview, is_only_a_hint=found.is_open_ended or not has_begun)

    def _commands(self, typed: str) -> list[Suggestion]:
        commands = self._client.commands
        recent = [
            e.text[1:200].split()[0].lower()
            for e in self._history.entries
            if e.text[:1] == "/" and e.text[1:200].strip()
        ]
        if not self._index or self._index[0] is not commands or self._recent != recent:
            last_used = {name: -number for number, name in enumerate(recent, 1)}
            ordered = sorted(
                commands, key=lambda command: (last_used.get(command.name, 0), command.name)
            )
            names = [(c.name, c) for c in ordered] + [(a, c) for c in ordered for a in c.aliases]
            self._index, self._recent = (
                (commands, names, Finder([name for name, _ in names])),
                recent,
            )
        _, names, finder = self._index
        found = {names[at][1].name: names[at][1] for at in finder.find(typed, _MOST)}
        return [_suggest(command, typed) for command in found.values()]


def _is_short_for(typed: str, path: str) -> bool:
    """Among many files, some match any word, such as `@property`. Enter must not take those."""
    typed, path = typed.casefold(), path.casefold()
    name = path.rstrip("/").rpartition("/")[2]
    letters = iter(name)
    abbreviates_name = name.startswith(typed[:1]) and all(letter in letters for letter in typed)
    return typed != path and (abbreviates_name or f"/{typed.removeprefix('/')}" in f"/{path}")


def _suggest(command: CommandInfo, typed: str) -> Suggestion:
    source = "" if command.source == "builtin" else command.source
    option = Option(f"/{command.name} {command.argument_hint}", command.description, source)
    is_complete = not command.argument_hint or typed in (command.name, *command.aliases)
    return Suggestion(option, f"/{command.name} ", is_complete)
