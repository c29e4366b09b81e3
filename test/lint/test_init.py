import json
import shutil
from pathlib import Path

from support.cli import ROOT, findings, from_yaml, podberth, to_yaml, write
from support.gitops import application, chart, on
from support.manifests import node, workload

CACHE = {"name": "cache", "labels": {"workload": "cache"}, "taints": ["workload=cache:NoSchedule"]}
ON_CACHE = {"nodeSelector": {"workload": "cache"}, "tolerations": [{"key": "workload", "value": "cache"}]}


def policy():
    assert podberth("init").returncode == 0
    return from_yaml(Path(".podberth.yaml").read_text())[0]


def test_a_tainted_pool_alone_makes_no_class():
    write("pools.yaml", {"pools": [{"name": "general"}, CACHE]})
    write("apps.yaml", workload(name="web"), workload(name="cache", pod=ON_CACHE))
    assert ("classes" in policy(), findings()) == (False, [])


def test_a_class_that_some_pods_claim_leaves_the_others_in_peace():
    write("pools.yaml", {"pools": [{"name": "general"}, CACHE]})
    write("apps.yaml", workload(name="web"), workload(name="cache", labels={"workload": "cache"}, pod=ON_CACHE))
    assert (policy()["classes"], findings()) == ({"cache": {}}, [])


def test_autopilot_is_told_by_its_nodes():
    write("nodes.yaml", node("gk3-shop-pool-1-a1b2", allocatable={"cpu": "2"}))
    assert "gke-autopilot" in policy()["extends"]


def test_autopilot_is_told_by_its_annotations():
    write("app.yaml", workload(metadata={"annotations": {"autopilot.gke.io/warden-version": "2"}}))
    assert "gke-autopilot" in policy()["extends"]


def test_environments_get_their_own_terraform():
    for name in ("dev", "prod"):
        write(f"clusters/{name}/app.yaml", workload(pod={"nodeSelector": {"stage": "dev"}}))
        pool = f'name = "user"\nvm_size = "Standard_D4s_v5"\nnode_count = 2\nnode_labels = {{ stage = "{name}" }}'
        write(f"infra/{name}/main.tf", f'resource "azurerm_kubernetes_cluster_node_pool" "u" {{\n{pool}\n}}\n')
    assert policy()["environments"] == [
        {"name": name, "paths": [f"clusters/{name}"], "extends": ["aks"], "pools": [{"from": f"infra/{name}"}]}
        for name in ("dev", "prod")
    ]
    assert [(one["rule"], one["environment"]) for one in findings()] == [("unschedulable", "prod")]


def test_the_sum_of_the_scalers_is_said_until_there_is_a_budget():
    write("jobs.yaml", *(workload("ScaledJob", f"agent-{number}") for number in range(8)))
    assert "budgets" not in policy()
    ((severity, message),) = ((one["severity"], one["message"]) for one in findings())
    assert (severity, "scale to 800 pods" in message) == ("note", True)
    text = Path(".podberth.yaml").read_text()
    write(".podberth.yaml", text.replace("# budgets:\n#", "budgets:\n"))
    assert [(one["rule"], one["severity"]) for one in findings()] == [("budget-exceeded", "error")]


def test_a_label_that_pods_use_for_other_things_makes_no_class():
    write("pools.yaml", {"pools": [{"name": "general"}, CACHE]})
    web = workload(name="web", labels={"workload": "web"})
    write("apps.yaml", web, workload(name="cache", labels={"workload": "cache"}, pod=ON_CACHE))
    assert ("classes" in policy(), findings()) == (False, [])


def test_a_comment_does_not_tell_of_autopilot():
    write("app.yaml", "# autopilot.gke.io/warden-version: is not set here\n" + to_yaml(workload()))
    assert "extends" not in policy()


def aks(name, cluster=None, **labels):
    pairs = ", ".join(f'{key} = "{value}"' for key, value in labels.items())
    pool = f'default_node_pool {{\nname = "main"\nvm_size = var.size\nnode_count = 1\nnode_labels = {{ {pairs} }}\n}}'
    return f'resource "azurerm_kubernetes_cluster" "{name}" {{\nname = {cluster or json.dumps(name)}\n{pool}\n}}\n'


SIZE = 'variable "size" { default = "Standard_D4s_v5" }\n'


def environments(*keys):
    return {one["name"]: [one.get(key) for key in keys] for one in policy()["environments"]}


def test_two_clouds_are_never_one_cluster_and_what_cannot_be_paired_is_said():
    shutil.copytree(ROOT / "test/data/gate/init-merges-clouds", ".", dirs_exist_ok=True)
    assert environments("pools", "extends") == {
        "aws": [[{"from": "infra/aws"}], ["eks"]],
        "gcp": [[{"from": "infra/gcp"}], ["gke"]],
    }
    assert '#   "shop.yaml"' in Path(".podberth.yaml").read_text()


