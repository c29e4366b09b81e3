import pytest
from support.cli import as_json, explain, findings, podberth, to_yaml, write
from support.gitops import POOLS, application, chart, landings, on
from support.manifests import thing, workload


@pytest.fixture(autouse=True)
def repository(in_scratch_folder):
    write(".podberth.yaml", {"pools": POOLS})


def application_set(generators, name, pool, **spec):
    template = application(name, "chart", helm={"valuesObject": on(pool)})
    settings = {"generators": generators, "template": {key: template[key] for key in ("metadata", "spec")}, **spec}
    return thing("ApplicationSet", "all", "argoproj.io/v1alpha1", "argocd", spec=settings)


@pytest.mark.parametrize(
    ("helm", "pool"),
    [
        ({"valueFiles": ["../prod.yaml"]}, "b"),
        ({"valueFiles": ["/prod.yaml", "absent.yaml"], "ignoreMissingValueFiles": True}, "b"),
        ({"valueFiles": ["../prod.yaml"], "values": to_yaml(on("c"))}, "c"),
        ({"values": to_yaml(on("c")), "valuesObject": on("d")}, "d"),
        ({"valueFiles": ["../p*.yaml"], "ignoreMissingValueFiles": True}, "b"),
        ({"valueFiles": ["/**/*-${ARGOCD_APP_NAME}.yaml"]}, "c"),
        ({"valueFiles": ["../env/$ARGOCD_APP_NAMESPACE/for-web.yaml"]}, "c"),
        ({"valuesObject": on("d"), "parameters": [{"name": "nodeSelector.pool", "value": "b"}]}, "b"),
    ],
)
def test_an_application_gets_its_values_in_order(helm, pool):
    chart()
    write("prod.yaml", on("b"))
    write("env/shop/for-web.yaml", on("c"))
    write("app.yaml", application("web", "chart", helm=helm))
    # A values file that it does not use is a partial pod.
    assert {name: pools for name, pools in landings().items() if not name.endswith(".yaml")} == {"web-chart": pool}


@pytest.mark.parametrize(("value", "seen"), [("a,b", "a,b"), (r"a\,b", "a,b"), ("$ARGOCD_APP_NAME-x", "web-x")])
def test_a_parameter_reaches_helm_as_argo_cd_passes_it(value, seen):
    chart()
    write(
        "chart/templates/check.yaml", f'{{{{ if ne .Values.word "{seen}" }}}}{{{{ fail .Values.word }}}}{{{{ end }}}}'
    )
    write("app.yaml", application("web", "chart", helm={"parameters": [{"name": "word", "value": value}]}))
    assert (landings(), findings()) == ({"web-chart": "a"}, [])


def test_values_from_a_second_source():
    chart()
    write("env/prod.yaml", on("c"))
    app = application("web", "chart", helm={"valueFiles": ["$values/env/prod.yaml"]})
    app["spec"]["sources"] = [app["spec"].pop("source"), {"repoURL": "this", "ref": "values"}]
    write("app.yaml", app)
    assert landings() == {"web-chart": "c"}


def test_an_app_of_apps_through_a_directory_a_chart_and_a_kustomization():
    write("root.yaml", application("root", "apps", directory={"recurse": True, "exclude": "{old/*,*.md}"}))
    write("apps/deep/more.yaml", application("more", "more"))
    write("apps/old/gone.yaml", workload(name="stray", pod=on("a")))
    write("more/Chart.yaml", {"apiVersion": "v2", "name": "more", "version": "1.0.0"})
    patch = {
        "target": {"kind": "Deployment"},
        "patch": "- {op: add, path: /spec/template/spec/nodeSelector, value: {pool: d}}",
    }
    write("more/templates/leaf.yaml", application("leaf", "leaf", kustomize={"namePrefix": "eu-", "patches": [patch]}))
    write("leaf/app.yaml", workload())
    write("leaf/kustomization.yaml", {"resources": ["app.yaml"]})
    assert landings() == {"eu-app": "d", "stray": "a"}
    assert {one["name"]: one["namespace"] for one in explain()} == {"eu-app": "shop", "stray": ""}


LIST = {"list": {"elements": [{"name": "one", "pool": "a"}, {"name": "two", "pool": "b"}]}}
FOLDERS = {"git": {"repoURL": "this", "directories": [{"path": "teams/*"}, {"path": "teams/d", "exclude": True}]}}
FILES = {"git": {"repoURL": "this", "files": [{"path": "teams/**/team.json"}]}}
OVERRIDE = {"list": {"elements": [{"name": "two", "pool": "d"}]}}


@pytest.mark.parametrize(
    ("generator", "name", "pool", "go", "expected"),
    [
        (LIST, "{{name}}", "{{ pool }}", False, {"one": "a", "two": "b"}),
        ({**LIST, "selector": {"matchLabels": {"pool": "b"}}}, "{{name}}", "{{pool}}", False, {"two": "b"}),
        (FOLDERS, "{{path[0]}}-{{path.basename}}", "{{path.basename}}", False, {"teams-b": "b", "teams-c": "c"}),
        (FILES, "{{team.name}}", "{{path.basename}}", False, {"red": "c"}),
        (
            {"merge": {"mergeKeys": ["name"], "generators": [LIST, OVERRIDE]}},
            "{{name}}",
            "{{pool}}",
            False,
            {"one": "a", "two": "d"},
        ),
        (
            {"matrix": {"generators": [FILES, LIST]}},
            "{{.team.name}}-{{.name}}",
            '{{ if eq .name "one" }}{{ index .path.segments 1 }}{{ else }}'
            '{{ .none | default "D" | normalize }}{{ end }}',
            True,
            {"red-one": "c", "red-two": "d"},
        ),
    ],
)
def test_generators(generator, name, pool, go, expected):
    chart()
    for team in "bcd":
        write(f"teams/{team}/notes.txt", "")
    write("teams/c/team.json", '{"team": {"name": "red"}}')
    write("set.yaml", application_set([generator], name, pool, goTemplate=go))
    assert landings() == {f"{app}-chart": fits for app, fits in expected.items()}


