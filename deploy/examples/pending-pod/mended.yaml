# A cluster as `kubectl get` prints it, cut down to what matters here.
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {agentpool: general, kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: 2750m, memory: 12Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {agentpool: general, kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: 2750m, memory: 12Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels: {agentpool: general, kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: b}
status:
  allocatable: {cpu: 2750m, memory: 12Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {agentpool: gpu, kubernetes.io/hostname: gpu-1, topology.kubernetes.io/zone: b}
spec:
  taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
status:
  allocatable: {cpu: 2750m, memory: 12Gi, pods: "110"}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-7}
spec:
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: index, namespace: shop}
spec: {volumeName: disk-7}
status: {phase: Bound}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  nodeName: node-3
  containers: [{name: web, image: example.com/web, resources: {requests: {cpu: 1500m}}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: indexer, namespace: shop}
spec:
  containers: [{name: indexer, image: example.com/indexer, resources: {requests: {cpu: 1250m}}}]
  volumes: [{name: index, persistentVolumeClaim: {claimName: index}}]
status: {phase: Pending}
