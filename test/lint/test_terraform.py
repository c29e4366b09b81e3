"""Pools from Terraform source, and from files in a layout of the user's own."""

import json
import shutil

import pytest
from support.cli import ROOT, as_json, findings, podberth, rules, write
from support.manifests import thing, workload

SAMPLES = ROOT / "test/fuzz/inputs/terraform"
POOL = """resource "azurerm_kubernetes_cluster_node_pool" "a" {{
  name = "a"
  {}
}}
"""


def pools(*files):
    return {pool["name"]: pool for pool in as_json("pools", *files)["pools"]}


def outline(found):
    return {
        name: (pool["minNodes"], pool["maxNodes"], pool["capacity"]["cpu"], pool["taints"])
        for name, pool in found.items()
    }


def test_variables_locals_for_each_and_functions():
    found = pools(SAMPLES / "aks.tf")
    assert outline(found) == {
        "system": (2, 2, "2", ["CriticalAddonsOnly=true:NoSchedule"]),
        "web": (0, 3, "4", []),
        "batch": (0, 9, "8", ["team=batch:NoSchedule"]),
    }
    assert {"owner": "shop", "example.com/pool": "for-web"}.items() <= found["web"]["labels"].items()


def test_dynamic_blocks_and_a_regional_pool():
    assert outline(pools(SAMPLES / "gke.tf")) == {"gpu": (0, 6, "8", ["only-a=a:NoSchedule", "only-b=b:NoSchedule"])}


def test_the_two_modules():
    found = pools(SAMPLES / "modules.tf")
    assert outline(found) == {
        "plain": (1, 3, "4", []),
        "build": (1, 7, "4", ["team=ci:NoSchedule"]),
        "data": (2, 8, "8", ["role=data:NoSchedule"]),
    }
    assert (found["build"]["spot"], found["data"]["labels"]["owner"], found["data"]["labels"]["role"]) == (
        True,
        "shop",
        "data",
    )


@pytest.mark.parametrize("named", ["infra/prod.tfvars", "infra/envs/prod.tfvars", "infra/envs/prod/terraform.tfvars"])
def test_which_tfvars_count(named):
    shutil.copy(SAMPLES / "aks.tf", write("infra/main.tf", ""))
    write(named, "pools = { prod = { most = 5 } }\n")
    assert set(pools("infra", named)) == {"system", "prod"}
    assert "only Terraform can tell which pools it makes" in podberth("pools", "infra").stderr
    write("infra/terraform.tfvars", "pools = { own = { most = 5 } }\n")
    assert set(pools("infra")) == {"system", "own"}


def test_a_local_module_is_entered():
    write("infra/main.tf", 'module "a" {\n  source = "./pool"\n  size = "Standard_D8s_v5"\n}\n')
    write("infra/pool/main.tf", 'variable "size" {}\n' + POOL.format("vm_size = var.size"))
    assert pools("infra")["a"]["capacity"]["cpu"] == "8"


@pytest.mark.parametrize(
    ("setting", "needs"),
    [
        ("node_labels = data.remote.labels", {"pod": {"nodeSelector": {"any": "thing"}}}),
        ("node_labels = { any = uuid() }", {"pod": {"nodeSelector": {"any": "thing"}}}),
        (
            'node_labels = try(\n    local.on\n    ? { any = "thing" } : {}, {})',
            {"pod": {"nodeSelector": {"any": "thing"}}},
        ),
        ("node_taints = [for one in var.unset : one]", {}),
        ('node_taints = ["a=${var.unset}:NoSchedule"]', {}),
        ('vm_size = var.big ? "Standard_D64s_v5" : "Standard_D2s_v5"', {"resources": {"requests": {"cpu": "40"}}}),
        ("max_count = 2 * var.unset", {"spec": {"replicas": 9}, "apart": "kubernetes.io/hostname"}),
        ("priority = var.unset", {"pod": {"nodeSelector": {"kubernetes.azure.com/scalesetpriority": "spot"}}}),
        ("mode = local.loop", {"pod": {"nodeSelector": {"kubernetes.azure.com/mode": "system"}}}),
    ],
)
def test_what_cannot_be_evaluated_is_unknown_with_a_notice(setting, needs):
    write("main.tf", POOL.format(setting) + "locals {\n  loop = local.loop\n  on = data.a.b.on\n}\n")
    result = podberth("lint", write("app.yaml", workload(**needs)), "--pools", "main.tf")
    assert (result.returncode, "main.tf:3:" in result.stderr, "known only to Terraform" in result.stderr) == (
        0,
        True,
        True,
    )


