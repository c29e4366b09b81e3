- case: the untainted pool has no mark
  pools: [stateless, {name: default}]
  objects: [{Pod: {terms: [[{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]]}}]
  fires: [{name: default, severity: warning}]
- case: every pool is tainted
  pools: [stateless]
  objects: [{Pod: {placed: stateless}}]
- case: no workload excludes system nodes
  pools: [stateless, {name: default}]
  objects: [{Pod: {}}]