def test_what_needs_the_outside_is_named_and_the_rest_is_judged():
    chart()
    write("set.yaml", application_set([{"clusters": {}}, LIST], "{{name}}", "{{pool}}"))
    write("plugin.yaml", application("plugged", "chart", plugin={"name": "rm"}), application("lost", "absent"))
    report = as_json("lint")
    assert (report["summary"]["workloads"], report["summary"]["notJudged"]) == (2, 3)
    assert sorted(one["name"] for one in report["findings"]) == ["all", "lost", "plugged"]
    text = podberth("lint").stdout
    assert (text.count("[not-judged]"), "3 not judged" in text) == (1, True)
    assert (as_json("plan")["notJudged"], as_json("explain", "--without-pool", "a")["notJudged"]) == (3, 3)


def test_a_generated_applications_finding_points_into_the_template():
    chart()
    lines = write("set.yaml", application_set([OVERRIDE], "{{name}}", "no-{{pool}}")).read_text().splitlines()
    (found,) = findings()
    assert (found["file"], lines[found["line"] - 1].strip()) == ("set.yaml", "nodeSelector:")


def test_the_chart_of_a_set_that_cannot_be_expanded_is_not_judged_at_its_defaults():
    chart(pool="none")
    write("set.yaml", application_set([{"clusters": {}}], "{{name}}", "a"))
    assert [one["rule"] for one in findings()] == ["not-judged"]


def pinned_to(pool):
    return {"parameters": [{"name": "nodeSelector.pool", "value": pool}]}


def test_override_files_are_laid_over_the_source_in_order():
    chart(pool="none")
    write("app.yaml", application("web", "chart", helm=pinned_to("a")), application("api", "chart"))
    write("chart/.argocd-source.yaml", {"helm": pinned_to("b")})
    write("chart/.argocd-source-web.yaml", {"helm": pinned_to("c")})
    assert (landings(), findings()) == ({"web-chart": "c", "api-chart": "b"}, [])


def test_a_change_to_an_override_file_concerns_its_application():
    write("app/app.yaml", workload(pod=on("a")))
    write("app/kustomization.yaml", {"resources": ["app.yaml"]})
    patch = {"patch": to_yaml(workload(pod=on("none")))}
    write("app/.argocd-source.yaml", {"kustomize": {"patches": [patch]}})
    write("web.yaml", application("web", "app"))
    assert [one["rule"] for one in findings("--context=.", "app/.argocd-source.yaml")] == ["unschedulable"]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "k-app"),
        ({"kustomize": {}, "directory": {"recurse": False}}, "k-app"),
        ({"helm": {"releaseName": "r"}}, "r-chart"),
        ({"directory": {"include": "app.{yaml,yml}"}}, "app"),
    ],
)
def test_the_tool_is_chosen_as_argo_cd_chooses_it(settings, name):
    chart()
    write("chart/app.yaml", workload())
    write("chart/kustomization.yaml", {"resources": ["app.yaml"], "namePrefix": "k-"})
    write("web.yaml", application("web", "chart", **settings))
    assert name in landings("web.yaml") and len(landings("web.yaml")) == 1


def test_a_namesake_in_another_namespace_is_no_cycle():
    child = application("root", "leaf")
    child["metadata"]["namespace"] = "team"
    write("root.yaml", application("root", "apps"))
    write("apps/child.yaml", child)
    write("leaf/app.yaml", workload(pod=on("b")))
    assert landings("root.yaml") == {"app": "b"}


def test_a_hydrators_dry_source_is_followed_and_no_source_is_named():
    chart()
    wet, bare = application("web", "chart", helm=pinned_to("b")), application("bare")
    wet["spec"]["sourceHydrator"] = {"drySource": wet["spec"].pop("source")}
    bare["spec"] = {"project": "default", "destination": {"namespace": "shop"}}
    write("apps.yaml", wet, bare)
    assert (landings(), [one["name"] for one in findings()]) == ({"web-chart": "b"}, ["bare"])


def test_a_kustomization_that_needs_helm_is_named_until_that_is_allowed():
    chart("app/charts/web")
    write("app/kustomization.yaml", {"helmCharts": [{"name": "web", "releaseName": "r", "valuesInline": on("b")}]})
    write("web.yaml", application("web", "app"))
    assert [(one["rule"], "--enable-helm" in one["help"]) for one in findings()] == [("not-judged", True)]
    assert landings("--kustomize-arg=--enable-helm") == {"r-web": "b"}


def test_a_change_to_a_generators_file_concerns_its_application():
    chart()
    write("envs/prod/config.json", '{"pool": "none"}')
    write("set.yaml", application_set([{"git": {"files": [{"path": "envs/*/config.json"}]}}], "web", "{{pool}}"))
    assert [one["rule"] for one in findings("--context=.", "envs/prod/config.json")] == ["unschedulable"]


def test_sources_that_differ_only_in_their_release_name_are_both_judged():
    chart()
    app = application("web", "chart")
    source = app["spec"].pop("source")
    app["spec"]["sources"] = [{**source, "helm": {"releaseName": name}} for name in ("one", "two")]
    write("app.yaml", app)
    assert landings() == {"one-chart": "a", "two-chart": "a"}