def test_production_is_preferred_and_a_neighbour_brings_no_autopilot():
    shutil.copytree(ROOT / "test/data/gate/init-prefers-staging", ".", dirs_exist_ok=True)
    assert list(environments("paths", "pools").values()) == [
        [["shop-prod.yaml"], [{"from": "iac/acme/gke", "cluster": "main"}]]
    ]
    assert findings() == []


def test_clusters_of_one_root_are_paired_by_labels_then_by_name():
    write("infra/main.tf", SIZE + aks("east", team="ml") + aks("west", team="web"))
    write("apps/trainer/west-model.yaml", workload(name="trainer", pod={"nodeSelector": {"team": "ml"}}))
    write("apps/west-shop.yaml", workload(name="shop"))
    assert environments("paths", "pools") == {
        "east": [["apps/trainer"], [{"from": "infra", "cluster": "east"}]],
        "west": [["apps/west-shop.yaml"], [{"from": "infra", "cluster": "west"}]],
    }


def test_each_tfvars_file_is_a_cluster_and_gets_the_values_of_its_name():
    write("infra/main.tf", SIZE + 'variable "name" {}\n' + aks("this", "var.name", pool="a"))
    chart()
    for name, pool in (("staging", "a"), ("production", "b")):
        write(f"infra/envs/{name}.tfvars", f'name = "shop-{name}"\n')
        write(f"chart/values-{name}.yaml", on(pool))
    assert environments("charts", "pools")["staging"] == [
        [{"path": "chart", "values": ["chart/values-staging.yaml"]}],
        [{"from": "infra", "varFiles": ["infra/envs/staging.tfvars"]}],
    ]
    assert [(one["rule"], one["environment"]) for one in findings()] == [("unschedulable", "production")]


def test_values_outside_a_chart_are_told_by_their_keys():
    chart()
    write("chart/values.yaml", {**on("a"), "host": ""})
    for name in ("prod", "berlin"):
        write(f"config/{name}.yaml", {**on("b"), "host": name})
    write("config/links.yaml", {"docs": "a", "host": "b"})
    assert environments("charts") == {
        name: [[{"path": "chart", "values": [f"config/{name}.yaml"]}]] for name in ("berlin", "prod")
    }


def test_argo_cd_destinations_are_environments_and_their_charts_are_left_to_them():
    chart()
    for name in ("east", "west"):
        app = application(name, "chart", helm={"valueFiles": ["values-prod.yaml"]})
        app["spec"]["destination"]["name"] = name
        write(f"argo/{name}.yaml", app)
    write("chart/values-prod.yaml", on("b"))
    assert environments("paths", "charts") == {name: [[f"argo/{name}.yaml"], None] for name in ("east", "west")}


def test_each_of_a_helmfiles_environments_is_one_of_ours():
    chart()
    release = {"name": "web", "chart": "./chart"}
    write("helmfile.yaml", {"environments": {"dev": {}, "prod": {}}}, {"releases": [release]})
    assert environments("paths", "helmfile") == {
        name: [["helmfile.yaml"], {"environment": name}] for name in ("dev", "prod")
    }


def test_a_base_is_judged_only_through_its_overlays():
    write("k8s/base/app.yaml", workload(pod=on("none")))
    write("k8s/base/kustomization.yaml", {"resources": ["app.yaml"]})
    for name in ("dev", "prod"):
        write(f"infra/{name}/main.tf", SIZE + aks(name, pool=name, none="none"))
        patch = {"patch": to_yaml(workload(pod=on(name)))}
        write(f"k8s/overlays/{name}/kustomization.yaml", {"resources": ["../../base"], "patches": [patch]})
    assert (environments("paths"), findings()) == ({name: [[f"k8s/overlays/{name}"]] for name in ("dev", "prod")}, [])


def test_it_ends_with_what_each_environment_covers():
    write("infra/prod/main.tf", SIZE + aks("prod"))
    for name in ("dev", "prod"):
        write(f"clusters/{name}/app.yaml", workload())
    write("tests/data/app.yaml", workload())
    rows = [line.split(None, 4) for line in podberth("init").stdout.splitlines()[1:]]
    assert rows == [
        ["dev", "0", "1", "0", "list its node pools under `pools`"],
        ["prod", "1", "1", "0", "make `podberth diff` a required check"],
    ]
    assert from_yaml(Path(".podberth.yaml").read_text())[0]["exclude"] == ["tests"]
