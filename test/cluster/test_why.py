"""`why` on a live cluster, through kubectl."""

import copy
import json
import re
from pathlib import Path

import pytest
from support.cli import BUILD, from_yaml, to_yaml, wait_for, write
from support.control_plane import free_ports, path_of
from support.manifests import HOST, ZONE, thing, workload
from support.pending import SCENES, bound, machine, pod

RBAC = "rbac.authorization.k8s.io/v1"
STUCK = "/api/v1/namespaces/default/pods/stuck"


def account(cluster, name, everywhere, at_home=()):
    cluster.create(thing("ServiceAccount", name))
    subjects = [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]
    for role, resources in (("ClusterRole", everywhere), ("Role", at_home)):
        rules = [{"apiGroups": [""], "resources": list(resources), "verbs": ["list"]}] if resources else []
        granted = {"apiGroup": "rbac.authorization.k8s.io", "kind": role, "name": name}
        cluster.apply(
            thing(role, name, RBAC, rules=rules),
            thing(f"{role}Binding", name, RBAC, roleRef=granted, subjects=subjects),
        )
    return cluster.account_kubeconfig("default", name)


@pytest.fixture(scope="module")
def viewer(cluster):
    return account(cluster, "viewer", ["pods", "nodes"])


@pytest.fixture
def stage(cluster):
    """Creates objects, and removes them at the end."""
    made = []

    def create(*objects):
        for obj in objects:
            made.append(cluster.create(obj))
            if obj["kind"].startswith("PersistentVolume"):
                cluster.set_status(obj, **obj["status"])

    yield create
    # The scheduler goes on offering a deleted Node that still had a Pod on it.
    for obj in sorted(reversed(made), key=lambda one: one["kind"] != "Pod"):
        cluster.remove(obj)


def schedulers_words(cluster):
    return next((one.get("message") for one in cluster.get(STUCK)["status"].get("conditions", [])), None)


def changed_spec(spec, step):
    """The pod spec after the step, or None if the step is not about the pod."""
    spec = copy.deepcopy(spec)
    if found := re.fullmatch(r"tolerate (\w+)=(\w+):(\w+)", step):
        spec["tolerations"] = [dict(zip(("key", "value", "effect"), found.groups(), strict=True))]
    elif found := re.fullmatch(r"request at most (\w+) (\w+)", step):
        spec["containers"][0]["resources"]["requests"][found[2]] = found[1]
    elif found := re.fullmatch(r"set (\w+): (\w+) in its spread over .*", step):
        spec["topologySpreadConstraints"][0][found[1]] = int(found[2]) if found[2].isdigit() else found[2]
    elif found := re.fullmatch(r"stop requiring (\w+) .*", step):
        del spec["nodeSelector"][found[1]]
    elif step.startswith("do without host port"):
        del spec["containers"][0]["ports"]
    elif found := re.fullmatch(r"make its (anti-)?affinity .* preferred", step):
        del spec["affinity"]["podAntiAffinity" if found[1] else "podAffinity"]
    else:
        return None
    return spec


def follow(remedy, scene, cluster, stage):
    """Does what the words say, as a person would."""
    by_name = {obj["metadata"]["name"]: obj for obj in scene.objects if obj["kind"] != "CSINode"}
    for step in remedy.split(", and "):
        if spec := changed_spec(by_name["stuck"]["spec"], step):
            by_name["stuck"] = {**by_name["stuck"], "spec": spec}
        elif found := re.fullmatch(r"(uncordon|label) (.*)", step):
            cluster.tool("kubectl", found[1], *(["node"] if found[1] == "label" else []), *found[2].split())
        elif found := re.fullmatch(r"add a node like (\w+)", step):
            like = copy.deepcopy(by_name[found[1]])
            like["metadata"]["name"] = like["metadata"]["labels"][HOST] = "added"
            like["spec"]["unschedulable"] = False
            stage(like)
        elif found := re.fullmatch(r"put the new node in zone (\w+)", step):
            cluster.tool("kubectl", "label", "--overwrite", "node", "added", f"{ZONE}={found[1]}")
        elif found := re.match(r"take default/(\w+) off", step):
            cluster.remove(by_name[found[1]])
        else:
            volume, claim = bound(re.match(r"(?:bind|create) claim (\w+), with a volume that n1 can reach", step)[1])
            cluster.remove(claim)
            stage(volume, claim)
    # Made anew, the Pod does not sit out the scheduler's back-off.
    cluster.remove(by_name["stuck"])
    stage(by_name["stuck"])


def is_placed(cluster):
    """A volume that is yet to be made holds the binding up, but the scheduler has then chosen its node."""
    claims = cluster.get("/api/v1/namespaces/default/persistentvolumeclaims")["items"]
    chosen = any("volume.kubernetes.io/selected-node" in one["metadata"].get("annotations", {}) for one in claims)
    return chosen or cluster.get(STUCK)["spec"].get("nodeName")


