"""Putting an approval or a question to the user, a line at a time."""

import contextlib
from collections.abc import Callable, Sequence

from openprogram.errors import UserError
from openprogram.front import approvals
from openprogram.line.keyboard import Keyboard
from openprogram.line.printer import Printer
from openprogram.protocol.events import Choice, Question
from openprogram.protocol.items import ToolCall
from openprogram.protocol.requests import Decide
from openprogram.registry import invocation
from openprogram.text.controls import one_line
from openprogram.text.fuzzy import Finder

_MOST_CHOICES = 30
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
                self._printer.say("That is none of these. To give a reason, choose f.", "dim")
                continue
            if reply.key == "f":
                return approvals.in_own_words(call, self._keyboard.lines("Your words: "))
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
        if question.choices:
            return self._pick(question)
        return keyboard.answer(f"{one_line(question.title)}: ", secret=question.secret) or None

    def _answer_to(self, call: ToolCall) -> Decide:
        """Anything but a choice's number is the answer itself, even "no" or "n"."""
        choices = {str(number): text for number, text in enumerate(call.choices, 1)}
        for number, text in choices.items():
            self._printer.say(one_line(f"{number}. {text}"))
        prompt = f"{'A number, your' if choices else 'Your'} answer, or nothing to give none: "
        while invocation.parse(typed := self._keyboard.lines(prompt).strip()):
            self._printer.say("Answer first. A command can't run here.", "dim")
        if not typed:
            return Decide(call.id, approve=False)
        return approvals.in_own_words(call, choices.get(typed, invocation.unescape(typed)))

    def _reply(self, replies: Sequence[approvals.Reply]) -> approvals.Reply | str:
        """One of them, or else the words that were typed."""
        numbered = list(enumerate(replies, 1))
        by_name = {name: reply for n, reply in numbered for name in (reply.key, str(n))}
        prompt = ", ".join(
            f"{n} {one_line(reply.label)}" + f" ({reply.key})" * reply.key.isalpha()
            for n, reply in numbered
        )
        while not (typed := self._keyboard.lines(f"{prompt}: ").strip()):
            pass
        return by_name.get(_SPELLED_OUT.get(typed.lower(), typed.lower()), typed)

    def _pick(self, question: Question) -> str | None:
        choices = question.choices
        while True:
            self._list(question, choices)
            typed = self._keyboard.answer("A number, words to search for, or nothing to close: ")
            if not (typed := typed.strip()):
                return None
            if typed.isdecimal() and 0 < int(typed) <= len(choices):
                return choices[int(typed) - 1].value
            found = Finder([choice.label for choice in question.choices]).find(typed)
            choices = [question.choices[position] for position in found] or question.choices

    def _list(self, question: Question, choices: Sequence[Choice]) -> None:
        say = self._printer.say
        say(question.title, "bold")
        if question.details:
            say(question.details)
        for number, choice in enumerate(choices[:_MOST_CHOICES], 1):
            detail = choice.detail and f" ({choice.detail})"
            say(one_line(f"{number}. {choice.label}{detail}"))
        if len(choices) > _MOST_CHOICES:
            say(f"and {len(choices) - _MOST_CHOICES} more", "dim")