def test_one_unknown_label_value_leaves_the_others_known():
    write("main.tf", POOL.format('node_labels = { any = var.unset, role = "web" }'))
    assert rules(write("app.yaml", workload(pod={"nodeSelector": {"role": "db"}})), "--pools", "main.tf") == [
        "unschedulable"
    ]


def test_locals_that_double_do_not_fill_the_memory():
    doubling = "".join(f"  v{i + 1} = [local.v{i}, local.v{i}]\n" for i in range(60))
    write("main.tf", POOL.format("node_taints = local.v60") + f'locals {{\n  v0 = "a"\n{doubling}}}\n')
    result = podberth("pools", "main.tf")
    assert (result.returncode, "larger than the limit" in result.stderr, "main.tf:24:" in result.stderr) == (
        2,
        True,
        True,
    )


def test_a_syntax_error_is_located_and_not_quoted():
    result = podberth("pools", write("main.tf", POOL.format('password = "hunter2')))
    assert (result.returncode, "main.tf:3:" in result.stderr, "hunter2" in result.stderr) == (2, True, False)


def test_a_layout_of_the_users_own():
    write("prod.tfvars", 'notebook_nodes = {\n  small = { machine_type = "n2-standard-4", min = 0, max = 20 }\n}\n')
    fields = {"machineType": "machine_type", "minNodes": "min", "maxNodes": "max"}
    entry = {"from": "prod.tfvars", "at": "notebook_nodes.*", "fields": fields, "taints": ["dedicated=user:NoSchedule"]}
    write(".podberth.yaml", {"pools": [entry]})
    assert outline(pools()) == {"small": (0, 20, "4", ["dedicated=user:NoSchedule"])}
    assert [one["rule"] for one in findings(write("app.yaml", workload()))] == ["unschedulable"]
    write(".podberth.yaml", {"pools": [{**entry, "at": "notebooks.*"}]})
    assert "has nothing at this path" in podberth("pools").stderr


def test_an_override_file_changes_the_resource_that_it_names():
    write("infra/main.tf", POOL.format('node_count = 2\nnode_labels = { pool = "old" }'))
    write("infra/override.tf", POOL.format('node_labels = { pool = "new" }'))
    (found,) = pools("infra").values()
    assert (found["labels"]["pool"], found["maxNodes"]) == ("new", 2)


GROUP = 'resource "aws_eks_node_group" "base" {{\n  instance_types = ["m5.large"]\n  {}\n}}\n'
BASE = GROUP.format("")
EKS = 'module "eks" {{\n  source = "terraform-aws-modules/eks/aws"\n  {}\n}}\n'
GKE = 'module "gke" {{\n  source = "terraform-google-modules/kubernetes-engine/google"\n  name = "c"\n  {}\n}}\n'
FOR_TEAM = workload(pod={"nodeSelector": {"team": "ml"}})


@pytest.mark.parametrize(
    "source",
    [
        EKS.format('eks_managed_node_groups = { a = { bootstrap_extra_args = "--node-labels=team=ml" } }'),
        EKS.format('eks_managed_node_groups = { a = { cloudinit_pre_nodeadm = [{ content = file("a") }] } }'),
        GROUP.format("launch_template {\n id = local.id\n }") + 'locals {\n script = "--node-labels=team=ml"\n}\n',
        BASE + 'module "ml" {\n  source = "git::https://example.invalid/workers"\n  instance_types = []\n}\n',
        BASE
        + 'resource "azapi_resource" "a" {\n type = "Microsoft.ContainerService/managedClusters/agentPools@1"\n}\n',
        BASE + 'resource "kubernetes_manifest" "a" {\n  manifest = { kind = "NodePool", spec = module.a.b }\n}\n',
        BASE + 'locals {\n a = "karpenter/*"\n}\nresource "kubectl_manifest" "a" {\n yaml_body = data.a.b.c\n}\n',
        BASE + 'resource "google_container_cluster" "c" {\n dynamic "node_pool" {\n for_each = var.a\n }\n}\n',
    ],
)
def test_nodes_that_cannot_be_seen_prove_no_error(source):
    write("main.tf", "\n" + source)
    result = podberth("lint", write("app.yaml", FOR_TEAM), "--pools", ".")
    assert (result.returncode, "main.tf:" in result.stderr, "main.tf:1:" in result.stderr) == (0, True, False)


