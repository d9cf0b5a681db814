"""A small app on openprogram.ink: type an item, and Enter adds it to the list. Esc leaves."""

from openprogram.ink import (
    CARET,
    Box,
    Spacer,
    Static,
    Text,
    component,
    render,
    use_app,
    use_clock,
    use_input,
    use_paste,
    use_ref,
    use_state,
)


@component
def Elapsed():
    now = use_clock(every=1.0)
    return Text(f"{now - use_ref(now).current:.0f}s", style="muted")


@component
def Groceries():
    app = use_app()
    items, set_items = use_state([])
    typed, set_typed = use_state("")

    def on_key(key):
        if key.name == "escape":
            app.exit(items)
        elif key.name == "enter" and typed:
            set_items([*items, typed])
            set_typed("")
        else:
            set_typed(typed[:-1] if key.name == "backspace" else typed + key.text)

    use_input(on_key)
    use_paste(lambda paste: set_typed(typed + " ".join(paste.text.split())))
    return Box(
        Static(items, lambda item: Text(("✓ ", "success"), item)),
        Box(
            Text(typed, CARET), Spacer(), Elapsed(), direction="row", border="round", padding=(0, 1)
        ),
    )


if __name__ == "__main__":
    print(render(Groceries()))
