"""Putting an approval or a question to the user, a line at a time."""

import contextlib
from collections.abc import Callable, Sequence
from shutil import get_terminal_size
from string import ascii_lowercase, digits
from textwrap import wrap

from openprogram.errors import UserError
from openprogram.front import approvals
from openprogram.line.keyboard import Keyboard
from openprogram.line.printer import Printer
from openprogram.protocol.events import Question
from openprogram.protocol.items import ToolCall
from openprogram.protocol.requests import Decide
from openprogram.registry import invocation
from openprogram.text.controls import one_line
from openprogram.text.fuzzy import Finder

_MOST_CHOICES = 30
_ROOM_TO_TYPE = 6
_NO_COMMANDS = "Answer first. A command can't run here."
_NONE_OF_THESE = "That is none of these. To give a reason, choose f."
_SPELLED_OUT = {"yes": "y", "no": "n"}


class Asker:
    def __init__(self, printer: Printer, keyboard: Keyboard) -> None:
        self._printer, self._keyboard = printer, keyboard

    def decide(self, call: ToolCall, edit: Callable[[], Decide | None]) -> Decide:
        self._printer.request(call)
        self._keyboard.wait_for_quiet()
        if call.question:
            return self._answer_to(call)
        while True:
            reply = self._reply(approvals.replies_to(call))
            if isinstance(reply, str):
                self._keyboard.offer(reply)
                self._printer.say(
                    _NO_COMMANDS if invocation.parse(reply) else _NONE_OF_THESE, "dim"
                )
                continue
            if reply.key == "f":
                return approvals.in_own_words(call, self._words("Your words: "))
            try:
                if decision := reply.decision or edit():
                    return decision
            except UserError as error:
                self._printer.say(str(error), "red", "Error: ")

    def answer(self, question: Question) -> str | None:
        keyboard = self._keyboard
        if not keyboard.is_a_person:  # a pipe may give a key, and nothing else
            if not question.secret:
                raise UserError(f"“{question.title}” needs an answer. Run this in a terminal.")
            with contextlib.suppress(EOFError):
                return keyboard.message("")
            return ""
        if question.details:  # it may come unasked for
            keyboard.wait_for_quiet()
            keyboard.ahead.hold_back()  # an early "y" was meant for this, not for the agent
        if question.choices:
            return self._pick(question)
        prompt = f"{one_line(question.title)}: "
        if question.secret:
            return keyboard.answer(prompt, secret=True) or None
        return invocation.unescape(self._no_command(keyboard.answer, prompt)) or None

    def _no_command(self, read: Callable[[str], str], prompt: str) -> str:
        while invocation.parse(typed := read(prompt).strip()):
            self._printer.say(_NO_COMMANDS, "dim")
        return typed

    def _answer_to(self, call: ToolCall) -> Decide:
        """Anything but a choice's number is the answer itself, even "no" or "n"."""
        are_numbers = any(text.isdecimal() for text in call.choices)
        marks, kind = (ascii_lowercase, "letter") if are_numbers else (digits[1:], "number")
        choices = dict(zip(marks, call.choices, strict=False))
        for number, text in choices.items():
            self._printer.say(one_line(f"{number}. {text}"))
        prompt = f"{f'A {kind}, your' if choices else 'Your'} answer, or nothing to give none: "
        if not (typed := self._no_command(self._words, prompt)):
            return Decide(call.id, approve=False)
        return approvals.in_own_words(call, choices.get(typed, invocation.unescape(typed)))

    def _words(self, prompt: str) -> str:
        self._keyboard.offer(typed := self._keyboard.lines(prompt))  # another window may be first
        return typed

    def _reply(self, replies: Sequence[approvals.Reply]) -> approvals.Reply | str:
        """One of them, or else the words that were typed."""
        numbered = list(enumerate(replies, 1))
        by_name = {name: reply for n, reply in numbered for name in (reply.key, str(n))}
        options = [
            f"{n} {one_line(reply.label)} ({reply.key})".replace(" ", "\xa0")  # wrap only between
            for n, reply in numbered
        ]
        *above, prompt = wrap(
            ", ".join(options), max(get_terminal_size().columns - _ROOM_TO_TYPE, 30)
        )
        for line in above:
            self._printer.say(line.replace("\xa0", " "))
        prompt = prompt.replace("\xa0", " ")
        while not (typed := self._keyboard.lines(f"{prompt}: ").strip()):
            pass
        return by_name.get(_SPELLED_OUT.get(typed.lower(), typed.lower()), typed)

    def _pick(self, question: Question) -> str | None:
        """A choice keeps its number through a search."""
        choices = question.choices
        labels = [choice.label.casefold() for choice in choices]
        listed: Sequence[int] = range(len(choices))
        while True:
            self._list(question, listed)
            typed = self._keyboard.answer("A number, a name, or nothing to close: ")
            if not (typed := typed.strip().casefold()):
                return None
            if typed in (rows := _rows(question)):
                return choices[list(rows).index(typed)].value
            named = [at for at, label in enumerate(labels) if label == typed]
            named = named or [at for at, label in enumerate(labels) if label.startswith(typed)]
            if len(named) == 1:
                return choices[named[0]].value
            if not (listed := Finder(labels).find(typed)):
                self._printer.say(_NO_COMMANDS if typed[0] == "/" else "Nothing matches.", "dim")
                listed = range(len(choices))

    def _list(self, question: Question, listed: Sequence[int]) -> None:
        say = self._printer.say
        say(question.title, "bold")
        if question.details:
            say(question.details)
        rows = list(_rows(question).items())
        for number, row in (rows[at] for at in listed[:_MOST_CHOICES]):
            say(one_line(f"{number}. {row}"))
        if len(listed) > _MOST_CHOICES:
            say(f"and {len(listed) - _MOST_CHOICES} more; part of a name finds them", "dim")


def _rows(question: Question) -> dict[str, str]:
    """By number. Choices that have numbers of their own, as turns do, keep them."""
    choices = question.choices
    has_numbers = all(c.value.isdecimal() and c.label.startswith(f"{c.value} ") for c in choices)
    rows = {}
    for place, choice in enumerate(choices, 1):
        number, label = choice.label.split(" ", 1) if has_numbers else (str(place), choice.label)
        rows[number] = label + (choice.detail and f" ({choice.detail})")
    return rows
