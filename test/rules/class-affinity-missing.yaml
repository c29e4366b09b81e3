- case: a toleration and an exclusion, but no draw
  objects:
    - Deployment:
        cls: stateless
        terms: [[{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]]
        pod: {tolerations: [{key: workload.sas.com/class, value: stateless}]}
  fires: [{severity: warning, fix: safe}]
- case: a nodeSelector is as good
  objects: [{Pod: {placed: stateless, pod: {affinity: null, nodeSelector: {workload.sas.com/class: stateless}}}}]
- case: so is the pool's own name, once pools are known
  pools: [system, {name: web, labels: {workload.sas.com/class: stateless, rack: web}, taints: ["workload.sas.com/class=stateless:NoSchedule"]}]
  objects: [{Pod: {placed: stateless, pod: {affinity: null, nodeSelector: {rack: web}}}}]
- case: a required class takes no preference, and gets its label in every term but the empty one
  policy: &required {extends: [sas-viya], classes: {connect: {affinity: required}}}
  objects:
    - Pod:
        placed: connect
        terms:
          - [{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]
          - {}
          - [{key: kubernetes.azure.com/mode, operator: In, values: [user]}]
  fires: [{says: holds it to, fix: safe}]
- case: a fix that contradicts the pod's own selector is dropped
  policy: *required
  objects: [{Pod: {placed: connect, pod: {nodeSelector: {workload.sas.com/class: cas}}}}]
  fires: [{fix: null}]
- case: a DaemonSet gets no affinity injected
  objects: [{DaemonSet: {placed: stateless, pod: {affinity: null}}}]
  fires: [{fix: null}]
- case: it prefers its own nodes, and requires another class's
  objects: [{Deployment: {placed: stateless, pod: {nodeSelector: {workload.sas.com/class: cas}}}}]
  fires: [{at: /spec/template/spec/nodeSelector, says: can never run on its own}]
