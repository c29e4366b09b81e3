"""Builds charts, and the Flux and Argo CD objects that install them."""

import os
import shutil
from pathlib import Path

from support.cli import explain, write
from support.manifests import thing

POOLS = [{"name": name, "labels": {"pool": name}} for name in "abcd"]
TEMPLATE = """apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}-{{ .Chart.Name }}"}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      containers: [{name: a, image: a}]
"""
HERE = {"kind": "GitRepository", "name": "flux-system"}


def on(pool):
    return {"nodeSelector": {"pool": pool}}


def chart(folder="chart", pool="a", **description):
    write(f"{folder}/Chart.yaml", {"apiVersion": "v2", "name": Path(folder).name, "version": "1.0.0", **description})
    write(f"{folder}/values.yaml", on(pool))
    write(f"{folder}/templates/app.yaml", TEMPLATE)


def release(name="web", path="./chart", source=HERE, version=None, **spec):
    wanted = {"chart": path, "sourceRef": source, **({"version": version} if version else {})}
    return thing("HelmRelease", name, "helm.toolkit.fluxcd.io/v2", "shop", spec={"chart": {"spec": wanted}, **spec})


def source(kind, name, url, namespace="shop", **spec):
    return thing(kind, name, "source.toolkit.fluxcd.io/v1", namespace, spec={"url": url, **spec})


def kustomization(name, path, **spec):
    settings = {"path": path, "interval": "10m", "prune": True, "sourceRef": HERE, **spec}
    return thing("Kustomization", name, "kustomize.toolkit.fluxcd.io/v1", "flux-system", spec=settings)


def application(name, path=None, **settings):
    spec = {
        "destination": {"namespace": "shop"},
        "source": {"repoURL": "git@example.com:org/repo.git", **({"path": path} if path else {}), **settings},
    }
    return thing("Application", name, "argoproj.io/v1alpha1", "argocd", spec=spec)


def landings(*arguments):
    """The pools that each workload fits, by its name."""
    return {one["name"]: "".join(pool["name"] for pool in one["pools"] if pool["fits"]) for one in explain(*arguments)}


def log_calls(program, monkeypatch, folder):
    """Puts a wrapper first on PATH, and returns the file in which it notes each call."""
    log = write(folder / f"{program}.log", "")
    write(folder / program, f'#!/bin/sh\necho "$*" >>{log}\nexec {shutil.which(program)} "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return log
