"""The one permission gate. Every call of every tool passes it: deny beats ask, and ask allow."""

import functools
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from openprogram.agent.file_rules import FileRules, touching
from openprogram.agent.verdict import Verdict
from openprogram.permissions import (
    FULL,
    Reach,
    Rule,
    Rules,
    Use,
    danger,
    parse_line,
    suggest_rules,
)
from openprogram.protocol.state import SessionState
from openprogram.registry.happenings import ToolUse
from openprogram.registry.project import Skill
from openprogram.settings.config import Permissions
from openprogram.settings.grants import Grants
from openprogram.workspace import Workspace

HARMLESS_KINDS = ("read", "search", "think")
_STRICTNESS = ("allow", "ask", "deny")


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
        self.files = FileRules(self._deny, self._ask, workspace)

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

    def _judge(self, use: Use, call: ToolUse, state: SessionState) -> Verdict:
        if rule := touching(self._deny, use, call):
            return Verdict("deny", f"The rule {rule} denies it.")
        reach = Reach(use.command, self._workspace) if use.command else None
        may_change = call.action.access != "read"
        on_changes = reach and may_change and self.files.rule_on_changes(reach, state.mode)
        if on_changes and on_changes.kind == "deny":
            return on_changes
        if state.mode == "yolo":
            return Verdict("allow", "yolo mode")
        only_looks = call.kind in HARMLESS_KINDS or not may_change
        if state.mode == "plan" and not only_looks:
            advice = (
                'To look, use access="read".' if use.command else "Finish with the plan instead."
            )
            return Verdict("deny", f"Plan mode changes nothing. {advice}")
        leaves_sandbox = call.action.access == "full"
        warning = " It would run outside the sandbox." * leaves_sandbox
        if rule := touching(self._ask, use, call):
            return Verdict("ask", f"The rule {rule} says to ask.{warning}")
        if on_changes:
            return on_changes._replace(reason=on_changes.reason + warning)
        if risk := reach and (danger(use.command) or self.files.named_risk(reach, call.action)):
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
        if any(
            rules.uncovered(Use(use.tool, shlex.join(each.spellings))) is None for each in parts
        ):
            return Verdict("ask", f"No rule allows `{part}`.{warning}", suggested)
        return Verdict("ask", _plain_reason(call), suggested)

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
