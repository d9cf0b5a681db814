from support.model import Gate, call

LINES = "".join(f"line {n}\n" for n in range(1, 31))
ALT_RIGHT, ALT_DOWN = "\x1b[1;3C", "\x1b[1;3B"


def test_hunks_are_accepted_reverted_and_discussed(world, model, screen):
    world.write("a.txt", LINES)
    edited = LINES.replace("line 2\n", "two\n").replace("line 15", "middle").replace("line 29", "x")
    world.write("~/edited", edited)
    model.reply(gate := Gate(), call("bash", command="cat ~/edited > a.txt; echo new > b.txt"))
    terminal = world.tui("--mode", "full-access", *screen, size=(80, 40))
    terminal.enter("go")
    terminal.wait(lambda: model.requests)
    terminal.enter("/diff")
    terminal.see("Nothing has changed")
    gate.set()
    terminal.see("› Hunk 1 of 3", "r\xa0revert")
    terminal.wait(lambda: world.sessions()[0]["state"] == "completed")
    terminal.press("a")
    terminal.see("› Hunk 1 of 2", "u\xa0unaccept")
    terminal.press("u")
    terminal.see("› Hunk 1 of 3")
    terminal.press("a")
    terminal.see("› Hunk 1 of 2")
    terminal.press(ALT_DOWN, "r")
    terminal.see("› Hunk 2 of 2", "Revert this hunk?")
    terminal.press("y")
    terminal.see("› Hunk 1 of 1")
    assert world.read("a.txt") == edited.replace("x\n", "line 29\n")
    terminal.press(ALT_RIGHT, "r")
    terminal.see("› New file", "Revert this change?")
    world.write("b.txt", "moved on\n")
    terminal.press("y")
    terminal.see("changed since it was shown", "moved on")
    terminal.press("i", "enter", "a")
    terminal.see_draft("About the change to b.txt: a")


def test_the_list_fills_the_screen_and_typing_accepts_nothing(world, model, screen):
    model.reply(call("bash", command="for n in {10..49}; do echo x > f$n; done"))
    terminal = world.tui("--mode", "full-access", *screen, "go", size=(80, 36))
    terminal.see("40 files changed")
    terminal.enter("/diff")
    terminal.see("› f10", "f25", "File 1 of 40", "+ x", "a\xa0accept")
    terminal.press(*"are you sure")
    terminal.see_draft("are you sure")
    assert "File 1 of 40" in terminal.text


def test_without_views_the_diff_is_text(world, model):
    for name, content in {"old": LINES, "image": b"\0a", "run": "x\n", "text": "one\n"}.items():
        world.write(name, content).chmod(0o644)
    command = r"mv old new; printf '\0b' > image; chmod 750 run; echo two > text"
    model.reply(call("bash", command=command))
    world.run("-p", "--mode", "full-access", "go")
    shown = world.run("-c", "-p", "/diff").stdout
    for text in ("Renamed from old", "Binary content changed", "Mode 644 → 750", "-one\n+two"):
        assert text in shown


def test_reverting_a_rename_can_be_taken_back(app):
    (app.cwd / "old").write_text(LINES)
    app.call("bash", command="mv old new")
    ((part,),) = (file["parts"] for file in app.query("/changes-show")["files"])
    app.query(f"/changes-revert {part['id']}")
    assert [path.name for path in app.cwd.iterdir()] == ["old"]
    app.send("/rewind undo --yes")
    assert [path.name for path in app.cwd.iterdir()] == ["new"]


def test_acceptances_are_taken_back_one_by_one(app):
    (app.cwd / "old").write_text(LINES)
    app.call("bash", command="mv old new; echo x > other")
    shown = []
    for _ in range(2):
        shown.append(app.query("/changes-show"))
        app.query(f"/changes-accept {shown[-1]['files'][0]['parts'][0]['id']}")
    assert not app.query("/changes-show")["files"]
    for earlier in reversed(shown):
        app.query("/changes-unaccept")
        assert app.query("/changes-show") == earlier
