"""`why` names what a real control plane has killed, refused or held up."""

import json

import pytest
from support.cli import ROOT, wait_for, write
from support.control_plane import CONTROLLERS, ControlPlane, free_ports, path_of
from support.manifests import HOST, neighbour, thing, workload
from support.pending import machine


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    more = "taint-eviction-controller,resourcequota,serviceaccount"
    with ControlPlane(
        tmp_path_factory.mktemp("control-plane"), f"{CONTROLLERS},{more}", service_accounts=True
    ) as plane:
        for name, value in (("low", 10), ("high", 1000)):
            plane.create(thing("PriorityClass", name, "scheduling.k8s.io/v1", value=value))
        yield plane


def home(cluster, name, **labels):
    """A namespace, with a Node of its own that has the same name."""
    cluster.create(machine(name))
    cluster.namespace(name, **labels)
    wait_for(lambda: cluster.call("GET", f"/api/v1/namespaces/{name}/serviceaccounts/default")[0] == 200, "an account")
    return name


def start(cluster, namespace, kind="Job", name="app", cpu="100m", pod=(), **spec):
    pod = {"nodeSelector": {HOST: namespace}, **dict(pod)}
    resources = {"requests": {"cpu": cpu}, "limits": {"cpu": cpu}}
    return cluster.create(workload(kind, name, namespace=namespace, resources=resources, pod=pod, spec=spec))


def running(cluster, namespace, count=1, ready="True"):
    """Waits until the pods are bound, and then says what their kubelet would."""

    def bound():
        pods = [one for one in cluster.pods(namespace) if one["spec"].get("nodeName")]
        return len(pods) == count and [one | {"apiVersion": "v1", "kind": "Pod"} for one in pods]

    conditions = [{"type": "Ready", "status": ready}]
    return [cluster.set_status(one, phase="Running", conditions=conditions) for one in wait_for(bound, "the pods")]


def evict(cluster, pod):
    names = {key: pod["metadata"][key] for key in ("name", "namespace")}
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": names}
    return cluster.call("POST", f"{path_of(pod)}/{names['name']}/eviction", body)[0]


def wait_for_event(cluster, namespace, reason):
    path = f"/api/v1/namespaces/{namespace}/events?fieldSelector=reason%3D{reason}"
    wait_for(lambda: cluster.get(path)["items"], f"{reason} in {namespace}")


def preemption(cluster, name):
    start(cluster, home(cluster, name), cpu="1500m", pod={"priorityClassName": "low"}, backoffLimit=0)
    (victim,) = running(cluster, name)
    start(cluster, name, "Pod", "urgent", cpu="1500m", pod={"priorityClassName": "high"})
    wait_for_event(cluster, name, "Preempted")
    cluster.patch(f"{path_of(victim)}/{victim['metadata']['name']}", {"metadata": {"finalizers": None}})
    cluster.remove(victim)


def taint(cluster, name):
    start(cluster, home(cluster, name), backoffLimit=0)
    running(cluster, name)
    cluster.patch(
        f"/api/v1/nodes/{name}", {"spec": {"taints": [{"key": "repair", "value": "now", "effect": "NoExecute"}]}}
    )
    wait_for(lambda: any("deletionTimestamp" in one["metadata"] for one in cluster.pods(name)), "the taint to evict")


def eviction(cluster, name):
    start(cluster, home(cluster, name), backoffLimit=0)
    assert evict(cluster, *running(cluster, name)) == 201


def deadline(cluster, name):
    start(cluster, home(cluster, name), activeDeadlineSeconds=1)
    path = f"/apis/batch/v1/namespaces/{name}/jobs/app"
    wait_for(lambda: cluster.get(path)["status"].get("conditions"), "the deadline")


def refused(cluster, name, kind="Deployment", **settings):
    start(cluster, name, kind, **settings)
    wait_for_event(cluster, name, "FailedCreate")


def quota(cluster, name):
    made = cluster.create(neighbour("ResourceQuota", "team", home(cluster, name), hard={"requests.cpu": "1"}))
    wait_for(lambda: cluster.get(f"{path_of(made)}/team")["status"].get("used"), "the quota's status")
    start(cluster, name, "Deployment", "old", cpu="800m")
    running(cluster, name)
    refused(cluster, name, "Job", cpu="500m")


