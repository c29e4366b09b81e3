"""Asks the real scheduler which Nodes would take a Pod, and binds nothing.

A second scheduler runs with an extender. It hands the extender the Nodes that passed every filter, and the extender
notes them and turns them all down.
"""

import http.server
import json
import re
import threading

from support.cli import wait_for, write
from support.control_plane import path_of


class Oracle:
    def __init__(self, cluster):
        self.cluster = cluster
        self.offered = offered = {}

        class Extender(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                offered.setdefault(asked["Pod"]["metadata"]["uid"], sorted(asked["NodeNames"]))
                refusal = {"NodeNames": [], "FailedAndUnresolvableNodes": dict.fromkeys(asked["NodeNames"], "asked")}
                body = json.dumps(refusal).encode()
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = http.server.HTTPServer(("127.0.0.1", 0), Extender)

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        extender = {"urlPrefix": f"http://127.0.0.1:{self.server.server_port}", "filterVerb": "filter"}
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.cluster.kubeconfig), "qps": 1000, "burst": 1000},
            "leaderElection": {"leaderElect": False},
            "percentageOfNodesToScore": 100,
            "profiles": [{"schedulerName": "oracle", "plugins": {"postFilter": {"disabled": [{"name": "*"}]}}}],
            "extenders": [{**extender, "nodeCacheCapable": True}],
        }
        self.cluster.launch("kube-scheduler", config=write(self.cluster.folder / "oracle.yaml", config), secure_port=0)
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def ask(self, pod):
        """The Nodes that pass, the Pod as stored, and what it said of the others. None if the Pod is rejected."""
        status, stored, _ = self.cluster.attempt({**pod, "spec": {**pod["spec"], "schedulerName": "oracle"}})
        if status != 201:
            return None
        path = f"{path_of(stored)}/{stored['metadata']['name']}"
        conditions = wait_for(lambda: self.cluster.get(path)["status"].get("conditions"), "a verdict", pause=0.005)
        self.cluster.remove(stored)
        stored["spec"]["schedulerName"] = "default-scheduler"
        said = re.sub(r"^.*?available: |\d+ asked(, )?", "", conditions[0]["message"]).rstrip(", .")
        return self.offered.get(stored["metadata"]["uid"], []), stored, said

    def catch_up(self):
        """Returns once the scheduler has seen every Node and Pod that exists now."""
        size = {"pods": "1"}
        marker = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "marker"}, "status": {"allocatable": size}}
        self.cluster.create(marker)
        probe = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe"}}
        probe["spec"] = {"containers": [{"name": "a", "image": "a"}]}
        wait_for(lambda: "marker" in self.ask(probe)[0], "the scheduler to see a new Node")
        self.cluster.remove(marker)
        wait_for(lambda: "marker" not in self.ask(probe)[0], "the scheduler to see it go")
