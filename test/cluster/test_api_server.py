"""What podberth calls invalid, and the defaults that it applies, against the real API server and controllers."""

import copy
import itertools
import json
import os
import random
import re
from decimal import Decimal

import pytest
from support.cli import explain, findings, wait_for, write
from support.manifests import PREFERRED, REQUIRED, neighbour, workload
from support.random_pods import random_pod, random_resources

SEED = int(os.environ.get("PODBERTH_SEED", "1"))
STRICT_DRY_RUN = "?dryRun=All&fieldValidation=Strict"
ODD_VALUES = [
    None,
    "",
    "a b",
    "-x",
    "A_b.c",
    "x" * 64,
    "a/b/c",
    "Example.com/x",
    "Exists",
    "NoExecute",
    "in",
    0,
    7,
    101,
    -1,
    1.5,
    True,
    [],
    ["a"],
    {},
]
QUANTITIES = [
    *(
        "1",
        "+1",
        "-1",
        "-0",
        "1.",
        ".5",
        ".",
        "+",
        "m",
        "Gi",
        "Ei",
        "1e3",
        "1E3",
        "1e-3",
        "1e",
        "1e+",
        "1E",
        "1Ei",
        "8Ei",
        "1e30",
    ),
    *(
        "1n",
        "1u",
        "1K",
        "1k",
        "1ki",
        "1KI",
        "1Mb",
        "1GB",
        "1 Gi",
        " 1Gi ",
        "",
        "0x10",
        "1,5",
        "1.5.2",
        "1e1.5",
        "1Gi1",
        "0.1m",
        "1_000",
        "e3",
    ),
]


def slots(value):
    """Every place in a tree that holds a value."""
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from slots(child)


def damaged_pod(rng, name):
    pod = random_pod(rng, name, ["node-1"])
    spec = pod["spec"]
    selector = {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "c", "operator": "In", "values": ["d"]}]}
    term = {"topologyKey": "zone", "labelSelector": selector, "namespaces": ["shop"]}
    spec.setdefault("affinity", {})["podAntiAffinity"] = {
        REQUIRED: [term],
        PREFERRED: [{"weight": 5, "podAffinityTerm": term}],
    }
    spec["topologySpreadConstraints"] = [
        {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "minDomains": 2}
    ]
    spec["tolerations"].append(
        {"key": "a", "operator": "Equal", "value": "b", "effect": "NoExecute", "tolerationSeconds": 5}
    )
    pod["metadata"] |= {"labels": {"app": "a"}, "annotations": {"note": "b"}}
    pod = json.loads(json.dumps(pod))
    spec = pod["spec"]
    areas = [
        spec[key]
        for key in ("affinity", "affinity", "tolerations", "topologySpreadConstraints", "nodeSelector", "resources")
        if key in spec
    ]
    areas += [spec["containers"][0]["resources"], pod["metadata"]["labels"], pod["metadata"]["annotations"]]
    holder, key = rng.choice(list(slots(rng.choice(areas))))
    how = rng.choice(["replace", "replace", "replace", "remove", "rename", "nothing"])
    if how == "replace":
        holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    elif how != "nothing":
        value = holder.pop(key)
        if how == "rename" and isinstance(holder, dict):
            holder[rng.choice([key + "s", key.capitalize(), key + " x", "hugepages-2Mi", "example.com/x"])] = value
    return pod


def assert_same_rejections(cluster, pods, *more, namespace="default"):
    write("pods.json", "\n".join(json.dumps(one) for one in (*pods, *more)))
    found = [one for one in findings("--namespace", namespace, "pods.json") if one["severity"] == "error"]
    disagreements, rejected = [], 0
    for pod in pods:
        status, body, _ = cluster.attempt(pod, namespace, STRICT_DRY_RUN)
        ours = [one["message"] for one in found if one["name"] == pod["metadata"]["name"]]
        rejected += status != 201
        if (status != 201) != bool(ours):
            disagreements.append((ours or body["message"], pod))
    assert disagreements == [], f"seed {SEED}"
    return rejected


def test_damaged_pods_are_invalid_exactly_when_the_api_server_rejects_them(cluster):
    rng = random.Random(SEED)
    assert 300 < assert_same_rejections(cluster, [damaged_pod(rng, f"pod-{i}") for i in range(1500)]) < 1300


