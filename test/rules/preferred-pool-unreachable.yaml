- case: it prefers a pool whose taint it does not tolerate
  pools: [system, stateless, connect]
  objects:
    - Deployment:
        pod:
          affinity: &prefers
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - {weight: 1, preference: {matchExpressions: [{key: workload.sas.com/class, operator: In, values: [connect]}]}}
  fires: [{severity: warning, says: "prefers pool connect, which it cannot enter, so it will run on system"}]
- case: there is no such pool to prefer
  pools: [system]
  objects: [{Deployment: {pod: {affinity: *prefers}}}]
