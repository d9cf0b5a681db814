"""Leaving no process behind."""

from openprogram.processes.descendants import Descendants
from openprogram.processes.lifeline import Lifeline

__all__ = ["Descendants", "Lifeline"]
