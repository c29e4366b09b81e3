"""Custom resources: each is read as its own controller reads it."""

import pytest
import yaml
from support.cli import explain, findings, rules, write

POOLS = [
    {"name": "general", "labels": {"pool": "general"}, "allocatable": {"cpu": 8, "memory": "30Gi"}, "maxNodes": 2},
    {"name": "data", "labels": {"pool": "data"}, "taints": ["pool=data:NoSchedule"], "maxNodes": 2},
]
PARTS = {
    "TOLERATE": "tolerations: [{key: pool, operator: Exists}]",
    "SELECT": "nodeSelector: {pool: data}",
    "REQUIRE": "nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
    "{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [data]}]}]}}",
    "RUN": "containers: [{name: a, image: a}]",
}
BARE = "TOLERATE, affinity: {REQUIRE}"
POD = "{spec: {TOLERATE, SELECT, RUN}}"


@pytest.fixture(autouse=True)
def policy(in_scratch_folder):
    write(".podberth.yaml", {"pools": POOLS})


def resource(kind, spec, name="it", **metadata):
    for word, text in PARTS.items():
        spec = spec.replace(word, text)
    group, kind = kind.split("/")
    return {
        "apiVersion": f"{group}/v1",
        "kind": kind,
        "metadata": {"name": name, **metadata},
        "spec": yaml.safe_load(f"{{{spec}}}"),
    }


def answers(*objects):
    return explain(write("in.yaml", *objects))


def fitting(answer):
    return [pool["name"] for pool in answer["pools"] if pool["fits"]]


