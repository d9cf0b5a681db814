import os
import socket
import subprocess
import venv

import pytest

from openprogram.api.testing import Harness
from support import needs
from support.model import call


def put(path, text="private"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def git(folder, *words):
    identity = ("-c", "user.name=a", "-c", "user.email=a@b")
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def bash(app, command, access="write"):
    return app.call("bash", command=command, access=access)


def test_each_level_writes_only_what_it_may(app, home):
    put(app.cwd / ".git/config", "")
    everywhere = "touch a ~/b .git/c; echo kept >>/tmp/note"
    targets = (app.cwd / "a", home / "b", app.cwd / ".git/c")
    for access, made in (("read", [0, 0, 0]), ("write", [1, 0, 0])):
        output = bash(app, everywhere, access).output
        assert "The sandbox may have blocked this" in output
        assert '"full"' in output
        assert [path.exists() for path in targets] == made
    assert bash(app, "cat /tmp/note").output == "kept\nkept"
    assert bash(app, "touch ~/b .git/c; exit 7", "full").exit_code == 7
    assert all(path.exists() for path in targets)


@pytest.mark.parametrize("access", ["read", "write"])
def test_secrets_are_hidden(home, monkeypatch, access):
    monkeypatch.setenv("DEPLOY_TOKEN", "private")
    monkeypatch.setenv("DATABASE_URL", "postgres://me:private@db/x")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "author")
    names = ".ssh/id .netrc .config/gh/hosts.yml .openprogram-x/token state/token project/a/b/.env"
    files = " ".join(str(put(home / name)) for name in names.split())
    put(home / "notes", "my notes")
    put(home / "state/skills/s/SKILL.md", "---\nname: s\ndescription: d\n---\nthe skill")
    with Harness(home) as app:
        output = bash(app, f"cat {files} ~/notes ~/state/skills/s/*; env", access).output
        assert "=private" not in output
        assert ":private" not in output
        assert "private" not in output.partition("the skill")[0]
        assert "the skill" in output
        assert "=author" in output
        assert ("my notes" in output) == (access == "write")
        put(app.cwd / "a/b/new.pem")
        assert bash(app, "cat a/b/new.pem", access).output.startswith("# Hidden by the sandbox.")


@pytest.mark.parametrize("pattern", ["data/customers/**", "/data/customers", "*.csv", "customers"])
@pytest.mark.parametrize("verdict", ["deny", "ask"])
def test_a_command_cannot_find_what_a_read_rule_covers(home, verdict, pattern):
    put(home / "project/data/customers/a.csv", "needle private")
    put(home / "project/open.txt", "needle public")
    put(home / "papers/a", "needle private")
    rules = f'[permissions]\n{verdict} = ["read({pattern})", "read(~/papers/**)"]'
    with Harness(home, config=rules) as app:
        bash(app, "mv data moved")
        assert "private" not in bash(app, "touch data/customers/new.csv; grep -r needle .").output
        found = bash(app, "grep -r needle . ~").output
        assert "public" in found and "private" not in found
        named = bash(app, "cat data/customers/a.csv").output  # the harness approves it
        assert ("private" in named) == (verdict == "ask")
        assert ("read rule" in named) == (verdict == "deny")


def test_an_ordinary_error_is_not_laid_to_the_sandbox(app):
    for error in ("FileNotFoundError", "ModuleNotFoundError", 'Could not resolve "./a"'):
        assert "sandbox" not in bash(app, f"echo '{error}'; false").output


def test_a_rule_is_blamed_only_for_what_it_may_have_caused(home):
    put(home / "project/.env")
    put(home / "project/vendor/tool")
    with Harness(home, config='[permissions]\ndeny = ["read(.env)", "read(vendor/**)"]') as app:
        assert "rule" not in bash(app, "echo os.environ; false").output
        assert "rule" not in bash(app, "no-such-program").output
        assert "may have blocked" in bash(app, "ls vendor; touch ~/a").output
        assert "hide vendor" in bash(app, "ls vendor").output
        assert "hide .env, vendor" in bash(app, "cat ven*/tool").output


def test_git_does_not_print_a_hidden_file_as_a_change(home):
    for name in ("a.pem", "customers/a.csv", "lib/b.pem", "code"):
        put(home / "project" / name, "private\n" if name != "code" else "old\n")
    for folder in ("project/lib", "project"):
        for words in ("init", "add .", "commit -m first"):
            git(home / folder, *words.split())
    look = "git status -s; git diff HEAD; git grep -e priv; git -C lib diff"
    with Harness(home, config='[permissions]\ndeny = ["read(customers/**)"]') as app:
        assert bash(app, look, "read").output == "[No output.]"
        put(app.cwd / "code", "new\n")
        git(app.cwd, "add", "code")
        output = bash(app, look).output
        assert output.startswith("M  code\ndiff") and "private" not in output
        git(app.cwd, "sparse-checkout", "set", "customers")
        assert "private" not in bash(app, "git diff").output


def test_the_hosts_servers_are_out_of_reach(app, home):
    connect = f"{needs.python_for_the_sandbox()} c.py"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(home / "s"))
        unix.listen()
        for family, address in (("AF_INET", tcp.getsockname()), ("AF_UNIX", str(home / "s"))):
            put(app.cwd / "c.py", f"from socket import *; socket({family}).connect({address!r})")
            assert "The sandbox may have blocked" in bash(app, connect).output
            assert bash(app, connect, "full").exit_code == 0


