"""The one permission gate. Every call of every tool passes it: deny beats ask, and ask allow."""

import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from openprogram.permissions import (
    FULL,
    Rule,
    RuledOut,
    Rules,
    Use,
    danger,
    parse_line,
    suggest_rules,
)
from openprogram.permissions.named_files import changed_files, named_data, named_files
from openprogram.permissions.rule import READING_TOOLS
from openprogram.protocol.state import Mode, SessionState
from openprogram.registry.happenings import ToolUse
from openprogram.registry.project import Skill
from openprogram.registry.tools import Action, Doing
from openprogram.settings.config import Permissions
from openprogram.settings.grants import Grants
from openprogram.workspace import Workspace

HARMLESS_KINDS = ("read", "search", "think")
_STRICTNESS = ("allow", "ask", "deny")


class Verdict(NamedTuple):
    kind: Literal["allow", "ask", "deny"]
    reason: str
    rules: tuple[str, ...] = ()  # that would allow it from now on


class Gate:
    def __init__(
        self,
        workspace: Workspace,
        configured: Permissions,
        for_this_turn: Sequence[str],
        skills: Sequence[Skill],
    ) -> None:
        self.grants = Grants(workspace.state_folder, workspace.root)
        self._workspace, self._configured = workspace, configured
        self._for_this_turn = for_this_turn
        # A project's link to another of its folders must not open that folder for reading.
        folders = {skill.path.parent: skill.path.parent.resolve() for skill in skills}
        self._skill_folders = [
            real
            for named, real in folders.items()
            if real == named or not real.is_relative_to(workspace.root)
        ]
        self._deny, self._ask = self._rules(configured.deny), self._rules(configured.ask)
        self._has_read_rules = self._deny.has_any_for("read") or self._ask.has_any_for("read")

    def judge(self, call: ToolUse, state: SessionState) -> Verdict:
        """Each of several commands is judged alone, and the strictest verdict stands."""
        action = call.action
        uses = [
            Use(call.name, line, action.paths, action.host) for line in action.commands or ("",)
        ]
        verdicts = [self._judge(use, call, state) for use in uses]
        worst = max(verdicts, key=lambda verdict: _STRICTNESS.index(verdict.kind))
        asking = [verdict.rules for verdict in verdicts if verdict.kind == "ask"]
        rules = dict.fromkeys(rule for each in asking for rule in each) if all(asking) else ()
        return worst._replace(rules=tuple(rules))

    def rule_on_reading(self, path: Path) -> Verdict | None:
        """For a file that is attached rather than read by a tool."""
        use = Use("read", paths=(path,))
        if rule := self._deny.touching(use):
            return Verdict("deny", f"is denied by the rule {rule}")
        return (
            Verdict("ask", f"falls under the rule {rule}")
            if (rule := self._ask.touching(use))
            else None
        )

    def ruled_out(self, tool: str, mode: Mode, action: Action, of: Doing) -> RuledOut:
        """An ask rule counts too, unless the call names one of its files and so was asked about."""
        ruled = "write" if of == "changing" else tool if tool in READING_TOOLS else "read"
        patterns = self._deny.path_patterns(ruled)
        if mode != "yolo" and self._ask.has_any_for(ruled):
            named = changed_files if of == "changing" else named_data
            files = (path for line in action.commands for path in named(line, self._workspace))
            patterns |= self._ask.path_patterns(ruled, sparing=[*action.paths, *files])
        return RuledOut(frozenset(patterns))

    def _touching(self, rules: Rules, use: Use, call: ToolUse) -> Rule | None:
        """A rule on files holds whichever tool would change them, or tell what they hold."""
        uses = [use]
        if call.kind == "edit":
            uses += [Use("write", paths=use.paths)]
            uses += [Use("read", paths=(path,)) for path in use.paths if os.path.exists(path)]
        elif use.command and call.action.access != "read" and rules.has_any_for("write"):
            uses += [Use("write", paths=(p,)) for p in changed_files(use.command, self._workspace)]
        return next(filter(None, map(rules.touching, uses)), None)

    def _judge(self, use: Use, call: ToolUse, state: SessionState) -> Verdict:
        if rule := self._touching(self._deny, use, call):
            return Verdict("deny", f"The rule {rule} denies it.")
        if state.mode == "yolo":
            return Verdict("allow", "yolo mode")
        only_looks = call.kind in HARMLESS_KINDS or call.action.access == "read"
        if state.mode == "plan" and not only_looks:
            advice = (
                'To look, use access="read".' if use.command else "Finish with the plan instead."
            )
            return Verdict("deny", f"Plan mode changes nothing. {advice}")
        leaves_sandbox = call.action.access == "full"
        warning = " It would run outside the sandbox." * leaves_sandbox
        if rule := self._touching(self._ask, use, call):
            return Verdict("ask", f"The rule {rule} says to ask.{warning}")
        if risk := use.command and (danger(use.command) or self._named_risk(use.command, call)):
            return Verdict("ask", risk + warning)
        own = [*self._configured.allow, *self.grants.rules(), *state.allowed]
        prefix = FULL if leaves_sandbox else ""
        narrow = suggest_rules(use, self._workspace.root, leaves_sandbox=leaves_sandbox)
        suggested = tuple(f"{prefix}{rule}" for rule in narrow)
        doubt = next(self._doubts(use, call), "")
        if doubt and not self._rules(own).names_exactly(use):
            return Verdict("ask", doubt, suggested)
        if only_looks:
            return Verdict("allow", "a rule" if doubt else "it only reads")
        if _mode_allows(state, call):
            return Verdict("allow", f"{state.mode} mode")
        # A command file's allowed-tools never lifts the sandbox, and nor does a plain rule.
        texts = (
            [t for t in own if t.startswith(FULL)]
            if leaves_sandbox
            else [*own, *self._for_this_turn]
        )
        rules = self._rules(texts)
        if (part := rules.uncovered(use)) is None:
            return Verdict("allow", "a rule")
        parts = parse_line(use.command).parts if texts and use.command else ()
        if any(rules.uncovered(Use(use.tool, each.text)) is None for each in parts):
            return Verdict("ask", f"No rule allows `{part}`.{warning}", suggested)
        return Verdict("ask", _plain_reason(call), suggested)

    def _named_risk(self, command: str, call: ToolUse) -> str:
        """A word that names a file needn't read it, so even a deny rule only asks here."""
        workspace = self._workspace
        if call.action.access != "read":
            for path in filter(workspace.is_secret, named_files(command, workspace)):
                return f"{workspace.display(path)} may hold secrets."
        # The sandbox hides what is denied, but not git's copy of it.
        is_hidden = call.action.access in ("read", "write") and "git" not in command
        for path in named_data(command, workspace) if self._has_read_rules else ():
            ruled = self.rule_on_reading(path)
            if ruled and not (ruled.kind == "deny" and is_hidden):
                return f"{workspace.display(path)} {ruled.reason}."
        return ""

    def _doubts(self, use: Use, call: ToolUse) -> Iterator[str]:
        """Only a rule of the user's that names the path settles one of these."""
        workspace = self._workspace
        for path in use.paths:
            if workspace.is_secret(path):
                yield f"{workspace.display(path)} may hold secrets."
            elif call.kind in HARMLESS_KINDS and self._is_in_a_skill(path):
                continue
            elif not workspace.contains(path):
                yield f"{path} is outside the workspace."
            elif call.kind == "edit" and workspace.is_protected(path):
                yield f"Other programs run what {workspace.display(path)} holds."

    def _is_in_a_skill(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._skill_folders)

    def _rules(self, texts: Sequence[str]) -> Rules:
        return _parsed(tuple(texts), self._workspace.root)


@functools.lru_cache(maxsize=64)
def _parsed(texts: tuple[str, ...], root: Path) -> Rules:
    return Rules(map(Rule.parse, texts), root)


def _mode_allows(state: SessionState, call: ToolUse) -> bool:
    if call.kind == "edit":
        return state.mode in ("accept-edits", "auto", "full-access")
    if state.mode == "full-access":
        return call.kind in ("execute", "fetch")
    return state.mode == "auto" and call.action.access == "write"


def _plain_reason(call: ToolUse) -> str:
    by_access = {
        "write": "It may write in the workspace, with no network.",
        "full": "It would run outside the sandbox, with your permissions.",
        "unconfined": "Our sandbox does not hold it, so it would run with your permissions.",
    }
    by_kind = {"edit": "Edits ask first in this mode.", "fetch": f"It contacts {call.action.host}."}
    reason = by_access.get(call.action.access) or by_kind.get(call.kind, "No rule allows it.")
    return f"{reason} {call.action.note}".strip()
