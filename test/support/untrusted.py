"""For tests that nothing leaks, and that nothing is fetched."""

import contextlib
import http.server
import threading

from support.cli import podberth

MARKER = "hunter2"


def printed(*arguments):
    result = podberth(*arguments)
    return result.stdout + result.stderr


@contextlib.contextmanager
def listening():
    """The URL of a server on loopback that has nothing, and the paths that it has been asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
