apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: reports, namespace: shop}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/worker
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
    nodeSelector: {pool: batch}
