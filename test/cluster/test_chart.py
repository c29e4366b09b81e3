"""The real chart, installed with helm. These tests run in order, as an operator's day would."""

import base64
import contextlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.cli import BUILD, ROOT, WEBHOOK, from_yaml, podberth, run, wait_for, write
from support.install import CHART, ServiceProxy, Traffic, as_in_the_image, project, service_address, start_replica
from support.manifests import workload

HOOKS = "/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations/podberth"
SECRET = "/api/v1/namespaces/podberth/secrets/podberth-tls"
VALUES = (
    "mode=enforce,failurePolicy=Fail,profiles={sas-viya},"
    "certificates.caOverlap=3s,shutdownDelaySeconds=2,audit.enabled=true"
)
CERTS = (
    "certs",
    "--secret=podberth-tls",
    "--namespace=podberth",
    "--service=podberth",
    "--webhook-config=podberth",
    "--ca-overlap=3s",
)


@pytest.fixture(scope="module")
def address(cluster):
    cluster.namespace("podberth", **{"pod-security.kubernetes.io/enforce": "restricted"})
    cluster.namespace("shop")
    cluster.tool("helm", "install", "podberth", CHART, "--namespace", "podberth", "--set", VALUES)
    return service_address(cluster, "podberth")


def admits(cluster, namespace="shop"):
    return cluster.attempt(workload("Pod", cls="stateless"), namespace, "?dryRun=All")[0] == 201


def bundles(cluster):
    """What the Secret holds, and then what each configuration trusts."""
    hooks = [cluster.get(HOOKS.format(kind))["webhooks"][0]["clientConfig"] for kind in ("mutating", "validating")]
    encoded = [cluster.get(SECRET).get("data", {}).get("ca.crt"), *(hook.get("caBundle") for hook in hooks)]
    return [base64.b64decode(one or "").decode() for one in encoded]


def certs(cluster, *options):
    return run(
        WEBHOOK, *CERTS, *options, "--kubeconfig", cluster.account_kubeconfig("podberth", "podberth"), check=True
    ).stdout


def test_with_the_webhook_down_its_own_pods_and_kube_systems_can_be_created(cluster, address):
    wait_for(lambda: not admits(cluster), "the failurePolicy to take effect")
    assert admits(cluster, "kube-system")
    # They pass restricted pod security, too.
    wait_for(lambda: len(cluster.pods("podberth")) == 2, "the chart's own pods")


def test_it_bootstraps_its_certificates_and_admits_pods(cluster, address):
    with start_replica(cluster, "podberth", "{}:{}".format(*address)):
        wait_for(lambda: admits(cluster), "the first admission")
        pod = cluster.create(workload("Pod", "first", cls="stateless"), "shop")
        assert "affinity" in pod["spec"]
        assert len(set(bundles(cluster))) == 1

        large = workload("Pod", "large", cls="stateless")
        large["spec"]["containers"][0]["env"] = [{"name": f"V{i}", "value": "x" * 1000} for i in range(265)]
        assert len(json.dumps(large)) > 270_000
        cluster.create(large, "shop")
        assert cluster.patch("/api/v1/namespaces/shop/pods/large", {"metadata": {"labels": {"a": "b"}}})[0] == 200


def test_its_account_can_touch_nothing_else(cluster, address):
    account = ("--as", "system:serviceaccount:podberth:podberth", "--namespace", "podberth")
    for request in (
        "list secrets",
        "create secrets",
        "get secrets/other",
        "list pods",
        "patch validatingwebhookconfigurations/other",
    ):
        assert cluster.tool("kubectl", "auth", "can-i", *request.split(), *account, check=False).stdout.strip() == "no"


def test_renewing_a_mistyped_secret_changes_nothing(cluster, address, tmp_path):
    before = bundles(cluster)
    write(".kube/config", Path(cluster.kubeconfig).read_text())
    mistyped = [one.replace("podberth-tls", "podberth-tlz") for one in CERTS]
    result = run(WEBHOOK, *mistyped, "--renew", env={"HOME": str(tmp_path)})
    assert (result.returncode, "holds no certificate to renew" in result.stderr) == (2, True), result.stderr
    assert bundles(cluster) == before


def test_in_a_pod_it_renews_with_the_mounted_service_account(cluster, address):
    run(ROOT / "deploy/image/stage-root", BUILD, "root", check=True)
    account = {
        "token": cluster.tool("kubectl", "create", "token", "--namespace", "podberth", "podberth").stdout,
        "namespace": "podberth",
        "ca.crt": (cluster.folder / "apiserver.crt").read_text(),
    }
    project("root/var/run/secrets/kubernetes.io/serviceaccount", account)
    run("chmod", "-R", "a+rX", "root", check=True)
    in_pod = {
        "PATH": os.environ["PATH"],
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": str(cluster.port),
    }
    before = cluster.get(SECRET)["data"]
    arguments = [one for one in CERTS if not one.startswith("--namespace")]
    run(*as_in_the_image("root"), "/usr/bin/podberth-webhook", *arguments, "--renew", env=in_pod, check=True)
    after = cluster.get(SECRET)["data"]
    assert (after["ca.crt"] == before["ca.crt"], after["tls.crt"] == before["tls.crt"]) == (True, False)


