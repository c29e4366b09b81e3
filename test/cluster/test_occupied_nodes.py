"""Fresh random clusters that run Pods, against the live scheduler. PODBERTH_SEED picks other ones."""

import json
import os
import random

from support import random_clusters
from support.cli import as_json, write
from support.oracle import Oracle

SEED = int(os.environ.get("PODBERTH_SEED", "1"))
CLUSTERS = int(os.environ.get("PODBERTH_CLUSTERS", "10"))


def test_why_gives_the_nodes_that_the_scheduler_offers(cluster):
    rng, filters = random.Random(SEED), set()
    namespaces = random_clusters.create_namespaces(cluster)
    with Oracle(cluster) as oracle:
        for _ in range(CLUSTERS):
            objects, verdicts = random_clusters.record(oracle, rng)
            dump = write("dump.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": namespaces + objects}))
            ours = {"{namespace}/{name}".format(**pod): pod for pod in as_json("why", dump)["pods"]}
            assert set(ours) == set(verdicts)
            for name, verdict in verdicts.items():
                assert ours[name]["fits"] == verdict["nodes"], f"seed {SEED}: {verdict} against {ours[name]}"
                filters |= {refusal["filter"] for refusal in ours[name]["refusals"]}
    assert len(filters) >= 10
