"""A shell line, taken apart into the simple commands that it may run."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from openprogram.permissions.agreement import bash_agrees, dropped_dash
from openprogram.permissions.words import literal, spelling, text_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_CHARACTERS = 50_000
MAX_DEPTH = 100

_UNREADABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_COMMANDS = frozenset(("command", "declaration_command", "unset_command", "test_command"))
# Arithmetic and tests evaluate variables' values, which can assign and run substitutions.
_ASSIGNING_SYNTAX = frozenset(
    {"variable_assignment", "declaration_command", "unset_command", "test_command"}
    | {"arithmetic_expansion", "c_style_for_statement", "subscript"}
)
_ASSIGNING_BUILTINS = frozenset(
    {"read", "readarray", "mapfile", "getopts", "let", "unset", "alias", "hash"}
    | {"declare", "typeset", "export", "local", "readonly"}
)
_PLAIN_EXPANSION = re.compile(r"\$\{#?\w+(?:(?::?[-+?]|[#%/]).*)?\}", re.DOTALL)
_OWN_VARIABLE = re.compile(r"[a-z][a-z0-9]*|_")  # unlike PATH or https_proxy, no program reads it


class Part(Struct, frozen=True):
    """One simple command, without its variable prefixes and redirections."""

    text: str
    words: tuple[str | None, ...]  # None for a word that bash would expand
    spellings: tuple[str, ...]  # every word unquoted, with its expansions as written
    is_piped: bool = False  # it reads another command's output
    writes_file: bool = False  # by a redirection of its own, or of a group that it ends


class ShellLine(Struct, frozen=True):
    """If the line is not understood, the other fields are a best guess."""

    is_understood: bool
    parts: tuple[Part, ...] = ()
    side_effects: tuple[str, ...] = ()  # the source of each write and assignment by bash itself
    operands: tuple[str, ...] = ()  # redirection targets, assigned values and a loop's words
    inputs: tuple[str, ...] = ()  # here-documents and here-strings
    written: tuple[str, ...] = ()  # the targets of redirections that write
    has_background: bool = False
    reads_files: bool = False  # by a redirection


@lru_cache(maxsize=256)
def parse_line(command: str) -> ShellLine:
    if len(command) > MAX_CHARACTERS:
        return ShellLine(is_understood=False)
    from tree_sitter import Parser

    source = command.encode(errors="replace")
    root = Parser(_bash()).parse(source).root_node
    nodes = _flatten(root)
    if nodes is None:
        return ShellLine(is_understood=False)
    is_sound = not root.has_error and not _UNREADABLE.search(command)
    return ShellLine(
        is_understood=is_sound and all(bash_agrees(node, source) for node, _ in nodes),
        parts=_parts(nodes, source),
        side_effects=tuple(text_of(node) for node, _ in nodes if _has_side_effect(node, source)),
        operands=tuple(spelling(word) for node, _ in nodes for word in _operands(node)),
        inputs=tuple(text for node, _ in nodes if (text := _input(node))),
        written=tuple(spelling(word) for node, _ in nodes for word in _written(node)),
        has_background=any(_is_backgrounding(node) for node, _ in nodes),
        reads_files=any(_reads_file(node) for node, _ in nodes),
    )


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _flatten(root: Node) -> list[tuple[Node, bool]] | None:
    """Each node in source order, and whether a pipe feeds it. None if the tree is too deep."""
    nodes = []
    waiting = [(root, False, 0)]
    while waiting:
        node, is_piped, depth = waiting.pop()
        if depth > MAX_DEPTH:
            return None
        nodes.append((node, is_piped))
        children = []
        for child in node.children:
            is_piped |= node.type == "pipeline" and child.type in ("|", "|&")
            children.append((child, is_piped, depth + 1))
        waiting += reversed(children)
    return nodes


def _parts(nodes: list[tuple[Node, bool]], source: bytes) -> tuple[Part, ...]:
    parts = []
    for node, is_piped in nodes:
        if node.type in _COMMANDS:
            parts.append(_part(node, source, is_piped))
        elif parts and node.type == "file_redirect" and not _is_harmless_redirect(node):
            parts[-1] = replace(parts[-1], writes_file=True)
    return tuple(parts)


def _part(node: Node, source: bytes, is_piped: bool) -> Part:
    if node.type == "command":
        nodes = node.children_by_field_name("name") + node.children_by_field_name("argument")
        words = tuple(map(literal, nodes))
    else:
        nodes = node.children
        words = (text_of(nodes[0]), *map(literal, nodes[1:]))
    dash = dropped_dash(node, source).decode()
    spellings = (*map(spelling, nodes), *dash.split())
    return Part(text_of(node) + dash, (*words, *dash.split()), spellings, is_piped)


def _has_side_effect(node: Node, source: bytes) -> bool:
    match node.type:
        case "file_redirect":
            return not _is_harmless_redirect(node)
        case "command":
            return _assigns(_part(node, source, is_piped=False))
        case "expansion":
            return not _PLAIN_EXPANSION.fullmatch(text_of(node).lstrip())
        case "for_statement":
            names = node.children_by_field_name("variable")
            return not all(_OWN_VARIABLE.fullmatch(text_of(name)) for name in names)
        case "compound_statement":
            return text_of(node).startswith("((")
    return node.type in _ASSIGNING_SYNTAX


def _assigns(part: Part) -> bool:
    match part.words:
        case ("printf", first, *_):
            return first is None or first.startswith("-v")
        case ("test" | "[", *arguments):
            return "-v" in arguments or None in arguments
        case (name, *_):
            return name in _ASSIGNING_BUILTINS
    return False


def _is_harmless_redirect(node: Node) -> bool:
    operator = next((child.type for child in node.children if not child.is_named), "")
    destination = node.child_by_field_name("destination")
    if destination is None:
        return operator in ("<&-", ">&-")
    target = literal(destination)
    if target is None:
        return operator == "<" and destination.type == "process_substitution"
    if operator == "<":
        return not target.startswith(("/dev/tcp/", "/dev/udp/"))
    is_descriptor = operator in ("<&", ">&") and target.isascii() and target.isdigit()
    return is_descriptor or target == "/dev/null"


def _operands(node: Node) -> list[Node]:
    if node.type == "file_redirect":
        words = node.children_by_field_name("destination")
        return [word for word in words if word.type != "number"]
    if node.type in ("variable_assignment", "for_statement"):
        return node.children_by_field_name("value")
    return []


def _written(node: Node) -> list[Node]:
    is_output = node.type == "file_redirect" and any(">" in each.type for each in node.children)
    return _operands(node)[:1] if is_output else []


def _is_backgrounding(node: Node) -> bool:
    return node.type == "&" and not (node.parent and node.parent.type == "binary_expression")


def _reads_file(node: Node) -> bool:
    is_input = node.type == "file_redirect" and any(each.type == "<" for each in node.children)
    return is_input and [*map(literal, _operands(node))] != ["/dev/null"]


def _input(node: Node) -> str:
    if node.type == "herestring_redirect":
        return spelling(node.children[-1])
    return text_of(node) if node.type == "heredoc_body" else ""
