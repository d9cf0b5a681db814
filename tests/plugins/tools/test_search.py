import os
import shutil

import psutil
import pytest

from openprogram.api import UserError
from openprogram_search import searching

CATASTROPHIC = "(a+)+$"


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.py", "a.py src/b.py src/deep/c.py"),
        ("./*.py", "a.py"),
        ("src/*.py", "src/b.py"),
        ("src/**/*.py", "src/b.py src/deep/c.py"),
        ("src/deep/", "src/deep/c.py"),
        ("{src/*.py,*.{ts,md}}", "app/[id]/d.ts src/b.py"),
        ("[!a-b].p?", "src/deep/c.py"),
        ("app/[id]/*", "app/[id]/d.ts"),
        ("!*.py", "app/[id]/d.ts"),
    ],
)
def test_globs(session, project, pattern, found):
    fill(project, dict.fromkeys(["a.py", "src/b.py", "src/deep/c.py", "app/[id]/d.ts"], b""))
    assert session.call("glob", pattern=pattern).output.split("\n") == found.split()


def test_a_glob_that_starts_outside_is_judged_there(session, project):
    fill(project.parent, {"other/a.py": b"", "other/deep/b.py": b""})
    action = session.plan("glob", pattern="../other/*.py")
    assert action.paths == (project.parent / "other",)
    assert session.run(action).output == str(project.parent / "other/a.py")


def test_submodules_and_nested_repositories_are_searched(session, project):
    fill(project, {"lib/a.py": b"", "lib/.gitignore": b"b.py", "lib/b.py": b"", "clone/c.py": b""})
    for folder in (".", "lib", "clone"):
        session.git("init", "-q", folder)
    session.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    assert session.call("glob", pattern="*.py").output == "clone/c.py\nlib/a.py"


def test_a_list_of_globs_is_not_taken_for_one_that_finds_nothing(session):
    with pytest.raises(UserError, match="in braces"):
        session.call("glob", pattern="*.js,*.ts")


def test_a_space_in_braces_may_be_meant_or_not(session, project):
    fill(project, {"a copy.js": b"", "a.ts": b""})
    assert session.call("glob", pattern="a{, copy}.{js, ts}").output == "a copy.js\na.ts"


def test_a_glob_may_repeat_the_path(session, project):
    fill(project, {"src/lib/a.ts": b"x"})
    for glob in ("src/**/*.ts", "lib/*.ts"):
        assert session.call("glob", pattern=glob, path="src").output == "src/lib/a.ts"


def test_a_bad_line_in_gitignore_is_passed_over(session, project):
    fill(project, {".gitignore": b"build\\\n!\n[a-Z]*.tmp\nb.py\n", "a.py": b"", "b.py": b""})
    assert session.call("glob", pattern="*.py").output == "a.py"


def test_ignored_and_deleted_files_are_left_out(session, project):
    fill(project, {".gitignore": b"out/\n", "out/a.py": b"x", "b.py": b"x", "gone.py": b"x"})
    session.git("init", "-q")
    session.git("add", ".")
    (project / "gone.py").unlink()
    assert session.call("glob", pattern="*.py").output == "b.py"
    assert session.call("grep", pattern="x").output == "b.py:1:x"


def test_grep_gives_paths_that_read_accepts(session, project):
    fill(project, {"src/a.py": b"no\r\nhit\r\n", "src/b.md": b"hit", "c.py": b"hit"})
    result = session.call("grep", pattern="^hit$", path="src", glob="*.py")
    assert (result.output, result.summary) == ("src/a.py:2:hit", "1 match in 1 file")


@pytest.mark.parametrize("pattern", [r"\Ahit", r"(?<!\s)hit", r"hit\Z", r"(?i)HIT", r"hit|b\s+h"])
def test_each_line_is_matched_alone(session, project, pattern):
    fill(project, {"f": b"a\xe2\x80\xa8b\nhit\nc\n"})
    assert session.call("grep", pattern=pattern).output == "f:2:hit"


