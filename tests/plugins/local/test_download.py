import asyncio
import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from openprogram.api import UserError
from openprogram_local import library

COMMIT = "c" * 40
SPLIT = [f"Q4_K_M/m-Q4_K_M-0000{number}-of-00002.gguf" for number in (1, 2)]
REPOSITORIES = {
    "owner/repo": ["README.md", "mmproj-Q4_K_M.gguf", "m-Q8_0.gguf", *SPLIT],
    "owner/plain": ["model.safetensors"],
}


def content(name):
    return f"GGUF{name}".encode().ljust(1_000_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.head(200, self.file())

    def do_GET(self):
        if self.path.startswith("/api/models/"):
            return self.listing(self.path.removeprefix("/api/models/").partition("?")[0])
        if "/resolve/" not in self.path:
            return self.head(404, b"")
        self.head(200, body := self.file())
        if not self.server.stalls:
            return self.wfile.write(body)
        self.server.stalled.set()
        with contextlib.suppress(ConnectionResetError):
            self.rfile.read(1)
        return self.server.hung_up.set()

    def listing(self, name):
        files = [{"rfilename": f, "size": len(content(f))} for f in REPOSITORIES.get(name, ())]
        body = json.dumps({"id": name, "sha": COMMIT, "siblings": files}).encode()
        self.head(200 if files else 401, body)
        self.wfile.write(body)

    def file(self):
        return content(self.path.partition(f"/resolve/{COMMIT}/")[2])

    def head(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(context):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.stalls, hub.stalled, hub.hung_up = False, threading.Event(), threading.Event()
        context.environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.005,), daemon=True).start()
        yield hub
        hub.shutdown()


class Someone:
    def __init__(self, agrees=True):
        self.agrees, self.questions, self.fractions = agrees, [], []

    async def confirm(self, title):
        self.questions.append(title)
        return self.agrees

    def progress(self, label, fraction=None):
        if fraction is not None:
            self.fractions.append(fraction)


def cached(context, pattern):
    return list(library.hub_cache(context).rglob(pattern))


def test_a_split_model_is_downloaded_once_with_consent(local, context):
    asyncio.run(local.prepare("owner/repo", context, user := Someone()))
    [question] = user.questions
    assert "owner/repo Q4_K_M (2 MB)" in question
    assert user.fractions == [0, 0.5, 1]
    assert len(cached(context, "*.gguf")) == 2
    assert library.model_file("owner/repo", context).read_bytes() == content(SPLIT[0])
    asyncio.run(local.prepare("owner/repo", context, user=None))


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ("owner/repo", "wasn't downloaded"),
        ("owner/repo:Q2_K", "no Q2_K. It has Q4_K_M, Q8_0"),
        ("owner/plain", "no GGUF model"),
        ("owner/unknown", "Check the spelling"),
    ],
)
def test_nothing_to_download(local, context, model, complaint):
    with pytest.raises(UserError, match=complaint):
        asyncio.run(local.prepare(model, context, Someone(agrees=False)))
    assert not cached(context, "*.gguf")


def test_no_network(local, context, hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(UserError, match="Can't reach Hugging Face"):
        asyncio.run(local.prepare("owner/repo", context, Someone()))


def test_a_cancelled_download_stops_and_leaves_no_partial_file(local, context, hub):
    hub.stalls = True

    async def cancel_midway():
        download = asyncio.create_task(local.prepare("owner/repo", context, Someone()))
        assert await asyncio.to_thread(hub.stalled.wait, 60)
        assert cached(context, "*.incomplete")
        download.cancel()
        await asyncio.wait([download])

    asyncio.run(cancel_midway())
    assert hub.hung_up.wait(30)
    assert not cached(context, "*.incomplete")
