- case: a tainted node counts
  policy: {}
  pools: &tainted [{name: masters, minNodes: 1, maxNodes: 1, taints: ["master:NoSchedule"]}, {name: work, minNodes: 3, maxNodes: 3}]
  objects:
    - Deployment:
        spec: {replicas: 6}
        pod:
          topologySpreadConstraints:
            - &hosts {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: app}}}
  fires: [{severity: error, at: /spec/template/spec/topologySpreadConstraints/0, says: "nodeTaintsPolicy: Honor"}]
- case: unless taints are honoured
  policy: {}
  pools: *tainted
  objects: [{Deployment: {spec: {replicas: 6}, pod: {topologySpreadConstraints: [{<<: *hosts, nodeTaintsPolicy: Honor}]}}}]
- case: or that pool may be empty
  policy: {}
  pools: [{name: masters, maxNodes: 1, taints: ["master:NoSchedule"]}, {name: work, minNodes: 3, maxNodes: 3}]
  objects: [{Deployment: {spec: {replicas: 6}, pod: {topologySpreadConstraints: [*hosts]}}}]
- case: fewer zones than minDomains
  policy: {}
  pools: [{name: work, zones: [a, b]}]
  objects:
    - Deployment:
        spec: {replicas: 3}
        pod: {topologySpreadConstraints: [&zones {<<: *hosts, topologyKey: topology.kubernetes.io/zone, minDomains: 3}]}
  fires: [{severity: error, says: at most 2 of the 3}]
- case: zones that no pool names are unknown
  policy: {}
  pools: [{name: work}]
  objects: [{Deployment: {spec: {replicas: 9}, pod: {topologySpreadConstraints: [*zones]}}}]
- case: a small zone holds the others back
  policy: {}
  pools:
    - {name: small, zones: [a], minNodes: 1, maxNodes: 1, allocatable: {cpu: 2}}
    - {name: large, zones: [b], allocatable: {cpu: 64}}
  objects: [{Deployment: {spec: {replicas: 6}, resources: {requests: {cpu: 1}}, pod: {topologySpreadConstraints: [{<<: *zones, minDomains: 1}]}}}]
  fires: [{severity: error, says: "zone a counts, and can take only 2"}]
- case: no node has the label
  policy: {}
  pools: [{name: work}]
  objects: [{Deployment: {pod: {topologySpreadConstraints: [{<<: *hosts, topologyKey: rack}]}}}]
  fires: [{severity: error, says: has the label rack}]
