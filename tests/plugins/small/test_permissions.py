import pytest

from openprogram.api import UserError


@pytest.mark.parametrize("mode", ["full-access", "yolo"])
def test_a_switch_takes_on_and_off(harness, mode):
    def mode_after(line):
        harness.send(line)
        return harness.transcript.state.mode

    harness.send("/mode auto")
    assert mode_after(f"/{mode} off") == "auto"
    harness.answers = ["yolo" if mode == "yolo" else "yes"]
    assert mode_after(f"/{mode} on") == mode_after(f"/{mode} ON") == mode
    with pytest.raises(UserError, match="on or off"):
        harness.send(f"/{mode} of")
    assert mode_after("/full-access off") == "ask"


def test_a_rule_for_no_tool_is_saved_with_a_remark(harness):
    assert "Did you mean bash?" in harness.send("/permissions deny bsah")
    assert "No tool matches zzz" in harness.send("/permissions allow zzz")
    assert "`zzz`" in harness.send("/permissions")
    for rule in ("Read(a)", "full:bash(ls)", "WebFetch", "*"):
        assert "No tool" not in harness.send(f"/permissions allow {rule}")
