import contextlib
import signal
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.cli import WEBHOOK, run, wait_for, write
from support.install import project
from support.manifests import workload
from support.server import issue_certificates

POD = workload("Pod", labels={"podberth.io/class": "a"})


def files_of(folder):
    return {name: (folder / name).read_text() for name in ("ca.crt", "tls.crt", "tls.key")}


def test_certificates_are_private_unique_and_left_alone_until_due():
    first, second = issue_certificates("first", "--service=hook", "--namespace=ops"), issue_certificates("second")
    assert [stat.S_IMODE((first / name).stat().st_mode) for name in ("ca.key", "tls.key", "tls.crt")] == [
        0o600,
        0o600,
        0o644,
    ]
    strict = ("-x509_strict", "-purpose", "sslserver", "-verify_hostname", "hook.ops.svc")
    run("openssl", "verify", *strict, "-CAfile", first / "ca.crt", first / "tls.crt", check=True)
    paths = [folder / name for folder in (first, second) for name in ("ca.crt", "tls.crt")]
    assert len({run("openssl", "x509", "-noout", "-serial", "-in", path).stdout for path in paths}) == 4
    before = files_of(first)
    assert files_of(issue_certificates(first)) == before
    assert run(WEBHOOK, "certs", "--out", "third", "--host", "a,DNS:b").returncode == 2


def test_a_broken_policy_leaves_the_last_good_one(serve):
    write("base.yaml", "classes: {a: {}}")
    server = serve("--config", write("policy.yaml", "extends: [base.yaml]"), "--mode", "enforce")
    write("base.yaml", "classes: {a: {qos: Guaranted}}")
    assert "base.yaml:1:15" in server.wait_for_log("keeping the last good")["error"]
    assert not server.admit("validate", POD)["allowed"]
    assert server.metric('reload_failing{what="policy"}') == 1

    write("base.yaml", "classes: {a: {taints: []}}")
    server.wait_for_log("reloaded the policy")
    assert server.admit("validate", POD)["allowed"]
    assert server.metric('reload_failing{what="policy"}') == 0


def test_a_broken_certificate_leaves_the_last_good_one(serve):
    good = files_of(issue_certificates("issued"))
    server = serve(tls=project("volume", good))
    serial = server.serial()
    renewed = files_of(issue_certificates("issued", "--renew"))
    for count, broken in enumerate(({"tls.key": good["tls.key"]}, {"tls.crt": renewed["tls.crt"][:200]}), 1):
        project("volume", {**renewed, **broken})
        server.wait_for_log("keeping the last good", count)
        assert server.serial() == serial
    project("volume", renewed)
    server.wait_for_log("reloaded the certificate")
    assert server.serial() != serial


def test_intermediates_are_served(serve):
    def issue(name, *options):
        key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key")
        run("openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt", *options, check=True)
        return Path(f"{name}.crt").read_text()

    root, middle = issue("root"), issue("middle", "-CA", "root.crt", "-CAkey", "root.key")
    leaf = issue("leaf", "-CA", "middle.crt", "-CAkey", "middle.key", "-addext", "subjectAltName=IP:127.0.0.1")
    volume = project("volume", {"ca.crt": root, "tls.crt": leaf + middle, "tls.key": Path("leaf.key").read_text()})
    assert serve(tls=volume).request("GET", "/healthz").status == 200


def test_reloads_under_load_fail_no_request(serve):
    volume = project("volume", {**files_of(issue_certificates("issued")), "policy.yaml": "classes: {a: {}}"})
    server = serve("--config", volume / "policy.yaml", tls=volume)
    context, done = server.context(), threading.Event()

    def load():
        for _ in range(5000):
            with contextlib.closing(server.connect(context)) as connection:
                for endpoint in ("mutate", "validate") * 5:
                    assert server.admit(endpoint, POD, connection=connection)["allowed"]
                assert server.request("GET", "/metrics", connection=connection).status == 200
            if done.is_set():
                return

    with ThreadPoolExecutor(4) as clients:
        running = [clients.submit(load) for _ in range(4)]
        try:
            for count in (1, 2, 3):
                policy = f"classes: {{a: {{jobSeconds: {count}, namespaces: [.*]}}}}"
                project("volume", {**files_of(issue_certificates("issued", "--renew")), "policy.yaml": policy})
                for what in ("policy", "certificate"):
                    wait_for(
                        lambda what=what, count=count: (
                            server.metric(f'reloads_total{{what="{what}",result="success"}}') == count
                        ),
                        "a reload",
                    )
        finally:
            done.set()
        for client in running:
            client.result()


def test_sigterm_fails_readiness_sheds_connections_and_finishes_what_is_in_hand(serve):
    server = serve(delay="10m")
    kept, idle = server.connect(), server.connect()
    assert server.request("GET", "/readyz", connection=kept).getheader("Connection") is None
    server.process.terminate()
    server.wait_for_log("shutting down")
    assert server.request("GET", "/readyz").status == 503
    assert server.request("GET", "/healthz", connection=kept).getheader("Connection") == "close"
    assert server.admit("validate", POD)["allowed"]

    with server.raw() as in_hand:
        in_hand.sendall(b"GET /healthz HTTP/1.1\r\n")
        assert server.request("GET", "/healthz").status == 200
        server.process.send_signal(signal.SIGTERM)  # a second one cuts the delay short
        assert idle.sock.recv(1) == b""
        in_hand.sendall(b"\r\n")
        assert in_hand.recv(100).startswith(b"HTTP/1.1 200")
    assert server.process.wait(60) == 0


def test_an_emptied_policy_is_no_good_reload(serve):
    server = serve("--config", write("policy.yaml", "classes: {a: {qos: Guaranteed}}"), "--mode", "enforce")
    write("policy.yaml", "# nothing\n")
    assert "has been emptied" in server.wait_for_log("keeping the last good")["error"]
    assert not server.admit("validate", POD)["allowed"]
