"""Files as people save them, and input that must be refused."""

import codecs
import json
import resource

import pytest
from support.cli import VIYA, as_json, explain, findings, podberth, rules, run, to_yaml, write
from support.manifests import secret, workload

OBJECTS = [
    workload(name="a", cls="stateless", annotations={"note": "naïve 😀"}),
    workload("Job", "b", placed="compute"),
]
CLEAN = to_yaml(*OBJECTS)


def listed(*items, kind="List"):
    return {"apiVersion": "v1", "kind": kind, "items": list(items)}


FORMS = {
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "bom-in-each-document": b"---\n".join(codecs.BOM_UTF8 + to_yaml(one).encode() for one in OBJECTS),
    "utf-16-le": codecs.BOM_UTF16_LE + CLEAN.encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "directives": "".join(f"%YAML 1.2\n---\n{to_yaml(one)}...\n" for one in OBJECTS),
    "empty-documents": f"---\n---\n# nothing\n--- # here\n{CLEAN}---\nnull\n---",
    "nested-lists": to_yaml(listed(OBJECTS[0], listed(OBJECTS[1]))),
    "json-list": json.dumps(listed(*OBJECTS), indent="\t"),
    "json-stream": "".join(json.dumps(one) for one in OBJECTS),
    "json-array": json.dumps(OBJECTS),
    "json-between-markers": "\n---\n".join(json.dumps(one) for one in OBJECTS),
    "merge-keys": CLEAN.replace("kind: Job", "<<: [{kind: Job}, {kind: Pod}]"),
    "large-yaml-list": to_yaml(listed(*OBJECTS, {**secret("x"), "padding": ["x" * 5_000_000]})),
    "large-json-list": json.dumps(listed(*OBJECTS, {**secret("x"), "padding": ["x" * 5_000_000]})),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_findings_of_the_clean_one(form):
    def summary(path):
        return [(one["rule"], one["name"], one["path"]) for one in findings(*VIYA, path) if one["kind"] != "Secret"]

    write("földer/Äpp.YML", FORMS[form])
    assert sorted(summary("földer")) == sorted(summary(write("clean.yaml", CLEAN))) != []


SCALARS = """[yes, No, ON, oFF, y, N, ~, Null, nULL, 0777, 089, 0o17, 0x1F, -0b11, 1_000, +1, 1., .5, 1e3, 1E+3,
    1e400, 1_0.5, -0, "1:30", 1:30, 2001-01-01, =, <<, 0x, _1, ._5, 1e, !!str 1, !!int '3', !!bool 'yes',
    !other 3, !!binary aGk=, 1Gi, 500m]"""


def test_the_reader_agrees_with_kubectl():
    # Labels show how each scalar was read: a string is valid or quoted back, and anything else is named by its kind.
    values = [one.strip() for one in SCALARS.strip("[]").split(",")]
    labels = "".join(f"    k{i}: {value}\n" for i, value in enumerate(values))
    path = write("probe.yaml", f"apiVersion: v1\nkind: Probe\nmetadata:\n  name: a\n  annotations:\n{labels}")
    write("data.yaml", f"apiVersion: v1\nkind: Probe\nmetadata: {{name: a}}\ndata:\n{labels}")
    theirs = json.loads(run("kubectl", "label", "--local", "-f", "data.yaml", "a=b", "-o", "json", check=True).stdout)[
        "data"
    ]
    kinds = {bool: "a boolean", int: "a number", float: "a number"}
    ours = {one["path"].rsplit("/")[-1]: one["message"].split(" is ")[-1].split(",")[0] for one in findings(path)}
    assert ours == {key: kinds[type(value)] for key, value in theirs.items() if type(value) in kinds}

    numbers = [value for i, value in enumerate(values) if type(theirs[f"k{i}"]) in (int, float) and theirs[f"k{i}"] > 0]
    bodies = [f"{{requests: {{cpu: {value}}}}}" for value in numbers]
    bodies += [
        "{requests: {cpu: 1, cpu: 2}}",
        "{requests: {cpu: 1, <<: {cpu: 2}}}",
        "{requests: {<<: [{cpu: 1}, {cpu: 2}]}}",
        "{requests: {<<: {cpu: 1}, cpu: 2}}",
    ]
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, resources: %s}]}\n"
    write("pods.yaml", "---\n".join(pod % body for body in bodies))
    write("pods.json", run("kubectl", "label", "--local", "-f", "pods.yaml", "a=b", "-o", "json", check=True).stdout)
    assert [one["requests"] for one in explain("pods.yaml")] == [one["requests"] for one in explain("pods.json")]


