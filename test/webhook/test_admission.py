import json

import pytest
from support.cli import VIYA, WEBHOOK, run, write
from support.manifests import CLASS, REQUIRED, secret, workload
from support.server import patched, review, rules_named

BURSTABLE = {"requests": {"cpu": 1}, "limits": {"cpu": 2, "memory": "1Gi"}}
OWNED_BY_DAEMONSET = {"ownerReferences": [{"kind": "DaemonSet", "name": "logs", "controller": True}]}


@pytest.fixture
def enforcing(serve):
    return serve(*VIYA, "--mode", "enforce")


def test_a_patch_is_deterministic_and_keeps_unknown_fields(enforcing):
    pod = workload("Pod", cls="cas", pod={"tolerations": [{"key": "mine", "operator": "Exists"}], "future": {"a": 1}})
    pod["metadata"]["generateName"] = pod["metadata"].pop("name")
    response = enforcing.admit("mutate", pod)
    assert response == enforcing.admit("mutate", pod)
    result = patched(pod, response)
    assert [one["key"] for one in result["spec"]["tolerations"]] == ["mine", CLASS]
    assert result["spec"]["future"] == {"a": 1}


@pytest.mark.parametrize(
    ("obj", "operation", "more"),
    [
        (workload("Pod", cls="cas"), "UPDATE", {}),
        (workload("Pod", cls="cas"), "CREATE", {"subResource": "eviction"}),
        (workload("ReplicaSet", cls="cas"), "CREATE", {}),
        (workload("ScaledJob", cls="cas"), "CREATE", {}),
        (workload("Pod", cls="nonsense"), "CREATE", {}),
        (
            workload("Pod", cls="cas", annotations={"kubernetes.io/config.mirror": "a"}, pod={"nodeName": "a"}),
            "CREATE",
            {},
        ),
    ],
)
def test_nothing_else_is_mutated_and_nothing_is_denied(enforcing, obj, operation, more):
    response = enforcing.admit("mutate", obj, operation, **more)
    assert response["allowed"]
    assert "patch" not in response


def test_a_daemonsets_pod_gets_tolerations_but_no_affinity(enforcing):
    pod = workload("Pod", cls="compute", metadata=OWNED_BY_DAEMONSET)
    assert set(patched(pod, enforcing.admit("mutate", pod))["spec"]) == {"containers", "tolerations"}


def test_only_the_control_plane_is_believed_about_a_daemonset(enforcing):
    pod = workload("Pod", placed="stateless", metadata=OWNED_BY_DAEMONSET)
    del pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]
    controller = {"username": "system:serviceaccount:kube-system:daemon-set-controller"}
    assert enforcing.admit("validate", pod, userInfo=controller)["allowed"]
    assert not enforcing.admit("validate", pod, userInfo={"username": "developer"})["allowed"]


def test_an_owner_reference_on_a_stored_pod_waives_nothing(enforcing):
    developer = {"userInfo": {"username": "developer"}}
    old = workload("Pod", cls="stateless", metadata=OWNED_BY_DAEMONSET)
    labelled = workload("Pod", cls="stateless", metadata=OWNED_BY_DAEMONSET, labels={"team": "a"})
    response = enforcing.admit("validate", labelled, "UPDATE", old, **developer)
    assert (response["allowed"], response.get("warnings")) == (True, None)
    labelled["spec"]["tolerations"] = [{"key": CLASS, "value": "cas"}]
    assert rules_named(enforcing.admit("validate", labelled, "UPDATE", old, **developer)) == ["toleration-foreign"]


def test_the_namespace_comes_from_the_request(serve):
    policy = {"classes": {"etl": {"assign": [{"namespace": "etl-.*", "kind": "CronJob", "name": "load"}]}}}
    server = serve("--config", write("policy.yaml", policy))
    pod = workload("Pod", metadata={"ownerReferences": [{"kind": "Job", "name": "load-29000000", "controller": True}]})
    assert (
        patched(pod, server.admit("mutate", pod, namespace="etl-1"))["metadata"]["labels"]["podberth.io/class"] == "etl"
    )
    assert "patch" not in server.admit("mutate", pod, namespace="shop")