@pytest.mark.parametrize("name", SCENES)
def test_it_explains_each_filter_and_its_remedy_gets_the_pod_bound(cluster, viewer, stage, name):
    scene = SCENES[name]
    stage(*scene.objects)
    wait_for(lambda: schedulers_words(cluster), "the scheduler to refuse the Pod")

    result = cluster.podberth("why", "--format", "json")
    (answer,) = json.loads(result.stdout)["pods"]
    assert (result.returncode, answer["fits"], result.stderr) == (1, [], "")
    assert any(one["filter"] == scene.filter and scene.says in one["detail"] for one in answer["refusals"]), answer

    limited = cluster.podberth("why", "--cluster", "--format", "json", kubeconfig=viewer)
    (seen,) = json.loads(limited.stdout)["pods"]
    assert (
        "PersistentVolumeClaim" in limited.stderr and "PersistentVolumeClaim" in json.loads(limited.stdout)["unknown"]
    )
    if scene.filter.startswith("volume"):
        assert seen["unchecked"] == ["its claim data, which is not in the input"]
        assert "It said: " in seen["notes"][0]
    else:
        assert seen["refusals"] == answer["refusals"]

    follow(answer["remedies"][0], scene, cluster, stage)
    wait_for(lambda: is_placed(cluster), f"the Pod to be bound after: {answer['remedies'][0]}")


def test_kubectl_podberth_why_needs_no_argument(cluster, stage):
    (line,) = cluster.podberth("why").stdout.splitlines()
    assert line.startswith("No Pod is waiting for a node. Nothing else is amiss in ")
    stage(*SCENES["taint"].objects)
    result = cluster.tool("kubectl", "podberth", "why", check=False, path=BUILD)
    assert (result.returncode, "help: tolerate gpu=yes:NoSchedule" in result.stdout) == (1, True)


def test_it_only_lists_and_never_secrets(cluster, stage):
    stage(machine("n1"))
    shim = write("bin/kubectl", f'#!/bin/sh\necho "$@" >>{Path.cwd()}/calls\nexec {cluster.bin}/kubectl "$@"\n')
    shim.chmod(0o755)
    write(".podberth.yaml", {"podTemplates": [{"kind": "Secret", "paths": ["data"]}]})
    assert cluster.podberth("lint", "--kube-context", "local", path=shim.parent.absolute()).returncode == 0
    calls = Path("calls").read_text()
    assert {line.split()[0] for line in calls.splitlines()} == {"get", "api-resources"}
    assert "secret" not in calls.lower() and "get pods " in calls
    assert all(line.endswith("--context=local") for line in calls.splitlines())


def test_it_takes_in_the_custom_resources_that_the_cluster_serves(cluster, stage):
    names = {"plural": "scaledjobs", "kind": "ScaledJob"}
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1alpha1", "served": True, "storage": True, "schema": schema}
    spec = {"group": "keda.sh", "scope": "Namespaced", "names": names, "versions": [version]}
    cluster.apply(thing("CustomResourceDefinition", "scaledjobs.keda.sh", "apiextensions.k8s.io/v1", spec=spec))
    job = workload("ScaledJob", pod={"nodeSelector": {"disk": "ssd"}})
    wait_for(lambda: cluster.call("GET", path_of(job))[0] == 200, "the custom resource to be served")
    stage(machine("n1"), job)
    (finding,) = json.loads(cluster.podberth("lint", "--cluster", "--format", "json").stdout)["findings"]
    assert (finding["rule"], finding["file"]) == ("unschedulable", "<cluster>/scaledjobs.keda.sh")
    assert cluster.podberth("lint", "--cluster", "--namespace", "kube-public", "--allow-empty").returncode == 0


def test_with_paths_the_cluster_is_only_their_surroundings(cluster, stage):
    stage(*SCENES["resources"].objects)
    path = write("app.yaml", workload(resources={"requests": {"cpu": "3"}}))
    found = json.loads(cluster.podberth("lint", "--cluster", "--format", "json", path).stdout)["findings"]
    assert [(one["rule"], one["name"]) for one in found] == [("unschedulable", "app")]
    new = {key: value for key, value in pod("new", cpu="400m").items() if key != "status"}
    (answer,) = json.loads(cluster.podberth("why", "--cluster", "--format", "json", write("pod.yaml", new)).stdout)[
        "pods"
    ]
    assert (answer["name"], answer["fits"]) == ("new", ["n1"])
    assert "n1  1 node now" in cluster.podberth("pools", "--cluster").stdout
    assert "[unschedulable]" in cluster.podberth("fix", "--cluster", "--diff").stderr


def test_a_user_of_one_namespace_is_told_what_is_missing(cluster, stage):
    stage(*SCENES["taint"].objects)
    result = cluster.podberth("why", kubeconfig=account(cluster, "tenant", ["nodes"], ["pods"]))
    assert "Pod outside one namespace" in result.stderr
    assert "the Pods that could not be listed" in result.stdout
    for name, may_list, message in (("no-nodes", ["pods"], "may not list Nodes"), ("no-pods", ["nodes"], "no Pod")):
        result = cluster.podberth("why", kubeconfig=account(cluster, name, may_list))
        assert (result.returncode, message in result.stderr, result.stdout) == (2, True, "")


@pytest.mark.parametrize("command", ["why", "lint", "explain"])
def test_an_unreachable_cluster_is_a_clear_error(cluster, command):
    (config,) = from_yaml(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{free_ports(1)[0]}"
    result = cluster.podberth(command, "--cluster", kubeconfig=write("dead", to_yaml(config)).absolute())
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot reach the cluster" in result.stderr and "refused" in result.stderr
