"""What users install: packages, hooks, the Action, the image and the chart."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support.cli import BUILD, LINTER, ROOT, VIYA, from_yaml, podberth, run, write
from support.install import CHART, as_in_the_image, template
from support.manifests import neighbour, workload
from support.server import Server

BAD = workload(cls="stateless")


def with_path(*folders):
    return {**os.environ, "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}


def test_the_demo_tells_its_story():
    output = run(ROOT / "deploy/examples/demo", BUILD, check=True).stdout
    assert "spawner fits none of the 5 node pools" in output
    assert '"allowed":true' in output


def test_cmake_installs_a_kubectl_plugin():
    run("cmake", "--install", BUILD, "--prefix", "prefix", check=True)
    result = run(
        "kubectl", "podberth", "lint", *VIYA, write("app.yaml", BAD), env=with_path(Path("prefix/bin").absolute())
    )
    assert (result.returncode, "toleration-missing" in result.stdout) == (1, True)


def test_the_deb_and_the_tarball_lint_with_the_built_in_profiles():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path("packages").absolute(), check=True)
    (deb,), (tarball,) = Path("packages").glob("*.deb"), Path("packages").glob("*.tar.gz")
    assert "libssl3" in run("dpkg-deb", "--field", deb, "Depends").stdout
    run("dpkg-deb", "--extract", deb, "root", check=True)
    run("tar", "-xf", tarball, "--strip-components=1", check=True)
    assert "/lib/podberth/libsimdjson" in run("ldd", "bin/podberth").stdout
    for program in ("root/usr/bin/podberth", "root/usr/bin/kubectl-podberth", "bin/podberth"):
        assert "toleration-missing" in run(program, "lint", *VIYA, write("app.yaml", BAD)).stdout


def git(*arguments, **options):
    return run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments, **options)


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """This checkout as it is now, committed or not, as a git repository."""
    folder = tmp_path_factory.mktemp("upstream")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "all"]):
        git(*command, cwd=folder, check=True)
    return {"repo": folder.as_uri(), "rev": git("rev-parse", "HEAD", cwd=folder).stdout.strip()}


def scratch_repository(upstream, hook, environment):
    """Returns a function that commits everything."""
    environment = {**environment, "PRE_COMMIT_HOME": str(Path("cache").absolute())}
    os.mkdir("repository")
    os.chdir("repository")
    git("init", check=True)
    write(".pre-commit-config.yaml", {"repos": [{**upstream, "hooks": [{"id": hook}]}]})
    write(".podberth.yaml", {"extends": ["sas-viya"], "rules": {"pdb-blocks-drain": "error"}})
    run("pre-commit", "install", env=environment, check=True)

    def commit():
        git("add", ".", check=True)
        return git("commit", "-m", "a change", env=environment, timeout=1200)

    return commit


def test_pre_commit_blocks_a_bad_commit_and_passes_the_others(upstream):
    commit = scratch_repository(upstream, "podberth", with_path(BUILD))
    write("app.yaml", BAD)
    assert "toleration-missing" in commit().stderr
    write("app.yaml", workload(placed="stateless", spec={"replicas": 3}))
    write("budget.yaml", neighbour("PodDisruptionBudget", minAvailable=2))
    assert commit().returncode == 0
    write("compose.yaml", "services: {}")
    assert commit().returncode == 0
    # Only app.yaml changes, and the finding is on the budget.
    write("app.yaml", workload(placed="stateless", spec={"replicas": 2}))
    blocked = commit()
    assert (blocked.returncode, "pdb-blocks-drain" in blocked.stderr) == (1, True)


def test_the_fix_hook_builds_the_linter_once_if_none_is_installed(upstream):
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not Path(folder, "podberth").exists()]
    # With ./dev's generator the compiler's commands are the same, so ccache has the objects.
    environment = {**os.environ, "PATH": os.pathsep.join(folders), "CMAKE_GENERATOR": "Ninja"}
    commit = scratch_repository(upstream, "podberth-fix", environment)
    write("app.yaml", BAD)
    first, second = commit(), commit()
    assert (first.returncode, "building one" in first.stderr) == (1, True), first.stderr
    assert (second.returncode, "building one" in second.stderr) == (0, False)
    assert "tolerations" in Path("app.yaml").read_text()


def test_the_action_passes_actionlint_and_annotates():
    git("init", check=True)
    shutil.copy(ROOT / "action.yml", ".")
    workflow = (ROOT / "deploy/ci/github-workflow.yaml").read_text()
    write(".github/workflows/placement.yaml", re.sub(r"OWNER/podberth@\S+", "./", workflow))
    run("actionlint", check=True)

    write("my k8s/app.yaml", BAD)
    (step,) = from_yaml(Path("action.yml").read_text())[0]["runs"]["steps"]
    inputs = {"INPUT_PATHS": "my k8s\n", "INPUT_ARGS": "--profile sas-viya", "INPUT_SARIF_FILE": "out.sarif"}
    git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "base", check=True)
    inputs["INPUT_BASE"] = "HEAD"
    assert set(inputs) <= set(step["env"])
    inputs["GITHUB_STEP_SUMMARY"] = "summary.md"
    result = run("bash", "-c", step["run"], env={**with_path(BUILD), **inputs, "GITHUB_ACTION_PATH": str(ROOT)})
    assert (result.returncode, "::error file=my k8s/app.yaml," in result.stdout) == (1, True)
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 3
    assert Path("summary.md").read_text().endswith("3 new findings; no node pools were given.\n")

    # What was there at the base does not fail a change, unless the base is not to be had.
    git("add", ".", check=True)
    git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "more", check=True)
    for base, status in (("HEAD", 0), ("0" * 40, 1), ("", 1)):
        settings = {**with_path(BUILD), **inputs, "INPUT_BASE": base, "GITHUB_ACTION_PATH": str(ROOT)}
        assert run("bash", "-c", step["run"], env=settings).returncode == status


@pytest.mark.parametrize(
    ("line", "offered"),
    [("di", "diff"), ("plan --sur", "--survive"), ("diff --format m", "markdown"), ("rules os-", "os-unselected")],
)
def test_completion(line, offered):
    folder, environment = ROOT / "deploy/completion", with_path(BUILD)
    bash = 'source "$1"; shift; COMP_WORDS=(podberth "$@") COMP_CWORD=$#; _podberth; echo "${COMPREPLY[@]}"'
    assert run("bash", "-c", bash, "-", folder / "podberth.bash", *line.split(), env=environment).stdout.split() == [
        offered
    ]
    # In place of the line editor's own compadd, which needs a terminal.
    zsh = (
        "compadd() { print -- ${(M)${(P)2}:#$PREFIX*} }; words=(podberth ${@:2}) CURRENT=$# PREFIX=${@[-1]}; source $1"
    )
    assert run("zsh", "-c", zsh, "-", folder / "_podberth", *line.split(), env=environment).stdout.split() == [offered]


def test_the_image_serves_from_its_unpacked_root_as_a_non_root_user(certificates):
    run(ROOT / "deploy/image/write-archive", BUILD, "image.tar", check=True)
    os.mkdir("layout")
    run("tar", "-xf", "image.tar", "-C", "layout", check=True)
    version = podberth("--version").stdout.split()[1]
    run(
        "umoci",
        "unpack",
        *(["--rootless"] if os.geteuid() else []),
        "--image",
        f"layout:{version}",
        "bundle",
        check=True,
    )
    process = json.loads(Path("bundle/config.json").read_text())["process"]
    assert process["user"]["uid"] == 65532
    assert sorted(os.listdir("bundle/rootfs/usr/bin")) == ["podberth", "podberth-webhook"]
    for name in ("tls.crt", "tls.key"):
        write(f"bundle/rootfs/{name}", (certificates / name).read_bytes()).chmod(0o644)

    enter = as_in_the_image("bundle/rootfs")
    arguments = (
        "serve",
        "--listen=127.0.0.1:0",
        "--tls-cert=/tls.crt",
        "--tls-key=/tls.key",
        "--shutdown-delay=0s",
        *VIYA,
    )
    with Server(*arguments, prefix=(*enter, *process["args"])) as server:
        assert "patch" in server.admit("mutate", workload("Pod", cls="stateless"))
        assert not re.search(r"Uid:\s+0\s", Path(f"/proc/{server.process.pid}/status").read_text())
    run(*enter, "/usr/bin/podberth", "rules", check=True)


@pytest.mark.parametrize(
    "values",
    [
        "mode=warn",
        "aks=true,hostNetwork=true,autoscaling.enabled=true,audit.enabled=true,metrics.serviceMonitor=true,metrics.prometheusRule=true",
        "certificates.source=cert-manager,certificates.clientCA=pem,policy.autoscaler=karpenter",
        "certificates.source=secret,certificates.secretName=mine,certificates.caBundle=pem,podLabels.a=b,tolerations[0].key=a",
    ],
)
def test_the_chart_passes_helm_lint_and_podberth(values):
    run("helm", "lint", "--strict", CHART, "--set", values, check=True)
    assert "0 errors, 0 warnings." in podberth("lint", "-", stdin=template("--set", values).stdout).stdout


def test_the_chart_is_safe_by_default():
    objects = {one["kind"]: one for one in from_yaml(template().stdout)}
    mutating, validating = (
        objects[f"{kind}WebhookConfiguration"]["webhooks"][0] for kind in ("Mutating", "Validating")
    )
    for hook in (mutating, validating):
        assert hook["failurePolicy"] == "Ignore"
        assert hook["namespaceSelector"]["matchExpressions"][0]["values"] == ["kube-system", "podberth"]
    assert mutating["reinvocationPolicy"] == "IfNeeded"
    assert "--mode=warn" in objects["Deployment"]["spec"]["template"]["spec"]["containers"][0]["args"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("mode=strict", "at '/mode': value must be one of 'audit', 'warn', 'enforce'"),
        ("replica=3", "additional properties 'replica' not allowed"),
        ("certificates.source=secret,certificates.secretName=mine", "certificates.caBundle is needed"),
        ("certificates.source=secret,certificates.caBundle=pem", "certificates.secretName is needed"),
        ("hostNetworkPort=10250", "at '/hostNetworkPort': 'not' failed"),
    ],
)
def test_the_chart_refuses_bad_values(values, message):
    result = template("--set", values)
    assert (result.returncode, message in result.stderr) == (1, True), result.stderr


def test_the_alerts_are_valid_and_use_metrics_that_exist(serve):
    run("promtool", "check", "rules", CHART / "alerts.yaml", check=True)
    exposed = serve().request("GET", "/metrics").body.decode()
    assert [
        name for name in re.findall(r"podberth_\w+", (CHART / "alerts.yaml").read_text()) if name not in exposed
    ] == []


def test_generated_files_and_versions_are_current():
    assert (
        run(ROOT / "deploy/manifests/render", check=True).stdout
        == (ROOT / "deploy/manifests/podberth.yaml").read_text()
    )
    assert podberth("rules", "--format", "markdown").stdout == (ROOT / "docs/rules.md").read_text()
    assert (
        f"podberth {from_yaml((CHART / 'Chart.yaml').read_text())[0]['appVersion']}\n"
        == run(LINTER, "--version").stdout
    )


def test_dev_explains_a_missing_conda_client():
    script = f"source {ROOT}/cmake/toolchain.sh; PATH=/nowhere; need_conda tools etcd"
    result = run("bash", "-c", script)
    assert (result.returncode, "none of micromamba, mamba and conda is on PATH: etcd" in result.stderr) == (1, True)


def test_cmake_refuses_an_old_cpp_httplib():
    write("old/httplib.h", '#define CPPHTTPLIB_VERSION "0.11.4"\n')
    result = run(
        "cmake", "-S", ROOT, "-B", "build", "-DPODBERTH_WEBHOOK=ON", f"-DHTTPLIB_INCLUDE_DIR={Path('old').absolute()}"
    )
    assert (result.returncode, "0.11.4" in result.stderr) == (1, True)


def test_the_audit_may_list_every_kind_in_the_table():
    granted = from_yaml((CHART / "custom-resources.yaml").read_text())[0]
    for row in from_yaml((ROOT / "rules/profiles/base.yaml").read_text())[0]["podTemplates"]:
        for kind in row["kind"] if isinstance(row["kind"], list) else [row["kind"]]:
            if "." in row.get("apiGroup", ""):
                assert {kind.lower() + "s", kind.lower() + "es"} & set(granted[row["apiGroup"]]), kind


def test_the_service_monitor_trusts_the_bundle_that_was_brought():
    values = (
        "certificates.source=secret,certificates.secretName=s,certificates.caBundle=PEM,metrics.serviceMonitor=true"
    )
    made = {one["kind"]: one for one in from_yaml(template("--set", values).stdout)}
    reference = made["ServiceMonitor"]["spec"]["endpoints"][0]["tlsConfig"]["ca"]["configMap"]
    assert made["ConfigMap"]["data"][reference["key"]] == "PEM"
