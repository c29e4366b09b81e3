"""The chart with its own RBAC, upgraded from release 0.1.0. These tests run in order."""

import base64
import contextlib
import json
import os
import ssl
from pathlib import Path

import pytest
from support.cli import WEBHOOK, podberth, run, wait_for, write
from support.install import CHART, ServiceProxy, Traffic, service_address, start_replica
from support.manifests import CLASS, neighbour, node, pool, thing, workload
from support.released import SECRET, install_release

# The replica that serves until the upgrade. The release takes minutes to build, so by default it is today's program.
OLD_WEBHOOK = os.environ.get("PODBERTH_RELEASED_WEBHOOK", WEBHOOK)
SIZE = {"cpu": "16", "memory": "64Gi", "pods": "110"}
POLICY = {
    "pools": [pool(name) for name in ("cas", "stateless", "compute")],
    "budgets": [{"name": "licence", "match": {"kind": "ScaledJob"}, "maxPods": 100}],
}
VALUES = {
    "mode": "enforce",
    "failurePolicy": "Fail",
    "profiles": ["sas-viya"],
    "policy": POLICY,
    "shutdownDelaySeconds": 1,
    "audit": {"enabled": True},
}
VALIDATED = 'admission_duration_seconds_count{endpoint="validate"}'
CAS = workload(cls="cas")
PICKY = workload("Pod", cls="stateless", pod={"nodeSelector": {"disk": "fast"}})
# With the class label only on the object, no mutation adds the toleration.
SANDBOXED = workload(
    metadata={"labels": {CLASS: "compute"}},
    terms=[[{"key": CLASS, "operator": "In", "values": ["compute"]}]],
    pod={"runtimeClassName": "compute"},
)


def taint(name):
    return {"key": CLASS, "value": name, "effect": "NoSchedule"}


def admits(cluster, obj, namespace="shop"):
    return cluster.attempt(obj, namespace, "?dryRun=All")[0] == 201


def limit_range():
    return neighbour("LimitRange", limits=[{"type": "Container", "default": {"cpu": "1", "memory": "1Gi"}}])


def synced(replica):
    return replica.metric('watch_synced{kind="LimitRange"}') == 1


@pytest.fixture(scope="module")
def link(cluster):
    """The replica's way to the API server, which a test can cut."""
    with contextlib.closing(ServiceProxy(("127.0.0.1", 0), [cluster])) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def replica(cluster, link, tmp_path_factory):
    """The replica that an upgrade under load leaves."""
    folder = tmp_path_factory.mktemp("upgrade")
    for name in ("podberth", "shop", "bare"):
        cluster.namespace(name)
    for name in ("cas", "compute", "stateless"):
        cluster.create(node(name, {CLASS: name}, [taint(name)], SIZE))
    stored = install_release(cluster, write(folder / "values.yaml", VALUES), folder)["data"]
    certificate = ssl.PEM_cert_to_DER_cert(base64.b64decode(stored["tls.crt"]).decode())
    with contextlib.ExitStack() as stack:
        old = stack.enter_context(start_replica(cluster, "podberth", volume=folder / "old", program=OLD_WEBHOOK))
        proxy = stack.enter_context(contextlib.closing(ServiceProxy(service_address(cluster, "podberth"), [old])))
        wait_for(lambda: admits(cluster, workload("Pod", cls="stateless")), "the first admission")
        assert [admits(cluster, obj) for obj in (CAS, PICKY, SANDBOXED)] == [False] * 3
        with Traffic(cluster, "shop") as traffic:
            # Only root's Service keeps the port that the chart gives it.
            if os.geteuid() != 0:
                traffic.stop()
            cluster.tool(
                "helm", "upgrade", "podberth", CHART, "--namespace=podberth", "--reuse-values", "--force-conflicts"
            )
            service_address(cluster, "podberth")
            new = stack.enter_context(start_replica(cluster, "podberth", volume=folder / "new", api_port=link.port))
            assert old.serial() == new.serial() == certificate
            proxy.backends = [new]
            old.stop()
            if os.geteuid() == 0:
                traffic.flows()
        assert (traffic.failures, cluster.get(SECRET)["data"]) == ([], stored)
        yield new


def test_what_the_cluster_supplies_is_no_longer_denied(cluster, replica):
    assert [admits(cluster, obj) for obj in (CAS, PICKY, SANDBOXED)] == [False] * 3
    cluster.create(limit_range(), "shop")
    scheduling = {"tolerations": [taint("compute")]}
    cluster.create(thing("RuntimeClass", "compute", "node.k8s.io/v1", handler="runc", scheduling=scheduling))
    cluster.tool("kubectl", "label", "node/stateless", "disk=fast")
    wait_for(lambda: all(admits(cluster, obj) for obj in (CAS, PICKY, SANDBOXED)), "the watches")
    assert not admits(cluster, CAS, "bare")


def test_kubectl_warns_of_a_harmful_change_to_a_node(cluster, replica):
    def warning(*arguments):
        return cluster.tool("kubectl", *arguments, "--dry-run=server").stderr

    wait_for(lambda: "so any pod can land on it" in warning("taint", "node", "compute", f"{CLASS}-"), "the guard")
    retainted = warning("taint", "node", "cas", f"{CLASS}=compute:NoSchedule", "--overwrite")
    assert (
        "Warning: [pool-class-mismatch] Node cas is labelled for class cas but tainted for class compute" in retainted
    )
    assert "was the last node of class cas" in warning("label", "node/cas", f"{CLASS}-")
    assert warning("label", "node/cas", "note=harmless") == ""


