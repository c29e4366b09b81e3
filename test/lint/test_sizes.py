import pytest
from support.cli import as_json, explain, findings, podberth, write
from support.manifests import workload

UNITS = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "m": 0.001}
AWS = "karpenter.k8s.aws/instance-"
TYPE = "node.kubernetes.io/instance-type"

# As their kubelets reported them, in Azure/AKS#3525 and 2i2c-org/infrastructure.
REAL_NODES = [
    ("aks", "Standard_D2s_v3", {"maxPods": 250}, "5930492Ki", "1900m"),
    ("aks", "Standard_E4s_v3", {"maxPods": 250}, "27591416Ki", "3860m"),
    ("aks", "Standard_F2s_v2", {}, "2209260Ki", "1900m"),
    ("gke", "n2-highmem-4", {}, "29085928Ki", "3920m"),
    ("gke", "n2-highmem-64", {}, "510603916Ki", "63770m"),
    ("eks", "r7i.xlarge", {}, "31296912Ki", "3920m"),
    ("eks", "r5.2xlarge", {}, "64102232Ki", "7910m"),
]


def amount(text):
    unit = next((unit for unit in UNITS if text.endswith(unit)), "")
    return float(text.removesuffix(unit)) * UNITS.get(unit, 1)


def size_range(*contents, resource="memory"):
    (pool,) = as_json("pools", write("pools.yaml", *contents))["pools"]
    return tuple(amount(pool["allocatableRange"][end][resource]) for end in ("least", "most"))


def verdict(selector=None, others=(), **requests):
    """The severity of `unschedulable` for one such pod on pools.yaml, or None."""
    pod = workload(resources={"requests": requests, "limits": requests}, pod={"nodeSelector": selector or {}})
    found = findings("--pools", "pools.yaml", write("pod.yaml", pod, *others))
    return next((one["severity"] for one in found if one["rule"] == "unschedulable"), None)


def own_pool(provider, machine, **more):
    return {"pools": [{"name": "a", "provider": provider, "machineType": machine, **more}]}


def node_pool(node_class="EC2NodeClass", group="karpenter.k8s.aws", **requirements):
    listed = [
        {"key": key, "operator": "In", "values": values} if isinstance(values, list) else {"key": key, **values}
        for key, values in {"karpenter.sh/capacity-type": ["on-demand"], **requirements}.items()
    ]
    spec = {"nodeClassRef": {"group": group, "kind": node_class, "name": "default"}, "requirements": listed}
    body = {"metadata": {"name": "a"}, "spec": {"template": {"spec": spec}}}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", **body}


@pytest.mark.parametrize(("provider", "machine", "settings", "memory", "cpu"), REAL_NODES)
def test_a_real_node_lies_in_the_range(provider, machine, settings, memory, cpu):
    pool = own_pool(provider, machine, **settings)
    assert size_range(pool, resource="cpu") == (amount(cpu), amount(cpu))
    least, most = size_range(pool)
    assert least <= amount(memory) <= most
    assert verdict(cpu=cpu, memory=memory) == "warning"
    assert verdict(memory=str(int(most) + 1)) == verdict(cpu=amount(cpu) + 0.01) == "error"
    assert verdict(cpu=amount(cpu) - 0.4, memory=str(int(least) - 700 * 2**20)) is None


def test_a_known_release_narrows_the_range_on_aks():
    pool = own_pool("aks", "Standard_D2s_v3", maxPods=250)
    least, most = size_range(pool)
    write(".podberth.yaml", {**pool, "kubernetesVersion": "1.30"})
    narrow = as_json("pools")["pools"][0]["allocatableRange"]
    assert least < amount(narrow["least"]["memory"]) <= amount("5930492Ki") <= amount(narrow["most"]["memory"]) == most


@pytest.mark.parametrize(
    ("machine", "cpu", "memory"),
    [
        ("c4.8xlarge", "36", "60Gi"),
        ("c5n.18xlarge", "72", "192Gi"),
        ("c3-highcpu-192-metal", "192", "512Gi"),
        ("n2-highmem-128", "128", "864Gi"),
        ("standard_e16-8ds_v5", "8", "128Gi"),
        ("m9z.2xlarge", "8", "32Gi"),
        ("n2-custom-6-12288", "6", "12Gi"),
    ],
)
def test_the_table_comes_first_and_then_the_name(machine, cpu, memory):
    (pool,) = as_json("pools", write("pools.yaml", own_pool("none", machine)))["pools"]
    assert (pool["capacity"]["cpu"], pool["capacity"]["memory"]) == (cpu, memory)


def test_daemon_sets_are_subtracted_from_a_machine():
    write("pools.yaml", own_pool("eks", "m5.xlarge"))
    agent = workload("DaemonSet", "agent", resources={"requests": {"cpu": "500m"}})
    assert [verdict(cpu="3500m"), verdict(cpu="3500m", others=[agent])] == [None, "error"]


def test_the_providers_own_agents_are_not_counted_twice():
    write("pools.yaml", own_pool("eks", "m5.xlarge"))
    agent = workload("DaemonSet", "aws-node", namespace="kube-system", resources={"requests": {"cpu": "400m"}})
    assert [verdict(cpu="3520m", others=[agent]), verdict(cpu="3600m")] == [None, "warning"]


