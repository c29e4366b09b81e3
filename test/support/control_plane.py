"""A real etcd, API server, scheduler and controller manager on loopback.

There is no kubelet: Nodes are plain objects, and Pods are bound but never run. Services get loopback cluster IPs, which
the API server dials directly, so a webhook can listen on its own Service's address.
"""

import http.client
import json
import os
import secrets
import socket
import ssl
import subprocess
import threading
import time
from pathlib import Path

from support.cli import LINTER, run, to_yaml, wait_for, write

CONTROLLERS = "deployment,replicaset,statefulset,daemonset,job,disruption,garbagecollector"


def free_ports(count):
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in held]
    for one in held:
        one.close()
    return ports


def path_of(obj, namespace="default"):
    prefix = "/apis/" if "/" in obj["apiVersion"] else "/api/"
    kind = obj["kind"].lower()
    global_kind = kind in ("node", "namespace", "persistentvolume", "csinode") or kind.endswith(
        ("class", "webhookconfiguration")
    )
    scope = "" if global_kind else f"/namespaces/{obj['metadata'].get('namespace', namespace)}"
    return f"{prefix}{obj['apiVersion']}{scope}/{kind}{'es' if kind.endswith('s') else 's'}"


class ControlPlane:
    def __init__(self, folder, controllers=CONTROLLERS, service_accounts=False):
        self.controllers, self.service_accounts = controllers, service_accounts
        self.folder = Path(folder)
        self.bin = Path(os.environ["K8S_BIN"])
        self.processes = []
        self.token = secrets.token_hex(16)
        self.local = threading.local()
        self.client_port, self.peer_port, self.port = free_ports(3)
        self.kubeconfig = self.write_kubeconfig("kubeconfig", self.token)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def write_kubeconfig(self, name, token, port=None):
        cluster = {
            "server": f"https://127.0.0.1:{port or self.port}",
            "certificate-authority": str(self.folder / "apiserver.crt"),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "local",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": "user", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "user"}}],
        }
        path = write(self.folder / name, config)
        path.chmod(0o600)
        return path

    def launch(self, program, **flags):
        arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        with open(self.folder / f"{program}.log", "a") as log:
            self.processes.append(subprocess.Popen([self.bin / program, *arguments], stdout=log, stderr=log))

    def start(self):
        client, peer = (f"http://127.0.0.1:{port}" for port in (self.client_port, self.peer_port))
        key = self.folder / "service-account.key"
        run("openssl", "genrsa", "-out", key, "2048", check=True)
        self.launch(
            "etcd",
            data_dir=self.folder / "etcd",
            unsafe_no_fsync="true",
            listen_client_urls=client,
            advertise_client_urls=client,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        )
        self.launch(
            "kube-apiserver",
            etcd_servers=client,
            cert_dir=self.folder,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=self.port,
            endpoint_reconciler_type="none",
            authorization_mode="RBAC",
            token_auth_file=write(self.folder / "tokens.csv", f"{self.token},admin,admin,system:masters\n"),
            service_cluster_ip_range="127.96.0.0/16",
            service_account_issuer="https://kubernetes.default.svc",
            service_account_key_file=key,
            service_account_signing_key_file=key,
            # With no kubelet, nothing would ever clear the not-ready taint.
            disable_admission_plugins="TaintNodesByCondition" + ("" if self.service_accounts else ",ServiceAccount"),
        )
        wait_for(self.is_ready, "the API server", 120)
        shared = {
            "kubeconfig": self.kubeconfig,
            "leader_elect": "false",
            "secure_port": 0,
            "kube_api_qps": 1000,
            "kube_api_burst": 1000,
        }
        self.launch("kube-scheduler", **shared)
        self.launch("kube-controller-manager", controllers=self.controllers, **shared)

    def restart_api_server(self, meanwhile=lambda: None):
        (old,) = (one for one in self.processes if Path(one.args[0]).name == "kube-apiserver")
        old.kill()
        old.wait()
        meanwhile()
        with open(self.folder / "kube-apiserver.log", "a") as log:
            self.processes[self.processes.index(old)] = subprocess.Popen(old.args, stdout=log, stderr=log)
        wait_for(self.is_ready, "the API server", 120)

    def is_ready(self):
        for process in self.processes:
            assert process.poll() is None, (self.folder / f"{Path(process.args[0]).name}.log").read_text()[-2000:]
        try:
            return all(self.call("GET", path)[0] == 200 for path in ("/readyz", "/api/v1/namespaces/default"))
        except OSError:
            return False

    def call(self, method, path, body=None, content_type="application/json"):
        """Returns the status, the decoded body and the warnings."""
        # The API server closes a connection that has been idle for 90 s.
        if getattr(self.local, "connection", None) is None or time.monotonic() - self.local.used > 60:
            context = ssl.create_default_context(cafile=self.folder / "apiserver.crt")
            self.local.connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=context, timeout=60)
        connection, self.local.connection = self.local.connection, None
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        response = connection.getresponse()
        text = response.read()
        self.local.connection, self.local.used = connection, time.monotonic()
        return (
            response.status,
            json.loads(text) if text.startswith(b"{") else text,
            response.headers.get_all("Warning") or [],
        )

    def attempt(self, obj, namespace="default", query=""):
        return self.call("POST", path_of(obj, namespace) + query, obj)

    def create(self, obj, namespace="default", query=""):
        status, body, _ = self.attempt(obj, namespace, query)
        assert status == 201, body
        return body

    def get(self, path):
        status, body, _ = self.call("GET", path)
        assert status == 200, body
        return body

    def patch(self, path, body):
        return self.call("PATCH", path, body, "application/merge-patch+json")

    def set_status(self, obj, **status):
        code, stored, _ = self.patch(f"{path_of(obj)}/{obj['metadata']['name']}/status", {"status": status})
        assert code == 200, stored
        return stored

    def remove(self, obj, grace=0):
        """No controller runs here that would lift a volume's or a claim's finalizer."""
        path = f"{path_of(obj)}/{obj['metadata']['name']}"
        if obj["kind"].startswith("PersistentVolume"):
            self.patch(path, {"metadata": {"finalizers": None}})
        return self.call("DELETE", f"{path}?gracePeriodSeconds={grace}")[1]

    def pods(self, namespace, selector=""):
        return self.get(f"/api/v1/namespaces/{namespace}/pods?labelSelector={selector}")["items"]

    def namespace(self, name, **labels):
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
        return name

    def tool(self, program, *arguments, check=True, kubeconfig=None, path=None, **options):
        environment = {**os.environ, "KUBECONFIG": str(kubeconfig or self.kubeconfig)}
        environment |= {"KUBECACHEDIR": str(self.folder / "cache"), "PATH": f"{path or self.bin}:{os.environ['PATH']}"}
        return run(self.bin / program, *arguments, env=environment, check=check, **options)

    def podberth(self, *arguments, **options):
        return self.tool(LINTER, *arguments, check=False, **options)

    def apply(self, *objects):
        return self.tool("kubectl", "apply", "-f", "-", stdin=to_yaml(*objects))

    def account_kubeconfig(self, namespace, account, port=None):
        token = self.tool("kubectl", "create", "token", "--namespace", namespace, account).stdout.strip()
        return self.write_kubeconfig(f"{namespace}-{account}-{port}", token, port)