@pytest.mark.parametrize(
    "pattern", ["(?i:HIT)", "(missing)?hit", "(missing|)hit", r"missing|\w{3}", "(?x) h i t"]
)
def test_the_plain_text_shortcut_loses_no_match(session, project, pattern):
    fill(project, {"f": b"hit"})
    assert session.call("grep", pattern=pattern).output == "f:1:hit"


def test_line_numbers_hold_through_a_large_file(session, project):
    fill(project, {"f": b"123456\n" * 400_000 + b"hit\n"})
    assert session.call("grep", pattern="hit").output == "f:400001:hit"


def test_secrets_are_searched_only_by_name(session, project):
    fill(project, {".env": b"hit", "state/log": b"hit"})
    (project / "innocent").symlink_to(".env")
    output = session.call("grep", pattern="hit", glob="*").output
    assert "hit" not in output
    assert "3 secret files" in output
    assert session.call("grep", pattern="hit", path=".env").output == ".env:1:hit"


def test_binaries_pipes_and_links_to_the_outside_are_skipped(session, project):
    fill(project, {"binary": b"hit\0", "real": b"hit", "../outside": b"hit"})
    os.mkfifo(project / "pipe")
    (project / "in").symlink_to("real")
    (project / "out").symlink_to("../outside")
    assert session.call("grep", pattern="hit").output == (
        "in:1:hit\nreal:1:hit\n[Skipped 1 binary file, 1 linked file, 1 non-regular file.]"
    )


def test_a_tracked_folder_replaced_by_a_link_is_not_entered(session, project):
    fill(project, {"src/f": b"", "../other/f": b"hit"})
    session.git("init", "-q")
    session.git("add", ".")
    shutil.rmtree(project / "src")
    (project / "src").symlink_to("../other")
    assert session.call("grep", pattern="hit").summary == "no matches"


def test_a_folder_swapped_after_planning_is_not_searched(session, project):
    action = session.plan("grep", pattern="x", path="src")
    (project / "src").symlink_to("..")
    with pytest.raises(UserError, match="somewhere else"):
        session.run(action)


def test_odd_bytes_leave_no_lone_surrogates(session, project):
    fill(project, {os.fsdecode(b"caf\xe9"): b"hit \xfc"})
    assert session.call("grep", pattern="hit").output == "caf\ufffd:1:hit \ufffd"


def test_cuts_are_stated(session, project):
    fill(project, {"a": b"x" * 9000 + b"hit" + b"x" * 9000, "b": b"hit\n" * 9999})
    output = session.call("grep", pattern="hit").output
    assert len(output) < 31_000
    assert "xhitx" in output
    assert "of 10,000 matches in 2 files" in output
    assert "Long lines are cut" in output


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"pattern": "f("}, "pattern isn't valid"),
        ({"pattern": "[[:space:]]"}, "Python's syntax"),
        ({"pattern": "x", "glob": "[z-a]"}, "glob isn't valid"),
        ({"pattern": "x", "glob": "{a,b}" * 40}, "too many"),
        ({"pattern": "x", "path": "missing"}, "doesn't exist"),
    ],
)
def test_bad_arguments_say_why(session, arguments, reason):
    with pytest.raises(UserError, match=reason):
        session.call("grep", **arguments)


def test_a_catastrophic_regex_ends_with_what_was_found(session, project, monkeypatch):
    monkeypatch.setattr(searching, "TIME_LIMIT", 0.5)
    fill(project, {"early": b"a", "late": b"a" * 60 + b"!"})
    result = session.call("grep", pattern=CATASTROPHIC)
    assert result.failed
    assert result.output.startswith("early:1:a\n[Stopped unfinished")


def test_cancelling_ends_the_scanner(session, project, monkeypatch):
    def scanners():
        children = (child.as_dict(["cwd", "cmdline"]) for child in psutil.Process().children())
        return [c for c in children if c["cwd"] == str(project) and "-S" in (c["cmdline"] or [])]

    monkeypatch.setattr(searching, "TIME_LIMIT", 600)
    fill(project, {"f": b"a" * 60 + b"!"})
    session.cancel(session.plan("grep", pattern=CATASTROPHIC), when=scanners)
    assert not scanners()
