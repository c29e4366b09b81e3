- case: two hours against thirty seconds
  objects: [{Deployment: {}}, &long {WorkerPodAutoScaler: {secondsToProcessOneJob: 7200, maxDisruption: 0%}}]
  fires: [{severity: warning, says: runs jobs of 2 h but has 30 s}]
- case: a long grace period is enough
  objects: [&patient {Deployment: {pod: {terminationGracePeriodSeconds: 7200}}}, *long]
- case: but not under the Cluster Autoscaler, which caps it
  policy: {autoscaler: cluster-autoscaler}
  objects: [*patient, *long]
  fires: [{says: at most 10 min}]
- case: an annotation protects it
  objects: [{Deployment: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}}}, *long]
- case: the class declares the length
  policy: {classes: {builds: {taints: [], affinity: none, jobSeconds: 900}}}
  objects: [{Job: {labels: {podberth.io/class: builds}}}]
  fires: [{says: 15 min}]
- case: Karpenter's protection ends before the job does
  objects: [{Deployment: {annotations: {karpenter.sh/do-not-disrupt: 1h59m}}}, *long]
  fires: [{says: runs jobs of 2 h}]
- case: or lasts as long
  objects: [{Deployment: {annotations: {karpenter.sh/do-not-disrupt: 1.5h30m}}}, *long]
