import json

import jsonschema
import pytest
from support.cli import ROOT, as_json, explain, findings, from_yaml, podberth, rules, write
from support.fixtures import FIXTURES
from support.manifests import CLASS, pod_template, workload

SCHEMA = jsonschema.Draft7Validator(json.loads((ROOT / "docs/policy.schema.json").read_text()))
BAD = {
    "clases: {}": "did you mean classes?",
    "classes: {a: {afinity: none}}": "did you mean affinity?",
    "classes: {a: {evictable: maybe}}": "true or false",
    "classes: {a: {taints: [a=b]}}": "has no effect",
    "rules: {class-mising: error}": "did you mean class-missing?",
    "rules: {class-missing: fatal}": "use one of",
    "rules: {unreadable-input: note}": "cannot be changed",
    "autoscaler: carpenter": "did you mean karpenter?",
    "version: 2": "version 1",
    "waivers: [{rule: class-leak}]": "needs reason",
    "budgets: [{name: a}]": "limits nothing",
    "pools: [{name: a, minNodes: -1}]": "whole number",
    "pools: {a: b}": "must be a list",
}
BAD_IN_MEANING = {
    "classes: {a: {mayShare: [b]}}": "not declared",
    "classes: {a: {namespaces: ['*']}}": "RE2",
    "classes: {a: {namespaces: [" + "a" * 2000 + "]}}": "limit of 1024 bytes",
    "waivers: [{rule: class-leak, reason: a, until: 2030-02-30}]": "must be a date",
    "extends: [sas-via]": "did you mean sas-viya?",
    "extends: [missing.yaml]": "cannot open",
    "extends: [policy.yaml]": "includes itself",
    "pools: [{from: app.yaml}]": "no node pools",
    "pools: [{name: a, allocatable: {memory: 4GB}}]": "no quantity",
    "podTemplates: [{kind: A, paths: ['a[0].b']}]": "no path",
    "classes: [": "invalid YAML",
}


@pytest.mark.parametrize(("text", "says"), {**BAD, **BAD_IN_MEANING}.items(), ids=lambda value: value[:30])
def test_a_bad_policy_names_its_line(text, says):
    result = podberth("lint", "--config", write("policy.yaml", f"# ours\n\n{text}\n"), write("app.yaml", workload()))
    assert (result.returncode, result.stdout) == (2, "")
    assert says in result.stderr
    assert ("app.yaml:1:1" if "from:" in text else "policy.yaml:3:") in result.stderr


def test_the_schema_agrees_with_the_loader():
    files = [
        *(ROOT / f"rules/profiles/{name}.yaml" for name in ("base", "sas-viya", "aks", "eks", "gke", "gke-autopilot")),
        *ROOT.glob("deploy/examples/*/.podberth.yaml"),
        ROOT / "test/data/policy-v1.yaml",
    ]
    for policy in [*(fixture.policy for fixture in FIXTURES), *(from_yaml(path.read_text())[0] for path in files)]:
        SCHEMA.validate(json.loads(json.dumps(policy, default=str)))
    assert [text for text in BAD if SCHEMA.is_valid(from_yaml(text)[0])] == []
    assert {*SCHEMA.schema["definitions"]["rule"]["enum"], "unreadable-input"} == {
        one["id"] for one in as_json("rules")["rules"]
    }
    offered = podberth("rules", "--config", write("policy.yaml", "zzz: 1")).stderr.split("use one of ")[1]
    assert set(offered.strip().split(", ")) == set(SCHEMA.schema["properties"])


def test_a_version_1_policy_with_every_key_still_opens():
    assert [one["name"] for one in as_json("pools", "--config", ROOT / "test/data/policy-v1.yaml")["pools"]] == [
        "gpu",
        "general",
    ]


def test_the_policy_is_found_upwards_and_later_files_win():
    write(
        "shared/base.yaml",
        "extends: [sas-viya]\nclasses: {cas: {qos: any}}\nrules: {class-missing: off, eviction-unprotected: error}",
    )
    write(".podberth.yaml", "extends: [shared/base.yaml]\nrules: {class-missing: note}")
    write("deep/down/app.yaml", workload(placed="cas"), workload(name="plain"))
    found = findings("--profile", "sas-viya", cwd="deep/down")
    assert [(one["rule"], one["severity"]) for one in found] == [
        ("eviction-unprotected", "error"),
        ("class-missing", "note"),
    ]


