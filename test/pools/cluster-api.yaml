apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: shop}
spec: {controlPlaneRef: {kind: KubeadmControlPlane, name: shop}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: shop}
spec: {replicas: 3, machineTemplate: {infrastructureRef: {kind: AWSMachineTemplate, name: large}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: workers
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "6"
spec:
  clusterName: shop
  template:
    metadata: {labels: {node-role.kubernetes.io/worker: "", only: on-the-machine}}
    spec:
      failureDomain: eu-west-1a
      bootstrap: {configRef: {kind: KubeadmConfigTemplate, name: workers}}
      infrastructureRef: {kind: AWSMachineTemplate, name: large}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: large}
spec: {template: {spec: {instanceType: m5.xlarge}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: node-labels, value: "team=web,tier=front"}]
          taints: [{key: team, value: web, effect: NoSchedule}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: managed}
spec:
  clusterName: other
  replicas: 2
  template: {spec: {infrastructureRef: {kind: AWSManagedMachinePool, name: managed}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: managed}
spec:
  eksNodegroupName: batch
  instanceType: m5.2xlarge
  capacityType: spot
  scaling: {minSize: 0, maxSize: 4}
  labels: {team: batch}
  taints: [{key: team, value: batch, effect: no-schedule}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: talos
  annotations: {capacity.cluster-autoscaler.kubernetes.io/cpu: "16"}
spec:
  clusterName: other
  replicas: 2
  template: {spec: {bootstrap: {configRef: {kind: TalosConfigTemplate, name: absent}}}}
