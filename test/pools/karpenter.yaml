apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  limits: {cpu: 100}
  template:
    metadata: {labels: {team: data}}
    spec:
      nodeClassRef: {kind: EC2NodeClass, name: default}
      taints: [{key: batch, effect: NoSchedule}]
      startupTaints: [{key: cni, effect: NoSchedule}]
      requirements:
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}
        - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
        - {key: karpenter.k8s.aws/instance-generation, operator: Gte, values: ["5"]}
        - {key: karpenter.k8s.aws/instance-cpu, operator: In, values: ["4", "16"]}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
