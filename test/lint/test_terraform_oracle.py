"""The evaluator against OpenTofu."""

import base64
import json

from support.cli import as_json, run, write
from support.random_hcl import VARIABLES, expressions

COUNT = 3000


def test_each_expression_is_equal_to_tofus_or_unknown():
    cases = expressions(20, COUNT)
    results = "".join(f'    e{i} = try(jsonencode({case}), "fails")\n' for i, case in enumerate(cases))
    write("main.tf", VARIABLES + "locals {\n  results = {\n" + results + "  }\n}\n")
    answer = run("tofu", "console", "-no-color", stdin="base64encode(jsonencode(local.results))\n", check=True)
    theirs = json.loads(base64.b64decode(answer.stdout.splitlines()[-1].strip('"')))

    write("pool.tf", 'resource "aws_eks_node_group" "a" {\n  labels = local.results\n}\n')
    ours = as_json("pools", ".")["pools"][0]["labels"]
    pairs = [(case, ours.get(f"e{i}"), theirs[f"e{i}"]) for i, case in enumerate(cases)]
    assert [one for one in pairs if one[1] not in (None, one[2])] == []
    assert len([case for case, own, _ in pairs if own is None]) < COUNT * 0.02
    assert 0 < list(theirs.values()).count("fails") < COUNT * 0.3
