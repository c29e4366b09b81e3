"""`diff` as a required check: it fails what gets worse, and says what it could not judge."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support.cli import ROOT, as_json, explain, findings, podberth, to_yaml, write
from support.git import commit, diff, edit, git
from support.gitops import POOLS, application, chart, log_calls, on
from support.manifests import thing, workload

GATE = ROOT / "test/data/gate"
SMALL = {"name": "small", "labels": {"pool": "small"}, "allocatable": {"cpu": 4, "memory": "16Gi"}, "maxNodes": 2}
MODULE = 'module "robots" {\n  source = "./absent"\n  cluster_name = "main"\n  size = 1\n}\n'
POOL = """resource "google_container_node_pool" "apps" {
  name       = "apps"
  location   = "europe-west1-b"
  node_count = 2
  node_config {
    machine_type = "e2-standard-4"
    disk_size_gb = 100
    labels = { team = "shop" }
  }
}
"""


def report(*arguments, **options):
    result = diff("--format=json", *arguments, **options)
    return result.returncode, json.loads(result.stdout)


def new(*arguments, **options):
    status, answer = report(*arguments, **options)
    return status, [(one["severity"], one["rule"], f"{one['file']}:{one['line']}") for one in answer["newFindings"]]


def sample(name):
    shutil.copytree(GATE / name, ".", dirs_exist_ok=True)


def line_of(path, text):
    return f"{path}:{next(n for n, line in enumerate(Path(path).read_text().splitlines(), 1) if text in line)}"


def asking(cpu="1", **settings):
    return workload(resources={"requests": {"cpu": cpu}}, **settings)


def node_pool(name, **labels):
    spec = {"nodeClassRef": {"kind": "EC2NodeClass", "name": "default"}, "requirements": []}
    return thing("NodePool", name, "karpenter.sh/v1", spec={"template": {"metadata": {"labels": labels}, "spec": spec}})


@pytest.fixture
def beside_a_module():
    write(".podberth.yaml", {"pools": [{"from": "infra"}]})
    write("infra/main.tf", POOL + MODULE)
    write("app.yaml", asking(pod={"nodeSelector": {"team": "shop"}}))
    commit()


@pytest.mark.parametrize(
    ("file", "old", "changed"),
    [("infra/main.tf", '"shop"', '"store"'), ("app.yaml", "team: shop", "team: store"), ("app.yaml", "'1'", "'9'")],
)
def test_a_lost_pool_fails_at_the_changed_line_despite_an_unread_module(beside_a_module, file, old, changed):
    edit(file, old, changed)
    assert new() == (1, [("error", "unschedulable", line_of(file, changed))])
    assert [one["severity"] for one in findings()] == ["note"]


def test_a_change_to_the_unread_module_may_excuse_it(beside_a_module):
    edit("app.yaml", "team: shop", "team: robots")
    edit("infra/main.tf", "size = 1", "size = 2")
    assert new() == (0, [("warning", "change-not-judged", line_of("app.yaml", "robots"))])


def test_a_new_workload_may_be_for_the_unread_module(beside_a_module):
    write("robot.yaml", workload(name="robot", pod={"nodeSelector": {"team": "robots"}}))
    assert new() == (0, [("warning", "change-not-judged", line_of("robot.yaml", "robots"))])


def test_more_pending_pods_fail_despite_an_unread_module(beside_a_module):
    write("app.yaml", asking(pod={"nodeSelector": {"team": "shop"}}, spec={"replicas": 9}))
    assert new() == (1, [("error", "capacity-exceeded", line_of("app.yaml", "replicas"))])


def test_pools_that_may_be_incomplete_prove_nothing_but_a_loss():
    write(".podberth.yaml", {"pools": POOLS, "allPools": False})
    write("app.yaml", workload(pod=on("a")))
    commit()
    write("app.yaml", workload(pod=on("e")))
    assert ([one["severity"] for one in findings()], diff().returncode) == (["note"], 1)


def test_a_size_that_rests_on_a_default_proves_no_shortage():
    write("infra/main.tf", 'variable "nodes" { default = 2 }\n' + POOL.replace("= 2", "= var.nodes"))
    write("app.yaml", asking(spec={"replicas": 9}))
    assert [(one["rule"], one["severity"]) for one in findings("--pools=infra")] == [("capacity-exceeded", "warning")]


def test_lint_and_plan_agree_on_overlays_that_may_share_a_cluster():
    write(".podberth.yaml", {"pools": [SMALL]})
    for name in "abc":
        write(f"{name}/app.yaml", asking("3", name=name))
        write(f"{name}/kustomization.yaml", {"resources": ["app.yaml"]})
    assert [(one["rule"], one["severity"]) for one in findings()] == [("capacity-exceeded", "warning")]
    assert podberth("plan").returncode == 1


def test_hcl_is_nested_by_its_brackets():
    write("main.tf", POOL)
    commit()
    write("main.tf", "".join(line.lstrip() for line in POOL.splitlines(keepends=True)))
    assert new() == (0, [])


def test_a_placement_that_comes_through_a_parameter_is_not_passed_in_silence():
    chart()
    write("a.yaml", application("a", "chart"))
    commit()
    write("b.yaml", application("b", "chart", helm={"parameters": [{"name": "nodeSelector.pool", "value": "nope"}]}))
    assert new() == (0, [("warning", "change-not-judged", line_of("b.yaml", "nope"))])


def test_a_change_that_makes_a_pool_unknown_is_not_judged():
    write(".podberth.yaml", {"pools": [{"from": "infra"}]})
    write("infra/main.tf", POOL)
    write("app.yaml", asking())
    commit()
    edit("infra/main.tf", "e2-standard-4", "e2-standrad-4")
    assert new() == (0, [("warning", "change-not-judged", "infra/main.tf:6")])


def test_losing_the_last_pool_is_not_passed_in_silence():
    write("pool.yaml", node_pool("batch", team="a"))
    write("app.yaml", workload(pod={"nodeSelector": {"team": "a"}}))
    commit()
    Path("pool.yaml").unlink()
    assert [one[1] for one in new()[1]] == ["change-not-judged"]


def test_a_class_that_is_not_in_the_repository_is_not_judged():
    write(".podberth.yaml", {"pools": POOLS})
    write("class.yaml", *(thing("PriorityClass", name, "scheduling.k8s.io/v1", value=1) for name in ("low", "high")))
    write("app.yaml", workload(pod={"priorityClassName": "low"}))
    commit()
    edit("app.yaml", "low", "high")
    assert new() == (0, [])
    edit("app.yaml", "high", "hihg")
    assert new() == (0, [("warning", "change-not-judged", line_of("app.yaml", "hihg"))])


def test_a_workload_that_comes_with_an_unseen_pool_does_not_fail():
    write(".podberth.yaml", {"pools": POOLS})
    commit()
    write("ml/app.yaml", workload(pod=on("gpu")))
    assert diff().returncode == 1
    group = {"name": "gpu", "instanceType": "g5.xlarge", "labels": {"pool": "gpu"}}
    write("ml/cluster.yaml", thing("ClusterConfig", "ml", "eksctl.io/v1alpha5", managedNodeGroups=[group]))
    assert (diff().returncode, "change-not-judged" in diff().stdout) == (0, True)


def test_an_old_fault_under_a_new_name_is_not_new():
    write(".podberth.yaml", {"pools": POOLS})
    write("k8s/broken.yaml", "apiVersion: v1\nkind: [")
    write("k8s/app.yaml", workload(name="old", pod=on("none")))
    commit()
    git("mv", "k8s", "apps")
    write("apps/app.yaml", workload(name="new", pod=on("none")))
    assert diff().returncode == 0


def test_node_pools_outside_the_named_paths_still_count():
    write(".podberth.yaml", {"pools": POOLS})
    write("nodes/pool.yaml", node_pool("batch", team="a"))
    write("apps/web.yaml", workload(name="web"))
    commit()
    write("apps/app.yaml", workload(pod={"nodeSelector": {"team": "a"}}))
    assert (new("apps"), new(cwd="apps")) == ((0, []), (0, []))


def test_a_wrong_fixture_is_no_error():
    write(".podberth.yaml", {"pools": POOLS})
    write("tests/app.yaml", workload(pod=on("none")))
    assert (podberth("lint").returncode, podberth("lint", "tests").returncode) == (0, 1)


def test_a_pool_in_a_folder_called_tests_is_accounted_for():
    write(".podberth.yaml", {"pools": [{"from": "tests"}]})
    write("tests/main.tf", POOL)
    write("app.yaml", *(workload(name=name, pod={"nodeSelector": {"team": "shop"}}) for name in "abc"))
    commit()
    edit("tests/main.tf", '"shop"', '"store"')
    assert new() == (1, [("error", "unschedulable", "tests/main.tf:8")] * 3)
    assert [line.count("the same goes for 2 more") for line in diff("--format=github").stdout.splitlines()] == [1, 0]


def test_the_base_reaches_a_sibling_checkout_that_is_allowed():
    write("infra/main.tf", POOL)
    write("apps/.podberth.yaml", {"pools": [{"from": "../infra"}]})
    write("apps/app.yaml", asking())
    os.chdir("apps")
    commit()
    write("app.yaml", asking("9"))
    assert (
        new("--allow-path=../infra")
        == new("--allow-path=..")
        == (1, [("error", "unschedulable", line_of("app.yaml", "cpu"))])
    )


def test_an_overlay_may_name_a_file_above_it_as_flux_allows():
    write("base/app.yaml", workload())
    write("prod/kustomization.yaml", {"resources": ["../base/app.yaml"]})
    assert (findings(), len(explain())) == ([], 1)


@pytest.mark.parametrize("setting", [{"allPools": True}, {"rules": {"unschedulable": "error"}}])
def test_lint_can_be_told_that_an_unread_module_is_no_excuse(beside_a_module, setting):
    write(".podberth.yaml", {"pools": [{"from": "infra"}], **setting})
    edit("app.yaml", "team: shop", "team: store")
    assert [(one["rule"], one["severity"]) for one in findings()] == [("unschedulable", "error")]


def test_a_missing_module_does_not_disarm_the_gate():
    sample("missing-module-disarms-gate")
    assert new(base="../before", cwd="after") == (1, [("error", "unschedulable", "infra/main.tf:16")])
    assert podberth("lint", cwd="after").returncode == 1


def test_pods_that_a_spread_leaves_pending_fail_and_are_named_once():
    sample("diff-pending-passes-and-repeats")
    result = diff(base="../before", cwd="after")
    assert (result.returncode, result.stdout.count("new error")) == (1, 1)
    assert "the cluster, the cluster" not in result.stdout and "pool left, pool left" not in result.stdout


def test_a_pools_machine_and_taints_are_shown():
    sample("diff-hides-machine-and-taint")
    text = diff(base="../before", cwd="after").stdout
    assert "! pool notebooks\n    machine: e2-highmem-4 -> e2-standard-2\n" in text
    assert "    taints: use=notebooks:NoSchedule -> use=labs:NoSchedule\n" in text
    assert "cannot tell which pods need pool notebooks" in text


def test_a_pools_labels_and_zones_are_shown():
    write(".podberth.yaml", {"pools": [{"name": "a", "labels": {"x": "1", "z": "1"}, "zones": ["z1", "z2"]}]})
    write("app.yaml", workload())
    commit()
    write(".podberth.yaml", {"pools": [{"name": "a", "labels": {"x": "1", "z": "2"}, "zones": ["z1"]}]})
    assert "    labels: z=1 -> z=2\n    zones: z1, z2 -> z1\n" in diff().stdout


@pytest.mark.parametrize(
    ("file", "text", "old", "changed", "bears"),
    [
        ("runners/large.yaml", "runner:\n  memory: 83Gi\n", "83Gi", "830Gi", True),
        ("runners/large.yaml", "runner:\n  vcpu: 4\n", "4", "40", True),
        ("v.yaml.gotmpl", 'memory: {{ if .prod }} "1Gi" {{ end }}\n', "1Gi", "3Gi", True),
        ("clusters.yaml", "east:\n  base: m7i.4xlarge\n", "4xlarge", "large", True),
        ("a.jsonnet", "make(\n  types=[\n    'r5.4xlarge',\n  ],\n)\n", "4x", "2x", True),
        ("a.tfvars", 'nodes = {\n  big = {\n    taints = [{ key = "a", value = "b" }]\n  }\n}\n', '"b"', '"c"', True),
        ("a.tfvars", "node_pools = {\n  big = { min = 1, max = 9 }\n}\n", "9", "2", True),
        ("a.json", '{"pod": {"nodeSelector": {"pool": "a"}}}', '"a"', '"b"', True),
        ("stack.ts", "new Group({ instanceType: 'm5.large' });\n", "large", "small", True),
        ("own.yaml", "count:\n  replicas: 1\n", "replicas: 1", "", True),
        (
            "own.yaml",
            "- {name: a, vcpu: 1}\n- {name: b, vcpu: 8}\n",
            "1}\n- {name: b, vcpu: 8",
            "8}\n- {name: b, vcpu: 1",
            True,
        ),
        ("own.yaml", "image:\n  tag: 1.2.3\nreplicas: 1\n", "1.2.3", "1.2.4", False),
        ("own.yaml", "replicas: 1  # was 2\n", "was 2", "was 3", False),
        ("own.yaml", "vcpu: 1\nreplicas: 2\n", "vcpu: 1\nreplicas: 2", 'replicas: "2"\r\nvcpu:   1', False),
        ("own.yaml", "resources:\n  requests:\n    storage: 1Gi\n", "1Gi", "2Gi", False),
        ("own.yaml", "env:\n  CACHE_MEMORY: 1Gi\n", "1Gi", "2Gi", False),
        ("dns.tf", 'resource "aws_route53_record" "a" {\n  records = ["192.0.2.1"]\n}\n', "2.1", "2.2", False),
        ("vm.tf", 'resource "aws_instance" "a" {\n  instance_type = "t3.small"\n}\n', "small", "large", False),
        ("gke.tf", POOL, "100", "200", False),
        ("cache.py", "memory = 100\n", "100", "200", False),
        ("README.md", "nodeSelector: a\n", ": a", ": b", False),
    ],
)
def test_each_line_is_accounted_for_where_nothing_is_seen(file, text, old, changed, bears):
    write(file, text)
    commit()
    edit(file, old, changed)
    status, answer = report()
    assert (status, [one["rule"] for one in answer["newFindings"]]) == (0, ["change-not-judged"] * bears)
    assert answer["totals"].startswith("No change") != bears
    assert (answer["linesNotJudged"] > 0) == bears


def test_what_is_not_judged_is_said_first_and_last_and_annotated():
    write("runners/large.yaml", "runner:\n  memory: 83Gi\n")
    commit()
    edit("runners/large.yaml", "83Gi", "830Gi")
    assert diff().stdout.splitlines()[-1] == "1 changed line not judged; 1 new finding."
    assert diff("--format=markdown").stdout.startswith("**podberth: 1 changed line not judged.**")
    assert diff("--format=github").stdout.startswith(
        "::warning file=runners/large.yaml,line=2,col=1,title=change-not-judged::"
        "file runners/large.yaml changes `memory` from 83Gi to 830Gi"
    )
    assert diff("--fail-on=warning").returncode == 1
    write(".podberth.yaml", {"rules": {"change-not-judged": "off"}})
    assert diff().stdout.splitlines()[-1] == "1 changed line not judged."


def test_no_secret_is_quoted():
    write("secrets.yaml", "memory: 1234\n")
    write("own.yaml", "instanceType: 'a b hunter2'\n")
    commit()
    edit("secrets.yaml", "1234", "5678")
    edit("own.yaml", "hunter2", "hunter3")
    text = diff().stdout
    assert (text.count("change-not-judged"), "5678" in text, "hunter" in text) == (2, False, False)


def test_with_no_pools_asking_for_more_is_not_judged_and_asking_for_less_passes():
    write("app.yaml", asking("2", pod=on("a")))
    commit()
    for changed, text in ((asking("2", pod=on("b")), "pool: b"), (asking("3", pod=on("a")), "cpu")):
        write("app.yaml", changed)
        assert new() == (0, [("warning", "change-not-judged", line_of("app.yaml", text))])
    write("app.yaml", asking("1", pod=on("a")))
    assert new() == (0, [])


def test_only_the_line_that_fed_nothing_is_reported():
    write(".podberth.yaml", {"pools": POOLS})
    chart()
    write("chart/values.yaml", {**on("a"), "unused": {"vcpu": 1}})
    commit()
    write("chart/values.yaml", {**on("b"), "unused": {"vcpu": 2}})
    assert new() == (0, [("warning", "change-not-judged", line_of("chart/values.yaml", "vcpu"))])


def test_a_pool_is_judged_only_if_its_pods_are_seen():
    write(".podberth.yaml", {"pools": [{"from": "infra"}]})
    write("infra/main.tf", POOL)
    write("app.yaml", asking())
    commit()
    edit("infra/main.tf", "e2-standard-4", "e2-standard-2")
    assert new() == (0, [])
    git("checkout", ".")
    write("hub.yaml", application("hub", chart="hub", repoURL="https://example.invalid", targetRevision="1.0.0"))
    commit()
    edit("infra/main.tf", "e2-standard-4", "e2-standard-2")
    assert new() == (0, [("warning", "change-not-judged", "infra/main.tf:6")])


def test_old_trouble_is_counted_once_and_only_new_trouble_gives_status_2():
    write(".podberth.yaml", {"pools": POOLS})
    write("old.yaml", "apiVersion: v1\nkind: [")
    write("app.yaml", workload())
    commit()
    result = diff()
    assert (result.returncode, "1 input could not be read" in result.stdout, "old.yaml" in result.stdout) == (
        0,
        True,
        False,
    )
    assert "old.yaml:" in diff("--verbose").stdout
    write("old.yaml", workload(name="mended"))
    write("app.yaml", "apiVersion: v1\nkind: [")
    assert diff().returncode == 2


def test_pools_that_were_unreadable_at_the_base_do_not_break_the_gate():
    write(".podberth.yaml", {"pools": [{"from": "infra"}]})
    write("infra/main.tf", POOL + "}{")
    write("app.yaml", asking())
    commit()
    write("app.yaml", asking("2"))
    assert new() == (0, [("warning", "change-not-judged", line_of("app.yaml", "cpu"))])
    write("infra/main.tf", POOL)
    commit()
    write("infra/main.tf", POOL + "}{")
    assert diff().returncode == 2


def test_a_chart_that_needs_values_is_no_error_unless_the_change_made_it_so():
    sample("diff-counts-unreadable-twice")
    result = diff(base="../before", cwd="after")
    assert (result.returncode, "; 1 input could not be read" in result.stdout) == (0, True)
    write("before/chart/values.yaml", {"host": "# a"})
    assert diff(base="../before", cwd="after").returncode == 2


def test_test_data_is_not_judged_unless_it_is_named():
    write("app.yaml", workload())
    write("tests/broken.yaml", "apiVersion: v1\nkind: [")
    assert [(one["rule"], one["severity"]) for one in findings()] == [("not-judged", "note")]
    assert podberth("lint", "tests").returncode == 2


def test_a_first_policy_judges_the_base_too():
    write("app.yaml", workload(pod=on("none")))
    commit()
    write(".podberth.yaml", {"pools": POOLS})
    assert new() == (0, [])


@pytest.mark.parametrize(
    ("setting", "phrase"),
    [
        (
            {"waivers": [{"rule": "unschedulable", "match": {"name": "app"}, "reason": "x"}]},
            "waives unschedulable for name app",
        ),
        ({"exclude": ["app.yaml"]}, "excludes app.yaml"),
        ({"rules": {"unschedulable": "note"}}, "lowers unschedulable from error to note"),
    ],
)
def test_a_change_that_loosens_the_policy_says_so(setting, phrase):
    write(".podberth.yaml", {"pools": POOLS})
    write("app.yaml", workload(pod=on("a")))
    commit()
    write(".podberth.yaml", {"pools": POOLS, **setting})
    write("app.yaml", workload(pod=on("none")))
    status, answer = report()
    assert (status, answer["loosenedPolicy"], "the policy is loosened" in answer["totals"]) == (0, [phrase], True)


def test_an_ignore_comment_and_a_baseline_entry_loosen_it_too():
    write(".podberth.yaml", {"pools": POOLS})
    write("app.yaml", workload(pod=on("a")))
    commit()
    write("app.yaml", workload(pod=on("none")))
    podberth("lint", "--write-baseline", "known.json")
    write("app.yaml", "# podberth: ignore unschedulable\n" + to_yaml(workload(pod=on("none"))))
    assert report("--baseline=known.json")[1]["loosenedPolicy"] == [
        "adds 1 ignore to app.yaml",
        "adds 1 finding to the baseline",
    ]


def test_scale_holds_for_both_versions():
    write(".podberth.yaml", {"pools": [SMALL]})
    write("app.yaml", asking("1"))
    commit()
    write("app.yaml", asking("2"))
    assert new() == (0, [])
    assert new("--scale=app=6") == (1, [("error", "capacity-exceeded", line_of("app.yaml", "cpu"))])
    assert "has no effect" in diff("--scale=apq=6").stderr


@pytest.fixture
def two_clusters():
    environments = [
        {"name": name, "charts": [{"path": "chart", "values": [f"{name}.yaml"]}], "pools": POOLS}
        for name in ("east", "west")
    ]
    write(".podberth.yaml", {"environments": environments})
    chart(pool="none")
    write("east.yaml", on("a"))
    write("west.yaml", on("b"))
    commit()


def test_only_the_environments_that_a_change_reaches_are_rendered(two_clusters, monkeypatch, tmp_path_factory):
    log = log_calls("helm", monkeypatch, tmp_path_factory.mktemp("bin"))
    write("west.yaml", on("e"))
    status, answer = report()
    assert (status, [(one["environment"], one["file"]) for one in answer["newFindings"]]) == (
        1,
        [("west", "west.yaml")],
    )
    assert ("west.yaml" in log.read_text(), "east.yaml" in log.read_text()) == (True, False)


def test_a_deleted_file_reaches_what_used_it_at_the_base():
    write(".podberth.yaml", {"environments": [{"name": "prod", "paths": ["overlay"]}]})
    write("base/app.yaml", workload())
    write("base/kustomization.yaml", {"resources": ["app.yaml"]})
    write("overlay/kustomization.yaml", {"resources": ["../base"]})
    commit()
    Path("base/app.yaml").unlink()
    assert diff().returncode == 2


def test_a_node_pool_among_the_manifests_is_a_pool():
    sample("nodepool-ignored")
    files = ("app.yaml", "nodepool.yaml", "node.yaml")
    assert (findings(*files), as_json("plan", *files)["pending"]) == ([], [])


def test_a_node_pool_in_a_chart_is_a_pool():
    sample("nodepool-in-chart-advice-fails")
    assert findings("--pools=infra") == findings("--pools=infra", "--pools=chart") == []
    commit()
    edit("chart/templates/pool.yaml", "[spot]", "[on-demand]")
    assert new("--pools=infra") == (1, [("error", "unschedulable", "chart/templates/pool.yaml:9")])


def test_a_node_pool_belongs_to_the_environment_that_installs_it():
    write(
        ".podberth.yaml",
        {"environments": [{"name": name, "paths": [name]} for name in ("dev", "prod")], "allPools": True},
    )
    for name in ("dev", "prod"):
        write(f"{name}/all.yaml", node_pool(name, stage=name), workload(pod={"nodeSelector": {"stage": "prod"}}))
    assert [(one["rule"], one["environment"]) for one in findings() if one["severity"] == "error"] == [
        ("unschedulable", "dev")
    ]


def test_node_pools_alone_prove_nothing_since_karpenter_runs_on_other_nodes():
    write("all.yaml", node_pool("batch", team="a"), workload(pod={"nodeSelector": {"role": "base"}}))
    assert [one["severity"] for one in findings() if one["rule"] == "unschedulable"] == ["note"]
    assert [pool["name"] for pool in explain()[0]["pools"]] == ["batch"]


def test_the_system_pools_taint_is_never_the_advice():
    sample("help-suggests-system-taint")
    assert [one["help"] for one in findings("--pools=infra")] == [
        "add a pool that suits it, or tolerate team=x:NoSchedule"
    ]


def test_notices_of_one_cause_are_one_line():
    write("infra/main.tf", POOL + "".join(MODULE.replace("robots", f"m{number}") for number in range(5)))
    write("app.yaml", workload())
    (line,) = podberth("lint", "--pools=infra").stderr.splitlines()
    assert line.endswith("(and 4 more like it; --verbose lists them)")
    assert len(podberth("lint", "--pools=infra", "--verbose").stderr.splitlines()) == 5
