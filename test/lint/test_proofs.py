"""What `plan` and `lint` call proven, against a search through every order of events. PODBERTH_SEED picks others."""

import os
import random

import pytest
from support.cli import as_json, findings
from support.random_plans import App, Case, Pool, fewest_nodes, perfect_packing, random_case

SEED = int(os.environ.get("PODBERTH_SEED", "1"))
CASES = int(os.environ.get("PODBERTH_CASES", "120"))
PROVING_RULES = {"capacity-exceeded", "spread-unsatisfiable", "pod-conflict"}


def test_nothing_that_is_called_proven_is_wrong():
    rng, proven_by = random.Random(SEED), set()
    for _ in range(CASES):
        case = random_case(rng, pools=2, nodes=2, apps=3, replicas=3)
        plan = as_json("plan", case.write())
        fewest = fewest_nodes(case, {app.name for app in case.apps})
        errors = {one["rule"] for one in findings("apps.yaml") if one["severity"] == "error"}
        if errors or any(one["proven"] for one in plan["pending"]):
            assert fewest is None, f"seed {SEED}: {case}"
        if not plan["pending"]:
            assert plan["lowerBound"] <= fewest <= plan["nodes"], f"seed {SEED}: {case}"
        proven_by |= errors
    assert proven_by >= PROVING_RULES


@pytest.mark.parametrize("nodes", [20, 60])
@pytest.mark.parametrize("pieces", [[2], [3], [2, 3, 4, 5, 6], [8, 12]], ids=str)
@pytest.mark.parametrize("copies", [1, 5])
def test_a_perfect_packing_is_missed_by_a_tenth_at_most(nodes, pieces, copies):
    plan = as_json("plan", perfect_packing(random.Random(SEED), nodes, pieces, copies).write())
    assert (plan["pending"], plan["lowerBound"]) == ([], nodes)
    assert plan["nodes"] <= nodes * 1.1


def test_the_worst_cases_of_first_fit():
    rng, pool = random.Random(SEED), Pool("p", 4000, 16384, 110, 0, 99, ("a",), False)
    sizes = {2040: 18, 1080: 18, 1040: 18, 920: 36}
    classic = [App(f"app{cpu}", replicas, cpu, 1) for cpu, replicas in sizes.items()]
    assert as_json("plan", Case([pool], classic).write())["nodes"] == 27
    triplets = []
    for _ in range(40):
        first = rng.randint(1520, 1960)
        second = rng.randint(1000, (4000 - first) // 2)
        triplets += [first, second, 4000 - first - second]
    apps = [App(f"app{i}", 1, cpu, 1) for i, cpu in enumerate(triplets)]
    assert as_json("plan", Case([pool], apps).write())["nodes"] <= 44
