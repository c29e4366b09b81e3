- case: DaemonSets take their share of each node
  policy: {}
  pools: &two [{name: work, allocatable: &size {cpu: 4, memory: 16Gi, pods: 110}, minNodes: 1, maxNodes: 2}]
  objects:
    - Deployment: {spec: {replicas: 8}, resources: &one {requests: {cpu: 1}}}
    - DaemonSet: {name: agent, resources: *one}
  fires: [{name: app, severity: error, at: /spec/replicas, says: let pool work grow to 3 nodes}]
- case: the sum fits, but only one pod fits each node
  policy: {}
  pools: *two
  objects: [{Deployment: {spec: {replicas: 3}, resources: {requests: {cpu: 2500m}}}}]
  fires: [{severity: error, says: 2500m cpu}]
- case: several workloads are one fault, of their pool
  policy: {}
  pools: *two
  objects: [{Deployment: {name: a, spec: {replicas: 5}, resources: *one}}, {StatefulSet: {name: b, spec: {replicas: 5}, resources: *one}}]
  fires: [{name: work, severity: error, says: 10 pods request 10 cpu}]
- case: a packing that merely failed is a warning
  policy: {}
  pools: *two
  objects:
    - Deployment: {name: a, resources: {requests: {cpu: 3, memory: 1Gi}}}
    - Deployment: {name: b, resources: {requests: {cpu: 1500m, memory: 15500Mi}}}
    - Deployment: {name: c, resources: {requests: {cpu: 1100m, memory: 1Gi}}}
  fires: [{severity: warning, says: the best packing found}]
- case: it fits exactly, and Jobs can wait
  policy: {rules: {budget-exceeded: "off"}}
  pools: *two
  objects: [{Deployment: {spec: {replicas: 8}, resources: *one}}, {Job: {name: job, spec: {parallelism: 9}, resources: *one}}]
- case: only a scaler's minimum must fit
  policy: {}
  pools: *two
  objects: [{Deployment: {spec: {replicas: 20}, resources: *one}}, {HorizontalPodAutoscaler: {minReplicas: 2, maxReplicas: 20}}]
  also: [budget-exceeded]
- case: a pool with no maximum takes the rest
  policy: {}
  pools: [{name: work, allocatable: *size, maxNodes: 1}, {name: spare, allocatable: *size}]
  objects: [{Deployment: {spec: {replicas: 2000000}, resources: *one}}]
- case: inside the range of an estimated size
  policy: {extends: [eks]}
  pools: [{name: work, machineType: m5.xlarge, maxNodes: 1}]
  objects: [{Deployment: {spec: {replicas: 4}, resources: {requests: {cpu: 950m}}}}]
  fires: [{severity: warning, says: near the top of their estimated size}]
- case: the default number of pods can be raised
  policy: {extends: [eks]}
  pools: [{name: work, machineType: t3.medium, maxNodes: 1}]
  objects: [{Deployment: {spec: {replicas: 30}}}]
  fires: [{severity: warning, says: can take only 17}]
