- case: a session with no protection
  objects: [{Job: {placed: compute}}]
  fires: [{severity: warning, fix: safe, says: 'safe-to-evict: "false"'}]
- case: with no autoscaler named, either spelling counts
  objects: [{Job: {placed: compute, annotations: {karpenter.sh/do-not-disrupt: 2h}}}]
- case: on-completion counts
  objects: [{Job: {placed: compute, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: on-completion}}}]
- case: overwriting "true" is unsafe
  objects: [{Pod: {placed: compute, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}}}]
  fires: [{fix: unsafe}]
- case: Karpenter needs its own
  policy: {extends: [sas-viya], autoscaler: karpenter}
  objects: [{Pod: {placed: compute, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}}}]
  fires: [{says: do-not-disrupt, fix: safe}]
  also: [eviction-hint-ignored]
- case: a budget that allows no disruption is as good
  objects: [{Deployment: {placed: compute}}, {PodDisruptionBudget: {maxUnavailable: 0}}]
- case: but not one that gives way once the scaler adds a pod
  objects:
    - Deployment: {placed: compute}
    - PodDisruptionBudget: {minAvailable: 1}
    - HorizontalPodAutoscaler: {maxReplicas: 3}
  fires: [{fix: safe}]
- case: there is no autoscaler
  policy: {extends: [sas-viya], autoscaler: none}
  objects: [{Job: {placed: compute}}]
