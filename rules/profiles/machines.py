"""Prints the machine table. Usage: machines.py AWS_TYPES AWS_LIMITS AZURE_TYPES GOOGLE_TYPES > machines.txt

The four files come from the public projects that HEADER credits. docs/development.md says where in them.
"""

import csv
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HEADER = """\
# Made by machines.py from the data of three projects, each under the Apache License 2.0:
# aws/karpenter-provider-aws, kubernetes/autoscaler and Cyclenerd/google-cloud-pricing-cost-calculator.
# cloud type vCPUs MiB architecture device devices model most-pods addresses-per-interface"""
NVIDIA = "nvidia.com/gpu"
AWS_DEVICES = (NVIDIA, "amd.com/gpu", "aws.amazon.com/neuron", "habana.ai/gaudi")
# Google's table has no GPU column. These series come with GPUs, by their number of vCPUs.
GOOGLE_GPUS = {"g2": {24: 2, 48: 4, 96: 8}, "g4": {96: 2, 192: 4, 384: 8}}


class Machine(NamedTuple):
    cloud: str
    name: str
    cpus: int
    mebibytes: int
    architecture: str
    device: str = "-"
    devices: int = 0  # 0 beside a device means that the number is not known
    model: str = "-"
    pods: int = 0
    addresses: int = 0


def aws(types: str, limits: str) -> Iterator[Machine]:
    addresses = dict(re.findall(r'"([\w.-]+)": \{\s+Interface:\s+\d+,\s+IPv4PerInterface:\s+(\d+)', limits))
    for section in types.split("\n### `")[1:]:
        name = section.partition("`")[0]
        facts = dict(re.findall(r"\|([\w./-]+)\|([^|\n]*)\|", section))
        label = {key.partition("/instance-")[2]: value for key, value in facts.items()}
        device = next((one for one in AWS_DEVICES if one in facts), NVIDIA if "gpu-name" in label else "-")
        yield Machine(
            "aws",
            name,
            int(label["cpu"]),
            int(label["memory"]),
            facts["kubernetes.io/arch"],
            device,
            int(facts.get(device, 0)),
            label.get("gpu-name", "-"),
            int(facts["pods"]),
            int(addresses.get(name, 0)),
        )


def azure(source: str) -> Iterator[Machine]:
    for name, body in re.findall(r'"(Standard_[\w-]+)": \{(.*?)\}', source, re.S):
        facts = dict(re.findall(r'(\w+):\s+"?([\w.]+)', body))
        # The source gives a constrained size, such as E16-8ds_v5, all the vCPUs of its parent.
        constrained = re.match(r"Standard_[A-Z]+\d+-(\d+)", name)
        cpus = int(constrained[1] if constrained else facts["VCPU"])
        machine = Machine("azure", name, cpus, int(facts["MemoryMb"]), facts["Architecture"])
        if re.search(r"MI\d+X|V620|V710|NV\d+as_v4", name):
            yield machine._replace(device="amd.com/gpu")
        elif re.match(r"Standard_N[CDV]", name):
            yield machine._replace(device=NVIDIA, devices=int(facts["GPU"]))
        else:
            yield machine


def google(table: str) -> Iterator[Machine]:
    for row in csv.DictReader(table.splitlines(), delimiter=";"):
        name, cpus = row["NAME"], int(row["CPUS"])
        series = name.partition("-")[0]
        arm = re.fullmatch(r"[cnt]\da|a4x", series)
        machine = Machine("google", name, cpus, round(float(row["MEMORY_GB"]) * 1024), "arm64" if arm else "amd64")
        if counted := re.search(r"gpu-(\d+)g", name):
            yield machine._replace(device=NVIDIA, devices=int(counted[1]))
        elif series in GOOGLE_GPUS:
            yield machine._replace(device=NVIDIA, devices=GOOGLE_GPUS[series].get(cpus, 1))
        else:
            yield machine


def main(aws_types: str, aws_limits: str, azure_types: str, google_types: str) -> None:
    print(HEADER)
    machines = [*aws(aws_types, aws_limits), *azure(azure_types), *google(google_types)]
    # podberth searches the table by halves, in this order.
    for machine in sorted({one.name.lower(): one for one in machines}.values(), key=lambda one: one.name.lower()):
        print(*machine)


if __name__ == "__main__":
    main(*(Path(file).read_text() for file in sys.argv[1:]))