def limit_range(cluster, name):
    cluster.create(
        neighbour("LimitRange", "small", home(cluster, name), limits=[{"type": "Container", "max": {"cpu": "1"}}])
    )
    refused(cluster, name, "StatefulSet", cpu="2")


def pod_security(cluster, name):
    refused(cluster, home(cluster, name, **{"pod-security.kubernetes.io/enforce": "baseline"}), pod={"hostPID": True})


def priority_class(cluster, name):
    refused(cluster, home(cluster, name), pod={"priorityClassName": "hihg"})


def service_account(cluster, name):
    refused(cluster, home(cluster, name), "DaemonSet", pod={"serviceAccountName": "defualt"})


def webhook(cluster, name):
    hook = {
        "name": "gate.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": home(cluster, name)}},
        "clientConfig": {"url": f"https://127.0.0.1:{free_ports(1)[0]}/"},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
    }
    cluster.create(thing("ValidatingWebhookConfiguration", name, "admissionregistration.k8s.io/v1", webhooks=[hook]))
    wait_for(lambda: cluster.attempt(workload("Pod"), name, "?dryRun=All")[0] == 500, "the webhook to be called")
    refused(cluster, name)


def drain(cluster, name):
    start(cluster, home(cluster, name), "Deployment", replicas=2)
    well, sick = running(cluster, name, 2)
    cluster.set_status(sick, conditions=[{"type": "Ready", "status": "False"}])
    budget = cluster.create(neighbour("PodDisruptionBudget", namespace=name, maxUnavailable=1))
    wait_for(lambda: cluster.get(f"{path_of(budget)}/app")["status"]["currentHealthy"] == 1, "the budget's status")
    cluster.patch(f"/api/v1/nodes/{name}", {"spec": {"unschedulable": True}})
    assert evict(cluster, well) == 429


SCENES = {
    preemption: ("died", "preempted", "Job", "by preemption/urgent (priority 1000, against its 10)"),
    taint: ("died", "taint", "Job", "repair=now:NoExecute"),
    eviction: ("died", "evicted", "Job", "Eviction API"),
    deadline: ("died", "deadline", "Job", "activeDeadlineSeconds of 1"),
    quota: ("not-created", "quota", "Job", "has 800m of 1 in use, by Deployment old"),
    limit_range: ("not-created", "limit-range", "StatefulSet", "maximum of 1 in LimitRange small"),
    pod_security: ("not-created", "pod-security", "Deployment", "hostPID"),
    priority_class: ("not-created", "priority-class", "Deployment", 'did you mean "high"?'),
    service_account: ("not-created", "service-account", "DaemonSet", 'did you mean "default"?'),
    webhook: ("not-created", "webhook", "Deployment", "webhook gate.example.com does not answer"),
    drain: ("drain-blocked", "disruption-budget", "Node", "on drain is not ready"),
}


def name_of(scene):
    return scene.__name__.replace("_", "-")


@pytest.fixture(scope="module")
def answer(cluster):
    for scene in SCENES:
        scene(cluster, name_of(scene))
    result = cluster.podberth("why", "--nodes", "--format", "json")
    assert (result.returncode, result.stderr) == (1, "")
    return json.loads(result.stdout)


@pytest.mark.parametrize("scene", SCENES, ids=name_of)
def test_why_names_it(answer, scene):
    *expected, words = SCENES[scene]
    found, *others = (one for one in answer["problems"] if (one["namespace"] or one["name"]) == name_of(scene))
    assert ([found["problem"], found["cause"], found["kind"]], words in found["detail"]) == (expected, True), found
    # The drained Node is also the only one that its pods select.
    assert [one["cause"] for one in others] == (["no-room-elsewhere"] if scene is drain else [])


def test_the_manuals_dump_gives_the_same_causes(cluster, answer):
    (line,) = (one for one in (ROOT / "docs/why.md").read_text().splitlines() if one.startswith("kubectl get "))
    write("dump.json", cluster.tool(*line.split(" > ")[0].split()).stdout)
    dumped = json.loads(cluster.podberth("why", "--format", "json", "dump.json").stdout)

    def causes(found):
        return sorted((one["namespace"], one["name"], one["cause"]) for one in found["problems"])

    assert causes(dumped) == causes(answer)
