- case: Exists with no key
  objects: [{Deployment: {pod: {tolerations: [{operator: Exists}]}}}]
  fires: [{at: /spec/template/spec/tolerations/0, severity: warning}]
- case: NoExecute alone opens no dedicated pool
  objects: [{Deployment: {pod: {tolerations: [{operator: Exists, effect: NoExecute}]}}}]
- case: a DaemonSet's pod may
  objects:
    - Pod:
        pod: {tolerations: [{operator: Exists}]}
        metadata: {ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]}
