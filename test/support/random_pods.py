"""Seeded random Pods and Nodes, drawn from small pools of values so that they often meet."""

from support.manifests import PREFERRED, REQUIRED

LABELS = {"team": ["a", "b", ""], "example.com/size": ["1", "5", "10", "big"], "kubernetes.io/arch": ["amd64", "arm64"]}
TAINT_KEYS = ["dedicated", "example.com/gpu", "node.kubernetes.io/unschedulable", "node.kubernetes.io/not-ready"]
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
AMOUNTS = {
    "cpu": [0, "1m", "100m", 0.5, "1", "1000m", "1900m", 2, "2e0", "3.86"],
    "memory": [0, "128Mi", "0.125Gi", "1G", 1e9, "1Gi", "1048576Ki", "4Gi", "8G", "7.5Gi"],
    "ephemeral-storage": ["1Gi", "30Gi"],
}


def some(rng, make, most):
    return [make(rng) for _ in range(rng.randint(0, most))]


def random_node(rng, name):
    labels = {key: rng.choice(values) for key, values in LABELS.items() if rng.random() < 0.7}
    pairs = {(rng.choice(TAINT_KEYS), rng.choice(EFFECTS)) for _ in range(rng.choice([0, 0, 1, 2]))}
    taints = [{"key": key, "value": rng.choice(["", "x"]), "effect": effect} for key, effect in sorted(pairs)]
    size = {"cpu": rng.choice(["1900m", "3860m", "4"]), "memory": rng.choice(["8G", "8Gi", "2Gi"]), "pods": "10"}
    size |= {"ephemeral-storage": "40Gi"} if rng.random() < 0.8 else {}
    size |= {"example.com/gpu": rng.choice(["1", "2"])} if rng.random() < 0.5 else {}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {**labels, "kubernetes.io/hostname": name}},
        "spec": {"taints": taints, "unschedulable": rng.random() < 0.1},
        "status": {"allocatable": size, "capacity": size},
    }


def random_resources(rng, names=tuple(AMOUNTS)):
    """Requests never exceed limits."""
    resources = {"requests": {}, "limits": {}}
    for name in names:
        low, high = sorted(rng.choices(range(len(AMOUNTS[name])), k=2))
        shape = rng.choice(["none", "none", "request", "limit", "equal", "equal", "both"])
        if name == "ephemeral-storage" and rng.random() < 0.8:
            continue
        if shape in ("request", "equal", "both"):
            resources["requests"][name] = AMOUNTS[name][low]
        if shape in ("limit", "equal", "both"):
            resources["limits"][name] = AMOUNTS[name][high if shape == "both" else low]
    return resources


def random_toleration(rng):
    toleration = {"key": rng.choice([*TAINT_KEYS, ""]), "effect": rng.choice([*EFFECTS, ""])}
    exists = not toleration["key"] or rng.random() < 0.5
    return toleration | ({"operator": "Exists"} if exists else {"value": rng.choice(["", "x"])})


def random_expression(rng):
    key = rng.choice(list(LABELS))
    operator = rng.choice(["In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
    count = {"In": 2, "NotIn": 1, "Gt": 1, "Lt": 1}.get(operator, 0)
    return {"key": key, "operator": operator, "values": rng.sample(LABELS[key], count)}


def random_pod(rng, name, node_names):
    def term(rng):
        fields = [{"key": "metadata.name", "operator": rng.choice(["In", "NotIn"]), "values": [rng.choice(node_names)]}]
        return {
            "matchExpressions": some(rng, random_expression, 2),
            "matchFields": fields if rng.random() < 0.15 else [],
        }

    def container(prefix, index):
        made = {"name": f"{prefix}{index}", "image": "example.com/app", "resources": random_resources(rng)}
        if rng.random() < 0.08:
            made["resources"]["limits"]["example.com/gpu"] = rng.choice([1, 2])
        return made | ({"restartPolicy": "Always"} if prefix == "init" and rng.random() < 0.5 else {})

    spec = {
        "containers": [container("app", i) for i in range(rng.randint(1, 2))],
        "initContainers": [container("init", i) for i in range(rng.choice([0, 0, 1, 3]))],
        "tolerations": some(rng, random_toleration, 3),
    }
    if rng.random() < 0.2:
        spec["resources"] = random_resources(rng, ("cpu", "memory"))
    if rng.random() < 0.2:
        spec["nodeSelector"] = {"team": rng.choice(LABELS["team"])}
    if rng.random() < 0.5:
        preferred = [{"weight": rng.randint(1, 100), "preference": term(rng)}] if rng.random() < 0.3 else []
        terms = [term(rng) for _ in range(rng.randint(1, 3))]
        spec["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}, PREFERRED: preferred}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
