- case: a DaemonSet holds its host port everywhere
  policy: {}
  pools: &three [{name: work, minNodes: 1, maxNodes: 3}]
  objects:
    - DaemonSet: {name: agent, pod: &port {containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 80}]}]}}
    - Deployment: {pod: *port}
  fires: [{name: app, severity: error, says: DaemonSet agent runs on every node}]
- case: but not in another pool
  policy: {}
  pools: [{name: a, labels: {pool: a}}, {name: b}]
  objects: [{DaemonSet: {name: agent, pod: {<<: *port, nodeSelector: {pool: a}}}}, {Deployment: {pod: *port}}]
- case: two DaemonSets want one port
  policy: {}
  pools: *three
  objects: [{DaemonSet: {name: a, pod: *port}}, {DaemonSet: {name: b, pod: *port}}]
  fires: [{name: b, severity: error, says: with DaemonSet a}]
- case: more pods want one port than there are nodes
  policy: {}
  pools: *three
  objects: [{StatefulSet: {name: a, spec: {replicas: 2}, pod: *port}}, {StatefulSet: {name: b, spec: {replicas: 2}, pod: *port}}]
  fires: [{severity: error, says: 4 pods need a node each}]
- case: another workload's anti-affinity takes every node
  policy: {}
  pools: *three
  objects:
    - StatefulSet: {name: db, spec: {replicas: 3}, apart: kubernetes.io/hostname}
    - Deployment:
        pod:
          affinity:
            podAntiAffinity: &db
              requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]
  fires: [{severity: error, says: 4 pods need a node each}]
- case: the pod that it is drawn to may be deployed from elsewhere
  policy: {}
  pools: *three
  objects: [{Deployment: {pod: {affinity: {podAffinity: *db}}}}]
  fires: [{severity: warning, says: its pod affinity needs}]
- case: it is in the input
  policy: {}
  pools: *three
  objects: [{Deployment: {pod: {affinity: {podAffinity: *db}}}}, {StatefulSet: {name: db}}]
- case: near to and apart from the same pods
  policy: {}
  pools: *three
  objects: [{Deployment: {pod: {affinity: {podAffinity: *db, podAntiAffinity: *db}}}}, {StatefulSet: {name: db}}]
  fires: [{severity: error, says: both near to and apart from}]
