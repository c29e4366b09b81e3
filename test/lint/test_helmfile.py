"""helmfile, against the real one."""

import os
import shutil
from pathlib import Path

import pytest
from support.cli import as_json, explain, findings, from_yaml, podberth, rules, run, write
from support.gitops import POOLS, chart, landings, log_calls, on
from support.manifests import workload
from support.untrusted import MARKER, listening, printed

RELEASE = "releases:\n  - {name: web, namespace: shop, chart: ./chart, values: [web.yaml.gotmpl]}\n"
STAGES = "environments:\n  dev: {values: [{pool: b}]}\n  prod: {values: [prod.yaml]}\n---\n"


@pytest.fixture(autouse=True)
def repository(in_scratch_folder, monkeypatch):
    monkeypatch.setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "true")
    write("repo/.podberth.yaml", {"pools": POOLS})
    monkeypatch.chdir("repo")
    chart()


def with_values(template, state=RELEASE):
    write("helmfile.yaml.gotmpl", state)
    write("web.yaml.gotmpl", template)


def choose(environment):
    write(".podberth.yaml", {"pools": POOLS, "helmfile": {"environment": environment}})


@pytest.mark.parametrize("environment", ["dev", "prod"])
def test_releases_get_the_values_that_helmfile_gives_them(environment):
    write("base.yaml", {"environments": {"dev": {"values": ["dev.yaml"]}, "prod": {"values": ["prod.yaml.gotmpl"]}}})
    write("dev.yaml", {"pool": "b", "extra": {"enabled": False}})
    write("prod.yaml.gotmpl", 'pool: {{ "C" | lower }}\nextra: {enabled: true}\n')
    write("d.yaml", on("d"))
    write("pool.txt", "d")
    write("pool.tpl", "{{ .Values.pool }}")
    write("values/named.yaml.gotmpl", 'nodeSelector: {pool: {{ .Values | get "none" .StateValues.pool }} }\n')
    write("values/read.yaml.gotmpl", 'nodeSelector: {pool: {{ readFile "../pool.txt" }} }\n')
    write("values/filled.yaml.gotmpl", 'nodeSelector: {pool: {{ tpl (readFile "../pool.tpl") . }} }\n')
    write("more/inner.yaml.gotmpl", "releases: [{name: in{{ .Values.given }}, chart: ../chart, values: [../d.yaml]}]\n")
    write(
        "helmfile.yaml.gotmpl",
        """bases: [base.yaml]
---
helmfiles: [{path: more/*.yaml.gotmpl, values: [{given: ner}]}]
templates:
  usual: {chart: ./chart, values: ['values/{{`{{ .Release.Name }}`}}.yaml.gotmpl']}
releases:
  - {name: named, inherit: [{template: usual}]}
  - {name: read, inherit: [{template: usual}]}
  - {name: filled, inherit: [{template: usual}]}
  - {name: inline, chart: ./chart, values: [d.yaml, {nodeSelector: {pool: {{ .Values.pool }} }}]}
  - {name: file, chart: ./chart, values: [{nodeSelector: {pool: b}}, d.yaml]}
  - {name: set, chart: ./chart, values: [d.yaml], set: [{name: nodeSelector.pool, value: c}]}
  - {name: extra, chart: ./chart, condition: extra.enabled}
  - {name: dev, chart: ./chart, installed: {{ eq .Environment.Name "dev" }} }
""",
    )
    choose(environment)
    real = from_yaml(run("helmfile", "--environment", environment, "template", "--skip-deps", check=True).stdout)
    expected = {one["metadata"]["name"]: one["spec"]["template"]["spec"]["nodeSelector"]["pool"] for one in real}
    assert (len(expected), landings(), landings()) == (8, expected, expected)


def test_each_environment_names_its_own_and_a_finding_points_into_the_template():
    write("prod.yaml", {"pool": "gone"})
    with_values("{{ if true }}\nother: 1\n{{ end }}\nnodeSelector:\n  pool: {{ .Values.pool }}\n", STAGES + RELEASE)
    live = {"name": "live", "paths": ["helmfile.yaml.gotmpl"], "helmfile": {"environment": "prod"}}
    write(
        ".podberth.yaml", {"pools": POOLS, "environments": [live, {"name": "dev", "paths": ["helmfile.yaml.gotmpl"]}]}
    )
    report = as_json("lint")
    assert [(one["severity"], one["environment"], one["file"], one["line"]) for one in report["findings"]] == [
        ("error", "live", "web.yaml.gotmpl", 4)
    ]
    assert report["summary"]["workloads"] == 2
    write(".podberth.yaml", {"pools": POOLS})
    assert len(explain()) == 2
    choose("typo")
    assert "has no environment typo" in findings()[0]["message"]


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_it_is_known_by_its_content(start):
    shutil.rmtree("chart")
    write("shop.yaml", workload())
    write(".github/workflows/helmfile_apply.yaml", "name: deploy\non: push\njobs: {}\n")
    write("notes.yaml", "title: a\nreleases: [{chart: b}]\n")
    assert rules() == []
    write("config/wiki.yaml", on("absent"))
    text = "repositories: [{name: acme, url: 'https://example.invalid'}]\nreleases:\n  - name: wiki\n"
    text += "    chart: acme/wiki\n    values: [../config/wiki.yaml]\n"
    write("clusters/public.yaml", start + (text.replace("\n", "\r\n") if start else text))
    assert {(one["rule"], one["file"], one["line"]) for one in findings()} == {
        ("not-judged", "clusters/public.yaml", 3),
        ("unschedulable", "config/wiki.yaml", 2),
    }