def test_positions_count_characters_not_bytes():
    text = 'apiVersion: v1\r\nkind: Pod\r\nmetadata: {name: "😀é", labels: {a: 1}}\r\nspec: {containers: []}'
    (finding,) = findings(write("pod.yaml", codecs.BOM_UTF8 + text.encode()))
    assert (finding["line"], finding["column"]) == (3, 33)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("kind: Pod\n\tname: a\n", 2, "a tab"),
        ("```yaml\nkind: Pod\n```\n", 1, "Markdown code fence"),
        ('// mine\n{\n"kind": "Pod"}\n', 1, "// comments"),
        ("kind: Pod\nname:\u00a0a\nmore: 1\n", 2, "no-break space"),
        ("apiVersion: apps/v1\nkind: deployment\nmetadata: {name: a}\n", 2, "did you mean Deployment?"),
        ("apiVersion: v1\nkind: 'Pod '\nmetadata: {name: a}\n", 2, "did you mean Pod?"),
        ("apiVersion: keda.sh/v1alpha1\nkind: Scaledjob\nmetadata: {name: a}\n", 2, "did you mean ScaledJob?"),
        ("kind: Pod\nname: 'open\nmore: 1\n", 2, "end of stream"),
        ("kind: Pod\nname: *missing\n", 2, "alias"),
        ("kind: Pod\nmetadata: {name: a}\nkind: Service\nmetadata: {name: b}\n", 3, "no --- before it"),
        ("kind: Pod\nname: caf\xe9\n".encode("latin-1"), 2, "not valid UTF-8"),
        ('{"kind": "Pod",\n "a": [1, 2}\n', 2, "invalid JSON"),
        ("a: 1\n,\n", 2, "invalid YAML"),
        ("kind: Deployment\nmetadata: {name: a}\n", 1, "no apiVersion"),
        ("kind: Pod\na: " + "[" * 100_000, 2, "limit of 256 levels"),
        ('{"a":' * 100_000, 1, "limit of 256 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_document_is_located_and_the_rest_is_checked(content, line, cause):
    content = content if isinstance(content, bytes) else content.encode()
    path = write("mixed.yaml", content + b"\n---\n" + CLEAN.encode())
    first, *rest = findings(*VIYA, path)
    assert (first["rule"], first["line"]) == ("unreadable-input", line)
    assert cause in first["message"]
    assert sorted(one["rule"] for one in rest) == rules(*VIYA, "-", stdin=CLEAN)
    assert podberth("lint", path).returncode == 2


@pytest.mark.parametrize("content", [CLEAN.encode("utf-16-le"), CLEAN.encode("utf-32"), codecs.BOM_UTF16_LE + b"a"])
def test_an_unreadable_encoding_is_named(content):
    assert "UTF-16" in findings(write("odd.yaml", content))[0]["message"]


def test_another_tools_kind_is_no_slip_for_ours():
    objects = [("kubeflow.org/v1", "MXJob"), ("example.com/v1", "Jobs"), ("v2", "job"), ("v1", "Role")]
    text = to_yaml(*({"apiVersion": version, "kind": kind, "metadata": {"name": "a"}} for version, kind in objects))
    assert findings("-", stdin=text) == []


def test_a_missing_file_does_not_stop_the_others():
    report = as_json("lint", "missing.yaml", write("there.yaml", CLEAN))
    assert ([one["file"] for one in report["findings"]], report["summary"]["objects"]) == (["missing.yaml"], 2)


@pytest.mark.parametrize("content", ["", "# nothing\n", "a: b\n", to_yaml(listed())])
def test_no_object_is_never_a_silent_pass(content):
    result = podberth("lint", "-", stdin=content)
    assert (result.returncode, "no Kubernetes object" in result.stderr) == (2, True)
    assert podberth("lint", "--allow-empty", "-", stdin=content).returncode == 0


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60))


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: BOMB, "aliases expand"),
        (lambda: "a: &a " + "x" * 10**6 + "\nb: [" + "*a, " * 10**5 + "]", "aliases expand"),
        (lambda: "a: " + "x" * (65 << 20), "limit of 64 MiB"),
        (lambda: "a: [" + "0," * (3 * 10**6) + "]", "2000000 values"),
        (lambda: '{"a": [' + "0," * (3 * 10**6) + "0]}", "2000000 values"),
    ],
)
def test_input_past_a_limit_is_refused_within_a_gibibyte(make, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    assert limit in findings(write("big.yaml", make()), preexec_fn=cap)[0]["message"]


def test_an_endless_file_is_refused():
    assert "binary" in findings("/dev/zero")[0]["message"]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "junit"])
def test_a_secrets_contents_are_never_printed(form):
    head = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n"
    for i, tail in enumerate(
        ["  a: 'hunter2", "  a: *hunter2", "  a: !!int hunter2", "  a: hunter2: b", "\thunter2: b"]
    ):
        write(f"broken{i}.yaml", head + tail)
    write("broken.json", json.dumps(secret("hunter2")).replace('2"', '2\\x"'))
    write("one-line.json", json.dumps(listed(secret("hunter2"), OBJECTS[0], secret("hunter2"))))
    write("labelled.json", json.dumps({**secret("hunter2"), "metadata": {"name": "a", "labels": {"a": 1}}}))
    write("kustomized/kustomization.yaml", {"resources": ["nameless.yaml"]})
    write("kustomized/nameless.yaml", {**secret("hunter2"), "metadata": {}})
    result = podberth("lint", *VIYA, "--format", form, "--verbose")
    assert result.stdout.count("unreadable-input") >= 7
    assert "hunter2" not in result.stdout + result.stderr


def test_a_list_with_no_items_is_an_error():
    write(
        "in.yaml",
        {"apiVersion": "v1", "kind": "List", "item": [workload()]},
        {"apiVersion": "a.example/v1", "kind": "AllowList"},
    )
    assert [(one["rule"], one["help"]) for one in findings("in.yaml")] == [("unreadable-input", "write items for item")]


def test_a_placement_key_written_twice_is_a_warning_unless_both_agree():
    head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a}]\n  nodeSelector: {a: b}\n"
    (found,) = findings(write("in.yaml", head + "  nodeSelector: {c: d}\n"))
    assert (found["rule"], found["severity"], found["line"]) == ("misplaced-field", "warning", 7)
    assert findings(write("in.yaml", head + "  nodeSelector: {a: b}\n")) == []
