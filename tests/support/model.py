"""A scripted Chat Completions server. It rejects any history that a strict provider would."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-test-0123456789abcdefghij"
CUT = object()  # closes the connection in mid-stream
_call_numbers = itertools.count(1)


class Call(NamedTuple):
    name: str
    arguments: object


class Thought(NamedTuple):
    text: str


class Refusal(NamedTuple):
    status: int
    message: str = "no"
    headers: tuple = ()


class Gate(threading.Event):
    """The stream waits here until the test sets it."""


def call(name, **arguments):
    return Call(name, arguments)


class Model(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.keys_seen = []
        self.faults = []
        self.reads_at_most = 1 << 30
        self.window = None  # in tokens; longer requests are refused
        self.finish_reason = None  # in place of the usual one
        self.replies = []
        self.improvise = lambda body: ["Nothing is scripted."]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def reply(self, *pieces):
        """Script the next response: text, thoughts, calls, gates, or a refusal."""
        self.replies.append(pieces)

    def said(self, role, request=-1):
        """The text of each message in a request that has `role`."""
        contents = [m["content"] for m in self.requests[request]["messages"] if m["role"] == role]
        return [_text(content) for content in contents]


def _text(content):
    return (
        content if isinstance(content, str) else "".join(p.get("text", "") for p in content or ())
    )


def fault_in(messages):
    roles = [message["role"] for message in messages]
    if roles[:2] != ["system", "user"] or "system" in roles[1:]:
        return "one system message must lead, and a user's must follow it"
    unanswered = set()
    for before, message in itertools.pairwise(messages):
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered:
                return "a result has no call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return "a call has no result"
        elif message["role"] == before["role"]:
            return "roles must alternate"
        unanswered |= {each["id"] for each in message.get("tool_calls", ())}
    return "a call has no result" if unanswered else ""


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        if self._is_let_in():
            self._json(200, {"data": [{"id": "mock"}, {"id": "other"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self._is_let_in():
            return None
        if fault := fault_in(body["messages"]):
            self.server.faults.append(fault)
            return self._refuse(Refusal(400, fault))
        size, window = len(json.dumps(body)) // 4, self.server.window
        if window and size > window:
            return self._refuse(
                Refusal(400, f"This model's maximum context length is {window} tokens")
            )
        pieces = self.server.replies.pop(0) if self.server.replies else self.server.improvise(body)
        self.server.requests.append(body)
        if pieces and isinstance(pieces[0], Refusal):
            return self._refuse(pieces[0])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        return self._stream(pieces, min(size, self.server.reads_at_most))

    def _stream(self, pieces, prompt_tokens):
        calls = 0
        for piece in pieces:
            if piece is CUT:
                return
            if isinstance(piece, Gate):
                piece.wait(60)
            elif isinstance(piece, Thought):
                self._chunk({"reasoning_content": piece.text})
            elif isinstance(piece, Call):
                text = (
                    piece.arguments
                    if isinstance(piece.arguments, str)
                    else json.dumps(piece.arguments)
                )
                made = {"index": calls, "id": f"call{next(_call_numbers)}", "type": "function"}
                self._chunk(
                    {"tool_calls": [made | {"function": {"name": piece.name, "arguments": text}}]}
                )
                calls += 1
            else:
                self._chunk({"content": piece})
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20}
        reason = self.server.finish_reason or ("tool_calls" if calls else "stop")
        self._chunk({}, reason, usage=usage)
        self.wfile.write(b"data: [DONE]\n\n")

    def _chunk(self, delta, finish=None, **more):
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def _is_let_in(self):
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.server.keys_seen.append(key)
        if key not in (KEY, ""):
            self._refuse(Refusal(401, f"Incorrect API key: {key}"))
        return key in (KEY, "")

    def _refuse(self, refusal):
        self._json(refusal.status, {"error": {"message": refusal.message}}, refusal.headers)

    def _json(self, status, payload, headers=()):
        self.send_response(status)
        for name, value in (("Content-Type", "application/json"), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    def log_message(self, *_):
        pass
