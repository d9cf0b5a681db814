"""Skipping a test, with the reason, where this machine lacks something."""

import os
import shutil
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"


def program(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def python_for_the_sandbox():
    """It hides the temporary folders, where ours may live."""
    for path in ("/usr/bin/python3", os.path.realpath(sys.executable)):
        if os.path.exists(path) and not path.startswith(("/tmp/", "/var/tmp/")):
            return path
    pytest.skip("every Python here is in a folder that the sandbox hides")


def corpus(path):
    if not (found := SHARED / "corpus" / path).exists():
        pytest.skip(f"the public test data is not at ../shared/corpus/{path}")
    return found
