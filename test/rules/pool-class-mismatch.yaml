- case: one class's label and another's taint
  objects:
    - Node: {labels: {workload.sas.com/class: compute}, taints: [{key: workload.sas.com/class, value: cas, effect: NoSchedule}]}
  fires: [{at: /spec/taints/0, severity: warning}]
- case: a label and no taint
  objects: [{Node: {labels: {workload.sas.com/class: compute}}}]
  fires: [{says: any pod can land}]
- case: a site's own class, consistently
  objects:
    - Node: {labels: {workload.sas.com/class: gpu}, taints: [{key: workload.sas.com/class, value: gpu, effect: NoSchedule}]}
- case: a class with labels and taints of its own
  policy: {classes: {etl: {nodeLabels: {team: data}, taints: ["dedicated=data:NoSchedule"]}, web: {}}, rules: {class-missing: "off"}}
  pools: [{name: data, labels: {team: data}, taints: ["podberth.io/class=web:NoSchedule"]}, {name: open}]
  objects: [{Pod: {}}]
  fires: [{name: data, says: labelled for class etl but tainted for class web}]
