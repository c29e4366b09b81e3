"""Stands in for the kubelet and kube-proxy, so that an installed chart really runs."""

import contextlib
import itertools
import json
import os
import select
import socket
import threading
from pathlib import Path

from support.cli import ROOT, WEBHOOK, run, wait_for
from support.manifests import workload
from support.server import Server

CHART = ROOT / "deploy/helm/podberth"
GENERATIONS = itertools.count()


def as_in_the_image(root):
    """The start of a command that runs with `root` as its file system, as the image's user."""
    if os.geteuid() == 0:
        return ("chroot", "--userspec=65532:65532", root)
    return ("unshare", "--map-user=65532", "--root", root)


def project(folder, files):
    """Fills a volume as the kubelet does: a new hidden folder, and one symbolic link swapped to it."""
    folder = Path(folder).absolute()
    generation = folder / f"..{next(GENERATIONS)}"
    generation.mkdir(parents=True)
    for name, text in files.items():
        (generation / name).write_text(text)
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
    (folder / "..data_tmp").symlink_to(generation.name)
    (folder / "..data_tmp").replace(folder / "..data")
    return folder


def start_replica(cluster, namespace, listen="127.0.0.1:0", volume="policy", program=WEBHOOK, api_port=None):
    """Runs the Deployment's own arguments, with its ServiceAccount's rights and its ConfigMap."""
    pod = cluster.get(f"/apis/apps/v1/namespaces/{namespace}/deployments/podberth")["spec"]["template"]["spec"]
    folder = project(volume, cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/podberth")["data"])
    (container,) = pod["containers"]
    mount = container["volumeMounts"][0]["mountPath"]
    arguments = [
        f"--listen={listen}" if one.startswith("--listen") else one.replace(mount, str(folder))
        for one in container["args"]
    ]
    kubeconfig = cluster.account_kubeconfig(namespace, pod["serviceAccountName"], api_port)
    environment = {**os.environ, "KUBECONFIG": str(kubeconfig)}
    return Server(*arguments, host=listen.split(":")[0], prefix=(program,), env=environment)


def service_address(cluster, namespace):
    """The Service's loopback cluster IP. Only root may listen on its port 443, so others get it moved."""
    path = f"/api/v1/namespaces/{namespace}/services/podberth"
    address = cluster.get(path)["spec"]["clusterIP"]
    assert address.startswith("127.")
    if os.geteuid() == 0:
        return address, 443
    patch = '[{"op": "replace", "path": "/%s", "value": 8443}]'
    cluster.tool(
        "kubectl", "patch", "-n", namespace, "service/podberth", "--type=json", "-p", patch % "spec/ports/0/port"
    )
    for kind in ("mutating", "validating"):
        target = f"{kind}webhookconfiguration/podberth"
        for number in range(len(json.loads(cluster.tool("kubectl", "get", target, "-ojson").stdout)["webhooks"])):
            port = f"webhooks/{number}/clientConfig/service/port"
            cluster.tool("kubectl", "patch", target, "--type=json", "-p", patch % port)
    return address, 8443


class ServiceProxy:
    """Sends new connections to the current backends in turn, or hangs up. Open ones stay where they are."""

    def __init__(self, address, backends):
        self.backends = backends
        self.listener = socket.create_server(address)
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            for turn in itertools.count():
                client, _ = self.listener.accept()
                if not (backends := self.backends):
                    client.close()
                    continue
                threading.Thread(target=self.relay, args=(client, backends[turn % len(backends)]), daemon=True).start()

    @staticmethod
    def relay(client, backend):
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", backend.port)) as server:
            for one in (client, server):
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while ready := select.select([client, server], [], [], 120)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                (server if ready[0] is client else client).sendall(data)


class Traffic:
    """Creates pods without pause, and keeps every answer that is not an admitted and mutated pod."""

    MOST_EACH = 20_000

    def __init__(self, cluster, namespace):
        self.cluster, self.namespace = cluster, namespace
        self.failures, self.count, self.latest = [], 0, None
        self.stopping = threading.Event()
        self.threads = [threading.Thread(target=self.create) for _ in range(3)]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.stopping.set()
        for thread in self.threads:
            thread.join()

    def create(self):
        # A dry run passes through admission like any other, and leaves the scheduler out of it.
        for _ in range(self.MOST_EACH):
            if self.stopping.is_set():
                return
            status, body, _ = self.cluster.attempt(workload("Pod", cls="stateless"), self.namespace, "?dryRun=All")
            if status != 201 or "affinity" not in body["spec"]:
                self.failures.append(body)
            self.count, self.latest = self.count + 1, body

    def flows(self, pods=60):
        target = self.count + pods
        wait_for(lambda: self.count >= target, "more pods to be created")


def template(*options):
    return run("helm", "template", "podberth", CHART, "--namespace", "podberth", *options)
