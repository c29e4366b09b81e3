import json
import shutil
from pathlib import Path

import pytest
from support.cli import ROOT, VIYA, as_json, explain, findings, from_yaml, podberth, rules, write
from support.manifests import CLASS, MODE, SAFE_TO_EVICT, neighbour, node, workload

POOLS = ROOT / "test/pools"
EXAMPLE = ROOT / "deploy/examples/connect-pool"
SPOT = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule"
SYSTEM = {MODE: "system"}


def tainted(name):
    return [f"{CLASS}={name}:NoSchedule"]


# name: minNodes, maxNodes, spot, cpu, taints, some of its labels
EXPECTED = {
    "azure.tfvars": {
        "system": (2, 5, False, "8", [], SYSTEM),
        "cas": (1, 2, False, "16", tainted("cas"), {CLASS: "cas", MODE: "user", "agentpool": "cas"}),
        "cheap": (0, 9, True, "8", [SPOT], {}),
    },
    "aws.tfvars": {
        "default": (1, 5, False, "8", [], SYSTEM),
        "cas": (1, 5, False, "8", tainted("cas"), {"eks.amazonaws.com/capacityType": "ON_DEMAND"}),
        "compute": (1, 5, False, "4", tainted("compute"), {}),
        "stateless": (1, 5, False, "4", tainted("stateless"), {}),
        "stateful": (1, 3, False, "4", tainted("stateful"), {}),
    },
    "gcp.tfvars": {
        "default": (1, 5, False, "8", [], {}),
        "ml": (0, 4, False, "8", ["nvidia.com/gpu=present:NoSchedule"], {}),
    },
    "bare-metal.tfvars": {
        "control_plane": (3, 3, False, "2", ["node-role.kubernetes.io/control-plane:NoSchedule"], {}),
        "system": (2, 2, False, None, [], SYSTEM),
    },
    "terraform.json": {
        "sys": (2, 2, False, "4", ["CriticalAddonsOnly=true:NoSchedule"], SYSTEM),
        "low": (0, 5, True, "8", [SPOT], {}),
        "build": (1, 3, True, "8", ["team=ci:NoSchedule"], {"eks.amazonaws.com/capacityType": "SPOT"}),
        "arm": (3, 6, False, "4", ["kubernetes.io/arch=arm64:NoSchedule"], {}),
    },
    "eksctl.yaml": {
        "mixed": (2, 6, True, "4", ["team=ci:NoSchedule", "slow:NoExecute"], {}),
        "plain": (2, 2, False, "2", ["a:PreferNoSchedule"], {"eks.amazonaws.com/nodegroup": "plain"}),
    },
    "karpenter.yaml": {"batch": (0, None, True, "16", ["batch:NoSchedule"], {"team": "data"})},
    "az.json": {
        "sys": (3, 3, False, "2", [], SYSTEM),
        "win": (0, 4, False, "2", ["os=windows:NoSchedule"], {"kubernetes.io/os": "windows"}),
    },
    "gcloud.json": {
        "base": (2, 2, True, "2", [], {"cloud.google.com/gke-preemptible": "true"}),
        "gpu": (0, 3, False, "8", ["ml=yes:NoExecute", "nvidia.com/gpu=present:NoSchedule"], {}),
    },
    "machine-sets.yaml": {
        "infra": (1, 6, True, "4", ["node-role.kubernetes.io/infra:NoSchedule"], {"node-role.kubernetes.io/infra": ""})
    },
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_pool_file_is_recognised_by_content(name):
    shutil.copy(POOLS / name, "pools.txt")
    pools = as_json("pools", "--pools", "pools.txt")["pools"]
    assert [pool["name"] for pool in pools] == list(EXPECTED[name])
    for pool in pools:
        *expected, labels = EXPECTED[name][pool["name"]]
        assert [
            pool["minNodes"],
            pool["maxNodes"],
            pool["spot"],
            pool.get("capacity", {}).get("cpu"),
            pool["taints"],
        ] == expected
        assert labels.items() <= pool["labels"].items()

    again = as_json("pools", write("listing.yaml", podberth("pools", "--format", "yaml", "pools.txt").stdout))["pools"]
    assert [(one["name"], one["taints"], one.get("capacity")) for one in again] == [
        (one["name"], one["taints"], one.get("capacity")) for one in pools
    ]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('["workload.sas.com/class=cas:NoSchedule",]', '[for t in var.taints : "${t}"]', "azure.tfvars:12:5"),
        ('"Standard_E16ds_v5"', "var.size", "only Terraform can evaluate"),
        ("max_nodes: 2", "max_nodes: 1 + var.more", "only Terraform can evaluate"),
        ('"cas" }', '"cas }', "never closed"),
    ],
)
def test_what_cannot_be_evaluated_is_located_and_not_guessed(old, new, says):
    result = podberth("pools", write("azure.tfvars", (POOLS / "azure.tfvars").read_text().replace(old, new)))
    assert (result.returncode, says in result.stderr) == (2, True), result.stderr


