- case: the only compute pool may be empty
  pools:
    - system
    - &empty {name: compute, labels: {workload.sas.com/class: compute}, taints: ["workload.sas.com/class=compute:NoSchedule"], minNodes: 0}
  objects: [{Pod: {}}]
  fires: [{name: compute, severity: warning}]
- case: another compute pool stands
  pools: [system, *empty, {<<: *empty, name: standing, minNodes: 1}]
  objects: [{Pod: {}}]
