import json
import os
import re
import signal
import subprocess

import pytest

from support.model import CUT, KEY, Call, Gate, Refusal, Thought, call
from support.waiting import until
from support.world import COMMAND

AT_ONCE = (("Retry-After", "0"),)


def start(world, *arguments, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | streams
    command = [COMMAND, *arguments]
    return subprocess.Popen(
        command, env=world.env, cwd=world.project, stderr=subprocess.PIPE, **streams
    )


def test_only_the_answer_goes_to_stdout(world, model):
    world.write("a.txt", "alpha")
    model.reply(
        Thought("hmm"), "Let me look.", call("read", path="a.txt"), call("glob", pattern="*")
    )
    model.reply("It says \x1b[2Jalpha.")
    done = world.run("-p", "what is in it?", input="\ufeffpiped\r\ntext")
    assert (done.returncode, done.stdout, done.stderr) == (0, "It says alpha.\n", "")
    assert model.said("user", 0) == ["what is in it?\n\npiped\ntext"]
    assert ["alpha" in result for result in model.said("tool")] == [True, False]


@pytest.mark.parametrize(
    "arguments", [("--print", "tui"), ("chat", "-p", "tui"), ("--mode", "ask", "-p", "tui")]
)
def test_flags_go_before_or_after_the_subcommand(world, model, arguments):
    assert world.run(*arguments).returncode == 0
    assert model.said("user") == ["tui"]


def test_json_is_one_event_a_line(world, model):
    model.reply("Hi")
    events = [json.loads(line) for line in world.run("-p", "hi", "--json").stdout.splitlines()]
    items = [event["item"] for event in events if event["type"] == "item"]
    assert [item["type"] for item in items] == ["user", "reply", "reply", "turn_end"]
    numbers = [event["seq"] for event in events if "seq" in event]
    assert numbers == list(range(1, len(numbers) + 1))


def test_continue_and_resume_carry_the_history(world, model):
    world.run("-p", "one")
    world.run("-p", "two", "-c")
    world.run("-p", "elsewhere", cwd=world.home)
    newest, oldest = world.sessions()
    assert (newest["title"], oldest["title"], oldest["state"]) == ("elsewhere", "one", "completed")
    assert oldest["id"] in world.run("sessions", "list").stdout
    world.run("-p", "three", "--resume", oldest["id"][:6])
    assert model.said("user") == ["one", "two", "three"]
    assert "There is no session nope" in world.run("-p", "x", "--resume", "nope").stderr


@pytest.mark.parametrize(
    ("mode", "made"), [("ask", []), ("accept-edits", ["a"]), ("yolo", ["a", "b"])]
)
def test_what_nobody_can_approve_is_refused(world, model, mode, made):
    model.reply(call("write", path="a", content="x"), call("bash", command="touch b"))
    model.reply("Done.")
    done = world.run("-p", "go", "--mode", mode)
    assert sorted(os.listdir(world.project)) == made
    assert (done.stdout, done.returncode != 0) == ("Done.\n", mode != "yolo")
    assert done.stderr.count("nobody could approve") == 2 - len(made)


def test_secrets_links_out_and_protected_paths_ask_even_when_edits_are_accepted(world, model):
    world.write(".env", "TOKEN=hush")
    (world.project / "link").symlink_to(world.write("~/outside.txt", "hush"))
    world.write("~/extra/notes.txt", "added")
    model.reply(
        call("read", path=".env"),
        call("read", path="link"),
        call("grep", pattern="hus."),
        call("write", path=".git/hooks/pre-commit", content="x"),
        call("read", path="../extra/notes.txt"),
    )
    done = world.run("-p", "go", "--mode", "accept-edits", "--add-dir", "../extra")
    assert done.stderr.count("was refused") == 3
    assert "hush" not in "".join(model.said("tool")) and "added" in model.said("tool")[-1]


def test_bad_calls_are_explained_to_the_model(world, model):
    model.reply(
        call("teleport"),
        Call("read", "{broken"),
        call("read", offset=1),
        call("glob", pattern="*", path=None),
    )
    assert world.run("-p", "go").returncode == 0
    unknown, broken, missing, with_null = model.said("tool")
    assert "no such tool" in unknown and "JSON" in broken and "`path`" in missing
    assert "Bad arguments" not in with_null


def test_passing_failures_are_retried_and_half_a_call_never_runs(world, model):
    model.reply(Refusal(429, headers=AT_ONCE))
    model.reply("Half", call("bash", command="touch ran"), CUT)
    model.reply("Whole.")
    done = world.run("-p", "go", "--mode", "yolo")
    assert (done.returncode, done.stdout) == (0, "Whole.\n")
    assert model.requests[0] == model.requests[2] and not os.listdir(world.project)


@pytest.mark.parametrize(
    ("environment", "refusal", "words"),
    [
        ({"OPENAI_API_KEY": "sk-wrong-key-123"}, None, "rejected the key in OPENAI_API_KEY"),
        ({}, Refusal(404, "no such model"), "Pick one with /model"),
        ({}, Refusal(500, "on fire", AT_ONCE), "on fire"),
        ({}, Refusal(429, "quota", (("Retry-After", "3600"),)), "Try again in 1h"),
        ({"OPENPROGRAM_MODEL": "antropic/x"}, None, "Did you mean anthropic?"),
        ({"OPENPROGRAM_MODEL": "anthropic/x"}, None, "/login anthropic, or set ANTHROPIC_API_KEY"),
        ({"OPENPROGRAM_MODEL": "", "OPENAI_API_KEY": ""}, None, "No model is set up"),
    ],
)
def test_a_failure_is_one_plain_message_with_the_remedy(world, model, environment, refusal, words):
    model.improvise = lambda body: [refusal]
    done = world.run("-p", "hi", env=environment)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert words in done.stderr and "sk-wrong" not in done.stderr


def test_a_server_that_is_down(world, model):
    model.__exit__()
    done = world.run("-p", "hi")
    assert (
        done.returncode == 1
        and "nothing answers at" in done.stderr
        and "OPENAI_BASE_URL" in done.stderr
    )


def test_config_as_people_save_it(world, model):
    del world.env["OPENPROGRAM_MODEL"]
    text = f'\ufeff\r\nModel = "mine/m"\r\n[providers.mine]\r\nbase_url = "{model.url}/"\r\n'
    config = world.write("~/.openprogram/config.toml", text)
    assert world.run("-p", "hi").returncode == 0 and model.keys_seen == [""]
    config.write_text('theme = "dark"\nmodel = mine\n')
    done = world.run("-p", "hi")
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "config.toml" in done.stderr and "line 2" in done.stderr


def test_a_silent_pipe_does_not_hang_it(world):
    with start(world, "-p", "hi", stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0
        assert b"--wait-for-stdin" in process.stderr.read()


def test_a_closed_pipe_is_no_error_to_show(world, model):
    model.reply("line\n" * 100_000)
    with start(world, "-p", "hi") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_interrupting_it_stops_the_turn(world, model):
    model.reply("Hm", Gate())
    with start(world, "-p", "hi") as process:
        until(lambda: model.requests)
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read()) == (130, b"")
    until(lambda: world.sessions()[0]["state"] == "interrupted")


def test_slash_commands_work(world, model):
    world.write("~/.openprogram/commands/git/sync.md", "Sync $ARGUMENTS")
    world.run("-p", "/SYNC with main")
    world.run("-p", "//sync", "-c")
    world.run("-p", "/etc/hosts is wrong", "-c")
    assert model.said("user") == ["Sync with main", "/sync", "/etc/hosts is wrong"]
    assert "| `bash` |" in world.run("-p", "/tools").stdout
    assert "/git:sync" in world.run("-p", "/help").stdout
    assert "Did you mean /sync?" in world.run("-p", "/synk").stderr


def test_keys_and_other_projects_variables_reach_no_tool_and_no_file(world, model):
    world.run("-p", "hi", env={"MARK": "first-project"})
    model.reply(call("bash", command="env; cat /proc/$PPID/environ"))
    world.run("-p", "go", "--mode", "yolo", env={"MINE": "second-project"})
    (output,) = model.said("tool")
    assert "second-project" in output and "first-project" not in output and KEY not in output
    stored = [path for path in world.state.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in stored)
    assert {path.stat().st_mode & 0o777 for path in stored} == {0o600}


def test_a_pasted_key_shows_in_no_listing(world):
    secret = "Zx81kQp4Lm02Vb77Tt35Yh9R"
    world.run("-p", f"my key is sk-proj-{secret}")
    runs = [world.run("sessions", *words) for words in (["list", "--json"], ["search", "key"])]
    runs.append(world.run("-p", f"/login sk-proj-{secret}"))
    for done in runs:
        assert "[redacted]" in done.stdout + done.stderr
        assert secret not in done.stdout + done.stderr


def test_only_the_answer_goes_to_stdout_when_there_is_nothing_to_continue(world):
    done = world.run("-c", "-p", "hi")
    assert done.stdout == "Nothing is scripted.\n" and "no earlier session" in done.stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("-p hi >/dev/full", "No space left on device"),
        ("tui --json", "--json goes with --print"),
        ("login", "needs an answer"),
        ("login openai", "No key was given"),
        ("logout nobody", "no provider called nobody"),
        ("mcp \"$(printf 'caf\\351')\"", "caf\ufffd"),
        ("-p hi <utf16", "UTF-16"),
    ],
)
def test_a_slip_on_the_command_line_is_named_on_stderr(world, line, said):
    world.write("utf16", "hi".encode("utf-16"))
    done = subprocess.run(
        f"openprogram {line}",
        shell=True,
        input="",
        cwd=world.project,
        env=world.env,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (1, "") and said in done.stderr


def test_a_prompt_needs_no_subcommand(world, model):
    assert "Nothing is scripted" in world.run("--mode", "auto", "fix the bug").stdout
    assert model.said("user") == ["fix the bug"]


def test_json_leaves_out_the_providers_key(world, model):
    world.write("notes.txt", KEY)
    model.reply(call("read", path="notes.txt"))
    printed = world.run("-p", "--json", "go").stdout
    assert KEY not in printed and "[redacted]" in printed


def test_instructions_kept_for_claude_code_are_read(world, model):
    names = ("~/.claude/CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    world.write("AGENTS.md", "")
    for number, name in enumerate(names):
        world.write(name, f"<mark {number}>")
    world.run("-p", "go")
    assert re.findall("<mark (.)>", model.said("system")[0]) == ["0", "1", "2"]


def test_a_listing_into_a_closed_pipe_ends_quietly(world):
    with start(world, "plugins") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
