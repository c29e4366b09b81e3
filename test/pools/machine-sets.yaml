apiVersion: autoscaling.openshift.io/v1beta1
kind: MachineAutoscaler
metadata: {name: infra}
spec: {minReplicas: 1, maxReplicas: 6, scaleTargetRef: {kind: MachineSet, name: infra}}
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata: {name: infra}
spec:
  replicas: 2
  template:
    spec:
      metadata: {labels: {node-role.kubernetes.io/infra: ""}}
      taints: [{key: node-role.kubernetes.io/infra, effect: NoSchedule}]
      providerSpec: {value: {instanceType: m6i.xlarge, spotMarketOptions: {}}}