def test_a_kubelet_of_no_provider_may_reserve_nothing():
    write("pools.yaml", own_pool("none", "m5.xlarge"))
    assert [verdict(cpu="4"), verdict(cpu="4001m")] == ["warning", "error"]
    write("pools.yaml", own_pool("none", "m5.xlarge", reserved={"cpu": "1"}))
    assert [verdict(cpu="3"), verdict(cpu="3001m")] == [None, "error"]


def test_eksctl_sets_reservations_and_pods():
    kubelet = {"kubeReserved": {"cpu": "300m"}, "systemReserved": {"cpu": "300m"}}
    group = {"name": "a", "instanceType": "m5a.xlarge", "kubeletExtraConfig": kubelet, "maxPodsPerNode": 20}
    cluster = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig", "nodeGroups": [group]}
    assert size_range(cluster, resource="cpu") == (3.4, 3.4)
    assert size_range(cluster, resource="pods") == (20, 20)


@pytest.mark.parametrize(
    ("provider", "machine", "pods"),
    [("eks", "t3.medium", (17, 17)), ("gke", "e2-medium", (110, 110)), ("aks", "Standard_D4s_v5", (30, 250))],
)
def test_most_pods_by_default(provider, machine, pods):
    assert size_range(own_pool(provider, machine), resource="pods") == pods


def test_a_default_pod_limit_proves_nothing():
    agents = [workload("DaemonSet", f"agent-{i}") for i in range(4)]
    write("pools.yaml", own_pool("eks", "t3.micro"))
    assert verdict(others=agents) == "warning"
    write("pools.yaml", own_pool("eks", "t3.micro", maxPods=4))
    assert verdict(others=agents) == "error"


def test_gpus_are_counted_unless_they_are_sliced():
    two = {"nvidia.com/gpu": 2}
    write("pools.yaml", own_pool("eks", "g5.xlarge"))
    assert [verdict(**{"nvidia.com/gpu": 1}), verdict(**two)] == [None, "error"]
    write("pools.yaml", own_pool("eks", "g5.xlarge", labels={"nvidia.com/device-plugin.config": "sliced"}))
    assert verdict(**two) is None


@pytest.mark.parametrize(
    "pool",
    [
        node_pool(**{TYPE: ["m5.large", "m5.xlarge"]}),
        node_pool(**{AWS + "family": ["m5"], AWS + "size": ["large", "xlarge"]}),
        node_pool(
            **{
                AWS + "category": ["c", "m", "r"],
                AWS + "generation": {"operator": "Gt", "values": ["2"]},
                AWS + "cpu": {"operator": "Lte", "values": ["4"]},
                "kubernetes.io/arch": ["amd64"],
            }
        ),
        node_pool(
            "NodeClass",
            "eks.amazonaws.com",
            **{"eks.amazonaws.com/instance-family": ["m5"], "eks.amazonaws.com/instance-cpu": ["2", "4"]},
        ),
    ],
    ids=["types", "family", "category", "auto mode"],
)
def test_a_node_pool_launches_only_what_its_requirements_allow(pool):
    write("pools.yaml", pool)
    assert [verdict(cpu="3"), verdict({TYPE: "m5.large"}, cpu="1")] == [None, None]
    assert verdict(cpu="5") == verdict(**{"nvidia.com/gpu": 1}) == "error"
    assert verdict({"kubernetes.io/arch": "arm64"}) == verdict({TYPE: "r6g.8xlarge"}) == "error"


def test_size_and_labels_must_hold_for_one_machine():
    write("pools.yaml", node_pool(**{TYPE: ["m5.4xlarge", "m6g.large"]}))
    assert [verdict(cpu="8"), verdict({"kubernetes.io/arch": "arm64"}, cpu="8")] == [None, "error"]


def test_what_is_newer_than_the_table_is_not_refused():
    write("pools.yaml", node_pool(**{AWS + "category": ["m"]}))
    assert [verdict({TYPE: "m12z.large"}), verdict({TYPE: "t3.large"})] == [None, "error"]
    write("pools.yaml", node_pool(**{AWS + "family": ["m5", "q12"]}))
    assert verdict(cpu="500") is None
    assert "are not known" in podberth("pools", "pools.yaml").stderr


def test_gpu_requirements_on_azure_and_aws():
    write("pools.yaml", node_pool("AKSNodeClass", **{"karpenter.azure.com/sku-family": ["D"]}))
    assert [verdict(cpu="32"), verdict(**{"nvidia.com/gpu": 1})] == [None, "error"]
    write("pools.yaml", node_pool(**{AWS + "gpu-name": ["a10g"], AWS + "gpu-count": ["1", "4"]}))
    assert [verdict(**{"nvidia.com/gpu": 4}), verdict(**{"nvidia.com/gpu": 8})] == [None, "error"]


def test_a_node_class_sets_the_kubelet():
    node_class = {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "default"}}
    node_class["spec"] = {"kubelet": {"systemReserved": {"cpu": "500m"}, "podsPerCore": 2}}
    pool = node_pool(**{TYPE: ["m5.large"]})
    assert size_range(pool, node_class, resource="cpu") == (1.43, 1.43)
    assert size_range(pool, node_class, resource="pods") == (4, 4)


def test_the_pre_pull_template_runs_on_compute_nodes():
    write("pools.tfvars", 'prefix = "a"\nlocation = "eastus"\n')
    template = write("in.yaml", workload("PodTemplate", "sas-prepull"))
    (answer,) = explain(template, "--profile", "sas-viya", "--pools", "pools.tfvars")
    assert [pool["name"] for pool in answer["pools"] if pool["fits"]] == ["compute"]
