"""Pools from Terraform source, and from files in a layout of the user's own."""

import shutil

import pytest
from support.cli import ROOT, as_json, findings, podberth, rules, write
from support.manifests import workload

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
        ('node_labels = { any = upper("x") }', {"pod": {"nodeSelector": {"any": "thing"}}}),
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
    write("main.tf", POOL.format(setting) + "locals {\n  loop = local.loop\n  on = true\n}\n")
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
    assert "its taints are known only to Terraform" in podberth("pools", "main.tf").stderr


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
