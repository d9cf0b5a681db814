"""What a call would do, and which rules speak of it. The gate decides; this package only reads."""

from openprogram.permissions.dangers import danger
from openprogram.permissions.outside import needs_outside
from openprogram.permissions.reach import Reach
from openprogram.permissions.rule import FULL, Rule, Use
from openprogram.permissions.ruled_out import PathSet, RuledOut
from openprogram.permissions.rules import Rules
from openprogram.permissions.shell import Part, ShellLine, parse_line
from openprogram.permissions.suggest import suggest_rules
from openprogram.permissions.wrappers import without_outputs

__all__ = [
    "FULL",
    "Part",
    "PathSet",
    "Reach",
    "Rule",
    "RuledOut",
    "Rules",
    "ShellLine",
    "Use",
    "danger",
    "needs_outside",
    "parse_line",
    "suggest_rules",
    "without_outputs",
]
