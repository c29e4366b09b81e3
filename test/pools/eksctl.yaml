apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
nodeGroups:
  - name: mixed
    maxSize: 6
    taints: {team: "ci:NoSchedule", slow: NoExecute}
    instancesDistribution: {instanceTypes: [c5.xlarge], onDemandPercentageAboveBaseCapacity: 50}
managedNodeGroups:
  - {name: plain, taints: [{key: a, effect: PreferNoSchedule}]}
