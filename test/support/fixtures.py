"""The cases in test/rules: one file for each rule.

- case: what it shows
  policy: {...}          # by default the sas-viya profile, with class-missing off
  pools: [system, {name: gpu}]   # a bare name is that class's pool
  objects: [{Deployment: {settings}}, {apiVersion: ...}]   # see manifests.py
  fires: [{at: /pointer, says: text, severity: warning, fix: safe, name: app}]   # the file's rule; default none
  also: [other-rule]     # every other rule that fires
"""

from dataclasses import dataclass

from support import manifests
from support.cli import ROOT, from_yaml, write


@dataclass
class Fixture:
    rule: str
    title: str
    policy: dict
    objects: list
    fires: list
    also: list

    def __str__(self):
        return f"{self.rule}: {self.title}"

    def write(self, **more_policy):
        write(".podberth.yaml", {**self.policy, **more_policy})
        return write("objects.yaml", *self.objects)


def expand(entry):
    if "apiVersion" in entry:
        return entry
    ((kind, settings),) = entry.items()
    if kind == "Node":
        return manifests.node(**settings)
    return (manifests.neighbour if kind in manifests.NEIGHBOUR_VERSIONS else manifests.workload)(kind, **settings)


def load():
    for path in sorted((ROOT / "test/rules").glob("*.yaml")):
        for case in from_yaml(path.read_text())[0]:
            assert set(case) <= {"case", "policy", "pools", "objects", "fires", "also"}, case
            policy = dict(case.get("policy", {"extends": ["sas-viya"], "rules": {"class-missing": "off"}}))
            if "pools" in case:
                policy["pools"] = [manifests.pool(one) if isinstance(one, str) else one for one in case["pools"]]
            objects = [expand(entry) for entry in case["objects"]]
            yield Fixture(path.stem, case["case"], policy, objects, case.get("fires", []), case.get("also", []))


FIXTURES = list(load())
FIXABLE = [fixture for fixture in FIXTURES if any(one.get("fix") for one in fixture.fires)]
