- case: its storage class allows another zone
  policy: {}
  pools: [{name: work, zones: [a, b]}]
  objects:
    - &class
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: fast}
      provisioner: disk.example.com
      volumeBindingMode: WaitForFirstConsumer
      allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [c]}]}]
    - &set {StatefulSet: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]}}}
  fires: [{severity: error, at: /spec/volumeClaimTemplates/0, says: data-app-0}]
- case: a pool has that zone
  policy: {}
  pools: [{name: work, zones: [a, c]}]
  objects: [*class, *set]
- case: a pool that names no zones may have it
  policy: {}
  pools: [{name: work}]
  objects: [*class, *set]
- case: the pool has the volume's zone, but the pod selects another
  policy: {}
  pools: [{name: work, zones: [a, b]}]
  objects:
    - apiVersion: v1
      kind: PersistentVolume
      metadata: {name: disk}
      spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}}
    - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: disk}}
    - StatefulSet: {pod: {nodeSelector: {topology.kubernetes.io/zone: a}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
  fires: [{severity: error}]
- case: a driver's own label need not be in the pool file
  policy: {}
  pools: [{name: work, zones: [a]}]
  objects: [{<<: *class, allowedTopologies: [{matchLabelExpressions: [{key: csi.hetzner.cloud/location, values: [x]}]}]}, *set]
- case: a RuntimeClass that is not in the input may open another pool
  policy: {}
  pools: [{name: work, zones: [a]}, {name: boxed, zones: [c], taints: ["box:NoSchedule"]}]
  objects:
    - *class
    - StatefulSet:
        spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]}
        pod: {runtimeClassName: box}
  fires: [{severity: warning, says: RuntimeClass box}]
- case: its ordinals start at 3
  policy: {}
  pools: [{name: work, zones: [a]}]
  objects:
    - *class
    - StatefulSet: {spec: {ordinals: {start: 3}, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]}}
  fires: [{severity: error, says: data-app-3}]