def test_a_fault_in_an_imported_pool_points_into_its_file():
    write(
        "prod.tfvars",
        (POOLS / "azure.tfvars")
        .read_text()
        .replace("class=cas", "class=compute")
        .replace("min_nodes = 0", "min_nodes = 10"),
    )
    write("ops/policy.yaml", {"extends": ["sas-viya"], "pools": [{"from": "../prod.tfvars"}]})
    found = findings("--config", "ops/policy.yaml", write("app.yaml", neighbour("ResourceQuota")))
    assert [(one["rule"], one["file"], one["line"]) for one in found] == [
        ("pool-class-mismatch", "prod.tfvars", 12),
        ("pool-invalid", "prod.tfvars", 15),
    ]


def test_labels_unknown_until_apply_cause_no_error():
    resource = {
        "address": "a",
        "type": "aws_eks_node_group",
        "name": "a",
        "values": {"node_group_name": "a", "instance_types": ["zz9.huge"]},
    }
    change = {"address": "a", "change": {"after_unknown": {"labels": True}}}
    plan = write(
        "plan.json",
        json.dumps({"planned_values": {"root_module": {"resources": [resource]}}, "resource_changes": [change]}),
    )
    result = podberth(
        "lint",
        "--pools",
        plan,
        write("app.yaml", workload(pod={"nodeSelector": {"a": "b"}}, resources={"limits": {"cpu": 999}})),
    )
    assert result.returncode == 0
    assert "labels are not known until apply" in result.stderr
    assert "zz9.huge is not known" in result.stderr


@pytest.mark.parametrize(
    ("terms", "fits"),
    [
        ([("kubernetes.io/arch", "In", ["arm64"])], True),
        ([("kubernetes.io/arch", "In", ["s390x"])], False),
        ([("kubernetes.io/arch", "NotIn", ["amd64"]), ("kubernetes.io/arch", "NotIn", ["arm64"])], False),
        ([("karpenter.k8s.aws/instance-generation", "In", ["5"])], True),
        ([("karpenter.k8s.aws/instance-generation", "Lt", ["5"])], False),
        ([("karpenter.k8s.aws/instance-local-nvme", "Exists", [])], True),
        ([("karpenter.sh/capacity-type", "In", ["on-demand"])], True),
    ],
)
def test_karpenter_requirements_are_sets_of_possible_values(terms, fits):
    term = [{"key": key, "operator": operator, "values": values} for key, operator, values in terms]
    path = write("app.yaml", workload(terms=[term], pod={"tolerations": [{"key": "batch", "operator": "Exists"}]}))
    assert explain("--pools", POOLS / "karpenter.yaml", path)[0]["pools"][0]["fits"] == fits


def test_nodes_are_grouped_and_a_pool_fits_if_any_of_its_nodes_does():
    size = {"cpu": "2", "memory": "4Gi"}
    nodes = [
        node("a-1", {"agentpool": "a", "zone": "1"}, allocatable=size, unschedulable=True),
        node("a-2", {"agentpool": "a", "zone": "2"}, allocatable=size),
        node("lone", allocatable=size),
    ]
    pods = [workload("Pod", f"zone-{zone}", pod={"nodeSelector": {"zone": zone}}) for zone in "12"]
    path = write("dump.yaml", *nodes, *pods)
    assert [(one["name"], one["maxNodes"]) for one in as_json("pools", path)["pools"]] == [("a", 2), ("lone", 1)]
    assert [[pool["fits"] for pool in one["pools"]] for one in explain(path)] == [[False, False], [True, False]]
    assert rules("--without-pool", "a", path) == ["unschedulable"] * 2


