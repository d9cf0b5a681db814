"""A list of rules of one kind, held against a call."""

from collections.abc import Iterable
from pathlib import Path

from openprogram.permissions.commands import first_uncovered, touches
from openprogram.permissions.paths import anchors, path_matcher
from openprogram.permissions.rule import EDITING_TOOLS, READING_TOOLS, Rule, Use, plain_host


class Rules:
    def __init__(self, rules: Iterable[Rule], cwd: Path) -> None:
        self._rules = tuple(rules)
        self._cwd = cwd

    def has_any_for(self, tool: str) -> bool:
        return bool(self._for(Use(tool)))

    def for_paths(self, tool: str) -> "Rules":
        """Less those that name the whole tool."""
        return Rules((rule for rule in self._for(Use(tool)) if rule.pattern), self._cwd)

    def touching(self, use: Use) -> Rule | None:
        """For deny and ask rules: the first that matches any part of the call."""
        return next((rule for rule in self._for(use) if self._touches(rule, use)), None)

    def path_patterns(self, tool: str, sparing: Iterable[Path] = ()) -> frozenset[tuple[Path, str]]:
        """For deny and ask rules: those of each rule that touches none of `sparing`."""
        use = Use(tool, paths=tuple(sparing))
        rules = [rule for rule in self._for(use) if not self._touches(rule, use)]
        patterns = (pattern for rule in rules for pattern in _readings(rule))
        return frozenset(anchor for pattern in patterns for anchor in anchors(pattern, self._cwd))

    def uncovered(self, use: Use) -> str | None:
        """For allow rules: the first part of the call that none covers, or None if there's none."""
        if any(not rule.pattern for rule in self._for(use)):
            return None
        return self._uncovered_by_patterns(use)

    def names_exactly(self, use: Use) -> bool:
        """Whether patterns cover the call, with no help from a bare tool name."""
        return self._uncovered_by_patterns(use) is None

    def _for(self, use: Use) -> list[Rule]:
        return [rule for rule in self._rules if rule.applies_to(use.tool)]

    def _touches(self, rule: Rule, use: Use) -> bool:
        if not rule.pattern:
            return True
        if rule.tool == "bash":
            return touches(rule.pattern, use.command)
        if rule.tool == "fetch":
            return _host_matches(rule.pattern, use.host)
        if rule.tool not in READING_TOOLS + EDITING_TOOLS:
            return True
        matchers = (path_matcher(each, self._cwd, follow_links=True) for each in _readings(rule))
        return any(matches(path) for matches in matchers for path in use.paths)

    def _uncovered_by_patterns(self, use: Use) -> str | None:
        patterns = [rule.pattern for rule in self._for(use) if rule.pattern]
        if use.command:
            return first_uncovered(patterns, use.command)
        if use.host:
            return None if any(_host_matches(each, use.host) for each in patterns) else use.host
        for path in use.paths:
            # A link that a repository brings along must not widen what the user allowed.
            if not any(
                path_matcher(each, self._cwd, follow_links=each.startswith(("/", "~")))(path)
                for each in patterns
            ):
                return str(path.relative_to(self._cwd) if self._cwd in path.parents else path)
        return None if use.paths else use.tool


def _readings(rule: Rule) -> tuple[str, ...]:
    """One leading slash may mean the repository's root, as it does in a .gitignore."""
    is_ambiguous = rule.pattern.startswith("/") and not rule.pattern.startswith("//")
    return (rule.pattern, f".{rule.pattern}") if is_ambiguous else (rule.pattern,)


def _host_matches(pattern: str, host: str) -> bool:
    name = plain_host(host)
    return name.endswith(pattern[1:]) if pattern.startswith("*.") else name == pattern