TEMPLATE = pod_template("app", {"cls": "stateless"})
BARE = {"podMetadata": {"labels": {CLASS: "stateless"}}}
STEPS = {**BARE, "templates": [{"container": {"image": "a"}}, {"steps": []}]}
RAY = {"headGroupSpec": {"template": TEMPLATE}, "workerGroupSpecs": [{"template": TEMPLATE}]}
LABELLED = {"labels": {CLASS: "stateless"}}
KINDS = [
    ("v1", "ReplicationController", {"template": TEMPLATE}, 1),
    ("argoproj.io/v1alpha1", "Rollout", {"template": TEMPLATE}, 1),
    ("apps.openshift.io/v1", "DeploymentConfig", {"template": TEMPLATE}, 1),
    ("serving.knative.dev/v1", "Service", {"template": TEMPLATE}, 1),
    ("v1", "Service", {"template": TEMPLATE}, 0),
    ("actions.summerwind.dev/v1alpha1", "RunnerSet", {"template": TEMPLATE}, 1),
    ("opendistro.sas.com/v1alpha1", "OpenDistroCluster", {"template": TEMPLATE}, 1),
    ("actions.github.com/v1alpha1", "AutoscalingRunnerSet", {"template": TEMPLATE, "listenerTemplate": TEMPLATE}, 2),
    ("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": [{"template": {"spec": {"template": TEMPLATE}}}] * 2}, 2),
    *(
        (
            "kubeflow.org/v1",
            f"{kind}Job",
            {f"{key}ReplicaSpecs": {"Master": {"template": TEMPLATE}, "Worker": {"template": TEMPLATE}}},
            2,
        )
        for kind, key in {
            "PyTorch": "pytorch",
            "TF": "tf",
            "MPI": "mpi",
            "XGBoost": "xgb",
            "Paddle": "paddle",
            "JAX": "jax",
        }.items()
    ),
    ("ray.io/v1", "RayCluster", RAY, 2),
    ("ray.io/v1", "RayJob", {"rayClusterSpec": RAY}, 2),
    ("ray.io/v1", "RayService", {"rayClusterConfig": RAY}, 2),
    ("viya.sas.com/v1alpha1", "CASDeployment", {"controllerTemplate": TEMPLATE, "workerTemplate": {}, "workers": 0}, 1),
    ("argoproj.io/v1alpha1", "Workflow", STEPS, 1),
    ("argoproj.io/v1alpha1", "WorkflowTemplate", STEPS, 1),
    ("argoproj.io/v1alpha1", "CronWorkflow", {"workflowSpec": STEPS}, 1),
    ("kubeflow.org/v1beta1", "ScheduledWorkflow", {"workflow": {"spec": STEPS}}, 1),
    ("sparkoperator.k8s.io/v1beta2", "SparkApplication", {"driver": LABELLED, "executor": LABELLED}, 2),
    ("monitoring.coreos.com/v1", "Prometheus", BARE, 1),
    ("monitoring.coreos.com/v1", "Alertmanager", BARE, 1),
    (
        "postgres-operator.crunchydata.com/v1beta1",
        "PostgresCluster",
        {"metadata": LABELLED, "instances": [{"name": "a"}], "backups": {"pgbackrest": {"repoHost": {}, "jobs": {}}}},
        3,
    ),
    ("example.com/v1", "Widget", {"workers": [{"template": TEMPLATE}] * 3}, 3),
]


@pytest.mark.parametrize(("version", "kind", "spec", "count"), KINDS, ids=[row[1] for row in KINDS])
def test_every_kind_is_read_and_mended(version, kind, spec, count):
    widget = {"apiGroup": "example.com", "kind": "Widget", "paths": ["spec.workers[].template"]}
    write(".podberth.yaml", {"extends": ["sas-viya"], "podTemplates": [widget]})
    path = write("app.yaml", {"apiVersion": version, "kind": kind, "metadata": {"name": "app"}, "spec": spec})
    assert [one["class"] for one in explain(path)] == ["stateless"] * count
    assert rules(path).count("toleration-missing") == count
    podberth("fix", path)
    assert rules(path) == []


def test_a_270_kb_scheduled_workflow_is_too_large():
    spec = json.dumps({"templates": [{"script": {"source": "x" * 270_000}}]})
    obj = {
        "apiVersion": "kubeflow.org/v1beta1",
        "kind": "ScheduledWorkflow",
        "metadata": {"name": "a"},
        "spec": {"workflow": {"spec": spec}},
    }
    assert ["about 270 kB" in one["message"] for one in findings(write("app.yaml", obj))] == [True]
