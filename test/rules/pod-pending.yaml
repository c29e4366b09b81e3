- case: the node is full
  policy: {}
  objects:
    - &node {Node: {name: n1, allocatable: {cpu: 2}}}
    - {apiVersion: v1, kind: Pod, metadata: {name: big}, spec: {nodeName: n1, containers: [{name: a, image: a, resources: {requests: {cpu: 1500m}}}]}, status: {phase: Running}}
    - &waiting {apiVersion: v1, kind: Pod, metadata: {name: next}, spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 1}}}]}, status: {phase: Pending}}
  fires: [{name: next, says: "500m is free (the largest there: default/big, 1500m)"}]
- case: a Pod that fits is about to be bound
  policy: {}
  objects: [*node, *waiting]
- case: the scheduler has refused it for something that the dump lacks, and its Deployment speaks for it
  policy: {}
  objects:
    - *node
    - {Deployment: {name: web}}
    - <<: *waiting
      metadata: {name: web-5d9-x, ownerReferences: [{kind: ReplicaSet, name: web-5d9, controller: true}]}
      status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: 1 Insufficient cpu}]}
  fires: [{name: web-5d9-x, says: 1 Insufficient cpu}]
- case: a controller that fits no pool is the one cause
  policy: {}
  objects:
    - {Node: {name: n1, allocatable: {cpu: 500m}}}
    - {Deployment: {name: web, resources: {requests: {cpu: 1}}}}
    - {<<: *waiting, metadata: {name: web-5d9-x, ownerReferences: [{kind: ReplicaSet, name: web-5d9, controller: true}]}}
  also: [unschedulable]
- case: a gated Pod is not in the queue
  policy: {}
  objects:
    - {Node: {name: n1, allocatable: {cpu: 2}}}
    - {apiVersion: v1, kind: Pod, metadata: {name: big}, spec: {nodeName: n1, containers: [{name: a, image: a, resources: {requests: {cpu: 2}}}]}, status: {phase: Running}}
    - {<<: *waiting, spec: {schedulingGates: [{name: hold}], containers: [{name: a, image: a, resources: {requests: {cpu: 1}}}]}}
