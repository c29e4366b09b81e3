- case: the untainted pool has no mark
  pools: [stateless, {name: default}]
  objects: [{Pod: {}}]
  fires: [{name: default, severity: warning}]
- case: every pool is tainted
  pools: [stateless]
  objects: [{Pod: {placed: stateless}}]
