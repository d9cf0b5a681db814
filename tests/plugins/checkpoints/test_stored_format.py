import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_checkpoints_of_version_1_still_undo(world):
    store = world.state / "checkpoints" / hashlib.sha256(bytes(world.project)).hexdigest()[:16]
    world.git("init", "-q", "--bare", store)
    for text in ("zone = None\n", "zone = UTC\n"):
        world.git(f"--git-dir={store}", "hash-object", "-w", world.write("dates.py", text))
    databases = {"store-v1": world.state / "sessions.db", "checkpoints-v1": store / "records.db"}
    for name, path in databases.items():
        script = (FIXTURES / f"{name}.sql").read_text("utf-8")
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script.replace("/home/user/app", str(world.project)))
    assert "Undid edit dates.py" in world.run("-c", "-p", "/undo --yes").stdout
    assert world.read("dates.py") == "zone = None\n"
