"""A user's own command has the agent fix a real repository; then they leave, and come back."""

import pytest

from support import needs
from support.model import call

BROKEN = "def double(n):\n    return n + 2\n"
TEST = "import unittest\nfrom maths import double\n\nclass T(unittest.TestCase):\n"
TEST += "    def test(self):\n        self.assertEqual(double(5), 10)\n"


@pytest.mark.parametrize("flags", ["", "--no-alt-screen", "--plain"])
def test_fix_a_test_then_quit_and_resume(world, model, flags):
    world.write("maths.py", BROKEN)
    world.write("test_maths.py", TEST)
    world.write("AGENTS.md", "Use four spaces.")
    world.write(
        ".openprogram/commands/fix.md", "---\nargument-hint: <file> <goal>\n---\nFix $1 so that $2."
    )
    world.commit_all()
    model.reply("Looking.", call("read", path="maths.py"), call("grep", pattern="double"))
    model.reply(call("edit", path="maths.py", old_text="n + 2", new_text="n * 2"))
    model.reply(call("bash", command=f"{needs.python_for_the_sandbox()} -B -m unittest -q"))
    model.reply("It **passes** now.")
    tmux = world.tmux(size=(100, 50))

    def approve(shown):
        tmux.see(shown)
        if flags == "--plain":
            tmux.wait(lambda: tmux.text.rstrip().endswith("):"))
            tmux.enter("y")
        else:
            tmux.approve()

    tmux.enter(f"openprogram tui {flags}")
    tmux.see("You:" if flags == "--plain" else "openai/mock")
    tmux.enter('/fix maths.py "it doubles"')
    tmux.see("return n * 2")
    assert world.read("maths.py") == BROKEN
    approve("return n * 2")
    approve("unittest -q")
    tmux.see("It passes now.")
    assert world.git("diff", "--stat").startswith(" maths.py | 2 +-")
    assert model.said("user", 0) == ["Fix maths.py so that it doubles."]
    assert "Use four spaces." in model.said("system")[0]
    assert "OK" in model.said("tool")[-1]

    tmux.enter("/quit")
    (session,) = world.sessions()
    tmux.see(f"{flags} --resume {session['id']}")
    world.run("worker", "stop")
    tmux.enter(f"clear; openprogram --resume {session['id']} {flags}")
    tmux.wait(lambda: "--resume" not in tmux.text)
    tmux.see('/fix maths.py "it doubles"', "Looking.", "+1 −1", "exit 0", "It passes now.")


def test_the_tour_needs_no_model_and_touches_only_its_scratch_folder(world):
    for name in ("OPENPROGRAM_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        del world.env[name]
    app = world.tui("--demo", size=(100, 40))
    app.see("tour/scripted")
    app.see_draft("fix the failing date test")
    app.press("enter")
    app.approve()
    app.approve()
    app.see("exit 0", "That's the tour")
    assert list(world.project.iterdir()) == []
