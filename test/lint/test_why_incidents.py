"""Pods that died or never came, drains that hang, scalers that stand still and nodes that stay, in a dump."""

import json
import re

import pytest
from support.cli import ROOT, as_json, podberth, write
from support.manifests import SAFE_TO_EVICT, neighbour, thing, workload
from support.pending import machine, pod

DUMPS = ROOT / "test/data/dumps"
SCALE_DOWN = ROOT / "test/data/scale-down"
# What a real Cluster Autoscaler, of Kubernetes 1.31, gave as the first cause for each Node.
AUTOSCALER = json.loads((SCALE_DOWN / "expected.json").read_text())
THEN = "2026-01-01T10:00:00Z"

# For each dump of a real control plane: the exit status, and each problem with words from its detail.
CAUSES = {
    "died-api-evicted": (0, {"died evicted Job etl": "through the Eviction API"}),
    "died-kubelet-evicted": (
        0,
        {"died node-pressure Job sort": "low on ephemeral-storage; container c was using 80Gi"},
    ),
    "died-oomkilled": (0, {"died oom-killed Deployment collector": "limit of 200Mi (23 restarts)"}),
    "died-preempted": (0, {"died preempted Job etl": "by e-preempted/urgent (priority 1000, against its 10)"}),
    "drain-pdb-strict": (1, {"drain-blocked disruption-budget Node n1": "c-static/db (minAvailable 1)"}),
    "drain-pdb-unready": (
        1,
        {
            "drain-blocked disruption-budget Node n1": "mq-688d49c8ff-92ssk on n2 is in CrashLoopBackOff",
            "died unknown Deployment mq": "14 restarts",
        },
    ),
    "hpa-not-scaling": (
        0,
        {
            "not-scaling no-metrics HorizontalPodAutoscaler web": "metrics.k8s.io",
            "not-scaling no-request HorizontalPodAutoscaler web": "has no cpu request",
            "not-scaling no-target HorizontalPodAutoscaler typo": 'did you mean "web"?',
            "not-scaling at-zero HorizontalPodAutoscaler api": "has 0 replicas",
        },
    ),
    "never-created-own-webhook": (1, {"not-created webhook Deployment cas": "podberth.io denies them: [qos-not-guar"}),
    "never-created-priorityclass": (1, {"not-created priority-class Deployment web": 'did you mean "high"?'}),
    "never-created-quota": (1, {"not-created quota Job nightly": "team has 1800m of 2 in use, by Deployment old"}),
    "no-scale-down": (0, {}),
    "preempt-before": (0, {}),
    "preempt-never": (1, {}),
    "preempt-nominated": (1, {"died preempted Job etl": "lost 2 pods"}),
}


def titled(answer):
    return {"{problem} {cause} {kind} {name}".format(**one): one for one in answer["problems"]}


def problems(*objects, options=()):
    return titled(as_json("why", write("dump.yaml", *objects), *options))


def items_of(name):
    return json.loads((DUMPS / f"{name}.json").read_text())["items"]


def stays(*objects, options=()):
    nodes = as_json("why", "--nodes", write("dump.yaml", *objects), *options)["nodes"]
    return {node["name"]: {one["cause"]: one["pods"] for one in node["staysBecause"]} for node in nodes}


def event(reason, message="", kind="Pod", name="db-0", source="", **more):
    about = {"kind": kind, "name": name, **({} if kind.startswith("Node") else {"namespace": "default"})}
    fields = {"reason": reason, "message": message, "source": {"component": source}, "lastTimestamp": THEN}
    return thing("Event", f"{name}.{reason}", namespace="default", involvedObject=about, **fields | more)


def controller(kind="StatefulSet", name="db", made=1, **settings):
    return workload(kind, name, namespace="default", **settings) | {"status": {"replicas": made}}


def member(name="db-0", node="n1", kind="StatefulSet", cpu="100m", metadata=(), **status):
    made = pod(name, "db", cpu, nodeName=node)
    made["metadata"] |= {"ownerReferences": [{"kind": kind, "name": "db", "controller": True}], **dict(metadata)}
    made["status"] |= status
    return made


def holds(kind, status="True", reason="", message=""):
    return {"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": THEN}


def disrupted(reason):
    return member(conditions=[holds("DisruptionTarget", reason=reason)])


def crashed(reason="OOMKilled", limit="200M", **metadata):
    ended = {"terminated": {"reason": reason, "exitCode": 137, "finishedAt": THEN}}
    made = member(metadata=metadata, containerStatuses=[{"name": "app", "restartCount": 2, "lastState": ended}])
    made["spec"]["containers"][0]["resources"]["limits"] = {"memory": limit}
    return made


