- case: no floor
  objects: [{DaemonSet: {}}, {VerticalPodAutoscaler: {}}]
  fires: [{severity: warning, says: for container app}]
- case: a floor for another container
  objects:
    - DaemonSet: {}
    - VerticalPodAutoscaler: {resourcePolicy: {containerPolicies: [{containerName: other, minAllowed: {memory: 1Gi}}]}}
  fires: [{}]
- case: a floor for all
  objects:
    - DaemonSet: {}
    - VerticalPodAutoscaler: {resourcePolicy: {containerPolicies: [{containerName: "*", minAllowed: {memory: 1Gi}}]}}
- case: it only recommends
  objects: [{VerticalPodAutoscaler: {updatePolicy: {updateMode: "Off"}}}]
