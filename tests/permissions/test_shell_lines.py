import subprocess
import sys

import pytest

from openprogram.permissions import Reach, parse_line
from openprogram.workspace import Workspace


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
    ("command", "names"),
    [
        *[(line, ".env") for line in ("cat '.env'", "wc <.env", "a --file=.env", "a -d @.env")],
        *[(line, ".env") for line in ("sh -c 'cat .env'", "git show HEAD:.env", "f=.env; a $f")],
        *[(line, ".env") for line in ("a .{e,x}{nv,y}", "a '.'e*", "git diff '.e*'", "a $PWD/.e*")],
        *[(line, ".ssh/id") for line in ('a "$HOME/.ssh/id"', 'a "${HOME}"/.ssh/*', "a ~/.ssh/id")],
        *[(line, "") for line in ("grep '.*'", r"a .e\*", "a '{.env,b}'", "a '~'/.ssh/id")],
        *[(line, "") for line in ('git log --grep="fix:.*"', "a {1..9999999}", "a " + "{" * 900)],
        ("curl -s https://example.com:.env x x 2>&1", "x"),
        ("cat 'pages/[id]'", "pages/[id]"),
        ("git -C pages diff '[id]'", "pages pages/[id]"),
        ("git log -C pages", "pages"),
    ],
)
def test_named_files(tmp_path, monkeypatch, command, names):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in (".env", ".ssh/id", "x", "1", "-s", "pages/[id]"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    reach = Reach(command, Workspace(tmp_path, tmp_path / "state"))
    assert reach.named == [tmp_path / name for name in names.split()]


def test_the_parsers_load_on_first_use():
    code = "import sys, openprogram.permissions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"tree_sitter", "pathspec", "bracex"}.isdisjoint(loaded)
