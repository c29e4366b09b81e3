- case: an untainted pool takes it too
  pools: [system, stateless, {name: general}]
  objects: [{Deployment: {placed: stateless}}]
  fires: [{severity: warning, says: can land on pool general}]
- case: a pool that it may share
  pools: [system, stateless, stateful]
  objects:
    - Deployment:
        placed: stateless
        pod: {tolerations: [{key: workload.sas.com/class, value: stateless}, {key: workload.sas.com/class, value: stateful}]}
- case: a required affinity holds it
  pools: [system, stateless, {name: general}]
  objects: [{Deployment: {placed: stateless, pod: {nodeSelector: {workload.sas.com/class: stateless}}}}]
