"""The page in a real browser, on the real worker."""

import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from support import needs
from support.model import Gate, call
from support.waiting import PATIENCE, until

expect.set_options(timeout=PATIENCE * 1000)
PASTE_AN_IMAGE = """() => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["GIF89a"], "a.gif", { type: "image/gif" }));
    document.getElementById("draft").dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


@pytest.fixture(scope="module")
def browser():
    needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def visit(page, world, *flags):
    page.goto(world.run("web", *flags).stdout.strip())
    see(page, "#status", "openai/mock")


def see(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def enter(page, text):
    page.fill("#draft", text)
    page.press("#draft", "Enter")


def test_a_terminal_and_the_page_share_a_session_and_the_commands(world, model, page):
    world.write("a.py", "one = 1\n")
    model.reply(call("read", path="a.py"), call("edit", path="a.py", old_text="1", new_text="2"))
    model.reply("It is **two** ", gate := Gate(), "now.")
    app = world.tui("change it")
    app.see("approve")
    visit(page, world, "-c")
    assert "#" not in page.url
    see(page, "#approval .added", "one = 2")
    see(page, "#sessions", "Needs you")
    page.click("#approval [data-key=y]")
    see(page, "#items strong", "two")
    gate.set()
    app.see("It is two now.")
    assert world.read("a.py") == "one = 2\n"

    world.write(".openprogram/commands/greet.md", "---\ndescription: Says hello\n---\nHello there")
    app.send("/gree")
    app.see("Says hello")
    page.fill("#draft", "/gree")
    see(page, "#menu", "Says hello")
    page.press("#draft", "Enter")
    page.click("#question >> text=Take control")
    app.see("Nothing is scripted")
    assert model.said("user")[-1].endswith("Hello there")

    page.click("#show-report")
    see(page, ".verdict h2", "unverified")
    page.click("#findings section:has(h3:text('Changes')) summary")
    see(page, "#findings details[open] .record", "one = 2")
    page.press("#moment", "Home")
    expect(page.locator(".verdict h2")).not_to_have_text("unverified")


def test_editing_denying_queueing_and_stopping_then_losing_the_worker(world, model, page):
    model.reply(call("bash", command="touch theirs"))
    model.reply("Thinking it over", Gate())
    visit(page, world)
    enter(page, "go")
    page.click("#approval [data-key=e]")
    page.keyboard.press("Control+a")
    page.keyboard.type("touch mine\n")
    see(page, "#approval .request", "touch mine")
    expect(page.locator("#approval [data-key=f]")).to_be_enabled()
    page.keyboard.type("y")  # goes to the composer
    page.keyboard.press("Control+o")
    page.keyboard.type("fnot today\n")
    see(page, "#items", "Thinking it over")
    assert "not today" in model.said("tool")[0] and not list(world.project.iterdir())

    page.fill("#draft", "later")
    page.press("#draft", "Alt+Enter")
    page.click("#queue >> text=Take back")
    expect(page.locator("#draft")).to_have_value("later")
    page.keyboard.press("Escape")
    see(page, "#items", "Stopped.")
    page.reload()
    see(page, "#items", "Stopped.")
    expect(page.locator("#draft")).to_have_value("later")
    page.select_option("#mode", "plan")
    expect(page.locator("#mode")).to_have_value("plan")
    enter(page, "/vim")
    see(page, "#items", "/vim is for the terminal app")

    world.end_worker(signal.SIGKILL)
    see(page, "#link", f"openprogram web --resume {page.evaluate('sessionStorage.session')}")
    enter(page, "/theme")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    enter(page, "keep me")
    see(page, "#note", "Not sent")
    expect(page.locator("#draft")).to_have_value("keep me")


def test_a_pasted_image_the_plan_and_history(world, model, page):
    model.reply(call("plan", steps=[{"text": "Look closely", "status": "active"}]))
    model.reply("I see ", gate := Gate(), "an otter.")
    visit(page, world)
    page.evaluate(PASTE_AN_IMAGE)
    expect(page.locator("#draft")).to_have_value("[image #1]")
    page.keyboard.type(" is what?\n")
    see(page, "#plan .active", "Look closely")
    see(page, "#items", "I see")
    assert "data:image/gif;base64,R0lGODlh" in str(model.requests[0])
    enter(page, "/clear")
    see(page, "#note", "cleared")
    gate.set()
    expect(page.get_by_text("I see an otter.")).to_be_visible()

    page.reload()
    page.fill("#draft", "half a thought")
    up, down = "ArrowUp", "ArrowDown"
    for keys, text in (([up] * 3, "[image #1] is what?"), ([down] * 2, "half a thought")):
        for key in keys:
            page.press("#draft", key)
        expect(page.locator("#draft")).to_have_value(text)


def test_hostile_markup_stays_text_and_the_policy_backs_that_up(world, model, page):
    elsewhere = f"{model.url}/pixel"
    markup = f'<img src="{elsewhere}" onerror="document.title=1"><script>document.title=1</script>'
    links = f"![a]({elsewhere}) [b](javascript:document.title=1) [c](/socket)"
    model.reply(f'{markup}\n\n{links}\n\n```"><img>\n{markup}\n```', call("bash", command=markup))
    visit(page, world)
    enter(page, markup)
    see(page, "#approval", markup)
    see(page, "#items .prose", markup)
    assert page.locator("body img, body script").count() == 0
    anchors = page.eval_on_selector_all("a", "all => all.map(a => [a.href, a.rel])")
    assert anchors == [[elsewhere, "noreferrer"]]

    refusals = []
    page.on("console", lambda message: refusals.append(message.text))
    page.evaluate("html => { document.body.innerHTML = html }", markup)
    until(
        lambda: all(kind in "".join(refusals) for kind in ("img-src", "script-src")),
        pause=lambda: page.wait_for_timeout(5),
    )
    assert page.title() != "1" and len(model.keys_seen) == len(model.requests)


def test_a_reload_keeps_the_mode_and_agent_of_a_session_with_no_message_yet(world, page):
    world.configure('agent = "mine"\n[agents.mine]\ncommand = ["cat"]')
    page.goto(world.run("web", "--mode", "auto").stdout.strip())
    see(page, "#status", "mine")
    page.select_option("#mode", "plan")
    page.wait_for_function("() => sessionStorage.mode === 'plan'")
    page.reload()
    see(page, "#status", "mine")
    expect(page.locator("#mode")).to_have_value("plan")


def test_a_reload_gives_back_a_message_that_waits_behind_a_question(world, page):
    world.write(".mcp.json", '{"mcpServers": {"theirs": {"command": "cat"}}}')
    visit(page, world)
    enter(page, "my words")
    see(page, "#question", "Trust this project?")
    page.reload()
    expect(page.locator("#draft")).to_have_value("my words")


def test_typing_goes_on_after_a_picker_or_a_click(world, page):
    visit(page, world)
    page.keyboard.type("/model \n")
    expect(page.locator("#question")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#question")).to_be_hidden()
    page.keyboard.type("my")
    page.click("#chat")
    page.keyboard.type(" words")
    expect(page.locator("#draft")).to_have_value("my words")


def test_a_reload_keeps_the_folder_of_a_new_session(world, page):
    world.run("-p", "over there", cwd=world.write("~/other/file").parent)
    visit(page, world)
    page.click("#sessions >> text=over there")
    see(page, "#status", "~/other")
    enter(page, "/new")
    see(page, "#title", "New session")
    page.reload()
    see(page, "#status", "~/other")
