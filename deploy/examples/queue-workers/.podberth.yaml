extends: [eks]
autoscaler: cluster-autoscaler
pools:
  - {name: steady, machineType: m6i.2xlarge, minNodes: 1, maxNodes: 20}
  - {name: cheap, machineType: m6i.2xlarge, minNodes: 0, maxNodes: 50, spot: true}