def test_a_budget_that_never_allows_an_eviction_is_warned_of(cluster, replica):
    for spec, count in (({"maxUnavailable": 0}, 1), ({"minAvailable": "100%"}, 1), ({"minAvailable": 2}, 0)):
        status, _, warnings = cluster.attempt(neighbour("PodDisruptionBudget", **spec), "shop", "?dryRun=All")
        assert (status, sum("can never allow an eviction" in one for one in warnings)) == (201, count)


def test_heartbeats_and_the_control_planes_taints_never_reach_it(cluster, replica):
    before = replica.metric(VALIDATED)
    cluster.set_status(node("cas"), conditions=[{"type": "Ready", "status": "True"}])
    cluster.tool("kubectl", "annotate", "node/cas", "note=x")
    for change in ("node.kubernetes.io/not-ready:NoSchedule", "ToBeDeletedByClusterAutoscaler=1:NoSchedule"):
        for suffix in ("", "-"):
            cluster.tool("kubectl", "taint", "node", "cas", change + suffix)
    cluster.tool("kubectl", "label", "node/cas", "by=kubelet", "--as=system:node:cas", "--as-group=system:masters")
    assert replica.metric(VALIDATED) == before
    cluster.tool("kubectl", "label", "node/cas", "by-")
    assert replica.metric(VALIDATED) == before + 1


def test_the_audit_sees_custom_resources(cluster, replica, tmp_path):
    version = {"name": "v1alpha1", "served": True, "storage": True}
    version["schema"] = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {"group": "keda.sh", "scope": "Namespaced", "names": {"kind": "ScaledJob", "plural": "scaledjobs"}}
    cluster.apply(
        thing(
            "CustomResourceDefinition",
            "scaledjobs.keda.sh",
            "apiextensions.k8s.io/v1",
            spec={**spec, "versions": [version]},
        )
    )
    for number in range(8):
        job = workload("ScaledJob", f"job-{number}", cls="stateless", spec={"maxReplicaCount": 20})
        wait_for(lambda job=job: cluster.attempt(job, "shop")[0] == 201, "the new kind to be served")
    policy = f"--config={write('policy.yaml', POLICY)}"
    kubeconfig = cluster.account_kubeconfig("podberth", "podberth-audit")
    assert run(WEBHOOK, "dump", "--out=dump.json", policy, "--kubeconfig", kubeconfig, check=True).stderr == ""
    report = json.loads(podberth("lint", "--assume-webhook", "--format=json", policy, "dump.json").stdout)
    assert "budget-exceeded" in [one["rule"] for one in report["findings"]]
    assert Path("dump.json").stat().st_mode & 0o077 == 0


def test_the_audit_sees_claims_and_volumes(cluster, replica):
    size, modes = {"storage": "1Gi"}, ["ReadWriteOnce"]
    zone = {"matchExpressions": [{"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["gone"]}]}
    volume = {"capacity": size, "accessModes": modes, "local": {"path": "/data"}}
    volume["nodeAffinity"] = {"required": {"nodeSelectorTerms": [zone]}}
    claim = {"volumeName": "disk", "accessModes": modes, "resources": {"requests": size}}
    cluster.apply(thing("PersistentVolume", "disk", "v1", spec=volume))
    bound = thing("PersistentVolumeClaim", "data", "v1", spec=claim)
    bound["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    cluster.create(bound, "shop")
    mounts = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
    cluster.create(workload(name="stuck", cls="stateless", pod=mounts), "shop")
    kubeconfig = cluster.account_kubeconfig("podberth", "podberth-audit")
    assert run(WEBHOOK, "dump", "--out=dump.json", "--kubeconfig", kubeconfig, check=True).stderr == ""
    report = podberth("lint", "--assume-webhook", "--profile=sas-viya", "dump.json").stdout
    assert "[volume-unreachable]: Deployment shop/stuck" in report


def test_admission_goes_on_while_a_watch_expires(cluster, link, replica):
    def expiries():
        return sum("410" in line.get("error", "") and line.get("kind") == "LimitRange" for line in replica.log())

    # A restarted API server has forgotten the changes that the replica missed meanwhile.
    link.backends, before = [], expiries()
    cluster.restart_api_server()
    cluster.create(limit_range(), cluster.namespace("missed"))
    cluster.restart_api_server()
    with Traffic(cluster, "shop") as traffic:
        traffic.flows()
        link.backends = [cluster]
        wait_for(lambda: expiries() > before and synced(replica), "the watch to expire and come back")
        traffic.flows()
    assert (traffic.failures, admits(cluster, CAS, "missed"), admits(cluster, CAS, "bare")) == ([], True, False)


def test_admission_goes_on_through_a_restart_and_without_rights(cluster, replica):
    def still_answers():
        wait_for(lambda: not synced(replica), "the watch to break")
        assert replica.admit("validate", workload(cls="cas", namespace="shop"))["allowed"]

    cluster.restart_api_server(still_answers)
    with Traffic(cluster, "shop") as traffic:
        assert admits(cluster, CAS)
        wait_for(lambda: synced(replica), "the watch to come back")
        traffic.flows()
    assert (traffic.failures, admits(cluster, CAS), admits(cluster, CAS, "bare")) == ([], True, False)

    # Rights are checked when a watch begins.
    cluster.tool("kubectl", "delete", "clusterrolebinding/podberth-watch")
    cluster.restart_api_server()
    wait_for(lambda: any("403" in line.get("error", "") for line in replica.log()), "the refusal")
    with Traffic(cluster, "shop") as traffic:
        assert all(admits(cluster, obj) for obj in (CAS, PICKY, SANDBOXED))
        traffic.flows()
    assert (traffic.failures, synced(replica)) == ([], False)
    assert replica.metric('admission_requests_total{endpoint="validate",result="error"}') == 0