def test_a_class_on_the_controller_alone_never_reaches_its_pods(enforcing):
    assert enforcing.admit("validate", workload(cls="stateless"))["allowed"]
    response = enforcing.admit("validate", workload(metadata={"labels": {CLASS: "stateless"}}))
    assert not response["allowed"]
    assert "only if the class label is on the pod template" in response["status"]["message"]


def test_an_update_is_denied_only_for_a_new_violation(enforcing):
    old = workload(cls="cas", resources=BURSTABLE)
    still = workload(cls="cas", resources={**BURSTABLE, "requests": {"cpu": "1500m"}})
    assert rules_named(response := enforcing.admit("validate", still, "UPDATE", old)) == ["qos-not-guaranteed"]
    assert response["allowed"]
    assert "its new pods will be denied" in response["warnings"][0]

    worse = workload(cls="cas", resources=BURSTABLE, pod={"tolerations": [{"key": CLASS, "value": "compute"}]})
    message = enforcing.admit("validate", worse, "UPDATE", old)["status"]["message"]
    assert "toleration-foreign" in message
    assert "qos-not-guaranteed" not in message

    worse["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    assert enforcing.admit("validate", worse, "UPDATE", old)["allowed"]
    assert not enforcing.admit("validate", worse, "CREATE")["allowed"]
    assert enforcing.admit("validate", worse, "DELETE", object=None)["allowed"]


def test_audit_mode_only_records(serve):
    server = serve(*VIYA, "--mode", "audit")
    pod = workload("Pod", cls="cas", resources=BURSTABLE)
    mutation, validation = server.admit("mutate", pod), server.admit("validate", pod)
    assert set(mutation) == set(validation) == {"uid", "allowed", "auditAnnotations"}
    assert "toleration-missing" in mutation["auditAnnotations"]["would-fix"]
    assert validation["auditAnnotations"] == {
        "mode": "audit",
        "decision": "audited",
        "findings": "qos-not-guaranteed",
        "would-deny": "true",
    }


def test_an_object_waives_only_what_the_policy_lets_it(serve):
    pod = workload("Pod", cls="cas", annotations={"podberth.io/ignore": "qos-not-guaranteed, toleration-missing"})
    for allowed, left in (([], 2), (["qos-not-guaranteed"], 1)):
        server = serve(
            "--config", write("policy.yaml", {"extends": ["sas-viya"], "selfWaivers": allowed}), "--mode", "enforce"
        )
        named = set(rules_named(server.admit("validate", pod)))
        assert len(named & {"qos-not-guaranteed", "toleration-missing"}) == left


def test_warnings_fit_the_api_servers_limits_and_name_every_rule(serve):
    labels = {f"bad key {i}\n\x1b[0m" + "é" * 300: "x" for i in range(100)}
    warnings = serve(*VIYA).admit("validate", workload("Pod", cls="cas", labels=labels))["warnings"]
    assert all(len(one.encode()) <= 256 and one.isprintable() for one in warnings)
    assert sum(len(one) for one in warnings) <= 4096
    assert {"invalid-placement", "qos-not-guaranteed", "toleration-missing"} <= set(rules_named({"warnings": warnings}))


def test_each_decision_is_one_log_line_without_the_body(enforcing):
    pod = workload(
        "Pod", 'a"\nb', cls="cas", pod={"containers": [{"name": "a", "env": [{"name": "A", "value": "hunter2"}]}]}
    )
    enforcing.admit("validate", pod)
    enforcing.admit("validate", secret("hunter2"))
    enforcing.request("POST", "/validate", b'{"hunter2": hunter2}')
    enforcing.wait_for_log("admission", 3)
    denied, allowed, bad = (line for line in enforcing.log() if line["message"] == "admission")
    assert (denied["name"], denied["decision"], allowed["decision"], bad["decision"]) == (
        'a"\nb',
        "denied",
        "allowed",
        "bad_request",
    )
    assert "hunter2" not in enforcing.text()


GOOD = review(workload("Pod"))


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"\xff\xfe",
        json.dumps(GOOD).encode()[:-9],
        {**GOOD, "apiVersion": "admission.k8s.io/v1beta1"},
        {**GOOD, "request": None},
        *(
            {**GOOD, "request": {**GOOD["request"], key: value}}
            for key, value in (("uid", 7), ("object", "a"), ("operation", "EAT"))
        ),
    ],
)
def test_a_malformed_review_is_a_400_and_the_server_lives(enforcing, body):
    assert [enforcing.request("POST", path, body).status for path in ("/mutate", "/validate")] == [400, 400]
    assert enforcing.admit("validate", workload("Pod"))["allowed"]


