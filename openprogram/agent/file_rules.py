"""Deny and ask rules on files, which hold whichever tool or command reaches those files."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from openprogram.agent.verdict import Verdict
from openprogram.permissions import PathSet, Rule, RuledOut, Rules, Use
from openprogram.permissions.named_files import (
    changed_files,
    has_one_folder,
    named_data,
    named_files,
)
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

        def under_rules_for(tool: str, asked_about: Callable[[str], Iterable[Path]]) -> PathSet:
            patterns = self._deny.path_patterns(tool)
            if mode != "yolo" and self._ask.has_any_for(tool):
                named = (path for line in action.commands for path in asked_about(line))
                patterns |= self._ask.path_patterns(tool, sparing=[*action.paths, *named])
            return PathSet(patterns)

        reading = tool if tool in READING_TOOLS else "read"
        return RuledOut(
            under_rules_for(reading, partial(named_data, workspace=self._workspace)),
            under_rules_for("write", self._may_touch),
        )

    def rule_on_changes(self, use: Use, call: ToolUse, mode: Mode) -> Verdict | None:
        """For a command. Only what is plain from its words is denied outright."""
        if not use.command or call.action.access == "read":
            return None
        deny, ask = self._deny.for_paths("write"), self._ask.for_paths("write")
        if deny.has_any_for("write"):
            changed = tuple(self._changed(use.command, deny))
            if rule := deny.touching(Use("write", paths=changed)):
                if has_one_folder(use.command, self._workspace):
                    return Verdict("deny", f"The rule {rule} denies it.")
                doubt = f"It may change what the rule {rule} guards."
                if mode == "yolo":
                    return Verdict("deny", f"{doubt} Name the files without changing folder.")
                return Verdict("ask", doubt)
        if ask.has_any_for("write") and mode != "yolo":
            named = tuple(self._may_touch(use.command))
            if rule := ask.touching(Use("write", paths=named)):
                return Verdict("ask", f"The rule {rule} says to ask.")
        return None

    def _may_touch(self, command: str) -> list[Path]:
        return [*named_data(command, self._workspace), *self._changed(command, self._ask)]

    def _changed(self, command: str, rules: Rules) -> Iterator[Path]:
        guarded = [*filter(os.path.exists, PathSet(rules.path_patterns("write")).named())]
        return changed_files(command, self._workspace, guarded)

    def named_risk(self, command: str, call: ToolUse) -> str:
        """A word that names a file needn't read it, so even a deny rule only asks here."""
        workspace = self._workspace
        if call.action.access != "read":
            for path in filter(workspace.is_secret, named_files(command, workspace)):
                return f"{workspace.display(path)} may hold secrets."
        has_read_rules = self._deny.has_any_for("read") or self._ask.has_any_for("read")
        # The sandbox hides what is denied, but not git's copy of it.
        is_hidden = call.action.access in ("read", "write") and "git" not in command
        for path in named_data(command, workspace) if has_read_rules else ():
            ruled = self.rule_on_reading(path)
            if ruled and not (ruled.kind == "deny" and is_hidden):
                return f"{workspace.display(path)} {ruled.reason}."
        return ""
