"""What a call would do, and which rules speak of it. The gate decides; this package only reads."""

from openprogram.permissions.dangers import danger
from openprogram.permissions.outside import needs_outside
from openprogram.permissions.paths import named_paths
from openprogram.permissions.rule import FULL, Rule, Use
from openprogram.permissions.ruled_out import RuledOut
from openprogram.permissions.rules import Rules
from openprogram.permissions.shell import Part, ShellLine, parse_line
from openprogram.permissions.suggest import suggest_rules

__all__ = [
    "FULL",
    "Part",
    "Rule",
    "RuledOut",
    "Rules",
    "ShellLine",
    "Use",
    "danger",
    "named_paths",
    "needs_outside",
    "parse_line",
    "suggest_rules",
]
