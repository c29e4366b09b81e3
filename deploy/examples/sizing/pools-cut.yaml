pools:
  - name: general
    provider: eks
    machineType: m6i.xlarge
    zones: [eu-west-1a, eu-west-1b]
    minNodes: 2
    maxNodes: 3
    hourlyPrice: 0.2
  - name: data
    provider: eks
    machineType: r6i.xlarge
    zones: [eu-west-1a, eu-west-1b]
    labels: {team: data}
    taints: ["team=data:NoSchedule"]
    minNodes: 1
    maxNodes: 4
    hourlyPrice: 0.3