@pytest.mark.parametrize(
    ("kind", "spec", "pods"),
    [
        (
            "postgresql.cnpg.io/Cluster",
            "instances: 3, affinity: {TOLERATE, SELECT, podAntiAffinityType: preferred}",
            [3],
        ),
        ("postgresql.cnpg.io/Pooler", f"instances: 2, template: {POD}", [2]),
        ("kafka.strimzi.io/KafkaNodePool", f"replicas: 3, template: {{pod: {{{BARE}}}}}", [3]),
        ("kafka.strimzi.io/KafkaConnect", f"replicas: 2, template: {{pod: {{{BARE}}}}}", [2]),
        ("kafka.strimzi.io/Kafka", f"kafka: {{version: 4}}, entityOperator: {{template: {{pod: {{{BARE}}}}}}}", [1]),
        ("elasticsearch.k8s.elastic.co/Elasticsearch", f"nodeSets: [{{count: 3, podTemplate: {POD}}}]", [3]),
        ("kibana.k8s.elastic.co/Kibana", f"count: 2, podTemplate: {POD}", [2]),
        ("acid.zalan.do/postgresql", "numberOfInstances: 2, teamId: a, TOLERATE, REQUIRE", [2]),
        (
            "serving.kserve.io/InferenceService",
            "predictor: {minReplicas: 2, TOLERATE, SELECT, model: {runtime: a}}",
            [2],
        ),
        (
            "flink.apache.org/FlinkDeployment",
            "podTemplate: {spec: {TOLERATE}}, taskManager: {replicas: 4, podTemplate: {spec: {SELECT}}}",
            [4],
        ),
        (
            "leaderworkerset.x-k8s.io/LeaderWorkerSet",
            f"replicas: 2, leaderWorkerTemplate: {{size: 4, workerTemplate: {POD}}}",
            [8],
        ),
        (
            "leaderworkerset.x-k8s.io/LeaderWorkerSet",
            f"replicas: 2, leaderWorkerTemplate: {{size: 4, leaderTemplate: {POD}, workerTemplate: {POD}}}",
            [2, 6],
        ),
        ("batch.volcano.sh/Job", f"tasks: [{{replicas: 5, template: {POD}}}]", [5]),
        ("batch.volcano.sh/CronJob", f"jobTemplate: {{spec: {{tasks: [{{template: {POD}}}]}}}}", [0]),
        ("apps.kruise.io/AdvancedCronJob", f"template: {{jobTemplate: {{spec: {{template: {POD}}}}}}}", [1]),
        ("logstash.k8s.elastic.co/Logstash", f"count: 2, podTemplate: {POD}", [2]),
        ("apm.k8s.elastic.co/ApmServer", f"podTemplate: {POD}", [0]),
        ("ray.io/RayCluster", f"workerGroupSpecs: [{{template: {POD}}}, {{minReplicas: 3, template: {POD}}}]", [0, 3]),
        ("ray.io/RayCronJob", f"jobTemplate: {{rayClusterSpec: {{headGroupSpec: {{template: {POD}}}}}}}", [1]),
        ("postgres-operator.crunchydata.com/PostgresCluster", "backups: {pgbackrest: {restore: {enabled: false}}}", []),
        ("apps.kruise.io/CloneSet", f"replicas: 2, template: {POD}", [2]),
        ("apps.kruise.io/DaemonSet", f"template: {POD}", [None]),
        ("tekton.dev/TaskRun", "podTemplate: {TOLERATE, SELECT}", [1]),
        ("tekton.dev/PipelineRun", "taskRunTemplate: {podTemplate: {TOLERATE, SELECT}}", [None]),
        ("opentelemetry.io/OpenTelemetryCollector", "replicas: 2, TOLERATE, SELECT", [2]),
        ("opentelemetry.io/OpenTelemetryCollector", "mode: daemonset, TOLERATE, SELECT", [None]),
        ("opentelemetry.io/OpenTelemetryCollector", "mode: sidecar", []),
        ("operator.victoriametrics.com/VMCluster", "vmstorage: {replicaCount: 3, TOLERATE, SELECT}", [3]),
        (
            "rabbitmq.com/RabbitmqCluster",
            "replicas: 3, TOLERATE, override: {statefulSet: {spec: {template: {spec: {SELECT}}}}}",
            [3],
        ),
        ("kubevirt.io/VirtualMachine", "template: {spec: {TOLERATE, SELECT, domain: {}}}", [1]),
        ("postgres-operator.crunchydata.com/PostgresCluster", f"proxy: {{pgBouncer: {{replicas: 2, {BARE}}}}}", [2]),
        ("ray.io/RayCluster", f"workerGroupSpecs: [{{replicas: 2, numOfHosts: 4, template: {POD}}}]", [8]),
        (
            "sparkoperator.k8s.io/SparkApplication",
            "SELECT, executor: {instances: 3, template: {spec: {TOLERATE}}}",
            [3],
        ),
        (
            "argoproj.io/Workflow",
            "templateDefaults: {TOLERATE}, templates: [{name: a, container: {}, SELECT, tolerations: [{key: b}]}]",
            [None],
        ),
        (
            "argoproj.io/Workflow",
            "templates: [{name: a, TOLERATE, SELECT, steps: [[{template: b}, {inline: {script: {}}}]]}, "
            "{name: b, container: {}}]",
            [None, None],
        ),
    ],
)
def test_placement_and_count(kind, spec, pods):
    found = answers(resource(kind, spec))
    assert [(fitting(one), (one["replicas"] or {}).get("min")) for one in found] == [
        (["data"], count) for count in pods
    ]
    assert [one["message"] for one in findings("in.yaml") if one["severity"] == "error"] == []


def test_an_operator_makes_pods_with_no_template():
    (answer,) = answers(resource("elasticsearch.k8s.elastic.co/Elasticsearch", "nodeSets: [{count: 1}]"))
    assert fitting(answer) == ["general"]


def test_a_step_is_judged_under_each_caller():
    calls = "dag: {tasks: [{template: c}]}"
    spec = f"templates: [{{name: a, TOLERATE, SELECT, {calls}}}, {{name: b, {calls}}}, {{name: c, container: {{}}}}]"
    assert [fitting(one) for one in answers(resource("argoproj.io/Workflow", spec))] == [["data"], ["general"]]


