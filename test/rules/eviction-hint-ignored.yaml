- case: on the controller
  objects: [{Deployment: {metadata: {annotations: &hold {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}}}}]
  fires: [{at: /metadata/annotations/cluster-autoscaler.kubernetes.io~1safe-to-evict, severity: warning, fix: unsafe}]
- case: on both the controller and the pod
  objects: [{Deployment: {annotations: *hold, metadata: {annotations: *hold}}}]
- case: on a ScaledJob, which passes it only to the Job
  objects: [{ScaledJob: {metadata: {annotations: *hold}}}]
  fires: [{says: never reaches the pods, fix: unsafe}]
- case: as a label
  objects: [{Pod: {labels: *hold}}]
  fires: [{says: it is a label, fix: unsafe}]
- case: with a capital
  objects: [{Pod: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "False"}}}]
  fires: [{fix: unsafe}]
- case: with a value that nothing knows
  objects: [{Pod: {annotations: {karpenter.sh/do-not-disrupt: always}}}]
  fires: [{fix: null}]
- case: with a misspelt key
  objects: [{Pod: {annotations: {cluster-autoscaler.k8s.io/safe-to-evict: "false"}}}]
  fires: [{says: did you mean, fix: unsafe}]
- case: with the key that Karpenter dropped
  objects: [{Job: {annotations: {karpenter.sh/do-not-evict: "true"}}}]
  fires: [{fix: unsafe}]
- case: for the other autoscaler
  policy: {autoscaler: cluster-autoscaler}
  objects: [{Pod: {annotations: {karpenter.sh/do-not-disrupt: "true"}}}]
  fires: [{fix: unsafe}]
- case: the descheduler reads "false" as yes
  objects: [{Pod: {annotations: {descheduler.alpha.kubernetes.io/evict: "false"}}}]
  fires: [{says: makes the pod evictable, fix: unsafe}]
- case: a space in the list of volumes
  objects:
    - Pod:
        annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: "cache, logs"}
        pod: {volumes: [{name: cache, emptyDir: {}}, {name: logs, emptyDir: {}}]}
  fires: [{says: not trimmed}]
- case: a DaemonSet pod holds no node
  objects: [{DaemonSet: {annotations: *hold}}]
  fires: [{}]
