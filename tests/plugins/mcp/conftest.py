import json
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from openprogram.api.testing import Harness
from openprogram_mcp import server
from support.waiting import PATIENCE


@pytest.fixture
def mock_command():
    return [sys.executable, "-S", str(Path(__file__).with_name("mock_server.py"))]


@pytest.fixture
def mock(mock_command):
    """Makes the config for one mock server."""

    def config(*quirks, name="mock", more=""):
        return f"[mcp.{name}]\ncommand = {json.dumps([*mock_command, *quirks])}\n{more}\n"

    return config


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Opens a harness on a config, and waits for its servers to start or fail."""
    monkeypatch.setattr(server, "PATIENCE_SECONDS", PATIENCE)
    with ExitStack() as stack:

        def opened(config=""):
            harness = stack.enter_context(Harness(tmp_path, config=config))
            harness.send("/mcp")
            return harness

        yield opened
