import json

from support.model import KEY, call


def without_a_model(world):
    del world.env["OPENPROGRAM_MODEL"], world.env["OPENAI_API_KEY"]


def test_the_menu_completes_and_follows_the_disk(world, model, screen):
    app = world.tui(*screen)
    app.see("openai/mock")
    world.write(
        ".claude/commands/tidy.md",
        "\ufeff\r\n---\r\ndescription: Release: tidy up\r\n---\r\nTidy it",
    )
    app.send("/tdy")
    app.see("▸ /tidy", "Release: tidy up", "project")
    app.press("enter")
    app.see("Nothing is scripted")
    assert model.said("user") == ["Tidy it"]


def test_an_unknown_command_stays_in_the_composer(world):
    app = world.tui()
    app.enter("/hlep me")
    app.see("Did you mean /help?")
    app.see_draft("/hlep me")


def test_help_and_clear(world, model, screen):
    world.write("~/.openprogram/commands/help.md", "My own help")
    app = world.tui(*screen, "remember me", size=(100, 60))
    app.see("Nothing is scripted")
    app.enter("/help")
    app.see("/resume [id]", "/user:help", "My own help")
    app.enter("/clear")
    app.see("/new drops the context")
    assert "remember me" not in app.text
    app.enter("again")
    app.wait(lambda: len(model.requests) == 2)
    assert model.said("user") == ["remember me", "again"]


def test_new_and_resume(world, model, screen):
    model.reply("First answer")
    app = world.tui(*screen, "first topic")
    app.see("First answer")
    app.enter("/new")
    app.enter("second topic")
    app.see("Nothing is scripted")
    assert model.said("user") == ["second topic"]
    app.enter("/resume")
    app.see("▸ first topic")
    app.press("enter")
    app.see_draft("")
    app.enter("go on")
    app.wait(lambda: len(model.requests) == 3)
    assert model.said("user") == ["first topic", "go on"]


def test_model_lists_what_the_server_offers_and_remembers_the_choice(world, model):
    config = world.write("~/.openprogram/config.toml", "# mine\n")
    app = world.tui()
    app.enter("/model")
    app.see("other", "Another provider")
    app.enter("oth")
    app.see("The model is now openai/other")
    app.enter("hi")
    app.see("Nothing is scripted")
    assert model.requests[0]["model"] == "other"
    assert config.read_text() == '# mine\nmodel = "openai/other"\n'


def test_the_first_run_checks_a_key_stores_it_and_never_shows_it(world, model):
    without_a_model(world)
    app = world.tui()

    def offer(key):
        app.see("Paste an API key", "local server", "on this machine", "tour")
        app.press("enter")
        app.see("Whose key")
        app.enter("openai")
        app.see("Paste your OpenAI key")
        app.paste(f"{key}\n")
        app.press("enter")

    offer("sk-wrong-0123456789")
    app.see("The key is not saved")
    assert not (world.state / "keys.json").exists()
    app.see("Paste your OpenAI key")
    app.press("escape")
    app.see_draft("")
    app.enter("my first prompt")
    offer(KEY)
    app.see("OpenAI: choose a model")
    app.enter("mock")
    app.see("Nothing is scripted")
    assert model.said("user") == ["my first prompt"] and model.keys_seen[-1] == KEY
    assert (world.state / "keys.json").stat().st_mode & 0o777 == 0o600
    assert b"0123456789" not in app.output


def test_the_first_run_can_choose_a_server(world, model):
    without_a_model(world)
    app = world.tui()
    for shown, answer in (
        ("Where should", "server"),
        ("Which server", "another"),
        ("Its address", model.url),
        ("choose a model", "mock"),
    ):
        app.see(shown)
        app.enter(answer)
    app.see("The model is now server/mock")
    assert world.run("-p", "hi").returncode == 0


def test_login_and_logout_from_the_shell(world, model):
    del world.env["OPENAI_API_KEY"]
    assert world.run("login", "openai", input=f"{KEY}\n").returncode == 0
    assert json.loads((world.state / "keys.json").read_text()) == {model.url: KEY}
    world.run("-p", "hi", env={"OPENAI_BASE_URL": model.url.replace("127.0.0.1", "localhost")})
    assert model.keys_seen[-1] == "", "a stored key goes only to the address that it was checked at"
    assert "is removed" in world.run("logout", "openai").stdout
    assert json.loads((world.state / "keys.json").read_text()) == {}


def test_the_status_bar_follows_the_branch(world, model):
    world.commit_all()
    model.reply(call("bash", command="git switch -c third"), call("bash", command="git push"))
    app = world.tui()
    app.enter("!git switch -qc first")
    app.see("~/app (first)")
    world.git("switch", "-qc", "second")
    app.send("\x1b[I")
    app.see("~/app (second)")
    app.enter("go")
    app.approve()
    app.see("It pushes", "~/app (third)")
