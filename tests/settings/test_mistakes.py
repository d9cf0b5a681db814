import pytest

from openprogram.errors import UserError
from openprogram.settings import config, mcp_json

HOOK = '[[hooks]]\nevent = "prompt"\ncommand = "true"\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('# vim = true\nVim = "yes"', "line 2, `vim`: Expected true or false, got text in quotes"),
        ('\nfront-end = "tui"', "line 2, `front_end`: Invalid value 'tui'; it can be ask, "),
        ('[mcp.a]\ncommand = ["a"]\n[mcp.b]\ncommand = "b"', "line 4, `mcp.b.command`: Expected a"),
        ("[providers.own]\n\nurl = 1", "line 3, `providers.own`: There is no setting `url`"),
        (HOOK + HOOK.replace("prompt", "soon"), "line 5, `hooks[1].event`: Invalid value 'soon'"),
        (HOOK + '[[hooks]]\nevent = "prompt"', "line 4, `hooks[1]`: It lacks `command`"),
        ("[permissions]\nask = []\nallow = [1]", "line 3, `permissions.allow[0]`: Expected text"),
        ("\n\nmodel = openai/x", "(at line 3, column 9). Text needs quotes"),
        ("model = “a/b”", "Use straight quotes"),
        ("[permissions]\nmodel = 'a/b'", "goes above the first [table]"),
        ("vim = True", "in lower case"),
        ('\n[permisions]\ndeny = ["read"]', "line 2: `permisions` should be `permissions`"),
        ("[permissions]\n[Permissions]", "line 1: `permissions` is there again"),
        ('[plugins.files]\nenabled = "false"', "line 2, `plugins.files.enabled`: Expected true"),
        ("[plugins.files]\nenable = false", "line 2: `enable` should be `enabled`"),
        ('[plugins.files]\ndeny = ["read(x)"]', "line 2: rules belong under [permissions]"),
        ("[providers.own]\ncontext_window = -5", "line 2, `providers.own.context_window`"),
    ],
)
def test_a_mistake_in_the_config_is_given_its_line(tmp_path, text, said):
    (tmp_path / "config.toml").write_text(text, "utf-8-sig", newline="\r\n")
    with pytest.raises(UserError) as refusal:
        config.load(tmp_path)
    assert str(tmp_path / "config.toml") in str(refusal.value) and said in str(refusal.value)


def test_letter_case_is_forgiven_in_our_names_only(tmp_path):
    (tmp_path / "config.toml").write_text(
        '[Permissions]\nDeny = ["read"]\n[plugins.Files]\nenabled = false\n'
        '[hooks]\nEvent = "prompt"\ncommand = "true"\n[mcp.Docs]\nEnv = {Token = "t"}'
    )
    loaded = config.load(tmp_path)
    assert loaded.permissions.deny == ["read"] and loaded.plugins == {"files": {"enabled": False}}
    assert loaded.hooks[0].event == "prompt" and loaded.mcp["Docs"].env == {"Token": "t"}
    (tmp_path / ".mcp.json").write_text(
        '{"a": {"Command": "a", "Args": ["-v"], "enabled": false, "disabledTools": []}}'
    )
    server = mcp_json.load_servers(tmp_path)["a"]
    assert server.command == ["a", "-v"] and not server.enabled


def test_an_unknown_setting_is_only_remarked_on(tmp_path):
    (tmp_path / "config.toml").write_text('vim = true\nmodle = "a/b"')
    loaded = config.load(tmp_path)
    assert loaded.vim and loaded.ignored[0].endswith("line 2: there is no setting `modle`.")


@pytest.mark.parametrize(
    ("server", "said"),
    [
        ('{"command": "a",\n"args": "-v"}', "line 5, `mcpServers.docs.args`: Expected a list"),
        ('{"comand": "a"}', "line 4: `comand` should be `command`"),
        ('{"type": "stdio"}', "line 4: `docs` has no `command`"),
        ('{"command": "a",\n}', "line [45] column"),
    ],
)
def test_so_is_one_in_mcp_json(tmp_path, server, said):
    (tmp_path / ".mcp.json").write_text(f'\n{{\n"mcpServers": {{\n"docs": {server}}}}}')
    with pytest.raises(UserError, match=said):
        mcp_json.load_servers(tmp_path)


def test_mcp_json_as_other_tools_write_it(tmp_path):
    (tmp_path / ".mcp.json").write_text(
        '{"mcpServers": {"_comment": "ours", "a": {"serverUrl": "http://a", "env": null},'
        '"b": {"command": "b", "env": {"DEBUG": true}, "cwd": "sub", "disabledTools": ["t"]}}}'
    )
    a, b = mcp_json.load_servers(tmp_path).values()
    assert (a.url, b.env, b.cwd, b.disabled_tools) == ("http://a", {"DEBUG": "true"}, "sub", ["t"])