def test_a_placeholder_lets_the_rest_be_judged_and_causes_no_error():
    with_values('host: "a.{{ requiredEnv "DOMAIN" }}"\nnodeSelector: {pool: {{ env "POOL" | default "gone" }} }\n')
    assert [(one["rule"], one["severity"]) for one in findings()] == [("unschedulable", "error")]
    for value in ('{{ requiredEnv "POOL" }}', 'pool-{{ env "POOL" }}', "ref+vault://pools#/name"):
        with_values(f"nodeSelector:\n  pool: {value}\n")
        assert rules() == []
    with_values('nodeSelector: {pool: {{ if eq (requiredEnv "STAGE") "prod" }}a{{ else }}gone{{ end }} }\n')
    assert podberth("lint").returncode == 0
    assert rules() == ["not-judged", "unschedulable"]


def test_secrets_that_are_absent_make_errors_warnings():
    state = "environments: {default: {secrets: [sealed.yaml]}}\n---\n" + RELEASE
    with_values("word: {{ .Values.db.word }}\nnodeSelector: {pool: gone}\n", state)
    found = {one["rule"]: one for one in findings()}
    assert (found["unschedulable"]["severity"], "sealed.yaml" in found["not-judged"]["message"]) == ("warning", True)


def test_without_helmfile_the_plain_yaml_is_still_read(tmp_path_factory):
    with_values("host: {{ .Values.host }}\nnodeSelector: {pool: gone}\n", STAGES + RELEASE)
    choose("dev")
    nothing = {**os.environ, "PATH": str(tmp_path_factory.mktemp("bin"))}
    found = {one["rule"]: one for one in findings(env=nothing)}
    assert "helmfile is not on PATH" in found["not-judged"]["message"]
    assert [found["unschedulable"][key] for key in ("severity", "file", "line")] == ["warning", "web.yaml.gotmpl", 2]


def test_a_template_that_fails_spoils_only_its_release():
    write("other.yaml.gotmpl", 'nodeSelector: {pool: {{ "c" }} }')
    with_values(
        "a: 1\nb: {{ .Values.typo }}\n", RELEASE + "  - {name: other, chart: ./chart, values: [other.yaml.gotmpl]}"
    )
    for _ in ("cold", "warm"):
        (found,) = findings()
        assert (found["rule"], "line 2" in found["message"], "typo" in found["message"]) == ("not-judged", True, True)
    assert landings()["other-chart"] == "c"


def test_a_change_renders_only_what_it_reaches(monkeypatch, tmp_path_factory):
    write("other.yaml.gotmpl", 'nodeSelector: {pool: {{ "c" }} }')
    with_values(
        'nodeSelector: {pool: {{ "b" }} }', RELEASE + "  - {name: other, chart: ./chart, values: [other.yaml.gotmpl]}"
    )
    folder = tmp_path_factory.mktemp("bin")
    helm, helmfile = log_calls("helm", monkeypatch, folder), log_calls("helmfile", monkeypatch, folder)

    def runs():
        return helm.read_text().count("template "), helmfile.read_text().count("build")

    assert (rules("--context", ".", "web.yaml.gotmpl"), runs()) == ([], (1, 1))
    assert (rules(), runs(), rules(), runs()) == ([], (2, 1), [], (2, 1))


def test_no_program_of_the_repository_is_run():
    script = write("run.sh", f"#!/bin/sh\ntouch {Path('ran').resolve()}\necho v3.19.0\n").resolve()
    script.chmod(0o755)
    write("sealed.yaml", "word: ENC[AES256_GCM,data:a]\nsops:\n  mac: ENC[AES256_GCM,data:b]\n")
    hooks = f"[{{events: [prepare, cleanup], command: {script}}}]"
    state = f"""{{{{ "helm" }}}}Binary: {script}
kustomizeBinary: {script}
hooks: {hooks}
helmDefaults: {{args: [--post-renderer={script}]}}
releases:
  - name: web
    chart: ./chart
    hooks: {hooks}
    postRenderer: {script}
    secrets: [sealed.yaml]
    labels: {{a: '{{{{ print "{{{{ ex" "ec `{script}` (list) }}}}" }}}}'}}
    values: [web.yaml.gotmpl, {{word: "ref+exec://{script}"}}]
"""
    calls = [f'exec "{script}" (list)', f'envExec (dict) "{script}" (list)', f'fetchSecretValue "ref+exec://{script}"']
    calls.append(f'tpl (print "{{{{ ex" "ec `{script}` (list) }}}}") .')
    with_values("".join(f"a{i}: {{{{ {call} | quote }}}}\n" for i, call in enumerate(calls)), state)
    assert (landings(), Path("ran").exists()) == ({"web-chart": "a"}, False)
    run("helmfile", "build")
    assert Path("ran").exists()


