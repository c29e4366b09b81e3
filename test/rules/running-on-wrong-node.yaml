- case: the node was tainted later
  policy: {}
  objects:
    - {Node: {name: n1, taints: [{key: gpu, effect: NoSchedule}], allocatable: {cpu: 2}}}
    - &running {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {nodeName: n1, containers: [{name: a, image: a}]}, status: {phase: Running}}
  fires: [{at: /spec/nodeName, says: "taint gpu:NoSchedule is not tolerated"}]
- case: the node lost a label, and the Pods of one controller give one finding
  policy: {}
  objects:
    - {Node: {name: n1, allocatable: {cpu: 2}}}
    - &selecting
      <<: *running
      metadata: {name: web-a, ownerReferences: &owner [{kind: ReplicaSet, name: web, controller: true}]}
      spec: {nodeName: n1, nodeSelector: {disk: ssd}, containers: [{name: a, image: a}]}
    - {<<: *selecting, metadata: {name: web-b, ownerReferences: *owner}}
  fires: [{name: web-a, says: like 1 other Pod of ReplicaSet web}]
- case: the node is kept for another class
  policy: {classes: {web: {taints: [], affinity: none}, db: {}}}
  objects:
    - {Node: {name: n1, labels: {podberth.io/class: db}, allocatable: {cpu: 2}}}
    - {<<: *running, metadata: {name: app, labels: {podberth.io/class: web}}}
  fires: [{says: kept for class db}]
  also: [pool-class-mismatch]
- case: a cordon and a passing taint are not meant for running Pods
  policy: {}
  objects:
    - {Node: {name: n1, unschedulable: true, taints: [{key: node.kubernetes.io/disk-pressure, effect: NoSchedule}], allocatable: {cpu: 2}}}
    - *running
- case: a static pod runs wherever its kubelet does
  policy: {}
  objects:
    - {Node: {name: n1, taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}], allocatable: {cpu: 2}}}
    - {<<: *running, metadata: {name: etcd, annotations: {kubernetes.io/config.mirror: x}}}
