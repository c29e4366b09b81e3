"""Asks the real control plane again for the verdicts in test/data. Usage: record.py [SEED]"""

import json
import random
import sys
import tempfile

from support import random_clusters
from support.cli import ROOT, from_yaml
from support.control_plane import ControlPlane
from support.oracle import Oracle

VERDICTS = ROOT / "test/data/scheduler-verdicts"
SNAPSHOTS = ROOT / "test/data/cluster-snapshots"
CLUSTERS = 20


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def write_map(path, entries):
    path.write_text("{\n" + ",\n".join(f"{compact(key)}:{compact(value)}" for key, value in entries.items()) + "\n}\n")


def record_empty_nodes(oracle):
    """For the Pods and Nodes that are there: QoS classes, the Nodes that fit, and the fields that are rejected."""
    cluster = oracle.cluster
    nodes = [cluster.create(node) for node in from_yaml((VERDICTS / "nodes.yaml").read_text())]
    oracle.catch_up()
    accepted, rejected = {}, {}
    for pod in from_yaml((VERDICTS / "pods.yaml").read_text()):
        fits, stored, _ = oracle.ask(pod)
        in_order = [node["metadata"]["name"] for node in nodes if node["metadata"]["name"] in fits]
        accepted[pod["metadata"]["name"]] = {"qosClass": stored["status"]["qosClass"], "fits": in_order}
    for pod in from_yaml((VERDICTS / "rejected.yaml").read_text()):
        causes = cluster.attempt(pod)[1]["details"]["causes"]
        rejected[pod["metadata"]["name"]] = sorted({cause["field"] for cause in causes})
    write_map(VERDICTS / "pods.expected.json", accepted)
    write_map(VERDICTS / "rejected.expected.json", rejected)
    for node in nodes:
        cluster.remove(node)


def record_snapshots(oracle, seed):
    rng, answers = random.Random(seed), {}
    namespaces = random_clusters.create_namespaces(oracle.cluster)
    for name in (f"{number:02}.json" for number in range(CLUSTERS)):
        objects, answers[name] = random_clusters.record(oracle, rng)
        for obj in namespaces + objects:
            for key in ("managedFields", "resourceVersion", "uid", "creationTimestamp", "generation"):
                obj["metadata"].pop(key, None)
        items = ",\n".join(map(compact, namespaces + objects))
        (SNAPSHOTS / name).write_text(f'{{"apiVersion":"v1","kind":"List","items":[\n{items}\n]}}\n')
    write_map(SNAPSHOTS / "expected.json", answers)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ControlPlane(folder) as plane, Oracle(plane) as asked:
        record_empty_nodes(asked)
        record_snapshots(asked, int(sys.argv[1]) if sys.argv[1:] else 1)
