import base64
import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from openprogram.api import UserError
from support.tls import serve_over_tls


class Guarded(ThreadingHTTPServer):
    """An MCP server that wants a bearer token, and the authorization server that gives them."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.config = f'[mcp.far]\nurl = "{self.origin}/mcp"\n'
        self.token, self.refreshes, self.consents = "first-token", True, True
        self.paths = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, origin, url = self.server, self.server.origin, urlsplit(self.path)
        server.paths.append(url.path)
        if "oauth-protected-resource" in url.path:
            self.reply(200, {"resource": f"{origin}/mcp", "authorization_servers": [origin]})
        elif "oauth-authorization-server" in url.path:
            names = ("authorization", "token", "registration")
            self.reply(200, {"issuer": origin} | {f"{n}_endpoint": f"{origin}/{n}" for n in names})
        elif url.path == "/authorization":
            query = dict(parse_qsl(url.query))
            verdict = {"code": query["code_challenge"]} if server.consents else {"error": "denied"}
            back = urlencode(verdict | {"state": query["state"]})
            self.reply(302, {}, Location=f"{query['redirect_uri']}?{back}")
        else:
            self.reply(405, {})

    def do_POST(self):
        self.server.paths.append(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/registration":
            self.reply(201, json.loads(body) | {"client_id": "client"})
        elif self.path == "/token":
            self.grant(dict(parse_qsl(body)))
        elif self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.reply(401, {}, **{"WWW-Authenticate": "Bearer"})
        else:
            self.answer(json.loads(body))

    def grant(self, form):
        proof = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        is_proven = form.get("code") == base64.urlsafe_b64encode(proof).decode().rstrip("=")
        if is_proven or (self.server.refreshes and form.get("refresh_token") == "again"):
            self.reply(200, {"access_token": self.server.token, "refresh_token": "again"})
        else:
            self.reply(400, {"error": "invalid_grant"})

    def answer(self, request):
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "far", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "pong"}]},
        }.get(request["method"])
        status = 200 if result else 400 if "id" in request else 202
        self.reply(status, {"jsonrpc": "2.0", "id": request.get("id"), "result": result})

    def reply(self, status, payload, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def far(monkeypatch):
    fetch = "import sys, urllib.request as r; r.urlopen(sys.argv[1])"
    monkeypatch.setenv("BROWSER", f"{sys.executable} -c '{fetch}' %s")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Guarded() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_logging_in_refreshing_and_logging_out(far, start):
    harness = start(far.config)
    assert "needs login. Run /mcp login far" in harness.send("/mcp")
    assert set(far.paths) == {"/mcp"}

    shown = harness.send("/mcp login far")
    assert f"{far.origin}/authorization?" in shown and "ready. 1 tool" in shown
    (stored,) = (harness.home / "mcp-logins").iterdir()
    assert stored.stat().st_mode & 0o777 == 0o600

    far.token = "second-token"
    assert harness.call("mcp__far__ping").output == "pong"
    assert "second-token" in stored.read_text()

    assert "needs login" in harness.send("/mcp logout far")
    assert not stored.exists()


def test_a_lapsed_login_opens_no_browser(far, start):
    harness = start(far.config)
    harness.send("/mcp login far")
    far.token, far.refreshes = "second-token", False
    assert "/mcp login far" in harness.call("mcp__far__ping").output
    assert far.paths.count("/authorization") == 1


def test_a_refused_login(far, start):
    far.consents = False
    harness = start(far.config)
    with pytest.raises(UserError, match="refused: denied"):
        harness.send("/mcp login far")
    assert not (harness.home / "mcp-logins").exists()


def test_a_server_that_goes_away(far, start):
    harness = start(far.config + f'headers = {{ Authorization = "Bearer {far.token}" }}')
    far.shutdown()
    far.server_close()
    assert "stopped before it answered" in harness.call("mcp__far__ping").output
    assert "not running" in harness.call("mcp__far__ping").output
    assert "failed" in harness.send("/mcp")


def test_headers_are_sent_and_never_shown(far, start):
    harness = start()
    add = f"/mcp add %s {far.origin}/mcp --header 'Authorization: Bearer %s'"
    assert "refused the Authorization header" in harness.send(add % ("wrong", "stale"))
    shown = harness.send(add % ("far", far.token)) + harness.send("/mcp far")
    assert "Authorization" in shown and far.token not in shown
    assert harness.call("mcp__far__ping").output == "pong"


def test_the_sessions_ca_and_a_key_that_is_named_reach_a_server(world, tmp_path):
    with Guarded() as far:
        world.env["SSL_CERT_FILE"] = str(serve_over_tls(far, tmp_path))
        far.token = world.env["OPENAI_API_KEY"]
        threading.Thread(target=far.serve_forever, args=(0.02,), daemon=True).start()
        headers = 'headers = { Authorization = "Bearer ${OPENAI_API_KEY}" }'
        world.configure(far.config.replace("http:", "https:") + headers)
        assert "ping" in world.run("mcp", "far").stdout
        far.shutdown()
