"""What a plugin draws with. It loads ink, so import it inside `openprogram_views`."""

from openprogram.ink import *  # noqa: F403
from openprogram.ink import __all__ as _ink_names
from openprogram.registry.views import Screen, StatusSegment, ToolRenderer, View
from openprogram.widgets.block import BLANK, Block, text_block
from openprogram.widgets.diff import diff_blocks
from openprogram.widgets.editor import Editor
from openprogram.widgets.hints import Hints
from openprogram.widgets.letter_keys import use_letter_keys
from openprogram.widgets.markdown import markdown_blocks
from openprogram.widgets.options import Option
from openprogram.widgets.picker import Picker
from openprogram.widgets.text_input import TextInput

__all__ = [
    "BLANK",
    "Block",
    "Editor",
    "Hints",
    "Option",
    "Picker",
    "Screen",
    "StatusSegment",
    "TextInput",
    "ToolRenderer",
    "View",
    "diff_blocks",
    "markdown_blocks",
    "text_block",
    "use_letter_keys",
]
__all__ += _ink_names
