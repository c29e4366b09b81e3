- case: a maximum of zero
  objects: [{ScaledJob: {spec: {maxReplicaCount: 0}}}]
  fires: [{at: /spec/maxReplicaCount, severity: warning}]
- case: a minimum above KEDA's default maximum
  objects: [{ScaledObject: {minReplicaCount: 150}}]
  fires: [{says: maximum of 100 below its minimum of 150}]
- case: a fixed size
  objects: [{HorizontalPodAutoscaler: {minReplicas: 2, maxReplicas: 2}}]
