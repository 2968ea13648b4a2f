import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (content := self.server.files.get(self.path[1:])) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.missing_bytes))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """Stands for a publisher, and serves its `files`."""
    monkeypatch.setenv("no_proxy", ",".join(filter(None, ("127.0.0.1", os.environ.get("no_proxy")))))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.missing_bytes = {}, [], 0
        server.mirror = ("--mirror", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
