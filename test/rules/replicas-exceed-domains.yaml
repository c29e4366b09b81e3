- case: more replicas than nodes
  policy: {}
  pools: &three [{name: a, maxNodes: 2, labels: {topology.kubernetes.io/zone: one}}, {name: b, maxNodes: 1, labels: {topology.kubernetes.io/zone: two}}]
  objects: [{StatefulSet: {apart: kubernetes.io/hostname, spec: {replicas: 4}}}]
  fires: [{severity: error, says: only 3 nodes}]
- case: more replicas than zones
  policy: {}
  pools: *three
  objects: [{StatefulSet: {apart: topology.kubernetes.io/zone, spec: {replicas: 3}}}]
  fires: [{says: only 2 zones}]
- case: only the scaler's maximum is too high
  policy: {}
  pools: *three
  objects:
    - StatefulSet: {apart: kubernetes.io/hostname}
    - HorizontalPodAutoscaler: {scaleTargetRef: {kind: StatefulSet, name: app}, maxReplicas: 9}
  fires: [{severity: warning}]
- case: a pool with no known maximum or zone
  policy: {}
  pools: [{name: a}]
  objects:
    - StatefulSet: {name: a, apart: kubernetes.io/hostname, spec: {replicas: 40}}
    - StatefulSet: {name: b, apart: topology.kubernetes.io/zone, spec: {replicas: 40}}
