pools:
  - {name: general, machineType: m6i.xlarge, minNodes: 2, maxNodes: 4}
  - {name: ml, machineType: r6i.xlarge, minNodes: 0, maxNodes: 2, labels: {team: ml}, taints: ["team=ml:NoSchedule"]}
