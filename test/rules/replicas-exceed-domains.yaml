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
- case: a Job runs no more pods than its completions
  policy: {}
  pools: *three
  objects: [{Job: {apart: kubernetes.io/hostname, spec: {parallelism: 20, completions: 3}}}]
- case: labels that the controller adds can set each pod apart
  policy: {}
  pools: *three
  objects:
    - StatefulSet:
        spec: {replicas: 5}
        pod:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [apps.kubernetes.io/pod-index]}
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchExpressions: [{key: statefulset.kubernetes.io/pod-name, operator: DoesNotExist}]}
- case: it is held to two named nodes, and selects its namespace by name
  policy: {}
  pools: [{name: a}]
  objects:
    - StatefulSet:
        spec: {replicas: 3}
        pod:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n1, n2]}]}]
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {}
                  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}
  fires: [{says: only 2 nodes}]
