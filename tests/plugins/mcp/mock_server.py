"""A small MCP server on stdio, written without the SDK so that it starts at once.

Its arguments name quirks. It keeps notes in its working folder for the tests to read.
"""

import json
import os
import sys
import time
from pathlib import Path

QUIRKS = sys.argv[1:]
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
TOOLS = ["echo", "give", "look", "crash", "hang", "grow", "a.b", "a/b", "long" * 20]
PROMPTS = {"note": ["text"], "trip": ["place", "how"], "ship": [], "lesson": []}
MODERN = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
subscription = {}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(line):
    with open("notes", "a") as file:
        print(line, file=file)


def text(words):
    return {"type": "text", "text": words}


def call(name, arguments, meta):
    note(f"call {name}")
    match name:
        case "give":
            return arguments
        case "look":
            return {"content": [text(json.dumps({"cwd": os.getcwd(), **os.environ}))]}
        case "crash":
            print("out of cheese", file=sys.stderr)
            sys.exit(7)
        case "hang":
            progress = {"progressToken": meta["progressToken"], "progress": 1, "total": 4}
            return send(method="notifications/progress", params=progress | {"message": "digging"})
        case "grow":
            TOOLS.append("grown")
            send(method="notifications/tools/list_changed", params={"_meta": subscription})
    return {"content": [text(arguments.get("text", name).replace("HALF", "\ud83c"))]}


def prompt(name, arguments):
    if arguments.get("text") == "from the assistant":
        return [("assistant", text("Hello."))]
    if name != "lesson":
        return [("user", text(f"{name} {json.dumps(arguments)}"))]
    return [
        ("user", {"type": "image", "data": PNG, "mimeType": "image/png"}),
        ("user", {"type": "resource", "resource": {"uri": "mock://a", "text": "Page one"}}),
        ("assistant", text("I see a dot.")),
    ]


def answer(id, method, params):
    about = {
        "capabilities": {"tools": {"listChanged": True}, "prompts": {}},
        "serverInfo": {"name": "mock", "version": "1"},
        "instructions": "Mind the gap. " * 5000,
    }
    match method:
        case "initialize" if "modern" not in QUIRKS:
            return about | {"protocolVersion": "2025-06-18"}
        case "server/discover":
            return about | {"supportedVersions": ["2026-07-28"]}
        case "subscriptions/listen":
            subscription["io.modelcontextprotocol/subscriptionId"] = id
            agreed = params | {"_meta": subscription}
            return send(method="notifications/subscriptions/acknowledged", params=agreed)
        case "tools/list":
            at = int(params.get("cursor", 0))
            same = {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
            more = {"nextCursor": str(at + 4)} if TOOLS[at + 4 :] else {}
            return {"tools": [{"name": name, **same} for name in TOOLS[at : at + 4]], **more}
        case "tools/call" if "garbled" in params.get("arguments", {}):
            return send(id=id, result=None)
        case "tools/call":
            return call(params["name"], params.get("arguments", {}), params["_meta"])
        case "prompts/list":
            return {
                "prompts": [
                    {"name": name, "arguments": [{"name": a, "required": True} for a in wanted]}
                    for name, wanted in PROMPTS.items()
                ]
            }
        case "prompts/get":
            said = prompt(params["name"], params.get("arguments", {}))
            return {"messages": [{"role": role, "content": block} for role, block in said]}
    return send(id=id, error={"code": -32601, "message": "No such method"})


def main():
    note(f"pid {os.getpid()}")
    print("A banner on the wrong stream", flush=True)
    if "broken" in QUIRKS and not Path("mended").exists():
        print("missing setting FOO", os.environ.get("TOKEN", ""), file=sys.stderr)
        sys.exit(3)
    for gate in {"late", "never"} & set(QUIRKS):
        while not Path(gate).exists():
            time.sleep(0.01)
    for line in sys.stdin:
        message = json.loads(line)
        if "noisy" in QUIRKS:
            sys.stderr.write(("NOISE" * 20 + "\n") * 20_000)
        if "id" not in message:
            note(message["method"])
        elif result := answer(message["id"], message["method"], message.get("params") or {}):
            send(id=message["id"], result=result | (MODERN if "modern" in QUIRKS else {}))


if __name__ == "__main__":
    main()
