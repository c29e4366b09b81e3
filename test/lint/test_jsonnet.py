"""Tanka, pool files and Argo CD's jsonnet, against the real jsonnet."""

import json
import os
from pathlib import Path

import pytest
from support.cli import as_json, explain, findings, podberth, rules, write
from support.gitops import POOLS, application, landings, log_calls, on
from support.manifests import workload
from support.untrusted import MARKER, printed

APP = "function(pool) " + json.dumps(workload(name="web", pod=on("POOL")), indent=1).replace('"POOL"', "pool")
APP = APP.replace('"nodeSelector"', "nodeSelector")
ENVIRONMENT = {"apiVersion": "tanka.dev/v1alpha1", "kind": "Environment", "spec": {"namespace": "store"}}
CLUSTER = """function(name) {apiVersion: 'eksctl.io/v1alpha5', kind: 'ClusterConfig', metadata: {name: 'a'},
  nodeGroups: [{name: name, instanceType: 'm5.large', maxSize: 3, labels: {pool: name}}]}"""


@pytest.fixture(autouse=True)
def repository(in_scratch_folder, monkeypatch):
    write("repo/.podberth.yaml", {"pools": POOLS})
    monkeypatch.chdir("repo")


def tanka(main):
    write("jsonnetfile.json", "{}")
    write("lib/app.libsonnet", APP)
    write("environments/prod/spec.json", json.dumps(ENVIRONMENT))
    write("environments/prod/main.jsonnet", main)


def test_a_tanka_environment_is_rendered_and_a_dashboard_is_not():
    tanka("{shop: {web: (import 'app.libsonnet')('gone') + {metadata: {name: (import 'tk').env.kind}}}}")
    write("dashboards/main.jsonnet", "error 'not run'")
    found = {one["rule"]: one for one in findings()}
    assert [found["unschedulable"][key] for key in ("namespace", "name", "file")] == [
        "store",
        "Environment",
        "lib/app.libsonnet",
    ]
    assert (len(found), found["not-judged"]["file"]) == (2, "dashboards/main.jsonnet")
    assert "unschedulable" in rules("--context", ".", "lib/app.libsonnet")


def test_an_inline_environment_is_rendered():
    tanka(json.dumps(ENVIRONMENT) + " + {data: [(import 'app.libsonnet')('b') + {metadata: {name: 'web'}}]}")
    Path("environments/prod/spec.json").unlink()
    assert [(one["namespace"], one["name"]) for one in explain()] == [("store", "web")]


@pytest.mark.parametrize(
    ("main", "rule"),
    [
        ("import 'k.libsonnet'", "not-judged"),
        ("std.native('helmTemplate')('a')", "not-judged"),
        (f"error '{MARKER}'", "unreadable-input"),
    ],
)
def test_an_environment_that_cannot_be_rendered_is_named(main, rule):
    tanka(main)
    assert (rules(), MARKER in printed("lint")) == ([rule], False)


def test_pools_come_from_jsonnet_once_for_each_change(monkeypatch, tmp_path_factory):
    log = log_calls("jsonnet", monkeypatch, tmp_path_factory.mktemp("bin"))
    write("eksctl/lib/cluster.libsonnet", CLUSTER)
    write("eksctl/prod.jsonnet", "(import './lib/cluster.libsonnet')('big')")
    write("app.yaml", workload(name="web", pod=on("big")))
    assert landings("--pools", "eksctl/prod.jsonnet") == {"web": "big"}
    write(".podberth.yaml", {"pools": [{"from": "eksctl/prod.jsonnet"}]})
    assert (as_json("lint")["summary"]["notJudged"], len(log.read_text().splitlines())) == (0, 1)
    write("eksctl/lib/cluster.libsonnet", CLUSTER.replace("pool: name", "pool: 'other'"))
    assert "unschedulable" in rules("--context", ".", "eksctl/lib/cluster.libsonnet")
    assert "jsonnet is not on PATH" in podberth("lint", env={**os.environ, "PATH": "/nowhere"}).stderr


@pytest.mark.parametrize(
    "name",
    [
        "importstr '../word'",
        "importstr 'link'",
        "importstr /* a */ # b\n 'OUTSIDE'",
        "import 'inner.libsonnet'",
        "importstr @'../word'",
        "importstr '.\\u002e/word'",
        "importstr" + " " * 5000 + "'../word'",
    ],
    ids=lambda name: name[:20],
)
def test_an_import_does_not_lead_outside(name):
    outside = write("../word", MARKER).resolve()
    Path("link").symlink_to(outside)
    write("inner.libsonnet", "importstr '../word'")
    write("pools.jsonnet", f"({CLUSTER})({name.replace('OUTSIDE', str(outside))})")
    write(".podberth.yaml", {"pools": [{"from": "pools.jsonnet"}]})
    shown = printed("pools")
    assert ("lies outside" in shown or "cannot tell which file" in shown, MARKER in shown) == (True, False)


def test_tanka_imports_from_outside_only_with_allow_path():
    write("../shared/word", MARKER)
    tanka("(import 'app.libsonnet')(importstr '../../../shared/word')")
    assert (rules(), rules("--allow-path", "../shared")) == (["not-judged"], ["unschedulable"])


def test_argo_gives_its_variables_and_libraries():
    write("shared/app.libsonnet", APP)
    write("app/main.jsonnet", "function(pool) [(import 'app.libsonnet')(pool + std.extVar('more'))]")
    settings = {
        "libs": ["shared"],
        "tlas": [{"name": "pool", "value": "c"}],
        "extVars": [{"name": "more", "value": "''", "code": True}],
    }
    write("argo.yaml", application("shop", "app", directory={"jsonnet": settings}))
    assert (landings(), rules()) == ({"web": "c"}, [])
