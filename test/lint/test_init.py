from pathlib import Path

from support.cli import findings, from_yaml, podberth, to_yaml, write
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
        {"name": name, "paths": [f"clusters/{name}"], "pools": [{"from": f"infra/{name}"}]} for name in ("dev", "prod")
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
