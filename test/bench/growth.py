"""Inputs on which a careless algorithm is quadratic. Each writes itself at a size, and gives the arguments."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from inputs import CLASS, Object, header, write_yaml

Arguments = list[str | Path]


def faulty(number: int) -> Object:
    labels = {"app": f"app-{number}", f"role-{number}": "yes", CLASS: "stateless"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}}
    spec = {"selector": {"matchLabels": {"app": f"app-{number}"}}, "template": template}
    return {**header("apps/v1", "Deployment", f"app-{number}"), "spec": spec}


def write_list(path: Path, items: Iterable[Object], indent: int | None) -> Path:
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(items)}, indent=indent))
    return path


def small_list(folder: Path, size: int) -> Arguments:
    return ["lint", write_list(folder / "list.json", map(faulty, range(size)), 2)]


def one_line(folder: Path, size: int) -> Arguments:
    return ["fix", "--diff", write_list(folder / "line.json", map(faulty, range(size)), None)]


def kustomize_base(folder: Path, size: int) -> Arguments:
    write_yaml(folder / "all.yaml", map(faulty, range(size)))
    (folder / "kustomization.yaml").write_text("resources: [all.yaml]\n")
    return ["lint", folder]


def budgets(folder: Path, size: int) -> Arguments:
    def budget(number: int) -> Object:
        exists = {"key": f"role-{number}", "operator": "Exists"}
        not_in = {"key": "app", "operator": "NotIn", "values": [f"app-{number}"]}
        spec = {"maxUnavailable": 1, "selector": {"matchExpressions": [exists if number % 2 else not_in]}}
        return {**header("policy/v1", "PodDisruptionBudget", f"budget-{number}"), "spec": spec}

    return ["lint", write_yaml(folder / "all.yaml", iter([*map(faulty, range(size)), *map(budget, range(size))]))]


SHAPES: dict[str, Callable[[Path, int], Arguments]] = {
    "A List under 4 MiB": small_list,
    "`fix` on one line of JSON": one_line,
    "A kustomize base, from the cache": kustomize_base,
    "As many PDBs, with NotIn or Exists": budgets,
}
