# Every key of policy version 1. Later releases must open this file as it is.
version: 1
extends: [sas-viya, aks]
classLabel: workload.sas.com/class
offValue: none
systemNodes: {kubernetes.azure.com/mode: [system]}
autoscaler: cluster-autoscaler
provider: aks
autopilot: {bursting: true}
maxObjectSize: 200Ki
classes:
  cas: {affinity: required, qos: Guaranteed, evictable: false, namespaces: ["viya-.*"], includes: [casworker]}
  batch:
    nodeLabels: {team: data}
    taints: ["dedicated=data:NoSchedule"]
    mayShare: [stateless]
    standingNode: true
    jobSeconds: 600
    assign: [{namespace: "etl-.*", kind: Job, name: ".*", labels: {tier: batch}}]
pools:
  - name: gpu
    labels: {accelerator: a10}
    taints: ["nvidia.com/gpu=present:NoSchedule"]
    allocatable: {cpu: 7820m, memory: 54Gi, nvidia.com/gpu: 1}
    minNodes: 0
    maxNodes: 4
    spot: true
  - name: general
    machineType: Standard_D4s_v5
    capacity: {cpu: 4}
    requirements: [{key: topology.kubernetes.io/zone, operator: In, values: [a, b]}]
    provider: none
    source: by hand
budgets:
  - {name: licences, match: {namespace: "agents-.*", class: batch}, maxPods: 100, maxCpu: 200, maxMemory: 1Ti}
rules:
  class-missing: error
  class-leak: off
  qos-not-guaranteed: {severity: error, fix: true}
waivers:
  - {rule: toleration-blanket, match: {name: "debug-.*"}, reason: node debugging, until: 2030-06-30}
selfWaivers: [node-name-bypass]
podTemplates:
  - {apiGroup: example.com, kind: Widget, paths: ["spec.workers[].template"]}
exclude: [vendor]