def test_quantities_are_valid_exactly_when_the_api_server_takes_them(cluster):
    pods = [workload("Pod", f"pod-{i}", resources={"limits": {"memory": text}}) for i, text in enumerate(QUANTITIES)]
    assert 10 < assert_same_rejections(cluster, pods) < 30


def amount(text):
    number, suffix = re.fullmatch(r"([\d.]+(?:e\d+)?)(\w*)", text).groups()
    binary = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30}
    return Decimal(number) * {**binary, "m": Decimal("0.001"), "": 1, "k": 10**3, "M": 10**6, "G": 10**9}[suffix]


@pytest.mark.parametrize(
    ("name", "limits"),
    {
        "both": {"default": {"cpu": "1", "memory": "1Gi"}, "defaultRequest": {"cpu": "100m"}},
        "only-requests": {"defaultRequest": {"cpu": "100m", "memory": "128Mi"}},
        "only-maximum": {"max": {"cpu": "2", "memory": "4Gi"}},
        "only-minimum": {"min": {"cpu": "100m", "memory": "128Mi"}},
        "ratio": {"default": {"cpu": "2"}, "maxLimitRequestRatio": {"cpu": "2"}},
        "whole-pod": {"type": "Pod", "max": {"cpu": "2"}, "min": {"memory": "1G"}},
    }.items(),
)
def test_limit_range_defaults_and_bounds(cluster, name, limits):
    rng = random.Random(SEED)
    limit_range = neighbour("LimitRange", namespace=cluster.namespace(name), limits=[{"type": "Container", **limits}])
    cluster.create(limit_range)
    pods = [workload("Pod", f"pod-{i}", resources=random_resources(rng, ("cpu", "memory"))) for i in range(80)]
    for pod in pods[::4]:
        pod["spec"]["initContainers"] = [{"name": "setup", "image": "a"}]
    assert assert_same_rejections(cluster, pods, limit_range, namespace=name) < len(pods)

    for pod, answer in zip(pods, explain("--namespace", name, "pods.json"), strict=True):
        status, stored, _ = cluster.attempt(pod, name, STRICT_DRY_RUN)
        if status == 201:
            assert answer["qosClass"] == stored["status"]["qosClass"]
        if status == 201 and "initContainers" not in pod["spec"]:
            for key in ("requests", "limits"):
                theirs = stored["spec"]["containers"][0]["resources"].get(key, {})
                assert {k: amount(v) for k, v in answer[key].items()} == {k: amount(v) for k, v in theirs.items()}


def test_disruptions_allowed_equal_the_controllers(cluster):
    namespace = cluster.namespace("budgets")
    settings = [
        {field: value}
        for field in ("minAvailable", "maxUnavailable")
        for value in (0, 1, 3, "0%", "1%", "34%", "50%", "67%", "100%")
    ]
    objects = []
    for number, (replicas, setting) in enumerate(itertools.product((1, 2, 3, 7), [*settings, {}])):
        name = f"app-{number}"
        objects.append(workload("ReplicaSet", name, namespace=namespace, spec={"replicas": replicas}))
        objects.append(
            neighbour("PodDisruptionBudget", name, namespace, selector={"matchLabels": {"app": name}}, **setting)
        )
    for obj in objects:
        cluster.create(obj)
    total = sum(obj["spec"].get("replicas", 0) for obj in objects)
    ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
    for pod in wait_for(lambda: len(pods := cluster.pods(namespace)) == total and pods, "the pods"):
        path = f"/api/v1/namespaces/{namespace}/pods/{pod['metadata']['name']}/status"
        wait_for(lambda path=path: cluster.get(path)["status"].get("conditions"), "the scheduler to give up on it")
        assert cluster.patch(path, ready)[0] == 200

    def settled():
        budgets = cluster.get(f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets")["items"]
        return sum(one["status"]["currentHealthy"] for one in budgets) == total and budgets

    theirs = {
        one["metadata"]["name"]: one["status"]["disruptionsAllowed"] for one in wait_for(settled, "the controller")
    }
    path = write("objects.yaml", *objects)
    drains = {one["name"]: next(i for i in one["interruptions"] if i["cause"] == "drain") for one in explain(path)}
    assert {name: int(re.search(r"allows (\d+)", drain["detail"])[1]) for name, drain in drains.items()} == theirs
    blocking = {one["name"] for one in findings(path) if one["rule"] == "pdb-blocks-drain"}
    assert blocking == {name for name, allowed in theirs.items() if allowed == 0}
