"""The read, write and edit tools."""

from openprogram.api import Tool, hookimpl
from openprogram_files.changing import EditArguments, WriteArguments, plan_edit, plan_write
from openprogram_files.reading import ReadArguments, plan_read

READ = (
    "Read a text file. Each line comes after its number and a tab, which are not in the file. "
    "A long file comes in pages: offset is the first line, from 1, and limit the number of lines."
)
WRITE = (
    "Create a file and its folders, or replace all of a file that you have read. "
    "To change part of a file, use edit."
)
EDIT = (
    "Replace old_text with new_text in a file. Copy old_text exactly, with its indentation and "
    "without line numbers. It must occur once, unless replace_all is set. Line ends are kept."
)


@hookimpl
def openprogram_tools() -> list[Tool]:
    return [
        Tool("read", READ, ReadArguments, plan_read, kind="read"),
        Tool("write", WRITE, WriteArguments, plan_write, kind="edit"),
        Tool("edit", EDIT, EditArguments, plan_edit, kind="edit"),
    ]
