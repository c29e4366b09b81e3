- case: it is reported once for the class
  pools: [system, {name: general}]
  objects: [{Deployment: {name: a, placed: stateless}}, {Deployment: {name: b, placed: stateless}}]
  fires: [{name: a, severity: warning, says: like 1 other workload}]
- case: CAS is at home on controller and worker pools
  policy: {extends: [sas-viya], autoscaler: none}
  pools: [system, cascontroller]
  objects:
    - Pod:
        placed: cas
        resources: {limits: {cpu: 1, memory: 1Gi}}
        pod: {tolerations: [{key: workload.sas.com/class, value: cascontroller}]}
