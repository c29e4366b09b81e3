- case: maxDisruption is left at 100%
  objects:
    - Deployment: {annotations: &hold {karpenter.sh/do-not-disrupt: "true"}}
    - WorkerPodAutoScaler: {secondsToProcessOneJob: 600}
  fires: [{severity: warning, says: "set maxDisruption: 0%"}]
- case: jobs finish within the grace period
  objects: [{Deployment: {}}, {WorkerPodAutoScaler: {secondsToProcessOneJob: 0.03}}]
- case: KEDA's default rollout
  objects: [{ScaledJob: {annotations: *hold}}]
  fires: [{says: deletes its running Jobs}]
- case: the gradual rollout
  objects: [{ScaledJob: {annotations: *hold, spec: {rollout: {strategy: gradual}}}}]
- case: the deprecated field wins
  objects: [{ScaledJob: {annotations: *hold, spec: {rollout: {strategy: gradual}, rolloutStrategy: default}}}]
  fires: [{at: /spec/rolloutStrategy}]
