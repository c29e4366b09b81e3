- case: it also tolerates another class
  objects:
    - Deployment:
        placed: stateless
        pod:
          tolerations:
            - {key: workload.sas.com/class, value: cas}
            - {key: workload.sas.com/class, value: stateless}
            - {key: workload.sas.com/class, value: stateful}
            - {key: workload.sas.com/class, value: compute}
  fires:
    - {at: /spec/template/spec/tolerations/0, says: kept for cas, severity: error, fix: unsafe}
    - {at: /spec/template/spec/tolerations/3, fix: unsafe}
- case: Exists on the class key opens every class
  objects: [{Pod: {placed: connect, pod: {tolerations: [{key: workload.sas.com/class, operator: Exists}]}}}]
  fires: [{fix: unsafe}]
- case: a DaemonSet may
  objects: [{DaemonSet: {placed: connect, pod: {tolerations: [{key: workload.sas.com/class, operator: Exists}]}}}]
- case: leaving the label off does not open a class that is kept for other namespaces
  policy: {classes: {gpu: {namespaces: [ml]}}, rules: {class-missing: "off"}}
  objects: [{Pod: {namespace: shop, pod: {tolerations: [{key: podberth.io/class, value: gpu}]}}}]
  fires: [{says: is in namespace shop, fix: unsafe}]
- case: a workload with no class may use an open one
  objects: [{Job: {pod: {tolerations: [{key: workload.sas.com/class, value: stateful}]}}}]
- case: a pod that is held to its own nodes cannot use it
  objects:
    - Pod: {cls: connect, pod: {nodeSelector: {workload.sas.com/class: connect}, tolerations: [{key: workload.sas.com/class, operator: Exists}]}}
  fires: [{severity: warning, says: only its node selection, fix: unsafe}]
