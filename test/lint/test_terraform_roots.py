"""Terraform roots: which files and variables count, clusters, Terragrunt, and the limits."""

import os

import pytest
from support.cli import as_json, findings, podberth, write
from support.manifests import thing, workload


def group(name="main", machine='"m5.large"', size="2", more=""):
    return f"""resource "aws_eks_node_group" "{name}" {{
  node_group_name = "{name}"
  instance_types  = [{machine}]
  scaling_config {{
    min_size = {size}
    max_size = {size}
  }}
  {more}
}}
"""


def sizes(*files):
    return {pool["name"]: pool["maxNodes"] for pool in as_json("pools", *files)["pools"]}


def use(**entry):
    write(".podberth.yaml", {"pools": [{"from": "infra", **entry}]})


def test_a_count_of_none_makes_no_pool():
    spare = group("spare", size="5", more="count = var.upgrading ? 1 : 0")
    write("infra/main.tf", 'variable "upgrading" {\n  default = false\n}\n' + group(size="1") + spare)
    write("shop.yaml", workload(spec={"replicas": 6}, resources={"requests": {"cpu": "1"}}))
    assert "5 Pending" in podberth("plan", "--pools", "infra").stdout
    use(vars={"upgrading": True})
    assert sizes() == {"main": 1, "spare": 5}


def test_an_encrypted_tfvars_file_hides_only_what_it_may_set():
    write("infra/main.tf", 'variable "size" {\n  default = 1\n}\n' + group() + group("other", size="var.size"))
    write("infra/terraform.tfvars", b"\0GITCRYPT\0abc")
    assert sizes("infra/main.tf") == {"main": 2, "other": None}
    assert "infra/terraform.tfvars:1:1: the file is encrypted" in podberth("pools", "infra").stderr


def test_named_tfvars_count_without_a_declaration():
    write("infra/main.tf", group(machine="var.machine", size="var.size"))
    write("prod.tfvars", 'machine = "m5.large"\nsize = 3\n')
    assert (sizes("infra", "prod.tfvars"), podberth("pools", "infra", "prod.tfvars").stderr) == ({"main": 3}, "")


def test_hidden_files_are_left_out_and_tofu_files_win():
    write("main.tf", group())
    write(".old.tf", group("old"))
    write("._main.tf", b"\0\5\26\7\0\2")
    os.symlink("user@host.1", ".#main.tf")
    assert sizes(".") == {"main": 2}
    write("main.tofu", group(size="7"))
    assert sizes(".") == {"main": 7}


def test_a_size_that_rests_on_a_default_is_said_to():
    write("infra/main.tf", 'variable "size" {\n  default = 1\n}\n' + group(size="2 * var.size"))
    said = "infra/main.tf:1:1: the size of a pool rests on the default of var.size"
    assert said in podberth("plan", write("app.yaml", workload()), "--pools", "infra").stderr
    use(vars={"size": 8})
    assert (sizes(), podberth("pools").stderr) == ({"main": 16}, "")


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends(end):
    write("infra/main.tf", group(size="var.size").replace("\n", "\r\n"))
    write("prod.tfvars", "\ufeff# sizes\nnote = <<X\n a\nX\nsize = 3\n".replace("\n", end))
    if end == "\r":
        assert "a line ends with CR alone" in podberth("pools", "infra", "prod.tfvars").stderr
        assert "a line ends with CR alone" in podberth("pools", "prod.tfvars").stderr
    else:
        assert sizes("infra", "prod.tfvars") == {"main": 3}


def test_the_order_in_which_variables_win():
    names = "abcde"
    write("infra/main.tf", "".join(f'variable "{x}" {{ default = 1 }}\n' + group(x, size=f"var.{x}") for x in names))
    write("infra/terraform.tfvars", "b = 2\nc = 2\nd = 2\ne = 2\n")
    write("infra/a.auto.tfvars.json", '{"c": 3, "d": 3, "e": 3}')
    write("prod.tfvars", "d = 4\ne = 4\n")
    use(varFiles=["prod.tfvars"], vars={"e": 5})
    assert sizes() == {"a": 1, "b": 2, "c": 3, "d": 4, "e": 5}


