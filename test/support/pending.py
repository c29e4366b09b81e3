"""For each of the scheduler's filters, a small cluster in which it alone keeps a Pod called `stuck` Pending."""

from dataclasses import dataclass

from support.manifests import HOST, REQUIRED, ZONE, node, thing

DRIVER = "disk.example.com"
STORAGE = "storage.k8s.io/v1"


@dataclass
class Scene:
    filter: str
    says: str
    remedy: str  # the first that is offered
    objects: list


def machine(name, zone="a", pods=20, **spec):
    return node(name, {HOST: name, ZONE: zone}, allocatable={"cpu": "2", "memory": "4Gi", "pods": str(pods)}, **spec)


def pod(name="stuck", app="web", cpu="100m", claim=None, ports=(), **spec):
    container = {"name": "app", "image": "app", "resources": {"requests": {"cpu": cpu}}, "ports": list(ports)}
    if claim:
        spec["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]
    made = thing("Pod", name, namespace="default", labels={"app": app}, spec={"containers": [container], **spec})
    return made | {"status": {"phase": "Running" if "nodeName" in spec else "Pending"}}


def near(kind, app):
    return {kind: {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}]}}


def spread(**more):
    constraint = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
    return [{**constraint, "labelSelector": {"matchLabels": {"app": "web"}}, **more}]


def claim(name, mode="ReadWriteOnce", **spec):
    spec |= {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}}
    return thing("PersistentVolumeClaim", name, namespace="default", spec=spec, status={"phase": "Pending"})


def bound(name, zone="a", mode="ReadWriteOnce"):
    term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
    spec = {"accessModes": [mode], "capacity": {"storage": "1Gi"}, "csi": {"driver": DRIVER, "volumeHandle": name}}
    spec |= {
        "claimRef": {"namespace": "default", "name": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }
    held = claim(name, mode, volumeName=f"pv-{name}") | {"status": {"phase": "Bound"}}
    held["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    return [thing("PersistentVolume", f"pv-{name}", spec=spec, status={"phase": "Bound"}), held]


def storage_class(name, **more):
    return thing("StorageClass", name, STORAGE, provisioner=DRIVER, **more)


GPU = [{"key": "gpu", "value": "yes", "effect": "NoSchedule"}]
PORT = [{"containerPort": 80, "hostPort": 80}]
ONLY_B = [{"matchLabelExpressions": [{"key": ZONE, "values": ["b"]}]}]
ONE_VOLUME = thing(
    "CSINode", "n1", STORAGE, spec={"drivers": [{"name": DRIVER, "nodeID": "n1", "allocatable": {"count": 1}}]}
)
EVICT_OTHER = "take default/other off n1 (no other node would take it)"
NODE_IN_B = "add a node like n1, and put the new node in zone b"

SCENES = {
    "cordon": Scene("cordon", "cordoned", "uncordon n1", [machine("n1", unschedulable=True), pod()]),
    "taint": Scene("taint", "gpu=yes:NoSchedule", "tolerate gpu=yes:NoSchedule", [machine("n1", taints=GPU), pod()]),
    "selector": Scene(
        "node-affinity", "disk In [ssd]", "label n1 disk=ssd", [machine("n1"), pod(nodeSelector={"disk": "ssd"})]
    ),
    "pod count": Scene(
        "pod-count",
        "as many pods as it may, which is 1",
        "add a node like n1",
        [machine("n1", pods=1), pod("other", nodeName="n1"), pod()],
    ),
    "resources": Scene(
        "resources",
        "needs 1 cpu; 500m is free (the largest there: default/other, 1500m)",
        "request at most 500m cpu",
        [machine("n1"), pod("other", cpu="1500m", nodeName="n1"), pod(cpu="1")],
    ),
    "host port": Scene(
        "host-ports",
        "80/TCP is taken by default/other",
        "do without host port 80/TCP",
        [machine("n1"), pod("other", ports=PORT, nodeName="n1"), pod(ports=PORT)],
    ),
    "spread": Scene(
        "topology-spread",
        "zone a would have 2 matching pods against 0 in zone b",
        f"set nodeTaintsPolicy: Honor in its spread over {ZONE}",
        [
            machine("n1"),
            machine("n2", "b", taints=GPU),
            pod("other", nodeName="n1"),
            pod(topologySpreadConstraints=spread()),
        ],
    ),
    "pod affinity": Scene(
        "pod-affinity",
        "a pod with app=db",
        f"make its affinity to a pod with app=db over {HOST} preferred",
        [machine("n1"), pod(affinity=near("podAffinity", "db"))],
    ),
    "own anti-affinity": Scene(
        "pod-anti-affinity",
        "apart from default/other",
        f"make its anti-affinity to a pod with app=db over {HOST} preferred",
        [machine("n1"), pod("other", "db", nodeName="n1"), pod(affinity=near("podAntiAffinity", "db"))],
    ),
    "their anti-affinity": Scene(
        "pod-anti-affinity",
        "the anti-affinity of default/other",
        "add a node like n1",
        [machine("n1"), pod("other", "db", nodeName="n1", affinity=near("podAntiAffinity", "web")), pod()],
    ),
    "volume in another zone": Scene(
        "volume-topology",
        "pv-data, which is in zone b, not a",
        NODE_IN_B,
        [machine("n1"), *bound("data", "b"), pod(claim="data")],
    ),
    "class in another zone": Scene(
        "volume-topology",
        "only in zone b, not a",
        NODE_IN_B,
        [
            machine("n1"),
            storage_class("late", volumeBindingMode="WaitForFirstConsumer", allowedTopologies=ONLY_B),
            claim("data", storageClassName="late"),
            pod(claim="data"),
        ],
    ),
    "unbound claim": Scene(
        "volume-binding",
        "storage class now binds at once",
        "bind claim data, with a volume that n1 can reach",
        [machine("n1"), storage_class("now"), claim("data", storageClassName="now"), pod(claim="data")],
    ),
    "missing claim": Scene(
        "volume-binding",
        "its claim data does not exist",
        "create claim data, with a volume that n1 can reach",
        [machine("n1"), *bound("spare"), pod(claim="data")],
    ),
    "claim in use": Scene(
        "volume-in-use",
        "ReadWriteOncePod, and default/other has it",
        EVICT_OTHER,
        [
            machine("n1"),
            *bound("data", mode="ReadWriteOncePod"),
            pod("other", claim="data", nodeName="n1"),
            pod(claim="data"),
        ],
    ),
    "attach limit": Scene(
        "volume-limit",
        f"can attach 1 volume of {DRIVER}",
        "add a node like n1",
        [
            machine("n1"),
            ONE_VOLUME,
            *bound("data"),
            *bound("theirs"),
            pod("other", claim="theirs", nodeName="n1"),
            pod(claim="data"),
        ],
    ),
}
