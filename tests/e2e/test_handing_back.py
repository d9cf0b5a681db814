"""A message means the same when it comes back to the composer, or goes through a command."""

import pytest

from support.model import Gate, Refusal
from support.world import is_alive

LOG = "see @b.py\n" * 15


@pytest.fixture
def app(world):
    world.write("a.py", "in a")
    world.write("b.py", "in b")
    return world.tui()


def compose(app, start):
    app.enter("!echo $((6 * 7))th")
    app.see("42th")
    app.wait(lambda: app.draft() == "")
    app.send(f"{start} @a.py and ")
    app.paste(LOG)


def assert_is_whole(said, start):
    assert f"{start} @a.py and {LOG.rstrip()}" in said and "//" not in said
    assert "in a" in said and "42th" in said and "in b" not in said


def test_after_a_failed_turn(app, model):
    model.reply(Refusal(400, "nope"))
    compose(app, "//new breaks")
    app.press("enter")
    app.see("nope")
    app.see_draft("//new breaks @a.py and [pasted 15 lines]")
    app.press("enter")
    app.see("Nothing is scripted")
    assert_is_whole(model.said("user")[-1], "/new breaks")


@pytest.mark.parametrize(
    ("taking_back", "prefix"), [("\x1b[A", ""), ("/queue edit 1\r", "/queue ")]
)
def test_from_the_queue(app, model, taking_back, prefix):
    model.reply("Working", gate := Gate())
    app.enter("first")
    app.see("Working")
    compose(app, "look at")
    app.press("tab")
    app.see("queued")
    app.send(taking_back)
    app.see_draft(f"{prefix}look at @a.py and [pasted 15 lines]")
    app.press("enter")
    app.see("queued")
    gate.set()
    app.see("Nothing is scripted")
    assert_is_whole(model.said("user")[-1], "look at")


def test_through_a_command(app, model):
    compose(app, "/steer look at")
    app.press("enter")
    app.see("Nothing is scripted")
    assert_is_whole(model.said("user")[0], "look at")
    app.enter("again")
    app.wait(lambda: len(model.requests) == 2)
    assert model.said("user")[1] == "again"


def test_a_rewind_leaves_the_model_knowing_whether_it_plans(world, model):
    world.run("-p", "/plan tidy")
    world.run("tui", "-c", input="/rewind 1 conversation --yes\nagain\n")
    assert "Plan mode is on" in model.said("user")[0]
    world.run("tui", "-c", input="/plan off\n/rewind 1 conversation --yes\nagain\n")
    assert "Plan mode is on" in model.said("user")[0]
    world.run("tui", "-c", input="/mode ask\ntwo\n/rewind 2 conversation --yes\ngo\n")
    assert len(model.said("user")) == 2 and "Plan mode is off" in model.said("user")[1]


def test_a_script_gets_its_own_answer_and_leaves_a_paused_queue_alone(app, world, model):
    model.reply("Working", Gate())
    model.reply("For the script.")
    app.enter("first")
    app.see("Working")
    app.enter("/queue later")
    app.see("queued")
    app.press("escape")
    app.see("Stopped")
    app.press("ctrl+d")
    app.exit_status()
    assert world.run("-c", "-p", "mine").stdout == "For the script.\n"
    assert "later" in world.run("-c", "-p", "/queue list").stdout and len(model.requests) == 2
    world.run("-c", "-p", "/queue clear")
    assert "Nothing is queued" in world.run("-c", "-p", "/queue").stderr


def test_an_edited_message_keeps_its_place_in_a_paused_queue(app, model):
    model.reply("Working", Gate())
    app.enter("go")
    app.see("Working")
    for text in ("write", "commit"):
        app.enter(f"/queue {text}")
        app.see(f"queued    {text}")
    app.press("escape")
    app.see("Stopped")
    app.press("up")
    app.see_draft("commit")
    app.enter(" it")
    app.see("queued    commit it")
    app.press("enter")
    app.wait(lambda: len(model.requests) == 3)
    assert model.said("user")[-2:] == ["write", "commit it"]


def test_a_slow_hook_is_shown_and_stopping_it_gives_the_message_back(world, model):
    world.configure('[[hooks]]\nevent = "prompt"\ncommand = "echo $$ > pid; exec sleep 600"')
    app = world.tui()
    app.enter("my words")
    app.see("Waiting for a hook")
    app.wait(lambda: (world.project / "pid").exists() and world.read("pid"))
    app.press("escape")
    app.see_draft("my words")
    assert not is_alive(int(world.read("pid"))) and not model.requests


@pytest.mark.parametrize("later", ["/queue later", "/own"])
def test_a_message_sent_while_planning_goes_by_the_mode_of_its_own_turn(app, world, model, later):
    world.write("~/.openprogram/commands/own.md", "---\nallowed-tools: Read\n---\nlater")
    model.reply("The plan", gate := Gate())
    app.enter("/plan tidy")
    app.see("The plan")
    app.enter(later)
    app.see("queued")
    gate.set()
    app.see("Go ahead with the plan above?")
    app.enter("yes please")
    app.wait(lambda: len(model.requests) == 3)
    assert "Plan mode is on" in model.said("user")[0] and model.said("user")[-1] == "later"


def test_a_message_that_steers_tells_of_a_change_of_mode(app, model):
    model.reply("Working", gate := Gate())
    app.enter("go")
    app.see("Working")
    app.enter("/plan rethink")
    app.see("steering  rethink")
    gate.set()
    app.wait(lambda: len(model.requests) == 2)
    assert model.said("user")[-1].count("Plan mode is on") == 1


def test_a_plan_request_that_is_sent_again_tells_of_the_mode_once(world, model):
    model.reply(Refusal(400))
    assert world.run("-p", "/plan tidy").returncode
    world.run("-c", "-p", "tidy")
    assert "".join(model.said("user")).count("Plan mode is on") == 1