def test_explain_gives_every_reason_and_what_it_could_not_check():
    app = workload(
        placed="cas", resources={"limits": {"cpu": 9}}, pod={"nodeSelector": {"topology.kubernetes.io/zone": "a"}}
    )
    (answer,) = explain(*VIYA, "--pools", POOLS / "azure.tfvars", write("app.yaml", app))
    system, cas, _ = answer["pools"]
    assert system["reasons"] == [
        f"excluded by {MODE} NotIn [system]",
        "needs 9 cpu, and a node has at most 7820m allocatable",
    ]
    assert cas == {
        "name": "cas",
        "fits": True,
        "reasons": [],
        "unchecked": ["label topology.kubernetes.io/zone"],
        "preferred": True,
    }


def test_explain_groups_workloads_that_share_an_answer():
    path = write("apps.yaml", *(workload(name=f"app-{i}", placed="stateless") for i in range(30)), workload(name="odd"))
    text = podberth("explain", *VIYA, "--pools", EXAMPLE / "pools.yaml", path).stdout
    assert "31 workloads, 2 answers, 0 stranded" in text
    assert "app-29" in text
    assert [one["name"] for one in explain("--name", "app-2.", path)] == [f"app-2{i}" for i in range(10)]


def test_against_prints_only_what_changes():
    (changed,) = explain("broken.yaml", "--against", "pools.yaml", cwd=EXAMPLE)
    assert changed["name"] == "spawner"
    assert [[pool["name"] for pool in changed[key] if pool["fits"]] for key in ("poolsBefore", "pools")] == [
        ["connect"],
        [],
    ]
    assert (
        "No workload's answer changes"
        in podberth("explain", "broken.yaml", "--against", "pools-drained.yaml", cwd=EXAMPLE).stdout
    )


def test_explain_says_what_can_interrupt_a_pod():
    def protection(*objects, **policy):
        answer = explain("--config", write("policy.yaml", policy), write("app.yaml", *objects))[0]
        return {one["cause"]: one["protected"] for one in answer["interruptions"]}

    held = workload(annotations={SAFE_TO_EVICT: "false"})
    causes = {
        "node-scale-down": True,
        "consolidation": False,
        "spot-reclaim": None,
        "drain": False,
        "scaler": True,
        "memory-pressure": False,
    }
    assert protection(held) == causes
    assert protection(held, neighbour("ScaledObject"), pools=[{"name": "a", "spot": True}]) == causes | {
        "scaler": False,
        "spot-reclaim": False,
    }
    guarded = protection(workload(), neighbour("PodDisruptionBudget", maxUnavailable=0), pools=[{"name": "a"}])
    assert guarded == dict.fromkeys(causes, True) | {"memory-pressure": False}


def test_init_writes_a_policy_that_fits_the_repository():
    write("infra/prod.tfvars", (POOLS / "azure.tfvars").read_text())
    write("infra/test.tfvars", (POOLS / "azure.tfvars").read_text())
    write("k8s/app.yaml", workload(placed="cas"))
    assert podberth("init").returncode == 0
    text = Path(".podberth.yaml").read_text()
    assert "\nextends: [sas-viya]" in text
    assert from_yaml(text)[0]["environments"] == [
        {"name": name, "paths": ["k8s"], "extends": ["aks"], "pools": [{"from": f"infra/{name}.tfvars"}]}
        for name in ("prod", "test")
    ]
    assert rules("--environment=prod") == ["eviction-unprotected", "qos-not-guaranteed"]
    assert (podberth("init").returncode, Path(".podberth.yaml").read_text()) == (2, text)


def test_a_karpenter_pool_with_no_capacity_type_leaves_spot_unknown():
    pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "any"}}
    pools = write("pools.yaml", {**pool, "spec": {"template": {"spec": {"requirements": []}}}})
    (answer,) = explain("--pools", pools, write("app.yaml", workload()))
    assert [one["protected"] for one in answer["interruptions"] if one["cause"] == "spot-reclaim"] == [None]


def test_init_picks_no_autoscaler_for_a_mixed_cluster():
    for name in ("eksctl.yaml", "karpenter.yaml"):
        write(name, (POOLS / name).read_text())
    podberth("init")
    assert from_yaml(Path(".podberth.yaml").read_text())[0]["pools"] == [{"from": "eksctl.yaml"}]
    assert "\nautoscaler:" not in Path(".podberth.yaml").read_text()


def test_init_finds_a_teams_own_classes():
    write("nodes.yaml", node("a", {"team": "true"}, [{"key": "team", "value": "true", "effect": "NoSchedule"}]))
    write("app.yaml", workload(labels={"team": "true"}))
    podberth("init")
    assert rules() == ["class-affinity-missing", "toleration-missing"]
