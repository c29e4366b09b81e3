"""What release 0.1.0 leaves in a cluster, for the upgrade test to start from."""

import base64
import json
import re
import ssl

from support.cli import ROOT, run

RELEASE = ROOT / "test/data/release-0.1.0"
SECRET = "/api/v1/namespaces/podberth/secrets/podberth-tls"


def openssl(*arguments, **options):
    return run("openssl", *arguments, check=True, **options).stdout


def described(certificate):
    """Its names, algorithms and extensions: all but the dates and the lines of hexadecimal."""
    text = openssl("x509", "-noout", "-text", "-certopt=no_validity", stdin=certificate)
    return [line for line in text.splitlines() if not re.fullmatch(r"[\s:0-9a-fA-F]+", line)]


def lifetime_in_days(certificate):
    dates = openssl("x509", "-noout", "-dates", stdin=certificate).splitlines()
    start, end = (ssl.cert_time_to_seconds(line.split("=")[1]) for line in dates)
    return (end - start) // 86400


def recorded_secret(folder):
    """The Secret as the release wrote it. Its keys were not kept, so each certificate is signed again for a new one."""
    secret = json.loads((RELEASE / "secret.json").read_text())
    (folder / "key-ids").write_text("subjectKeyIdentifier=hash\nauthorityKeyIdentifier=keyid:always\n")
    for name, signer in (("ca", ["-key=ca.key"]), ("tls", ["-CA=ca.crt", "-CAkey=ca.key"])):
        recorded = base64.b64decode(secret["data"][f"{name}.crt"]).decode()
        key = openssl("genpkey", "-algorithm=EC", "-pkeyopt=ec_paramgen_curve:P-256")
        (folder / f"{name}.key").write_text(key)
        copy = ("x509", "-copy_extensions=copy")
        request = openssl(*copy, "-x509toreq", f"-key={name}.key", stdin=recorded, cwd=folder)
        days = f"-days={lifetime_in_days(recorded)}"
        certificate = openssl(*copy, "-req", *signer, days, "-extfile=key-ids", stdin=request, cwd=folder)
        assert described(certificate) == described(recorded)
        (folder / f"{name}.crt").write_text(certificate)
    secret["data"] = {name: base64.b64encode((folder / name).read_bytes()).decode() for name in secret["data"]}
    return secret


def install_release(cluster, values, folder):
    """Installs its chart, and stores what its program did on first start. Returns the Secret."""
    cluster.tool("helm", "install", "podberth", RELEASE / "chart", "--namespace=podberth", "-f", values)
    secret = recorded_secret(folder)
    assert cluster.patch(SECRET, secret)[0] == 200
    for kind in ("mutating", "validating"):
        path = f"/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations/podberth"
        hooks = cluster.get(path)["webhooks"]
        for hook in hooks:
            hook["clientConfig"]["caBundle"] = secret["data"]["ca.crt"]
        assert cluster.patch(path, {"webhooks": hooks})[0] == 200
    return secret
