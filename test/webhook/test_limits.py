import contextlib
import gzip
import http.client
import json
import socket
import ssl
import threading

import pytest
from support.cli import VIYA, run, wait_for, write
from support.manifests import workload
from support.server import review

POD = workload("Pod", placed="stateless")
HEAD = b"POST /validate HTTP/1.1\r\nHost: a\r\n"


def status_of(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status


def send(server, data, then_close=False):
    with server.raw() as connection:
        connection.sendall(data)
        return None if then_close else status_of(connection)


def test_idle_and_slow_clients_do_not_hold_up_a_new_request(serve):
    # The slow ones outlast the test, so an answer cannot be owed to their timing out.
    server = serve(*VIYA, "--request-timeout", "10m")
    context = server.context()
    with contextlib.ExitStack() as stack:
        for _ in range(256):
            idle = stack.enter_context(contextlib.closing(server.connect(context)))
            server.request("GET", "/healthz", connection=idle)
        for start in (b"PO", HEAD, HEAD + b"Content-Length: 7000000\r\n\r\n{") * 8:
            stack.enter_context(server.raw(context)).sendall(start)
        stack.enter_context(socket.create_connection((server.host, server.port)))
        assert server.admit("validate", POD)["allowed"]
        assert server.admit("validate", {**POD, "padding": "x" * 270_000})["allowed"]
        assert server.metric("open_connections") > 280


def test_the_deadline_is_for_the_whole_request(serve):
    server = serve("--request-timeout", "1s")
    for start in (HEAD + b"X-Slow: ", HEAD + b"Content-Length: 9000\r\n\r\n"):
        with server.raw() as connection, pytest.raises(OSError):
            connection.sendall(start)
            for _ in range(600):
                connection.sendall(b"a")
                threading.Event().wait(0.1)
    assert server.metric('refusals_total{reason="timeout"}') == 2


def test_connections_past_the_limit_are_closed(serve):
    server = serve("--max-connections", "3")
    with server.raw(), server.raw(), server.raw(), pytest.raises(OSError):
        server.raw()

    def serves_again():
        with contextlib.suppress(OSError):
            return server.metric('refusals_total{reason="connections"}') >= 1

    wait_for(serves_again, "a connection to be free")


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        (HEAD + b"Content-Length: 99999999999\r\n\r\n", 413),
        (HEAD + b"Content-Length: -1\r\n\r\n", 411),
        (HEAD + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}", 400),
        (HEAD + b"\r\n", 411),
        (HEAD + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n", 411),
        (HEAD + b"Content-Encoding: gzip\r\nContent-Length: 22\r\n\r\n" + gzip.compress(b"{}", mtime=0), 415),
        (HEAD + (b"X-A: " + b"a" * 1000 + b"\r\n") * 50 + b"\r\n", 431),
        (b"GET /" + b"a" * 20_000 + b" HTTP/1.1\r\n\r\n", 414),
        (b"GET /validate HTTP/1.1\r\n\r\n", 405),
        (b"GET /healthz/../metrics HTTP/1.1\r\n\r\n", 404),
        (b"nonsense\r\n\r\n", 400),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_bad_request_is_refused(serve, request_text, status):
    server = serve()
    assert send(server, request_text) == status
    assert server.request("GET", "/healthz").status == 200


def test_two_objects_of_three_mebibytes_pass(serve):
    large = {**POD, "padding": ["x" * 1000] * 3100}
    assert serve(*VIYA, "--mode", "enforce").admit("validate", large, "UPDATE", large)["allowed"]


@pytest.mark.unsanitized
def test_hostile_bodies_are_refused_with_memory_flat(serve):
    server = serve(*VIYA)
    envelope = json.dumps(review(POD, oldObject="HERE")).encode()

    def one_round():
        assert server.request("POST", "/validate", b" " * (8 << 20)).status == 413
        assert (
            server.request("POST", "/validate", envelope.replace(b'"HERE"', b"[" * 10**6 + b"]" * 10**6)).status == 400
        )
        assert (
            server.request("POST", "/validate", envelope.replace(b'"HERE"', b"[" + b"0," * 10**6 + b"0]")).status == 400
        )
        send(server, HEAD + b"Content-Length: 7000000\r\n\r\n" + b" " * 3_000_000, then_close=True)
        wait_for(lambda: server.metric("open_connections") == 1, "the connections to close")

    for _ in range(3):
        one_round()
    before = server.resident_mebibytes()
    for _ in range(25):
        one_round()
    assert server.resident_mebibytes() < before + 16


def test_tls_1_1_is_refused(serve):
    server = serve()
    connect = ("openssl", "s_client", "-connect", f"127.0.0.1:{server.port}", "-cipher", "DEFAULT:@SECLEVEL=0")
    assert [run(*connect, version).returncode for version in ("-tls1_1", "-tls1_2", "-tls1_3")] == [1, 0, 0]


def test_client_certificates_guard_admission_but_not_the_probes(serve):
    for name in ("friend", "stranger"):
        options = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}")
        run("openssl", "req", "-x509", *options, "-keyout", f"{name}.key", "-out", f"{name}.crt", check=True)
    server = serve("--client-ca", "friend.crt")

    def status_as(name):
        context = server.context()
        context.load_cert_chain(f"{name}.crt", f"{name}.key")
        with contextlib.closing(server.connect(context)) as connection:
            return server.request("POST", "/validate", review(POD), connection=connection).status

    assert status_as("friend") == 200
    with pytest.raises((ssl.SSLError, ConnectionError)):
        status_as("stranger")
    assert server.request("POST", "/validate", review(POD)).status == 403
    assert server.request("GET", "/readyz").status == 200


def test_hundreds_of_fixes_to_one_list_settle(serve):
    policy = {"extends": ["sas-viya"], "rules": {"toleration-foreign": {"fix": True}}}
    foreign = [{"key": "workload.sas.com/class", "value": "cas"}] * 500
    server = serve("--config", write("policy.yaml", policy))
    assert (
        server.request("POST", "/mutate", review(workload("Pod", cls="connect", pod={"tolerations": foreign}))).status
        == 200
    )
    assert server.metric('admission_requests_total{endpoint="mutate",result="patched"}') == 1


@pytest.mark.parametrize("headers", [b"X: y\r\n" * 150, b"X: " + b"y" * 9000 + b"\r\n"], ids=["many", "long"])
def test_excessive_headers_get_a_431_that_says_so(serve, headers):
    with serve().raw() as connection:
        connection.sendall(HEAD + headers + b"\r\n")
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, response.read()) == (431, b"the headers are too many or too long\n")


def test_a_number_beyond_64_bits_is_json(serve):
    assert serve(*VIYA).admit("validate", {**POD, "count": 10**20})["allowed"]


def test_work_stops_once_its_deadline_has_passed(serve):
    server = serve(*VIYA)
    pod = workload("Pod", cls="stateless", pod={"nodeSelector": {f"key-{number}": "x" for number in range(100_000)}})
    assert server.request("POST", "/validate?timeout=1ms", review(pod)).status == 504
    assert server.metric('admission_requests_total{endpoint="validate",result="abandoned"}') == 1


def test_a_review_that_would_take_too_much_memory_is_refused(serve):
    response = serve().request("POST", "/mutate", review(workload("Pod", pod={"containers": [{}] * 100_000})))
    assert (response.status, b"would take over" in response.body) == (400, True)
