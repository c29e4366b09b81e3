- case: a quarter of three rounds down to none
  policy: {}
  pools: &three [{name: a, maxNodes: 3}]
  objects: [{Deployment: {apart: kubernetes.io/hostname, spec: {replicas: 3}}}]
  fires: [{severity: warning}]
- case: a quarter of four is one
  policy: {}
  pools: [{name: a, maxNodes: 4}]
  objects: [{Deployment: {apart: kubernetes.io/hostname, spec: {replicas: 4}}}]
- case: it may take one down, recreates, or has a node to spare
  policy: {}
  pools: *three
  objects:
    - Deployment: {name: a, apart: kubernetes.io/hostname, spec: {replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 1}}}}
    - Deployment: {name: b, apart: kubernetes.io/hostname, spec: {replicas: 3, strategy: {type: Recreate}}}
    - Deployment: {name: c, apart: kubernetes.io/hostname, spec: {replicas: 2}}
- case: the old pod holds a ReadWriteOnce claim
  policy: {}
  pools: *three
  objects:
    - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
    - Deployment: {pod: &mount {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
  fires: [{says: "set strategy.type: Recreate"}]
- case: it recreates, or the claim can be shared
  policy: {}
  pools: *three
  objects:
    - *claim
    - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shared}, spec: {accessModes: [ReadWriteMany]}}
    - Deployment: {name: a, pod: *mount, spec: {strategy: {type: Recreate}}}
    - Deployment: {name: b, pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: shared}}]}}
- case: there is only one node
  policy: {}
  pools: [{name: a, maxNodes: 1}]
  objects: [*claim, {Deployment: {pod: *mount}}]
