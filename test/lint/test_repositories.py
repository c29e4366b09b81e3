"""Several clusters in one repository, large folders, and kinds that podberth does not know."""

import json
from pathlib import Path

import pytest
import yaml
from support.cli import VIYA, as_json, explain, findings, podberth, rules, write
from support.gitops import POOLS, chart, kustomization, landings, log_calls, on, release
from support.manifests import neighbour, thing, workload


@pytest.fixture
def two_clusters():
    environments = [
        {"name": name, "paths": [f"clusters/{name}"], "pools": pools}
        for name, pools in (("dev", POOLS), ("prod", POOLS[:1]))
    ]
    write(".podberth.yaml", {"environments": environments})
    write("apps/app.yaml", workload(pod=on("b")))
    for name in ("dev", "prod"):
        write(f"clusters/{name}/apps.yaml", kustomization("apps", "./apps"))


def test_each_environment_has_its_own_pools_and_is_named(two_clusters):
    write("tools/debug.yaml", workload(name="debug", pod={"tolerations": [{"operator": "Exists"}]}))
    assert [(one["rule"], one["environment"]) for one in findings()] == [
        ("unschedulable", "prod"),
        ("toleration-blanket", None),
    ]
    assert "in prod, Deployment app" in podberth("lint").stdout
    assert (rules("--environment", "dev"), rules("apps"), rules("clusters/dev")) == ([], ["unschedulable"], [])
    assert [one["environment"] for one in explain("--name", "app")] == ["dev", "prod"]


def test_a_command_about_one_cluster_asks_which(two_clusters):
    assert "choose with --environment: dev, prod" in podberth("plan").stderr
    assert (podberth("plan", "clusters/dev").returncode, podberth("plan", "--environment", "prod").returncode) == (0, 1)
    assert "did you mean prod?" in podberth("lint", "--environment", "prd").stderr


def test_a_baseline_entry_covers_its_environment_or_with_none_all(two_clusters):
    podberth("lint", "--write-baseline", "known.json")
    (entry,) = json.loads(Path("known.json").read_text())["findings"]
    write("apps/app.yaml", workload(pod=on("gone")))
    assert [one["environment"] for one in findings("--baseline", "known.json")] == ["dev"]
    del entry["environment"]
    assert findings("--baseline", write("known.json", json.dumps({"version": 1, "findings": [entry]}))) == []


def test_all_that_an_environment_installs_sees_the_rest(two_clusters):
    write("limits/quota.yaml", neighbour("ResourceQuota", hard={"limits.cpu": "4"}))
    write("clusters/dev/limits.yaml", kustomization("limits", "./limits"))
    assert rules("--environment", "dev") == ["quota-refuses-pod"]


def test_a_waiver_that_one_environment_uses_is_not_stale(two_clusters):
    policy = yaml.safe_load(Path(".podberth.yaml").read_text())
    write(
        ".podberth.yaml",
        {**policy, "waivers": [{"rule": rule, "reason": "known"} for rule in ("unschedulable", "class-leak")]},
    )
    assert ["class-leak" in one["message"] for one in findings()] == [True]


@pytest.fixture
def two_releases(monkeypatch, tmp_path_factory):
    write(".podberth.yaml", {"pools": POOLS})
    for name in ("one", "two"):
        chart(f"charts/{name}")
        write(f"apps/{name}.yaml", release(name, f"./charts/{name}", values=on("gone")))
    write("cluster.yaml", kustomization("apps", "./apps"))
    return log_calls("helm", monkeypatch, tmp_path_factory.mktemp("bin"))


def test_a_render_is_kept_until_its_inputs_change(two_releases):
    assert findings() == findings()
    assert len(two_releases.read_text().splitlines()) == 2
    write("charts/one/templates/more.yaml", workload(name="more"))
    assert set(landings()) == {"one-one", "more", "two-two"}
    assert len(two_releases.read_text().splitlines()) == 3


@pytest.mark.parametrize("changed", ["apps/one.yaml", "charts/one/templates/app.yaml"])
def test_the_hook_renders_only_what_the_changed_files_reach(two_releases, changed):
    assert [one["name"] for one in findings("--context", ".", changed)] == ["one-one"]
    assert len(two_releases.read_text().splitlines()) == 1


@pytest.fixture
def site():
    write("kustomization.yaml", {"resources": ["sas-bases/base"]})
    write("sas-bases/base/kustomization.yaml", {"resources": ["app.yaml"]})
    write("sas-bases/base/app.yaml", workload(name="stock", placed="stateless"))
    write("sas-bases/overlays/unused/kustomization.yaml", {"resources": ["absent.yaml"]})
    write("sas-bases/examples/app.yaml", workload(name="example", cls="stateless"))


def test_a_vendor_trees_unused_parts_are_left_alone(site):
    assert (rules(*VIYA), [one["name"] for one in explain(*VIYA)]) == ([], ["stock"])


def test_the_rendered_site_stands_for_its_folder(site):
    write("site.yaml", workload(name="rendered", placed="stateless"))
    assert "judging site.yaml" in podberth("lint", *VIYA).stderr
    assert [[one["name"] for one in explain(*VIYA, path)] for path in (".", "kustomization.yaml")] == [
        ["rendered"],
        ["stock"],
    ]


@pytest.mark.parametrize(
    "sealed",
    [
        b"\0GITCRYPT\0\x01",
        b"$ANSIBLE_VAULT;1.1;AES256\n6162",
        b"apiVersion: ENC[AES256_GCM,a]\nkind: ENC[AES256_GCM,b]\n",
    ],
)
def test_an_encrypted_file_is_skipped_by_name(sealed):
    write("sealed.yaml", sealed)
    write("app.yaml", workload())
    result = podberth("lint")
    assert (result.returncode, "encrypted: sealed.yaml" in result.stdout) == (0, True)


def test_other_tools_are_mentioned_once_each():
    for name in ("a.jsonnet", "b.jsonnet", "c.cue"):
        write(name, "{}")
    write("app.yaml", workload())
    assert [(one["severity"], "| podberth lint -" in one["help"]) for one in findings()] == [("note", True)] * 2


@pytest.mark.parametrize(
    "spec",
    [{"workers": [{"replicas": 2, "template": workload(pod=on("gone"))["spec"]["template"]}]}, {"agent": on("gone")}],
)
def test_the_row_that_is_offered_teaches_the_kind(spec):
    write(".podberth.yaml", {"pools": POOLS})
    write(
        "in.yaml",
        thing("Widget", "a", "example.com/v1", spec=spec),
        thing("ClusterPolicy", "b", "kyverno.io/v1", spec=spec),
    )
    (found,) = findings()
    assert (found["rule"], as_json("lint")["summary"]["notJudged"]) == ("not-judged", 1)
    write(".podberth.yaml", {"pools": POOLS, **yaml.safe_load(found["help"].removeprefix("add to the policy: "))})
    assert rules() == ["unschedulable"]


def test_what_is_not_judged_is_counted_even_when_waived():
    write(".podberth.yaml", {"waivers": [{"rule": "not-judged", "match": {"namespace": "shop"}, "reason": "vendor's"}]})
    write("release.yaml", release())
    report = as_json("lint")
    assert (report["findings"], report["summary"]["notJudged"]) == ([], 1)
