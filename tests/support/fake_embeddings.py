"""An OpenAI-compatible embeddings endpoint on loopback. Model "NAME-64" has 64 dimensions."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def bag_of_words(text, model):
    vector = [0.0] * int(model.rsplit("-", 1)[1])
    for word in text.lower().split():
        vector[zlib.crc32(f"{model}{word}".encode()) % len(vector)] += 1
    return vector


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request["input"]))
        rows = [
            {"index": index, "embedding": bag_of_words(text, request["model"])}
            for index, text in enumerate(request["input"])
        ]
        too_much = max(map(len, request["input"])) > 600 or len(rows) > self.server.most_texts
        status = self.server.failures.pop() if self.server.failures else self.server.status
        self.send_response(413 if too_much else status)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps({"data": rows[::-1]}).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def fake_embeddings(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status = [], 200
        server.most_texts, server.failures = 32, []  # statuses that each come once
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.EMBEDDING_BASE_URL = f"http://127.0.0.1:{server.server_port}/v1"
        settings.EMBEDDING_MODEL, settings.EMBEDDING_API_KEY = "first-64", "key"
        yield server
        server.shutdown()