def test_a_node_pool_with_no_placement_has_that_of_its_kafka():
    write(".podberth.yaml", {"pools": POOLS[1:]})
    kafka = resource("kafka.strimzi.io/Kafka", f"kafka: {{template: {{pod: {{{BARE}}}}}}}", "logs")
    brokers = resource("kafka.strimzi.io/KafkaNodePool", "replicas: 3", labels={"strimzi.io/cluster": "logs"})
    assert rules(write("in.yaml", kafka, brokers)) == []
    assert rules(write("in.yaml", brokers)) == ["unschedulable"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("podAntiAffinityType: required", ["replicas-exceed-domains"]),
        ("podAntiAffinityType: required, enablePodAntiAffinity: false", []),
    ],
)
def test_the_anti_affinity_that_an_operator_adds(settings, expected):
    cluster = resource("postgresql.cnpg.io/Cluster", f"instances: 3, affinity: {{{settings}}}")
    assert rules(write("in.yaml", cluster)) == expected


@pytest.mark.parametrize(
    ("spec", "mebibytes"),
    [
        ("type: Scala, executor: {memory: 10g}", 11264),
        ("type: Python, executor: {memory: 10g}", 14336),
        ("memoryOverheadFactor: '0.5', executor: {memory: 10g}", 15360),
        ("memoryOverheadFactor: '0.02', executor: {memory: 10g}", 10624),
        ("sparkConf: {spark.executor.memory: 20g, spark.executor.memoryOverhead: 1g}, executor: {cores: 1}", 21504),
        (
            "sparkConf: {spark.memory.offHeap.enabled: 'true', spark.memory.offHeap.size: 1g}, executor: {cores: 1}",
            2432,
        ),
    ],
)
def test_spark_memory(spec, mebibytes):
    (answer,) = answers(resource("sparkoperator.k8s.io/SparkApplication", spec))
    assert answer["requests"]["memory"] in (f"{mebibytes}Mi", f"{mebibytes / 1024:g}Gi")


def test_a_literal_in_a_spark_template_is_judged():
    spark = resource(
        "sparkoperator.k8s.io/SparkApplication", "driver: {template: {spec: {nodeSelector: {pool: gone}}}}"
    )
    assert [(one["rule"], one["path"]) for one in findings(write("in.yaml", spark))] == [
        ("unschedulable", "/spec/driver/template/spec/nodeSelector")
    ]


def test_a_kind_that_scales_without_limit_has_no_maximum():
    write(".podberth.yaml", {"budgets": [{"name": "all", "maxPods": 50}]})
    (answer,) = answers(resource("serving.knative.dev/Service", "template: {spec: {RUN}}"))
    assert answer["replicas"]["max"] is None
    assert [(one["rule"], one["severity"]) for one in findings("in.yaml")] == [("budget-exceeded", "warning")]


def test_the_largest_number_is_no_maximum():
    spec = f"workerGroupSpecs: [{{maxReplicas: 2147483647, template: {POD}}}]"
    assert [one["replicas"]["max"] for one in answers(resource("ray.io/RayCluster", spec))] == [None]


def test_a_tekton_tasks_own_field_replaces_that_of_its_pipeline():
    tasks = "[{podTemplate: {nodeSelector: {kubernetes.io/os: linux}}}, {podTemplate: {schedulerName: a}}]"
    spec = f"taskRunTemplate: {{podTemplate: {{TOLERATE, SELECT}}}}, taskRunSpecs: {tasks}"
    found = answers(resource("tekton.dev/PipelineRun", spec))
    assert [fitting(one) for one in found] == [["data"], ["general", "data"], ["data"]]


def test_containers_that_elastics_operator_sizes_are_no_fault_in_a_guaranteed_class():
    own = {"qos": "Guaranteed", "assign": [{"kind": "Elasticsearch"}]}
    write(".podberth.yaml", {"classes": {"search": own}})
    spec = "nodeSets: [{count: 1, podTemplate: {spec: {initContainers: [{name: sysctl}]}}}]"
    assert "qos-not-guaranteed" not in rules(
        write("in.yaml", resource("elasticsearch.k8s.elastic.co/Elasticsearch", spec))
    )
