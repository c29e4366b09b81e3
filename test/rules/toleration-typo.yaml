- case: a slip in the value
  policy: {}
  pools: &pools [{name: open}, {name: gpu, taints: ["dedicated=training:NoSchedule"]}]
  objects: [{Pod: {pod: {tolerations: [{key: dedicated, value: trainig}]}}}]
  fires: [{at: /spec/tolerations/0, severity: warning, says: its value differs}]
- case: a slip in the key
  policy: {}
  pools: *pools
  objects: [{Pod: {pod: {tolerations: [{key: Dedicated, value: training}]}}}]
  fires: [{says: its key differs}]
- case: no value and no Exists
  policy: {}
  pools: *pools
  objects: [{Pod: {pod: {tolerations: [{key: dedicated}]}}}]
  fires: [{says: operator is not Exists}]
- case: a spare toleration beside the right one, and one for another cluster
  policy: {}
  pools: *pools
  objects:
    - Pod:
        pod:
          tolerations:
            - {key: dedicated, value: training, effect: NoExecute}
            - {key: dedicated, value: training, effect: NoSchedule}
            - {key: elsewhere, operator: Exists}