def test_terraform_in_json():
    group = {
        "instance_types": ["${var.size}"],
        "scaling_config": {"max_size": 4},
        "taint": {"key": "a", "effect": "NO_EXECUTE"},
    }
    source = {"variable": {"size": {"type": "string"}}, "resource": {"aws_eks_node_group": {"ml": group}}}
    write("main.tf.json", json.dumps(source))
    write("terraform.tfvars.json", '{"size": "m5.xlarge"}')
    assert outline(pools(".")) == {"ml": (None, 4, "4", ["a:NoExecute"])}


def test_the_gke_modules_other_pools():
    settings = """initial_node_count = 1
    node_pools = [{ name = "box", sandbox_enabled = true }]
    windows_node_pools = [{ name = "win", image_type = "WINDOWS_LTSC_CONTAINERD" }]"""
    assert {name: pool["taints"] for name, pool in pools(write("main.tf", GKE.format(settings))).items()} == {
        "box": ["sandbox.gke.io/runtime=gvisor:NoSchedule"],
        "win": ["node.kubernetes.io/os=windows:NoSchedule"],
        "default-pool": [],
    }


def test_a_pool_has_the_zones_of_its_own_cluster():
    cluster = 'resource "google_container_cluster" "{0}" {{\n name = "{0}"\n location = "us-east1-b"\n {1}\n}}\n'
    pool = 'resource "google_container_node_pool" "{0}" {{\n name = "{0}"\n node_count = 1\n cluster = {1}\n}}\n'
    clusters = cluster.format("dev", "") + cluster.format("prod", 'node_locations = ["us-east1-c", "us-east1-d"]')
    own = pool.format("a", "google_container_cluster.prod.name") + pool.format("b", "google_container_cluster.prod.id")
    found = pools(write("main.tf", clusters + own))
    assert (found["a"]["maxNodes"], found["b"]["maxNodes"]) == (3, 3)


def test_a_sets_keys_and_a_variable_that_takes_no_null():
    taints = 'dynamic "taint" {\n for_each = var.keys\n content {\n key = taint.key\n effect = "NO_SCHEDULE"\n }\n }'
    variable = 'variable "keys" {\n type = set(string)\n default = ["own"]\n nullable = false\n}\n'
    write("infra/main.tf", GROUP.format(taints) + variable)
    write("infra/terraform.tfvars", "keys = null\n")
    assert pools("infra")["base"]["taints"] == ["own:NoSchedule"]


def test_machine_types_and_switches_of_the_eks_module():
    groups = """eks_managed_node_groups = { plain = {} }
    self_managed_node_groups = { mixed = { instance_type = "m5.large", mixed_instances_policy = { override = [] } } }"""
    off = EKS.format("create = false\n eks_managed_node_groups = { off = {} }")
    found = pools(write("main.tf", EKS.format(groups) + off))
    assert {name: pool.get("capacity", {}).get("memory") for name, pool in found.items()} == {
        "plain": "4Gi",
        "mixed": None,
    }


def test_what_is_unknown_stays_so_in_the_listing():
    write("main.tf", GROUP.format("labels = module.common.labels"))
    write("listed.yaml", podberth("pools", "main.tf", "--format=yaml").stdout)
    assert podberth("lint", write("app.yaml", FOR_TEAM), "--pools", "listed.yaml").returncode == 0


def test_fargate_in_terraform_beside_karpenters_pools():
    write("main.tf", EKS.format('fargate_profiles = { own = { selectors = [{ namespace = "shop" }] } }'))
    assert "holds no node pools" in podberth("pools", ".").stderr
    closed = {"template": {"spec": {"taints": [{"key": "own", "effect": "NoSchedule"}]}}}
    write("pool.yaml", thing("NodePool", "closed", "karpenter.sh/v1", spec=closed))
    write("app.yaml", workload(namespace="shop"))
    assert (podberth("init").returncode, podberth("lint").returncode) == (0, 0)
    write(".podberth.yaml", {"pools": [{"from": "."}, {"from": "pool.yaml"}]})
    assert "may run on Fargate profile own" in podberth("lint").stdout


def test_an_eksctl_groups_script_and_local_zones():
    groups = [
        {"name": "own", "overrideBootstrapCommand": "bootstrap.sh --node-labels=team=ml"},
        {"name": "usual", "overrideBootstrapCommand": "bootstrap.sh --node-labels=${NODE_LABELS}", "localZones": ["z"]},
    ]
    config = thing("ClusterConfig", "c", "eksctl.io/v1alpha5", availabilityZones=["a", "b"], nodeGroups=groups)
    found = pools(write("cluster.yaml", config))
    assert [one.get("unknown") for one in found.values()] == [["labels"], None]
    assert found["usual"]["labels"]["topology.kubernetes.io/zone"] == "z"
