pools:
  - name: general
    requirements: [{key: topology.kubernetes.io/zone, operator: In, values: [a, b]}]
    maxNodes: 3
  - {name: gpu, taints: ["nvidia.com/gpu=present:NoSchedule"], maxNodes: 1}