def test_the_workspace_is_unknown_unless_named():
    write("infra/main.tf", group(size="{ prod = 9, default = 1 }[terraform.workspace]"))
    assert sizes("infra") == {"main": None}
    use(workspace="prod")
    assert sizes() == {"main": 9}


def test_terraforms_keys_are_refused_for_another_format():
    write("infra", {"pools": [{"name": "a"}]})
    use(workspace="prod")
    assert "workspace is for Terraform source" in podberth("pools").stderr


def test_outputs_files_and_templates_of_local_modules():
    write("infra/sizes/sizes.yaml.tpl", "prod:\n  most: ${base * 2}\n")
    write(
        "infra/sizes/main.tf",
        """variable "base" {}
variable "later" {}
output "most" { value = yamldecode(templatefile("${path.module}/sizes.yaml.tpl", { base = var.base })).prod.most }
output "twice" { value = var.later * 2 }
""",
    )
    call = 'module "s" {\n source = "./sizes"\n base = trimspace(file("base"))\n later = module.s.most\n}\n'
    write("infra/main.tf", call + group(size="module.s.twice"))
    write("infra/base", "3\n")
    assert sizes("infra") == {"main": 12}


def test_a_finding_points_at_the_tfvars_line():
    taints = 'dynamic "taint" {\n for_each = concat([], var.taints)\n'
    taints += 'content {\n key = taint.value.key\n effect = "NO_SCHEDULE"\n }\n }'
    write("infra/main.tf", 'variable "taints" {\n type = list(object({ key = string }))\n}\n' + group(more=taints))
    write(
        "infra/terraform.tfvars", 'token = "hunter2"\ntaints = [\n  { key = "fine" },\n  { key = "not valid!" },\n]\n'
    )
    (found,) = [
        one for one in findings(write("app.yaml", workload()), "--pools", "infra") if one["rule"] == "pool-invalid"
    ]
    assert (found["file"], found["line"]) == ("infra/terraform.tfvars", 4)


def test_what_is_sensitive_is_never_printed():
    labels = 'labels = { a = var.token, b = "x-${upper(var.token)}", c = sensitive(var.plain), d = module.m.out }'
    declared = 'variable "token" { sensitive = true }\nvariable "plain" {}\nmodule "m" { source = "./m" }\n'
    write("infra/m/main.tf", 'output "out" {\n value = "hunter2"\n sensitive = true\n}\n')
    write("infra/main.tf", declared + group(machine="var.token", more=labels))
    write("infra/terraform.tfvars", 'token = "hunter2"\nplain = "hunter2"\n')
    result = podberth("pools", "infra")
    assert (result.returncode, "hunter2" in (result.stdout + result.stderr).lower()) == (0, False)


def aks(name, taints):
    return f"""resource "azurerm_kubernetes_cluster" "{name}" {{
  name = "aks-{name}"
  default_node_pool {{
    name                         = "system"
    only_critical_addons_enabled = true
  }}
}}
resource "azurerm_kubernetes_cluster_node_pool" "{name}" {{
  name                  = "{name}"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.{name}.id
  node_taints           = {taints}
}}
"""


def test_one_of_two_clusters_is_picked():
    write("infra/main.tf", aks("east", '["team=x:NoSchedule"]') + aks("west", "[]"))
    write("shop.yaml", workload())
    use()
    result = podberth("lint")
    assert (result.returncode, "aks-east, aks-west" in result.stderr, "cluster: aks-east" in result.stderr) == (
        0,
        True,
        True,
    )
    use(cluster="aks-east")
    assert (set(sizes()), podberth("lint").returncode) == ({"system", "east"}, 1)
    use(cluster="north")
    result = podberth("lint")
    assert (result.returncode, ".podberth.yaml:3:" in result.stderr, "aks-east, aks-west" in result.stderr) == (
        2,
        True,
        True,
    )


