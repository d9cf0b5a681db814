"""Deny and ask rules on files, which hold whichever tool or command reaches those files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from openprogram.agent.verdict import Verdict
from openprogram.permissions import PathSet, Reach, Rule, RuledOut, Rules, Use
from openprogram.permissions.rule import READING_TOOLS
from openprogram.protocol.state import Mode
from openprogram.registry.happenings import ToolUse
from openprogram.registry.tools import Action
from openprogram.workspace import Workspace


def touching(rules: Rules, use: Use, call: ToolUse) -> Rule | None:
    """Whether an edit applies tells what its file holds, so a rule on reading counts too."""
    uses = [use]
    if call.kind == "edit":
        uses += [Use("write", paths=use.paths)]
        uses += [Use("read", paths=(path,)) for path in use.paths if os.path.exists(path)]
    return next(filter(None, map(rules.touching, uses)), None)


class FileRules:
    def __init__(self, deny: Rules, ask: Rules, workspace: Workspace) -> None:
        self._deny, self._ask, self._workspace = deny, ask, workspace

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

    def ruled_out(self, tool: str, mode: Mode, action: Action) -> RuledOut:
        """An ask rule counts too, unless the call names one of its files and so was asked about."""

        def under_rules_for(tool: str, asked_about: Callable[[Reach], list[Path]]) -> PathSet:
            patterns = self._deny.path_patterns(tool)
            if mode != "yolo" and self._ask.has_any_for(tool):
                reaches = (Reach(line, self._workspace) for line in action.commands)
                named = (path for reach in reaches for path in asked_about(reach))
                patterns |= self._ask.path_patterns(tool, sparing=[*action.paths, *named])
            return PathSet(patterns)

        return RuledOut(
            under_rules_for(tool if tool in READING_TOOLS else "read", lambda reach: reach.named),
            under_rules_for("write", self._may_touch),
        )

    def rule_on_changes(self, reach: Reach, mode: Mode) -> Verdict | None:
        """Only what is plain from a command's words is denied outright."""
        deny, ask = self._deny.for_paths("write"), self._ask.for_paths("write")
        if deny.has_any_for("write") and (
            rule := deny.touching(Use("write", paths=(*_changed(reach, deny),)))
        ):
            if reach.has_known_folders:
                return Verdict("deny", f"The rule {rule} denies it.")
            doubt = f"It may change what the rule {rule} guards."
            if mode == "yolo":
                return Verdict("deny", f"{doubt} Name the files without changing folder.")
            return Verdict("ask", doubt)
        may_ask = ask.has_any_for("write") and mode != "yolo"
        if may_ask and (rule := ask.touching(Use("write", paths=(*self._may_touch(reach),)))):
            return Verdict("ask", f"The rule {rule} says to ask.")
        return None

    def named_risk(self, reach: Reach, action: Action) -> str:
        """A word that names a file needn't read it, so even a deny rule only asks here."""
        workspace = self._workspace
        if action.access != "read":
            for path in filter(workspace.is_secret, [*reach.named, *reach.programs]):
                return f"{workspace.display(path)} may hold secrets."
        has_read_rules = self._deny.has_any_for("read") or self._ask.has_any_for("read")
        # The sandbox hides what is denied, but not git's copy of it.
        is_hidden = action.access in ("read", "write") and not reach.runs_git
        for path in reach.named if has_read_rules else ():
            ruled = self.rule_on_reading(path)
            if ruled and not (ruled.kind == "deny" and is_hidden):
                return f"{workspace.display(path)} {ruled.reason}."
        return ""

    def _may_touch(self, reach: Reach) -> list[Path]:
        return [*reach.named, *_changed(reach, self._ask)]


def _changed(reach: Reach, rules: Rules) -> Iterator[Path]:
    return reach.changed(PathSet(rules.path_patterns("write")).named())
