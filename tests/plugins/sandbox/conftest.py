import pytest

from openprogram.api.testing import Harness
from support import needs


@pytest.fixture
def home(tmp_path, monkeypatch):
    """It holds the project and the state folder."""
    needs.program("bwrap")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path


@pytest.fixture
def app(home):
    with Harness(home) as harness:
        yield harness
