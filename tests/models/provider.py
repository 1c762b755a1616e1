"""A loopback stand-in for OpenAI, Anthropic and Bedrock, which answers or fails as it is told."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

HANG, GARBAGE = object(), object()


class Stopped(NamedTuple):
    """A reply that ends for that reason, in the provider's own word."""

    text: str
    reason: str


class Read(NamedTuple):
    """An OpenAI-compatible server's reply, after it has read that many tokens of the prompt."""

    tokens: int


def answer(path, step):
    if isinstance(step, Read):
        return answer(path, "ok") | {"usage": {"prompt_tokens": step.tokens, "completion_tokens": 1, "total_tokens": 0}}
    text, reason = step if isinstance(step, Stopped) else (step, None)
    if path.endswith("/converse"):
        message = {"role": "assistant", "content": [{"text": text}]}
        usage = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
        return {"output": {"message": message}, "stopReason": reason or "end_turn", "usage": usage}
    if "/messages" in path:
        usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10}
        content = [{"type": "text", "text": text}]
        head = {"id": "m", "type": "message", "role": "assistant", "model": "m"}
        return head | {"content": content, "stop_reason": reason or "end_turn", "usage": usage}
    message = {"role": "assistant", "refusal" if reason == "refusal" else "content": text}
    choice = {"index": 0, "finish_reason": "stop" if reason in (None, "refusal") else reason, "message": message}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send(404 if page is None else 200, page if isinstance(page, str) else json.dumps(page))

    def do_POST(self):
        server = self.server
        if self.path == "/api/generate":
            name = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"]
            server.pages["/api/ps"]["models"].append({"model": f"{name}:latest", "context_length": 4096})
            self.send(200, "{}")
            return
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        step = server.script[min(len(server.requests), len(server.script)) - 1]
        if step is HANG:
            server.closing.wait(10)
        elif step is GARBAGE:
            self.send(200, "<html>")
        elif isinstance(step, int):
            # As careless providers do, it echoes the key.
            self.send(step, json.dumps({"error": {"message": f"no: {self.headers['Authorization']}"}}))
        else:
            self.send(200, json.dumps(answer(self.path, step)))

    def send(self, status, body):
        self.server.headers.append(str(self.headers))
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body.encode())))
            if status == 429:
                self.send_header("Retry-After-Ms", "50")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def provider(*script, pages=None):
    """Each step is a reply's text, a Stopped, an HTTP status, HANG or GARBAGE. The last repeats. `pages` answer GET."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.script, server.requests, server.closing = script, [], threading.Event()
    server.pages, server.headers = pages or {}, []
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()
