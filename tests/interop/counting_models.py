"""An embeddings and a chat endpoint in one, which keep what they were asked and can hold back their answers."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

DIMENSIONS = 384


def embedding(text: str) -> list[int]:
    """Counts runs of three letters, so that texts with like words lie near each other."""
    vector = [0] * DIMENSIONS
    for start in range(max(len(text) - 2, 1)):
        vector[zlib.crc32(text[start : start + 3].lower().encode()) % DIMENSIONS] += 1
    return vector


class Handler(BaseHTTPRequestHandler):
    server: "CountingModels"

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.endswith("/embeddings"):
            self.server.embedded += body["input"]
            answer = {"data": [{"embedding": embedding(text)} for text in body["input"]]}
        else:
            self.server.asked.append(json.dumps(body["messages"]))
            summary = " ".join(
                re.findall(r"^user: (.*)", body["messages"][-1]["content"], re.MULTILINE | re.IGNORECASE)
            )
            answer = {"choices": [{"message": {"content": f"The user said: {summary}"}, "finish_reason": "stop"}]}
        self.server.answering.wait()
        data = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(data)))
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class CountingModels(ThreadingHTTPServer):
    """A context manager."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.embedded: list[str] = []
        self.asked: list[str] = []
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.answering.set()
        self.shutdown()
        self.server_close()