def test_git_reads_a_linked_work_tree_but_cannot_change_it(home):
    put(home / "main/a.txt", "old\n")
    for words in ("init", "add .", "commit -m first", "worktree add ../project"):
        git(home / "main", *words.split())
    put(home / "project/a.txt", "new\n")
    with Harness(home) as app:
        output = bash(app, "git status -s && git diff && git log", "read").output
        assert all(part in output for part in (" M a.txt", "+new", "first"))
        assert bash(app, "touch ../main/.git/x || echo x >.git").status == "failed"


def test_a_nested_repository_is_read_only_but_its_files_are_not(app):
    config, pointer = put(app.cwd / "libs/a/.git/config", "old"), put(app.cwd / "b/.git", "old")
    bash(app, "tee libs/a/.git/config libs/a/.git/hook b/.git libs/a/code <<<new; mv libs moved")
    assert (config.read_text(), pointer.read_text()) == ("old", "old")
    assert os.listdir(config.parent) == ["config"]
    assert (app.cwd / "libs/a/code").read_text() == "new\n"


def test_protected_names_cannot_be_made_or_swapped_unnoticed(app):
    put(app.cwd / "hooks/a")
    (app.cwd / ".husky").symlink_to("hooks")
    call = bash(app, "touch .husky/b; rm .husky; mkdir .husky; echo {} >.mcp.json")
    assert ".mcp.json is protected" in call.output
    assert sorted(os.listdir(app.cwd)) == [".husky", "hooks"]
    assert os.listdir(app.cwd / ".husky") == ["a"]
    assert next(app.home.glob("sandbox/set-aside/*/.mcp.json")).read_text() == "{}\n"


def test_the_workspace_may_be_home(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home / "project"))
    for name in (".ssh/id", ".config/gh/hosts.yml", "app/.env"):
        put(home / "project" / name)
    with Harness(home) as app:
        output = bash(app, "touch a .config/b; cat .ssh/id .config/gh/* app/.env").output
        assert "private" not in output
        assert (app.cwd / "a").exists()
        assert not (app.cwd / ".config/b").exists()


ORDINARY = """
import asyncio, multiprocessing, socket

if __name__ == "__main__":
    asyncio.run(asyncio.to_thread(int))
    for method in ("fork", "forkserver"):
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map(abs, [-1, -2]))
    with socket.create_server(("localhost", 0)) as server:
        socket.create_connection(server.getsockname()).close()
"""


def test_ordinary_programs_run_and_nothing_litters(app):
    put(app.cwd / "work.py", ORDINARY)
    output = bash(
        app, f'{needs.python_for_the_sandbox()} work.py && mkdir "$UV_CACHE_DIR" && ls -A'
    ).output
    assert output.startswith("[1, 2]\n[1, 2]\nwork.py")
    assert os.listdir(app.cwd) == ["work.py"]


@pytest.mark.parametrize("access", ["read", "write"])
def test_a_toolchain_on_the_path_is_readable_and_nothing_around_it(home, monkeypatch, access):
    monkeypatch.setenv("HOME", str(home / "me"))
    venv.create(home / "env", symlinks=True)
    put(home / "me/.local/bin/mine", "#!/bin/sh\necho mine ran").chmod(0o755)
    secrets = [put(home / name) for name in ("beside", "env/.env", "me/.ssh/bin/a", "linked/a")]
    (home / "project").mkdir()
    (home / "project/bin").symlink_to(home / "linked")
    folders = (home / name for name in ("env/bin", "me/.local/bin", "me/.ssh/bin", "project/bin"))
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    with Harness(home) as app:
        output = bash(app, "python -c 'import sys; print(sys.prefix)'; mine", access).output
        assert output == f"{home}/env\nmine ran"
        assert "private" not in bash(app, f"cat {' '.join(map(str, secrets))}", access).output
        assert bash(app, f"touch {home}/env/bin/new", access).status == "failed"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_root_is_told_why_it_cannot_write_in_another_users_project(app):
    os.chown(app.cwd, 501, 50)
    assert "belongs to user 501" in bash(app, "touch a").output


def test_a_commit_is_offered_outside_at_once(app):
    needs.program("git")
    git(app.cwd, "init")
    command = "git -c user.name=a -c user.email=a@b commit --allow-empty -m x"
    assert bash(app, command, "read").status == "failed"
    assert bash(app, command).exit_code == 0


def test_a_sandbox_that_cannot_start_is_no_sandbox(world, model):
    stub = '#!/bin/sh\n[ "$1" = --version ] && exit\necho "bwrap: no uid map" >&2; exit 1'
    world.write("~/bin/bwrap", stub).chmod(0o755)
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH']}"
    model.reply(call("bash", command="touch ran", access="read"))
    app = world.tui("--mode", "auto", "go", size=(140, 30))
    app.see("no uid map")
    app.see("Our sandbox does not hold it")
    assert not (world.project / "ran").exists()
    assert "allow it user namespaces" in world.run("-p", "/sandbox").stdout


def test_a_projects_own_bwrap_is_ignored(home, monkeypatch):
    put(home / "project/bin/bwrap", f"#!/bin/sh\n: >{home}/ran").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/project/bin:{os.environ['PATH']}")
    with Harness(home) as app:
        assert "The sandbox is on" in app.send("/sandbox")
    assert not (home / "ran").exists()