@pytest.mark.parametrize("name", CAUSES)
def test_each_real_dump_gets_its_cause(name):
    status, expected = CAUSES[name]
    found = titled(as_json("why", DUMPS / f"{name}.json"))
    assert set(found) == set(expected)
    text = podberth("why", DUMPS / f"{name}.json")
    assert (text.returncode, text.stderr) == (status, "")
    for title, words in expected.items():
        assert words in found[title]["detail"] and words in text.stdout
        assert found[title]["remedies"]


@pytest.mark.parametrize("name", ["died-preempted", "never-created-quota"])
@pytest.mark.parametrize("padding", [0, 50])
def test_both_event_versions_say_the_same_in_a_small_or_a_large_dump(name, padding):
    renamed = {"involvedObject": "regarding", "message": "note", "lastTimestamp": "deprecatedLastTimestamp"}
    renamed |= {"reportingComponent": "reportingController", "source": "deprecatedSource"}
    items = [
        {renamed.get(key, key): value for key, value in one.items()} | {"apiVersion": "events.k8s.io/v1"}
        if one["kind"] == "Event"
        else one
        for one in items_of(name)
    ]
    items += [thing("ConfigMap", f"c{i}", data={"a": "x" * 100_000}) for i in range(padding)]
    write("dump.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    assert as_json("why", "dump.json") == as_json("why", DUMPS / f"{name}.json")


EVICTED = disrupted("EvictionByEvictionAPI")
ADJUSTED = {
    side: {"containers": [{"name": "app", "limits": {"memory": limit}}]}
    for side, limit in (("input", "3G"), ("output", "200M"))
}


@pytest.mark.parametrize(
    ("objects", "cause", "says", "remedy"),
    [
        ([event("ScaleDown", "deleting pod for node scale down")], "evicted", "Cluster Autoscaler", SAFE_TO_EVICT),
        (
            [event("Evicted", "Evicted pod: Underutilized", source="karpenter")],
            "evicted",
            "Karpenter",
            "do-not-disrupt",
        ),
        ([event("EvictedByVPA")], "evicted", "VerticalPodAutoscaler", "updateMode"),
        (
            [event("LowNodeUtilization", "pod evicted", source="sigs.k8s.io.descheduler")],
            "evicted",
            "descheduler",
            "Budget",
        ),
        ([EVICTED, event("NodeNotSchedulable", kind="Node", name="n1")], "evicted", "as in a drain", "Budget"),
        ([EVICTED, event("SpotInterrupted", kind="Node", name="n1")], "spot", "took back", "on-demand"),
        ([EVICTED], "evicted", "the input has no Events", "Budget"),
        ([event("Evicted", "The node was low on resource: memory.")], "node-pressure", "low on memory", "request"),
        (
            [member(phase="Failed", reason="Evicted", message="Usage of EmptyDir volume")],
            "evicted",
            "its own",
            "sizeLimit",
        ),
        ([member(phase="Failed", reason="DeadlineExceeded")], "deadline", "activeDeadlineSeconds", "raise"),
        ([member(phase="Failed", reason="Terminated")], "node-lost", "shut down", "replicas"),
        ([disrupted("DeletionByPodGC")], "node-lost", "the node is gone", "replicas"),
        ([crashed("Error"), event("Killing", "Container app failed liveness probe")], "probe", "liveness", "Threshold"),
        ([crashed("Error")], "unknown", "SIGKILL", "--previous"),
        (
            [crashed(annotations={"autopilot.gke.io/resource-adjustment": json.dumps(ADJUSTED)})],
            "oom-killed",
            "Autopilot set that limit, where 3G",
            "request more",
        ),
        (
            [crashed(annotations={"vpaUpdates": "Pod resources updated by fit: container 0: memory limit"})],
            "oom-killed",
            "(VPA) fit set",
            "minAllowed",
        ),
    ],
)
def test_a_death_names_its_cause_and_what_would_protect(objects, cause, says, remedy):
    ((title, found),) = problems(machine("n1"), controller(), *objects).items()
    assert title == f"died {cause} StatefulSet db"
    assert says in found["detail"] and remedy in found["remedies"][0], found


def test_an_event_about_a_pod_that_still_runs_is_no_death():
    assert problems(machine("n1"), controller(), member(), event("ScaleDown"), event("Killing", "Stopping")) == {}


def test_a_death_is_told_without_nodes_and_many_are_one_entry():
    pods = [member(f"db-{i}", phase="Failed", reason="Evicted") for i in range(200)]
    (found,) = problems(*pods).values()
    assert (len(found["pods"]), found["detail"].startswith("lost 200 pods")) == (200, True)


@pytest.mark.parametrize(
    ("settings", "beside", "cause", "says"),
    [
        (
            {"pod": {"priorityClassName": "hihg"}},
            thing("PriorityClass", "high", "scheduling.k8s.io/v1", value=9),
            "priority-class",
            '"high"?',
        ),
        (
            {"pod": {"serviceAccountName": "runer"}},
            thing("ServiceAccount", "runner", namespace="default"),
            "service-account",
            '"runner"?',
        ),
        (
            {"resources": {"limits": {"cpu": "2"}}},
            neighbour("LimitRange", "small", "default", limits=[{"type": "Container", "max": {"cpu": "1"}}]),
            "limit-range",
            "maximum of 1 in LimitRange small",
        ),
        (
            {"resources": {"requests": {"cpu": "2"}}},
            neighbour("ResourceQuota", "team", "default", hard={"cpu": "1"}),
            "quota",
            "needs 2 cpu",
        ),
        ({}, neighbour("ResourceQuota", "team", "default", hard={"cpu": "1"}), "quota", "has no cpu request"),
        (
            {"pod": {"hostPID": True}},
            thing("Namespace", "default", labels={"pod-security.kubernetes.io/enforce": "baseline"}),
            "pod-security",
            "hostPID",
        ),
        ({}, thing("Namespace", "default"), "unknown", "the input has no Events"),
    ],
)
def test_our_own_rules_stand_in_for_an_expired_event(settings, beside, cause, says):
    stored = beside | {"metadata": beside["metadata"] | {"uid": "1"}}
    ((title, found),) = problems(machine("n1"), controller(made=0, **settings), stored).items()
    assert (title, says in found["detail"]) == (f"not-created {cause} StatefulSet db", True), found
    assert podberth("why", "dump.yaml").returncode == (cause != "unknown")


def test_a_drain_may_wait_for_a_finalizer_or_for_room():
    held = member(metadata={"deletionTimestamp": THEN, "finalizers": ["example.com/backup"]})
    nodes = [machine("n1", unschedulable=True), machine("n2")]
    found = problems(*nodes, held, member("db-1", cpu="1"), member("db-2", "n2", cpu="1500m"))
    assert {title: one["pods"] for title, one in found.items()} == {
        "drain-blocked finalizer Node n1": ["default/db-0"],
        "drain-blocked no-room-elsewhere Node n1": ["default/db-1"],
    }
    assert "on n2, needs 1 cpu" in found["drain-blocked no-room-elsewhere Node n1"]["detail"]
    assert problems(*nodes, member()) == {}


@pytest.mark.parametrize(
    ("kind", "condition", "cause"),
    [
        ("HorizontalPodAutoscaler", holds("ScalingLimited", reason="TooManyReplicas"), "at-maximum"),
        ("HorizontalPodAutoscaler", holds("ScalingActive", "False", message="missing request for cpu"), "no-request"),
        ("HorizontalPodAutoscaler", holds("ScalingLimited", reason="TooFewReplicas"), None),
        (
            "ScaledObject",
            holds("Ready", "False", message="Triggers defined in ScaledObject are not working"),
            "no-metrics",
        ),
        ("ScaledObject", holds("Ready", "False", message="doesn't have correct scaleTargetRef"), "no-target"),
        ("ScaledObject", holds("Paused"), "paused"),
        ("ScaledObject", holds("Active", "False"), None),
    ],
)
def test_a_scalers_conditions_are_read(kind, condition, cause):
    scaler = neighbour(kind, namespace="default") | {"status": {"conditions": [condition]}}
    found = problems(machine("n1"), controller("Deployment", "app"), scaler)
    assert list(found) == ([f"not-scaling {cause} {kind} app"] if cause else [])


@pytest.mark.parametrize("name", AUTOSCALER)
def test_the_real_autoscalers_cause_is_among_ours(name):
    pools = [
        {"name": pool, "minNodes": least, "maxNodes": 20, "labels": {"eks.amazonaws.com/nodegroup": pool}}
        for pool, least in AUTOSCALER[name]["minNodes"].items()
    ]
    write(".podberth.yaml", {"kubernetesVersion": "1.31", "pools": pools})
    nodes = as_json("why", "--nodes", SCALE_DOWN / name)["nodes"]
    ours = {node["name"]: [one["cause"] for one in node["staysBecause"]] for node in nodes}
    assert set(ours) == set(AUTOSCALER[name]["causes"])
    for node, cause in AUTOSCALER[name]["causes"].items():
        assert cause in ours[node] if cause else ours[node] == [], (node, cause, ours[node])


def test_nodes_names_the_pods_at_fault_and_prices_the_changes():
    assert stays(*items_of("no-scale-down")) == {
        "n1": {"not-safe-to-evict": ["d/report-5db8db55bc-5p6pb"]},
        "n2": {"no-controller": ["d/debug"]},
        "n3": {"disabled": []},
        "n4": {},
    }
    write(".podberth.yaml", {"prices": {"general": 0.5}})
    savings = as_json("why", "--nodes", "dump.yaml")["savings"]
    assert sorted((one["nodes"], one["monthlyCost"]) for one in savings) == [([f"n{i}"], 365) for i in (1, 2, 3)]
    assert (
        "to free 1 node (n1, 365.00 a month), annotate the pods of Deployment d/report"
        in podberth("why", "--nodes", "dump.yaml").stdout
    )


def test_a_saving_counts_only_nodes_that_can_go_together():
    pinned = {"annotations": {SAFE_TO_EVICT: "false"}}
    objects = [
        one for i in range(4) for one in (machine(f"n{i}"), member(f"db-{i}", f"n{i}", cpu="900m", metadata=pinned))
    ]
    (saving,) = as_json("why", "--nodes", write("dump.yaml", *objects))["savings"]
    assert len(saving["nodes"]) == 2


def test_a_pod_that_is_safe_to_evict_still_has_its_budget():
    budget = neighbour("PodDisruptionBudget", "db", "default", minAvailable=1, selector={"matchLabels": {"app": "db"}})
    safe = member(metadata={"annotations": {SAFE_TO_EVICT: "true"}})
    assert stays(machine("n1"), machine("n2"), safe, budget)["n1"] == {}
    assert "but its drain would hang:\n  disruption-budget" in podberth("why", "--nodes", "dump.yaml").stdout


def test_a_refusal_of_a_controller_that_is_not_in_the_input_is_told_and_fails_nothing():
    refusal = event("FailedCreate", "exceeded quota: team", "Job", "etl")
    assert list(problems(machine("n1"), refusal, event("FailedCreate", "", "Job", "mute"))) == [
        "not-created quota Job etl",
        "not-created unknown Job mute",
    ]
    assert podberth("why", "dump.yaml").returncode == 0


def test_the_autoscalers_status_gives_a_pools_minimum():
    status = "nodeGroups:\n- {name: aks-general-123-vmss, health: {minSize: 4, cloudProviderTarget: 4}}\n"
    told = thing("ConfigMap", "cluster-autoscaler-status", namespace="kube-system", data={"status": status})
    assert stays(*items_of("no-scale-down"), told)["n4"] == {"pool-minimum": []}


def test_karpenter_has_causes_of_its_own():
    nodes = [machine("n1"), machine("n2")]
    for node in nodes:
        node["metadata"]["labels"]["karpenter.sh/nodepool"] = "main"
    pool = thing(
        "NodePool", "main", "karpenter.sh/v1", spec={"disruption": {"budgets": [{"nodes": "0", "reasons": ["Empty"]}]}}
    )
    busy = member(cpu="1500m", metadata={"annotations": {"karpenter.sh/do-not-disrupt": "true"}})
    assert stays(*nodes, pool, busy) == {"n1": {"do-not-disrupt": ["default/db-0"]}, "n2": {"budget": []}}


def test_name_finds_what_has_no_pods_and_what_is_stuck_comes_first():
    objects = [*items_of("died-oomkilled"), *items_of("never-created-priorityclass")[1:], machine("empty")]
    assert [one["name"] for one in problems(*objects).values()] == ["web", "collector"]
    assert [one["name"] for one in problems(*objects, options=["--name", "web"]).values()] == ["web"]
    assert [one["name"] for one in problems(*objects, options=["-n", "e-oom"]).values()] == ["collector"]
    assert stays(*objects, options=["--name", "empty"]) == {"empty": {}}
    assert podberth("why", "dump.yaml", "--name", "empty").returncode == 0
    assert podberth("why", "dump.yaml", "--name", "absent").returncode == 2


def test_a_healthy_cluster_gets_one_line_that_says_what_was_looked_at():
    assert podberth("why", DUMPS / "no-scale-down.json").stdout == (
        "No Pod is waiting for a node. Nothing else is amiss in 4 Nodes, 2 Pods, 1 controller and 3 Events.\n"
    )
    (line,) = podberth("why", write("old.yaml", machine("n1"), member())).stdout.splitlines()
    assert "the input has no Events" in line and "the input has no controllers" in line


def test_a_clusters_words_start_no_workflow_command():
    evil = "::warning::x\n::error::y ##[error]z \x1b[2J"
    objects = [machine(evil, unschedulable=True), pod(), member(node=evil, kind=evil, phase="Failed", reason=evil)]
    text = podberth("why", "--nodes", write("dump.yaml", *objects, event("FailedCreate", evil, evil))).stdout
    assert text.count("warning::x") > 3
    assert not re.search(r"^\s*::|##\[|\x1b", text, re.M)
