- case: a Node repeats a key and effect
  objects: [{Node: {taints: [{key: a, value: b, effect: NoSchedule}, {key: a, value: c, effect: NoSchedule}]}}]
  fires: [{at: /spec/taints/1, severity: error}]
- case: one key with two effects is fine
  objects: [{Node: {taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute}]}}]
- case: a pool's taints lack an effect and misspell one
  pools: [{name: odd, taints: [a=b, "c=d:Noschedule"]}]
  policy: {}
  objects: [{Pod: {}}]
  fires: [{name: odd, says: has no effect}, {says: "did you mean NoSchedule?"}]
- case: a minimum above the maximum
  pools: [{name: odd, minNodes: 3, maxNodes: 2}]
  policy: {}
  objects: [{Pod: {}}]
  fires: [{name: odd}]