@pytest.mark.parametrize("spec", [None, 7, [], {"tolerations": {"a": 1}, "affinity": "a", "containers": [None, 3]}])
def test_fields_of_the_wrong_kind_do_no_harm(enforcing, spec):
    pod = {**workload("Pod", cls="cas"), "spec": spec}
    assert patched(pod, enforcing.admit("mutate", pod))["metadata"]["annotations"]
    assert not enforcing.admit("validate", pod)["allowed"]


def test_promtool_accepts_the_metrics_and_no_request_adds_a_series(enforcing):
    def series():
        return [line.rsplit(" ", 1)[0] for line in enforcing.request("GET", "/metrics").body.decode().splitlines()]

    def admit(name):
        for endpoint in ("mutate", "validate"):
            enforcing.admit(endpoint, workload("Pod", name, cls="cas", namespace=name))
        enforcing.request("GET", f"/{name}")

    admit("one")
    before = series()
    admit("two")
    assert series() == before
    assert enforcing.metric('findings_total{rule="toleration-missing",severity="error"}') == 2
    assert enforcing.metric('patches_total{rule="toleration-missing"}') == 2
    assert enforcing.metric('admission_duration_seconds_count{endpoint="validate"}') == 2
    run("promtool", "check", "metrics", stdin=enforcing.request("GET", "/metrics").body, check=True)


def test_it_will_not_start_on_a_bad_policy_a_bad_key_or_a_taken_port(certificates, enforcing):
    def start(*arguments, key="tls.key", listen="127.0.0.1:0"):
        result = run(
            WEBHOOK,
            "serve",
            "--listen",
            listen,
            "--tls-cert",
            certificates / "tls.crt",
            "--tls-key",
            certificates / key,
            *arguments,
        )
        assert result.returncode == 2
        return result.stderr

    assert "policy.yaml:2:1: unknown key" in start("--config", write("policy.yaml", "version: 1\nclases: {}"))
    assert "does not belong" in start(key="ca.key")
    assert "cannot listen" in start(listen=f"127.0.0.1:{enforcing.port}")


def test_mutate_believes_a_daemonset_owner_only_from_the_control_plane(serve):
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "uid": "1", "controller": True}
    pod = workload("Pod", cls="stateless", metadata={"ownerReferences": [owner]})
    server = serve(*VIYA)
    for user, steered in (("someone", True), ("system:serviceaccount:kube-system:daemon-set-controller", False)):
        assert ("affinity" in patched(pod, server.admit("mutate", pod, userInfo={"username": user}))["spec"]) == steered


def test_a_reinvocation_gives_no_annotation_a_second_value(serve):
    server, pod = serve(*VIYA), workload("Pod", cls="stateless")
    first = server.admit("mutate", pod)
    second = server.admit("mutate", patched(pod, first))
    assert second["auditAnnotations"].items() <= first["auditAnnotations"].items()


def test_a_controller_is_warned_that_its_own_labels_do_not_reach_its_pods(serve):
    waiver = {"rule": "qos-not-guaranteed", "match": {"labels": {"legacy": "yes"}}, "reason": "old"}
    server = serve(*VIYA, "--mode=enforce", "--config", write("policy.yaml", {"waivers": [waiver]}))
    outside = server.admit("validate", workload(cls="cas", metadata={"labels": {"legacy": "yes"}}))
    assert outside["allowed"]
    assert "[qos-not-guaranteed] its pods will be denied" in outside["warnings"][0]
    assert not server.admit("validate", workload("Pod", cls="cas"))["allowed"]
    both = workload(cls="cas", labels={"legacy": "yes"}, metadata={"labels": {"legacy": "yes"}})
    assert "warnings" not in server.admit("validate", both)
