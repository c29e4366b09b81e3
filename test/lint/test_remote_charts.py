"""Charts that are not in the repository, against a real chart repository and a real registry on loopback."""

import functools
import http.server
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from support.cli import as_json, findings, podberth, run, wait_for, write
from support.gitops import POOLS, application, chart, landings, on, release, source
from support.manifests import thing, workload


@pytest.fixture(autouse=True)
def repository(in_scratch_folder):
    write(".podberth.yaml", {"pools": POOLS})


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    chart(folder / "queue", "b")
    run("helm", "package", folder / "queue", "--destination", folder, check=True)
    run("helm", "repo", "index", folder, check=True)
    return folder / "queue-1.0.0.tgz"


@pytest.fixture
def served(packed):
    """The URL of a chart repository, and the paths that it has been asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=packed.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def registry(packed, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("registry")
    settings = {
        "version": 0.1,
        "storage": {"filesystem": {"rootdirectory": str(folder)}},
        "http": {"addr": f"127.0.0.1:{port}"},
    }
    with subprocess.Popen(
        ["docker-registry", "serve", write(folder / "settings.yaml", settings)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            url = f"oci://127.0.0.1:{port}/charts"
            wait_for(lambda: run("helm", "push", "--plain-http", packed, url).returncode == 0, "the registry")
            yield url
        finally:
            process.terminate()


def remote_release(url, version="1.0.0", **spec):
    return source("HelmRepository", "shelf", url), release(
        path="queue", source={"kind": "HelmRepository", "name": "shelf"}, version=version, **spec
    )


def test_nothing_is_downloaded_unless_asked_and_then_only_once(served):
    url, asked = served
    write("release.yaml", *remote_release(url))
    (found,) = findings()
    assert (found["rule"], "--fetch-charts" in found["help"], asked) == ("not-judged", True, [])
    assert landings("--fetch-charts") == {"web-queue": "b"}
    asked.clear()
    assert (landings(), landings("--fetch-charts"), asked) == ({"web-queue": "b"}, {"web-queue": "b"}, [])


def test_a_version_that_cannot_be_had_is_named(served):
    write("release.yaml", *remote_release(served[0], "9.x"))
    assert ["cannot be downloaded" in one["message"] for one in findings("--fetch-charts")] == [True]


def test_a_registry_serves_flux_and_argo(registry):
    by_reference = release("flux", values=on("c"))
    by_reference["spec"]["chartRef"] = {"kind": "OCIRepository", "name": "queue"}
    del by_reference["spec"]["chart"]
    argo = application("argo", chart="queue", repoURL=registry.removeprefix("oci://"), targetRevision="1.*")
    write("all.yaml", source("OCIRepository", "queue", f"{registry}/queue", ref={"tag": "1.0.0"}), by_reference, argo)
    assert landings("--fetch-charts") == {"flux-queue": "c", "argo-queue": "b"}


def test_a_vendored_archive_is_used(packed):
    write("vendor/queue-1.0.0.tgz", packed.read_bytes())
    write("release.yaml", *remote_release("https://example.invalid"))
    assert landings() == {"web-queue": "b"}


def test_a_selector_in_the_values_of_an_absent_chart_is_still_checked():
    values = {"worker": on("gone"), "web": on("a"), "off": {"enabled": False, **on("gone")}}
    lines = write("release.yaml", *remote_release("https://example.invalid", values=values)).read_text().splitlines()
    (found,) = (one for one in findings() if one["rule"] == "unschedulable")
    assert (found["severity"], found["name"], lines[found["line"] - 1].strip()) == (
        "warning",
        "web:worker",
        "pool: gone",
    )


def test_a_charts_own_templates_are_judged_without_its_dependencies(served):
    chart("library", "c")
    needs = [
        {"name": "queue", "version": "1.0.0", "repository": served[0]},
        {"name": "library", "version": "1.0.0", "repository": "file://../library"},
        {"name": "extra", "version": "1.0.0", "repository": served[0], "condition": "extra.enabled"},
    ]
    chart(dependencies=needs)
    write("chart/values.yaml", {**on("a"), "queue": on("d"), "extra": {"enabled": False}})
    write(".podberth.yaml", {"pools": POOLS, "charts": [{"path": "chart", "release": "own"}]})
    assert (landings("chart"), as_json("lint", "chart")["summary"]["notJudged"]) == (
        {"own-chart": "a", "own-library": "c", "own:queue": "d"},
        1,
    )
    assert landings("chart", "--fetch-charts") == {"own-chart": "a", "own-library": "c", "own-queue": "d"}
    assert not Path("chart/charts").exists()


def test_set_namespace_and_kubernetes_version():
    chart(kubeVersion="<1.31.0")
    assert "kubernetesVersion" in findings()[0]["help"]
    write(".podberth.yaml", {"pools": POOLS, "kubernetesVersion": "1.30"})
    assert landings("--set", "nodeSelector.pool=c") == {"release-name-chart": "c"}
    entry = {"path": "chart", "namespace": "own", "kubeVersion": "1.29.1", "set": {"nodeSelector.pool": "d"}}
    write(".podberth.yaml", {"pools": POOLS, "charts": [entry]})
    assert [(one["namespace"], one["pools"][3]["fits"]) for one in as_json("explain")["workloads"]] == [("own", True)]


def test_a_release_of_another_controller_is_named():
    write("in.yaml", thing("HelmChart", "web", "helm.cattle.io/v1", spec={"chart": "web"}))
    assert [one["rule"] for one in findings()] == ["not-judged"]


def needs(name, repository="https://example.invalid", **more):
    return {"name": name, "version": "1.0.0", "repository": repository, **more}


def test_a_wrapper_is_not_taken_for_the_chart_whose_name_and_version_it_has(packed):
    chart("queue", dependencies=[needs("queue")])
    assert ["queue 1.0.0, which is not here" in one["message"] for one in findings()] == [True]
    write("vendor/queue-1.0.0.tgz", packed.read_bytes())
    assert as_json("lint")["summary"]["notJudged"] == 0


@pytest.mark.parametrize("repository", ["https://example.invalid", "file://../{}"])
def test_charts_that_depend_on_each_other_are_named(repository):
    chart("one", dependencies=[needs("two", repository.format("two"))])
    chart("two", dependencies=[needs("one", repository.format("one"))])
    assert ["have no end" in one["message"] for one in findings()] == [True, True]


def test_what_a_held_subchart_lacks_is_named_and_fetched(served):
    chart(dependencies=[needs("inner")])
    chart("chart/charts/inner", "c", dependencies=[needs("queue", served[0]), needs("extra", condition="extra.on")])
    write("chart/charts/inner/values.yaml", {**on("c"), "extra": {"on": False}})
    assert ["queue 1.0.0, which is not here" in one["message"] for one in findings()] == [True]
    assert sorted(landings("--fetch-charts").values()) == ["a", "b", "c"]


def test_one_dependency_under_two_aliases():
    chart("inner")
    chart(dependencies=[needs("inner", "file://../inner", alias=alias) for alias in ("one", "two")])
    write("release.yaml", release(values={"one": on("c"), "two": on("d")}))
    assert landings() == {"web-chart": "a", "web-one": "c", "web-two": "d"}


def test_a_change_to_a_dependencys_dependency_concerns_the_release():
    chart("deep", "none")
    chart("inner", dependencies=[needs("deep", "file://../deep")])
    chart(dependencies=[needs("inner", "file://../inner")])
    write("release.yaml", release())
    assert [one["name"] for one in findings("--context=.", "deep/values.yaml")] == ["web-deep"]


def test_a_manifest_in_a_charts_folder_is_counted_as_skipped_unless_it_is_named():
    chart(".", name="top")
    write("deploy/app.yaml", workload(pod=on("none")))
    assert "deploy/app.yaml" in podberth("lint", "--verbose").stdout
    both = podberth("lint", "--verbose", ".", "deploy")
    assert (both.returncode, "no template" in both.stdout) == (1, False)