def test_concurrent_runs_converge(cluster, address):
    assert cluster.patch(SECRET, {"data": None})[0] == 200
    kubeconfig = cluster.account_kubeconfig("podberth", "podberth")
    with ThreadPoolExecutor(8) as runs:
        outputs = list(
            runs.map(lambda _: run(WEBHOOK, *CERTS, "--kubeconfig", kubeconfig, check=True).stdout, range(8))
        )
    assert sum("issued a CA" in output for output in outputs) == 1
    assert len(set(bundles(cluster))) == 1


def test_no_admission_fails_through_renewal_rotation_reload_and_handover(cluster, address):
    with contextlib.ExitStack() as stack:
        replicas = [stack.enter_context(start_replica(cluster, "podberth")) for _ in range(2)]
        proxy = stack.enter_context(contextlib.closing(ServiceProxy(address, replicas)))
        wait_for(lambda: admits(cluster), "the first admission")
        traffic = stack.enter_context(Traffic(cluster, "shop"))

        def serving_anew(change):
            before = {replica.serial() for replica in replicas}
            change()
            wait_for(lambda: before.isdisjoint(replica.serial() for replica in replicas), "every replica to reload")
            traffic.flows()

        serving_anew(lambda: certs(cluster, "--renew"))

        old = bundles(cluster)[0]
        serving_anew(lambda: certs(cluster, "--rotate-ca"))
        wait_for(lambda: all(old not in bundle for bundle in bundles(cluster)), "the old CA to be dropped")
        traffic.flows()

        project("policy", {"policy.yaml": "classes: {stateless: {evictable: false}}"})
        wait_for(lambda: "annotations" in traffic.latest["metadata"], "the new policy to take effect")

        successor = stack.enter_context(start_replica(cluster, "podberth", volume="other-policy"))
        for replica in replicas:
            replica.process.terminate()
        traffic.flows(10)  # the Service has yet to notice
        proxy.backends = [successor]
        assert [replica.process.wait(60) for replica in replicas] == [0, 0]
        traffic.flows()
        assert successor.metric('admission_requests_total{endpoint="mutate",result="patched"}') > 0
        traffic.stop()
    assert traffic.failures == []


def test_the_audit_job_lints_what_is_stored(cluster, address, tmp_path):
    with start_replica(cluster, "podberth", "{}:{}".format(*address)):
        wait_for(lambda: admits(cluster), "the first admission")
        cluster.create(workload(name="careless", pod={"tolerations": [{"operator": "Exists"}]}), "shop")
    job = cluster.get("/apis/batch/v1/namespaces/podberth/cronjobs/podberth-audit")["spec"]["jobTemplate"]
    pod = job["spec"]["template"]["spec"]

    def arguments(container):
        return [
            one.replace("/dump/", f"{tmp_path}/").replace("/etc/podberth/", f"{tmp_path}/") for one in container["args"]
        ]

    kubeconfig = cluster.account_kubeconfig("podberth", pod["serviceAccountName"])
    run(WEBHOOK, *arguments(pod["initContainers"][0]), env={**os.environ, "KUBECONFIG": str(kubeconfig)}, check=True)
    report = podberth(*arguments(pod["containers"][0])).stdout
    assert "warning[toleration-blanket]: Deployment shop/careless" in report
    assert "podberth/podberth" not in report


def test_an_upgrade_keeps_the_certificates(cluster, address):
    before = bundles(cluster)
    cluster.tool(
        "helm",
        "upgrade",
        "podberth",
        CHART,
        "--namespace",
        "podberth",
        "--reuse-values",
        "--set",
        "mode=warn",
        "--force-conflicts",
    )
    assert bundles(cluster) == before
    cluster.tool("helm", "uninstall", "podberth", "--namespace", "podberth")
    wait_for(lambda: admits(cluster), "pods to be admitted with the webhook gone")


def test_applying_the_plain_manifests_twice_changes_nothing(cluster, address):
    manifests = ROOT / "deploy/manifests"
    cluster.tool("kubectl", "apply", "-k", manifests)

    def versions():
        listed = from_yaml(cluster.tool("kubectl", "get", "-k", manifests, "-o", "yaml").stdout)[0]["items"]
        return {(one["kind"], one["metadata"]["name"]): one["metadata"]["resourceVersion"] for one in listed}

    with start_replica(cluster, "podberth", "{}:{}".format(*service_address(cluster, "podberth"))):
        careless = workload("Pod", pod={"tolerations": [{"operator": "Exists"}]})
        wait_for(lambda: cluster.attempt(careless, "shop", "?dryRun=All")[2], "a warning from the webhook")
        cluster.apply(workload(name="web", namespace="shop", cls="stateless", spec={"replicas": 0}))
        wait_for(lambda: all(bundles(cluster)) and versions() == versions(), "the controllers to settle")
        before = versions(), cluster.get("/apis/apps/v1/namespaces/shop/deployments/web")["metadata"]["resourceVersion"]
        cluster.tool("kubectl", "apply", "-k", manifests)
        cluster.apply(workload(name="web", namespace="shop", cls="stateless", spec={"replicas": 0}))
        assert (
            versions(),
            cluster.get("/apis/apps/v1/namespaces/shop/deployments/web")["metadata"]["resourceVersion"],
        ) == before
