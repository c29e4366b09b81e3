"""An API server that does on cue what a real one does only now and then: 410, 429, a new token."""

import contextlib
import http.server
import json
import queue
import ssl
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlparse

from support.cli import write

CORE_KINDS = ("Pod", "PersistentVolumeClaim", "Secret", "ConfigMap")


class MockApi(http.server.ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, certificates):
        super().__init__(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificates / "tls.crt", certificates / "tls.key")
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        # Each by the last step of a path.
        self.items, self.refusals, self.events = {}, {}, {}
        self.calls, self.token, self.closing = [], "first", False
        self.token_file = Path(write("token", self.token)).absolute()
        self.cluster = {
            "server": f"https://127.0.0.1:{self.server_address[1]}",
            "certificate-authority": str(certificates / "ca.crt"),
        }
        self.user = {"tokenFile": str(self.token_file)}
        config = {
            "current-context": "it",
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "clusters": [{"name": "it", "cluster": self.cluster}],
            "users": [{"name": "it", "user": self.user}],
        }
        self.kubeconfig = write("kubeconfig", config)
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def __exit__(self, *_):
        self.closing = True
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that leaves in mid-answer is part of these tests."""

    def queue_of(self, resource):
        return self.events.setdefault(resource, queue.Queue())

    def send(self, resource, kind, obj):
        """Gives the watch an event. A kind of None ends it."""
        self.queue_of(resource).put(kind and {"type": kind, "object": obj})

    def queries(self, resource):
        return [query for name, query in self.calls if name == resource]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self, status, body):
        text = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(text)

    def do_GET(self):
        api, url = self.server, urlparse(self.path)
        resource = url.path.rsplit("/", 1)[1]
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        api.calls.append((resource, query))
        if self.headers["Authorization"] != f"Bearer {api.token}":
            self.answer(401, {"message": "Unauthorized"})
        elif api.refusals.get(resource):
            self.answer(api.refusals[resource].pop(0), {"message": "not now"})
        elif url.path == "/api/v1":
            served = [{"name": f"{kind.lower()}s", "kind": kind, "namespaced": True} for kind in CORE_KINDS]
            self.answer(200, {"resources": served})
        elif "watch" in query:
            self.stream(api.queue_of(resource))
        else:
            items, start = api.items.get(resource, []), int(query.get("continue", 0))
            end = start + int(query.get("limit", len(items)))
            metadata = {"resourceVersion": "7", **({"continue": str(end)} if end < len(items) else {})}
            self.answer(200, {"metadata": metadata, "items": items[start:end]})

    def stream(self, events):
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        while not self.server.closing:
            with contextlib.suppress(queue.Empty):
                event = events.get(timeout=0.2)
                line = json.dumps(event).encode() + b"\n" if event else b""
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
                if not event or event["type"] == "ERROR":
                    return
