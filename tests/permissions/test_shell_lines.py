import subprocess
import sys

import pytest

from openprogram.permissions import parse_line
from openprogram.permissions.paths import named_paths


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("a | b && c || d; e & f\ng", "a b c d e f g"),
        ('(a; { b; }) | c "$(d `e`)" <(f)', "a b c d e f"),
        ("for x in $(a); do b; done; while c; do d; done", "a b c d"),
        ("f() { a; }; if b; then c; fi; case x in y) d;; esac", "a b c d"),
        ("a <<E\nsay $(b)\nE\nc", "a b c"),
        ("a <<'E' | b\n$(c)\nE", "a b"),
        ("a -m \"$(b <<'E'\nit's (`c`)\nE\n)\"", "a b"),
        ('a "$x $y" \\\n  z # b; c', "a"),
    ],
)
def test_finds_every_command(command, programs):
    line = parse_line(command)
    assert line.is_understood
    assert [part.words[0] for part in line.parts] == programs.split()


@pytest.mark.parametrize(
    ("word", "value"),
    [
        *[("'a b'", "a b"), (r'"a\"\n"', 'a"\\n'), (r"a\ b", "a b"), ("a'b'\"c\"", "abc")],
        *[("''", ""), ("'*'", "*"), ("{}", "{}"), ("HEAD~1", "HEAD~1"), ("é", "é")],
        *[(word, None) for word in ("$x", '"$x"', "*.py", "{a,b}", "~/x", "$'a'", "a$(b)")],
    ],
)
def test_words_are_literal_or_none(word, value):
    assert parse_line(f"a {word}").parts[0].words == ("a", value)


@pytest.mark.parametrize(
    "command",
    [
        *("a 'open", "a |", "a\\\nb", "a\n\\b", "a\rb", "a\0", "a \ud800", "coproc a"),
        *("a ${x:-`b`}", "a `b` `c`", "a `b \\`c\\``", "a >/dev/null b", "[ a > b ]", "a 0<f b"),
        *("a <<E\n`b`\nE", "a <<-E\n\t$(b)\n\tE", "a <<E\n E\nb\nE"),
        pytest.param("a " + "x" * 50_000, id="long"),
        pytest.param("a $(" * 500 + ")" * 500, id="deep"),
    ],
)
def test_doubtful_lines_are_not_understood(command):
    assert not parse_line(command).is_understood


@pytest.mark.parametrize(
    ("command", "path"),
    [
        *[(line, ".env") for line in ("cat '.env'", "wc <.env", "a --file=.env", "a -d @.env")],
        *[(line, ".env") for line in ("sh -c 'cat .env'", "git show HEAD:.env", "f=.env; a $f")],
        ('cat "$HOME/.ssh/id_rsa"', "~/.ssh/id_rsa"),
    ],
)
def test_named_paths(command, path):
    assert path in named_paths(command)


def test_options_addresses_and_descriptors_are_not_paths():
    assert named_paths("curl -s https://example.com/a.key x x 2>&1") == ["x"]


def test_the_parsers_load_on_first_use():
    code = "import sys, openprogram.permissions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"tree_sitter", "pathspec"}.isdisjoint(loaded)
