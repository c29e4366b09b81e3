apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: shop.example.com}
spec:
  containerd: {nvidiaGPU: {enabled: true}}
  subnets: [{name: a, zone: eu-west-1a}, {name: b, zone: eu-west-1b}]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: control, labels: {kops.k8s.io/cluster: shop.example.com}}
spec: {role: Master, machineType: m5.large, subnets: [a]}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: bastions, labels: {kops.k8s.io/cluster: shop.example.com}}
spec: {role: Bastion, machineType: t3.micro}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: batch, labels: {kops.k8s.io/cluster: shop.example.com}}
spec:
  role: Node
  machineType: m5.large
  mixedInstancesPolicy: {instances: [m5.xlarge, m5a.xlarge], onDemandAboveBase: 0}
  minSize: 0
  maxSize: 9
  nodeLabels: {team: batch}
  taints: ["team=batch:NoSchedule"]
  subnets: [b]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: gpu, labels: {kops.k8s.io/cluster: shop.example.com}}
spec: {role: Node, machineType: g4dn.xlarge}
