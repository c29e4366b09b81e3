import base64
import contextlib
import itertools

import pytest
from support.cli import VIYA, as_json, findings, wait_for, write
from support.control_plane import path_of
from support.manifests import CLASS, MODE, SAFE_TO_EVICT, node, workload
from support.server import Server

SIZE = {"cpu": "16", "memory": "64Gi", "pods": "110"}
BURSTABLE = {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"cpu": "2", "memory": "1Gi"}}
NAMES = (f"team-{number}" for number in itertools.count())


@pytest.fixture(scope="module", autouse=True)
def nodes(cluster):
    cluster.create(node("system", {MODE: "system"}, allocatable=SIZE))
    for name in ("cas", "compute", "stateless"):
        cluster.create(node(name, {CLASS: name}, [{"key": CLASS, "value": name, "effect": "NoSchedule"}], SIZE))


@contextlib.contextmanager
def webhook(cluster, certificates, namespace, *arguments):
    """Puts a webhook in front of one namespace."""
    with Server.with_files(certificates, *arguments) as server:
        for kind, path in (("Validating", "validate"), ("Mutating", "mutate")):
            hook = {
                "name": f"{path}.podberth.io",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "failurePolicy": "Fail",
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
                "clientConfig": {
                    "url": f"https://127.0.0.1:{server.port}/{path}",
                    "caBundle": base64.b64encode((certificates / "ca.crt").read_bytes()).decode(),
                },
                "rules": [
                    {"apiGroups": ["", "apps", "batch"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["*"]}
                ],
            }
            version = "admissionregistration.k8s.io/v1"
            cluster.create(
                {
                    "apiVersion": version,
                    "kind": f"{kind}WebhookConfiguration",
                    "metadata": {"name": namespace},
                    "webhooks": [hook],
                }
            )

        def both_are_called():
            cluster.attempt(workload("Pod"), namespace, "?dryRun=All")
            return {"mutate", "validate"} <= {line.get("endpoint") for line in server.log()}

        wait_for(both_are_called, "the API server to call the webhook")
        yield server


@pytest.fixture
def namespace(cluster):
    return cluster.namespace(next(NAMES))


def bound(cluster, namespace, count):
    def all_bound():
        pods = cluster.pods(namespace)
        return len(pods) == count and all(pod["spec"].get("nodeName") for pod in pods) and pods

    return wait_for(all_bound, "the pods to be bound")


def test_a_class_label_alone_gets_pods_to_their_tainted_node(cluster, certificates, namespace):
    with webhook(cluster, certificates, namespace, *VIYA, "--mode", "enforce"):
        stored = cluster.create(workload(cls="stateless", spec={"replicas": 12}), namespace)
        assert {pod["spec"]["nodeName"] for pod in bound(cluster, namespace, 12)} == {"stateless"}
        assert "tolerations" not in stored["spec"]["template"]["spec"]
        assert len(cluster.get(f"/apis/apps/v1/namespaces/{namespace}/replicasets")["items"]) == 1


def test_with_its_pool_gone_a_pod_waits_rather_than_use_the_system_node(cluster, certificates, namespace):
    with webhook(cluster, certificates, namespace, *VIYA):
        cluster.create(workload("Pod", cls="connect"), namespace)
        conditions = wait_for(lambda: cluster.pods(namespace)[0]["status"].get("conditions"), "the scheduler")
        assert conditions[0]["reason"] == "Unschedulable"


def test_a_burstable_cas_pod_is_denied_in_enforce_mode(cluster, certificates, namespace):
    with webhook(cluster, certificates, namespace, *VIYA, "--mode", "enforce"):
        for kind in ("Pod", "StatefulSet"):
            status, body, _ = cluster.attempt(workload(kind, cls="cas", resources=BURSTABLE), namespace)
            assert status == 403
            assert "[qos-not-guaranteed]" in body["message"]


def test_a_burstable_cas_pod_is_admitted_with_a_warning_in_warn_mode(cluster, certificates, namespace):
    with webhook(cluster, certificates, namespace, *VIYA):
        status, pod, warnings = cluster.attempt(workload("Pod", cls="cas", resources=BURSTABLE), namespace)
        assert status == 201
        assert ["[qos-not-guaranteed]" in warning for warning in warnings] == [True]
        assert pod["metadata"]["annotations"] == {SAFE_TO_EVICT: "false"}


def test_a_policy_can_assign_a_class_and_raise_requests(cluster, certificates, namespace):
    assign = [{"namespace": namespace, "kind": "Deployment", "name": "app"}]
    policy = {
        "extends": ["sas-viya"],
        "classes": {"cas": {"assign": assign}},
        "rules": {"qos-not-guaranteed": {"fix": True}},
    }
    with webhook(cluster, certificates, namespace, "--config", write("policy.yaml", policy), "--mode", "enforce"):
        cluster.create(workload(resources=BURSTABLE), namespace)
        (pod,) = bound(cluster, namespace, 1)
        assert (pod["metadata"]["labels"][CLASS], pod["spec"]["nodeName"]) == ("cas", "cas")
        assert pod["status"]["qosClass"] == "Guaranteed"


def test_a_stored_pod_can_be_labelled_and_lose_its_finalizer(cluster, certificates, namespace):
    pod = workload("Pod", cls="cas", resources=BURSTABLE, metadata={"finalizers": ["example.com/hold"]})
    cluster.create(pod, namespace)
    bound(cluster, namespace, 1)
    path = f"{path_of(pod, namespace)}/app"
    with webhook(cluster, certificates, namespace, *VIYA, "--mode", "enforce"):
        assert cluster.patch(path, {"metadata": {"labels": {"team": "a"}}})[0] == 200
        assert cluster.patch(path, {"metadata": {"labels": {CLASS: "nonsense"}}})[0] == 403
        assert cluster.call("DELETE", f"{path}?gracePeriodSeconds=0")[0] == 200
        assert cluster.patch(path, {"metadata": {"finalizers": None}})[0] == 200
        wait_for(lambda: cluster.call("GET", path)[0] == 404, "the pod to go")


def test_a_delete_can_orphan_pods_that_were_exempt_through_their_owner(cluster, certificates, namespace):
    agent = workload("DaemonSet", cls="compute", pod={"tolerations": [{"key": CLASS, "operator": "Exists"}]})
    with webhook(cluster, certificates, namespace, *VIYA, "--mode", "enforce"):
        cluster.create(agent, namespace)
        bound(cluster, namespace, 4)
        cluster.tool("kubectl", "delete", "-n", namespace, "daemonset/app", "--cascade=orphan", "--timeout=60s")
        assert [pod["metadata"].get("ownerReferences") for pod in cluster.pods(namespace)] == [None] * 4


def test_a_daemonset_keeps_its_nodes(cluster, certificates, namespace):
    with webhook(cluster, certificates, namespace, *VIYA, "--mode", "enforce"):
        cluster.create(workload("DaemonSet", cls="compute", pod={"tolerations": [{"operator": "Exists"}]}), namespace)
        assert len({pod["spec"]["nodeName"] for pod in bound(cluster, namespace, 4)}) == 4


@pytest.mark.parametrize("form", ["yaml", "json"])
def test_a_live_dump_gives_the_findings_of_its_manifests(cluster, namespace, form):
    objects = [
        workload(name="web", cls="stateless", namespace=namespace, spec={"replicas": 2}),
        workload("DaemonSet", "logs", placed="compute", namespace=namespace),
        workload("Job", "once", placed="compute", namespace=namespace),
        workload("Pod", "bare", placed="stateless", namespace=namespace),
    ]
    cluster.apply(*objects)
    bound(cluster, namespace, 5)
    dump = cluster.tool("kubectl", "get", "all", "-n", namespace, "--show-managed-fields", "-o", form).stdout

    def summary(path):
        return sorted((one["rule"], one["kind"], one["name"]) for one in findings(*VIYA, path))

    assert summary(write(f"dump.{form}", dump)) == summary(write("clean.yaml", *objects)) != []
    assert as_json("lint", f"dump.{form}")["summary"]["workloads"] == 4
