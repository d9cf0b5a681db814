import json

import pytest


@pytest.mark.parametrize(
    "target",
    [
        "http://me:swordfish@127.0.0.1:{port}/mcp?api_key=swordfish",
        "-- sh -c 'echo bad \"$@\" >&2' sh --api-key swordfish --password=swordfish",
        "-- false postgres://me:swordfish@db/app",
    ],
)
def test_no_secret_in_an_address_or_a_command_is_shown(start, model, target):
    app = start()
    shown = app.send(f"/mcp add one {target.format(port=model.server_port)}")
    shown += app.send("/mcp one")
    assert "[redacted]" in shown and "swordfish" not in shown


def test_a_listing_reads_well_as_plain_text(start):
    dying = json.dumps(["sh", "-c", "echo '[fatal] no *.db in __data__' >&2"])
    app = start(f'[mcp.a]\ncommand = ["${{_NOTES_TOKEN}}"]\n[mcp.b]\ncommand = {dying}')
    shown = app.send("/mcp")
    assert "variable `_NOTES_TOKEN`, which" in shown and "`[fatal] no *.db in __data__`" in shown
    assert "\\" not in shown