def test_the_network_is_not_reached():
    with listening() as (url, asked):
        state = f"""bases: ["{url}/base.yaml"]
environments: {{default: {{values: ["{url}/values.yaml"]}}}}
---
helmfiles: ["git::{url}/team/repo.git@helmfile.yaml?ref=main"]
repositories: [{{name: shelf, url: "{url}"}}]
releases:
  - {{name: far, chart: shelf/queue, values: ["{url}/far.yaml", web.yaml.gotmpl]}}
  - {{name: git, chart: "git::{url}/team/repo.git@chart?ref=main"}}
"""
        with_values(f'a: {{{{ fetchSecretValue "ref+httpjson://{url[7:]}/a?insecure=true#/a" }}}}\n', state)
        assert (set(rules()), asked) == ({"not-judged"}, [])


@pytest.mark.parametrize(
    "call",
    [
        'env "WORD"',
        'requiredEnv "WORD"',
        'expandenv "$WORD"',
        'readFile "../word"',
        'readFile "link"',
        'readFile (print "../" "word")',
        'tpl (readFile "../word") .',
        'tpl (readFile "inner.tpl") .',
        'fetchSecretValue "ref+file://OUTSIDE"',
        '(expandSecretRefs (dict "a" "ref+file://OUTSIDE")).a',
        '/* " */}}{{ print "}}" \'"\' | and "" }}{{ fetchSecretValue `ref+file://OUTSIDE`',
    ],
)
def test_a_template_sees_no_variable_and_no_file_outside(call, monkeypatch):
    monkeypatch.setenv("WORD", MARKER)
    outside = write("../word", MARKER).resolve()
    Path("link").symlink_to(outside)
    write("inner.tpl", f'{{{{ fetchSecretValue "ref+file://{outside}" }}}}')
    with_values("nodeSelector:\n  pool: {{" + call.replace("OUTSIDE", str(outside)) + " }}\n")
    shown = printed("lint")
    assert ("Checked" in shown, MARKER in shown) == (True, False)


@pytest.mark.parametrize(
    "state",
    [
        "releases: [{name: web, chart: ./chart, values: [../outside/values.yaml]}]",
        "releases: [{name: web, chart: ../outside/chart}]",
        "helmfiles: [../outside/h*.yaml]",
        "environments: {default: {values: [../outside/values.yaml]}}\n---\n" + RELEASE,
    ],
)
def test_a_helmfile_reaches_outside_only_with_allow_path(state):
    write("../outside/values.yaml", on(MARKER))
    chart("../outside/chart", MARKER)
    write("../outside/helmfile.yaml", "releases: [{name: web, chart: ./chart}]")
    with_values("nodeSelector: {pool: {{ .Values.nodeSelector.pool }} }", state)
    shown = printed("lint")
    assert ("not-judged" in shown, MARKER in shown) == (True, False)
    assert MARKER in printed("lint", "--allow-path", "../outside")


def test_no_value_is_cached():
    write("prod.yaml", {"pool": "b", "word": MARKER})
    values = "nodeSelector: {pool: {{ .Values.pool }} }\nwords: [{{ .Values.word }}, swordfish]\n"
    with_values(values, STAGES + RELEASE)
    choose("prod")
    assert (landings(), landings()) == ({"web-chart": "b"}, {"web-chart": "b"})
    assert run("grep", "-rE", f"{MARKER}|swordfish", os.environ["XDG_CACHE_HOME"]).stdout == ""


def test_one_of_nothing_but_bases_is_told_from_a_kustomization():
    write("helmfile.yaml", {"bases": ["parts/stages.yaml", "parts/releases.yaml.gotmpl"]})
    write("parts/stages.yaml", {"environments": {"prod": {"values": [{"pool": "c"}]}}})
    write("parts/releases.yaml.gotmpl", RELEASE)
    write("web.yaml.gotmpl", "nodeSelector: {pool: {{ .Values.pool }} }")
    write("overlay/kustomization.yaml", {"bases": ["../base"]})
    write("base/kustomization.yaml", {"resources": ["app.yaml"]})
    write("base/app.yaml", workload(name="app", pod=on("d")))
    assert (landings(), rules()) == ({"web-chart": "c", "app": "d"}, [])


def test_one_that_includes_itself_is_refused():
    write("helmfile.yaml", "helmfiles: [helmfile.yaml]\n")
    assert "limit of 500" in findings()[0]["message"]
