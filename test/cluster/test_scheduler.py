"""Fresh random pods, against the live scheduler. PODBERTH_SEED picks other ones."""

import copy
import os
import random

from support.cli import explain, wait_for, write
from support.random_pods import random_node, random_pod

SEED = int(os.environ.get("PODBERTH_SEED", "1"))
PODS, NODES_EACH = 160, 5


def test_explain_agrees_with_the_scheduler(cluster):
    rng = random.Random(SEED)
    pods, nodes, trials, qos = [], [], {}, {}
    for number in range(PODS):
        # Every trial has a node to itself, so that no pod takes another's room.
        own = [random_node(rng, f"node-{number}-{i}") for i in range(NODES_EACH)]
        pod = random_pod(rng, f"pod-{number}", [one["metadata"]["name"] for one in own])
        status, stored, _ = cluster.attempt(pod, query="?dryRun=All")
        if status == 201:
            pods.append(pod)
            nodes += [cluster.create(one) for one in own]
            qos[pod["metadata"]["name"]] = stored["status"]["qosClass"]
            trials |= {one["metadata"]["name"]: pod for one in own}
    assert len(pods) > PODS / 2

    def verdicts():
        """Why each pod was refused, or nothing for one that was bound."""
        found = {}
        for pod in cluster.pods("default"):
            for condition in pod["status"].get("conditions", []):
                if condition["type"] == "PodScheduled":
                    found[pod["metadata"]["name"]] = condition.get("message", "")
        return found

    # Once it has bound a pod to the last node, the scheduler has seen them all.
    cluster.create({**random_node(rng, "last"), "spec": {}})
    probe = {"containers": [{"name": "a", "image": "a"}], "nodeSelector": {"kubernetes.io/hostname": "last"}}
    cluster.create({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe"}, "spec": probe})
    wait_for(lambda: verdicts().get("probe") == "", "the scheduler to catch up")
    for name, pod in trials.items():
        trial = copy.deepcopy(pod)
        trial["metadata"]["name"] = name
        trial["spec"].setdefault("nodeSelector", {})["kubernetes.io/hostname"] = name
        cluster.create(trial)
    theirs = wait_for(lambda: len(found := verdicts()) > len(trials) and found, "every verdict", 180)

    answers = {one["name"]: one for one in explain("--pools", write("nodes.yaml", *nodes), write("pods.yaml", *pods))}
    assert {name: answer["qosClass"] for name, answer in answers.items()} == qos
    for name, pod in trials.items():
        ours = next(pool for pool in answers[pod["metadata"]["name"]]["pools"] if pool["name"] == name)
        assert ours["fits"] == (not theirs[name]), f"seed {SEED}: {theirs[name]}; {ours} for {pod}"
    assert 0.15 < sum(not why for why in theirs.values()) / len(theirs) < 0.85
