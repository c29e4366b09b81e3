"""Pools from kOps and Cluster API."""

from support.cli import ROOT, as_json, findings, podberth, write
from support.manifests import workload

KOPS = ROOT / "test/pools/kops.yaml"
CLUSTER_API = ROOT / "test/pools/cluster-api.yaml"
CONTROL = "node-role.kubernetes.io/control-plane:NoSchedule"
ZONE = "topology.kubernetes.io/zone"


def pools(*files):
    return {pool["name"]: pool for pool in as_json("pools", *files)["pools"]}


def outline(found):
    return {
        name: (pool["minNodes"], pool["maxNodes"], pool["capacity"]["cpu"], pool["spot"], pool["taints"])
        for name, pool in found.items()
    }


def test_instance_groups():
    found = pools(KOPS)
    assert outline(found) == {
        "control": (1, 1, "2", False, [CONTROL]),
        "batch": (0, 9, "4", True, ["team=batch:NoSchedule"]),
        "gpu": (2, 2, "4", False, ["nvidia.com/gpu:NoSchedule"]),
    }
    labels = {"team": "batch", "kops.k8s.io/instancegroup": "batch", "node-role.kubernetes.io/node": ""}
    assert {**labels, ZONE: "eu-west-1b"}.items() <= found["batch"]["labels"].items()


def test_machine_deployments_and_pools():
    found = pools(CLUSTER_API)
    assert outline(found) == {
        "shop-control-plane": (3, 3, "4", False, [CONTROL]),
        "workers": (1, 6, "4", False, ["team=web:NoSchedule"]),
        "batch": (0, 4, "8", True, ["team=batch:NoSchedule"]),
        "talos": (2, 2, "16", False, []),
    }
    labels = found["workers"]["labels"]
    assert {"tier": "front", "node-role.kubernetes.io/worker": "", ZONE: "eu-west-1a"}.items() <= labels.items()
    assert ("only" in labels, found["talos"]["unknown"]) == (False, ["labels", "taints"])
    assert found["batch"]["labels"]["eks.amazonaws.com/nodegroup"] == "batch"


def test_one_cluster_is_picked_and_a_finding_is_in_the_object_referred_to():
    write("capi.yaml", CLUSTER_API.read_text().replace("value: web, effect: NoSchedule", "value: web, effect: Never"))
    assert "shop, other" in podberth("pools", "capi.yaml").stderr
    write(".podberth.yaml", {"pools": [{"from": "capi.yaml", "cluster": "shop"}]})
    assert set(pools()) == {"shop-control-plane", "workers"}
    assert [one["line"] for one in findings(write("app.yaml", workload())) if one["rule"] == "pool-invalid"] == [41]