def test_a_neighbours_autopilot_and_unread_module_are_left_out():
    write(
        "infra/one/main.tf",
        aks("east", '["team=x:NoSchedule"]') + 'output "id" { value = azurerm_kubernetes_cluster.east.id }\n',
    )
    rest = """module "one" { source = "./one" }
resource "google_container_cluster" "auto" { enable_autopilot = true }
module "more" {
  source = "example/node-pool/any"
  parent = OWNER
}
"""
    write("shop.yaml", workload())
    use(cluster="aks-east")
    write("infra/main.tf", rest.replace("OWNER", "google_container_cluster.auto.id"))
    assert (podberth("lint").returncode, podberth("pools").stderr) == (1, "")
    write("infra/main.tf", rest.replace("OWNER", "module.one.id"))
    assert podberth("lint").returncode == 0
    use(cluster="auto")
    assert set(sizes()) == {"auto-provisioned"}


def test_eksctl_clusters_are_picked_too():
    def config(name):
        return thing("ClusterConfig", name, "eksctl.io/v1alpha5", managedNodeGroups=[{"name": name + "-pool"}])

    write("infra", config("a"), config("b"))
    use(cluster="b")
    assert set(sizes()) == {"b-pool"}


@pytest.mark.parametrize(
    ("source", "hides"),
    [
        ("terraform-aws-modules/eks/aws//modules/karpenter", False),
        ("terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts-eks", False),
        ("../not-here/terraform-aws-vpc", False),
        ("../not-here/workers", True),
        ("terraform-aws-modules/eks/aws//modules/self-managed-node-group", True),
    ],
)
def test_which_modules_may_make_nodes(source, hides):
    write("infra/main.tf", group() + f'module "a" {{ source = "{source}" }}\n')
    assert ("may make nodes" in podberth("pools", "infra").stderr) == hides


def test_terragrunt_inputs_source_and_includes():
    write("modules/eks/main.tf", group(machine="var.machine", size="var.size") + group("b", size="var.secret"))
    write("live/root.hcl", 'inputs = { machine = "m5.xlarge", size = 1 }\n')
    write("live/prod/env.hcl", "locals {\n  most = 6\n}\n")
    unit = """include "root" { path = find_in_parent_folders("root.hcl") }
locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }
terraform { source = "${get_terragrunt_dir()}/../../../modules//eks" }
inputs = { size = local.env.locals.most, secret = run_cmd("touch", "ran") }
"""
    write("live/prod/eks/terragrunt.hcl", unit)
    found = as_json("pools", "live/prod/eks")["pools"]
    assert [(one["maxNodes"], one["capacity"]["cpu"]) for one in found] == [(6, "4"), (None, "2")]
    remote = 'terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=20.0.0" }\n'
    write("live/dev/terragrunt.hcl", remote + "inputs = { eks_managed_node_groups = { own = { max_size = 5 } } }\n")
    assert sizes("live/dev") == {"own": 5}


LOOPS = "[for a in range(1000) : length([for b in range(1000) : length([for c in range(1000) : 1 if false])])]"


@pytest.mark.parametrize(
    "source",
    [
        group(size="(" * 5000 + "1" + ")" * 5000),
        group(size=" + ".join(["1"] * 5000)),
        group(size='"${' * 5000),
        group(size='"' + "%{ if true }" * 5000 + '"'),
        group(size=f"length({LOOPS})"),
        group(size="length(setproduct(range(1000), range(1000)))"),
        group(size="local.v0") + "locals {\n" + "".join(f" v{i} = local.v{i + 1}\n" for i in range(5000)) + "}\n",
        group(more="count = 1000000000"),
        group() + 'module "again" { source = "./" }\n',
        "a {\n" * 5000,
    ],
    ids=range(10),
)
def test_past_a_limit_the_error_is_located(source):
    write("infra/main.tf", source)
    result = podberth("pools", "infra")
    assert (result.returncode, "the limit of" in result.stderr, "infra/main.tf:" in result.stderr) == (2, True, True)
