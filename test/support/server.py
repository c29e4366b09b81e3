"""A running podberth-webhook, and a client for it."""

import base64
import http.client
import json
import re
import socket
import ssl
import subprocess
import tempfile
from pathlib import Path

import jsonpatch

from support.cli import WEBHOOK, run, wait_for


def issue_certificates(folder, *options):
    run(WEBHOOK, "certs", "--out", folder, "--host", "127.0.0.1", *options, check=True)
    return Path(folder)


def review(obj, operation="CREATE", old=None, **request):
    group, _, version = obj["apiVersion"].rpartition("/")
    kind = {"group": group, "version": version, "kind": obj["kind"]}
    namespace = obj["metadata"].get("namespace", "")
    fields = {"uid": "u-1", "operation": operation, "kind": kind, "namespace": namespace, "object": obj}
    body = {**fields, "oldObject": old, **request}
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": body}


def patched(obj, response):
    return jsonpatch.apply_patch(obj, json.loads(base64.b64decode(response["patch"]))) if "patch" in response else obj


def rules_named(response):
    text = "\n".join([response.get("status", {}).get("message", ""), *response.get("warnings", [])])
    return sorted(set(re.findall(r"^\[([a-z-]+)\]", text, re.M)))


class Server:
    def __init__(self, *arguments, host="127.0.0.1", authority=None, prefix=(WEBHOOK,), **options):
        self.host, self.authority = host, authority
        self.output = tempfile.NamedTemporaryFile()  # noqa: SIM115 (it lives as long as the server)
        command = [str(part) for part in (*prefix, *arguments)]
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=self.output, **options)
        try:
            self.port = self.wait_for_log("listening")["port"]
        except BaseException:
            self.process.kill()
            raise

    @classmethod
    def with_files(cls, certificates, *arguments, delay="0s", **options):
        tls = ("--tls-cert", certificates / "tls.crt", "--tls-key", certificates / "tls.key")
        fixed = ("serve", "--listen", "127.0.0.1:0", "--shutdown-delay", delay, *tls)
        return cls(*fixed, *arguments, authority=certificates / "ca.crt", **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        try:
            assert self.process.wait(60) == 0, self.text()
        finally:
            self.process.kill()

    def text(self):
        return Path(self.output.name).read_text()

    def log(self):
        return [json.loads(line) for line in self.text().split("\n")[:-1] if line.startswith("{")]

    def wait_for_log(self, message, count=1):
        def found():
            lines = [line for line in self.log() if message in line["message"]]
            assert len(lines) >= count or self.process.poll() is None, self.text()
            return lines[count - 1 :]

        return wait_for(found, f"the log to say {message}")[0]

    def context(self):
        if self.authority:
            return ssl.create_default_context(cafile=self.authority)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context

    def connect(self, context=None):
        connection = http.client.HTTPSConnection(self.host, self.port, context=context or self.context(), timeout=60)
        connection.connect()
        return connection

    def raw(self, context=None):
        plain = socket.create_connection((self.host, self.port), timeout=60)
        return (context or self.context()).wrap_socket(plain, server_hostname=self.host)

    def request(self, method, path, body=None, headers=None, connection=None):
        over = connection or self.connect()
        try:
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            over.request(method, path, data, {"Content-Type": "application/json", **(headers or {})})
            response = over.getresponse()
            response.body = response.read()
            return response
        finally:
            if connection is None:
                over.close()

    def admit(self, endpoint, obj, *arguments, connection=None, **request):
        body = review(obj, *arguments, **request)
        response = self.request("POST", f"/{endpoint}?timeout=10s", body, connection=connection)
        assert response.status == 200, response.body
        answer = json.loads(response.body)
        assert (answer["apiVersion"], answer["response"]["uid"]) == ("admission.k8s.io/v1", body["request"]["uid"])
        return answer["response"]

    def metric(self, series):
        lines = self.request("GET", "/metrics").body.decode().splitlines()
        return next(float(line.rsplit(" ", 1)[1]) for line in lines if line.startswith(f"podberth_{series} "))

    def serial(self):
        with self.raw() as connection:
            return connection.getpeercert(binary_form=True)

    def resident_mebibytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024
